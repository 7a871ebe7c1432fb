import pickle
from pathlib import Path
from xml.etree import ElementTree

import lxml.html
import pytest

import termsift
from tests.support import PETS, error_of, output_of, refusal, write

NUMBERED = [(number, f"w{number} $x$ <b>") for number in (10, 2, 1)] + [(2, "w2 extra")]


def texts_in(path):
    return [each.text for each in ElementTree.parse(path).iterfind(".//{*}text")]


def test_a_plot_has_each_class_with_its_terms_in_order():
    rows = termsift.score(NUMBERED, plot="top.svg", token_pattern=r"\S+", direction="both", top=3)
    assert rows == termsift.score(NUMBERED, token_pattern=r"\S+", direction="both", top=3)
    terms = {
        name: [row["term"] for row in rows.to_pylist() if row["class"] == name] for name in ("1", "2", "10")
    }
    drawn = "|".join(texts_in("top.svg"))
    places = [drawn.index("|".join(own) + "|") for own in terms.values()]
    assert "|2|2 documents|" in drawn
    assert places == sorted(places)
    assert "$x$" in terms["2"]


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.SVG", b"<?xml")])
def test_a_plot_replaces_only_its_like(name, start):
    for output in (None, "parts/"):
        termsift.score(PETS, plot=name, output=output)
    assert Path(name).read_bytes().startswith(start)
    write(name, "a picture of termsift score at work")
    assert "no result of" in refusal(termsift.score, PETS, plot=name)


def test_many_classes_and_no_rows(pets, capsys):
    termsift.score([(number, f"w{number}") for number in [*range(30), 29]], plot="many.svg")
    assert "the 24 largest classes" in capsys.readouterr().err
    assert sum(text.startswith("w") for text in texts_in("many.svg")) == 24
    assert "w29" in texts_in("many.svg")
    output_of("score", pets, "--min-df", 99, "--plot", "none.png")
    assert not Path("none.png").exists()
    assert ".png" in error_of("score", pets, "--plot", "top.gif")


def test_letters_that_no_font_has_are_told_of(capsys, recwarn):
    termsift.score([("a", "𓀀𓀁"), ("b", "else")], plot="a.png")
    assert capsys.readouterr().err.count("no font") == 1
    assert not [each for each in recwarn if "Glyph" in str(each.message)]


def cells_of(thing):
    page = lxml.html.fromstring(thing._repr_html_())
    assert not page.findall(".//b")
    return [[cell.text_content() for cell in row] for row in page.iter("tr")][1:]


def test_a_table_and_a_model_show_themselves():
    table = termsift.count(NUMBERED, "table")
    assert cells_of(table) == [["1", "1", "w1, b, x"], ["2", "2", "w2, extra"], ["10", "1", "w10, b, x"]]
    assert cells_of(termsift.count([("<b>", "alone")])) == [["<b>", "1"]]
    linear, neighbours = (termsift.train(NUMBERED, model=name) for name in ("svm", "knn"))
    assert [row[2].split(", ")[0] for row in cells_of(linear)] == ["w1", "w2", "w10"]
    assert cells_of(neighbours) == [["1", "1"], ["2", "2"], ["10", "1"]]


def test_a_report_is_a_page_in_a_frame_and_still_a_path():
    saved = termsift.report(PETS, "pets.html", title='it\'s &amp; "so"')
    assert saved == "pets.html" == pickle.loads(pickle.dumps(saved))
    frame = lxml.html.fragment_fromstring(saved._repr_html_())
    assert (frame.get("srcdoc"), frame.get("sandbox")) == (Path(saved).read_text(), "allow-scripts")
    assert termsift.report(PETS, title='it\'s &amp; "so"').page == saved.page
