"""The report in real Chromium. Every test fails on a console message or a request for anything but the page."""

import shutil
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import termsift
from tests.support import ROOT, lacking, write

HOBBIES = ROOT / "examples/hobbies.jsonl"
HOSTILE = [
    "</script><script>alert(1)</script>",
    '<img src="x.png" onerror=alert(2)>',
    "<!--<script>",
    "__proto__",
    "$data ${x} &amp; \u2028 \\u003c",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or lacking("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    trouble, requests = [], []
    page = browser.new_page()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(*arguments, **options):
        page.goto(Path(termsift.report(*arguments, "page.html", **options)).resolve().as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []
    assert set(requests) <= {Path(name).resolve().as_uri() for name in ("page.html", "other.html")}


def terms(page, table="positive"):
    return page.locator(f"#{table} tbody button").all_text_contents()


def scored(label, **options):
    return termsift.score(HOBBIES, classes=label, top=50, **options)["term"].to_pylist()


def test_switching_searching_and_sorting(opened):
    page = opened(HOBBIES)
    assert terms(page) == scored("astronomy")
    page.select_option("#class", label="sailing")
    assert terms(page) == scored("sailing")
    assert page.locator("#positive tbody tr").first.locator("td").all_inner_texts()[1:] == [
        "15",
        "6",
        "0",
        "60%",
        "0%",
    ]
    page.select_option("#measure", "log-odds")
    assert terms(page, "negative") == scored("sailing", measure="log-odds", direction="negative")
    assert page.locator("#rates circle.listed").count() == len(terms(page) + terms(page, "negative"))

    page.locator("#positive th").get_by_text("term").click()
    assert terms(page) == sorted(scored("sailing", measure="log-odds"))
    page.locator("#positive th").get_by_text("in", exact=True).click()
    counts = list(map(int, page.locator("#positive td:nth-child(3)").all_inner_texts()))
    assert counts == sorted(counts, reverse=True)

    page.fill("#search", " BOA")
    assert (terms(page)[0], terms(page, "negative")) == ("boat", [])
    assert [text.lower() for text in page.locator("#passages mark").all_inner_texts()] == ["boat"] * 3
    page.fill("#search", "dough")
    assert (terms(page), terms(page, "negative")) == ([], ["dough"])
    page.locator("#elsewhere").get_by_text("baking").click()
    assert terms(page) == ["dough"]


def view_of(page):
    controls = [page.input_value(f"#{name}") for name in ("class", "measure", "search")]
    return (*controls, page.inner_text("#passages strong"), terms(page))


def test_a_view_is_in_its_address_and_back_returns_to_it(opened):
    page = opened(HOBBIES)
    views = [view_of(page)]
    for step in (
        lambda: page.select_option("#class", label="sailing"),
        lambda: page.select_option("#measure", "mi"),
        lambda: page.locator("#search").press_sequentially("in"),
        lambda: page.locator("#positive tbody button").last.click(),
    ):
        step()
        views.append(view_of(page))
    assert views[-1][:3] == ("sailing", "mi", "in")
    assert all(one != other for one, other in pairwise(views))

    page.locator("#sections").get_by_text("Classes").click()
    copied = page.context.browser.new_page()
    copied.goto(page.url)
    page.reload()
    assert view_of(copied) == view_of(page) == views[-1]
    copied.close()
    page.goto(write("other.html", "<link rel=icon href=data:,>").resolve().as_uri())
    for earlier in reversed(views):
        page.go_back()
        assert view_of(page) == earlier
    page.goto(page.url.partition("#")[0] + "#class=none&measure=__proto__&term=%")
    assert view_of(page) == views[0]


def test_a_search_puts_exact_matches_first_and_names_them(opened):
    page = opened(
        [(f"c{number:02}", "prices") for number in range(30)] + [("grain", "rice"), ("all", "else")] * 2
    )
    page.fill("#search", "rice")
    assert page.locator("#elsewhere button").all_inner_texts()[:2] == ["grain: rice", "c00: prices"]
    page.locator("#elsewhere button").first.click()
    assert view_of(page)[::3] == ("grain", "rice")


@pytest.mark.parametrize(
    ("text", "options", "typed", "expected"),
    [
        ("阿森纳赢了", {}, "阿森纳", ["森纳", "阿森"]),
        ("阿森纳赢了", {"ngrams": "2-2"}, "阿森纳", ["阿森纳"]),
        ("launches launches Launched", {"stem": "english"}, "launched", ["launches"]),
        ("Can't", {"ngrams": "2-2"}, "can’t*", ["can't"]),
        ("Résumé", {"fold_accents": True}, "résumé", ["resume"]),
    ],
)
def test_a_search_finds_the_terms_of_what_is_typed(opened, text, options, typed, expected):
    page = opened([("a", text), ("b", "or else")], **options)
    page.fill("#search", typed)
    assert sorted(terms(page)) == expected


def test_a_term_has_one_side_and_outlasts_the_measure(opened):
    page = opened(HOBBIES, measure="df")
    page.fill("#search", "e")
    assert len(terms(page)) == len(set(terms(page))) > 50
    assert terms(page, "negative") == []
    page.fill("#search", "")
    page.locator("#positive").get_by_text("orbit", exact=True).click()
    page.select_option("#measure", "pmi")
    assert page.inner_text("#passages strong") == page.inner_text("tr.chosen button") == "orbit"


def test_a_table_is_one_stop_for_tab(opened):
    page = opened(HOBBIES)
    page.focus("#search")
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#passages strong") == scored("astronomy")[2]
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.closest('#negative tbody') !== null")


@pytest.mark.parametrize("width", [1400, 390])
def test_the_plot_has_thousands_of_terms_and_no_names_overprint(opened, shared, width):
    options = {"format": "tsv", "no_header": True, "text_field": 1, "label_field": 2, "phrases": True}
    page = opened(shared / "data/formats/thucnews/dev.txt", top=40, **options)
    page.set_viewport_size({"width": width, "height": 900})
    page.reload()
    assert page.locator("#rates circle.term").count() > 5000
    boxes = page.eval_on_selector_all(
        "#rates .name", "all => all.map(each => each.getBBox()).map(b => [b.x, b.y, b.width, b.height])"
    )
    assert len(boxes) > 12
    for (x, y, wide, high), (other_x, other_y, other_wide, other_high) in combinations(boxes, 2):
        # A box is a little higher than its letters.
        assert (
            x + wide <= other_x or other_x + other_wide <= x or abs(y - other_y) >= min(high, other_high) - 2
        )
    dot = page.locator("#rates circle.term:not(.listed)").first
    dot.scroll_into_view_if_needed()
    before = page.inner_text("#passages strong")
    dot.click(force=True)
    assert page.inner_text("#passages strong") != before
    assert page.locator("#passages mark").count() > 0


def test_a_tapped_term_and_its_passages_are_both_in_view(opened):
    page = opened(HOBBIES)
    page.set_viewport_size({"width": 390, "height": 700})
    page.locator("#positive tbody button").nth(7).click()
    row, sheet, passage = (
        page.locator(each).first.bounding_box() for each in ("tr.chosen", "#quotes", "blockquote")
    )
    assert 0 <= row["y"] < row["y"] + row["height"] <= sheet["y"] < passage["y"] + passage["height"] <= 700
    page.click("#close")
    assert page.locator("#quotes").bounding_box()["y"] > 700
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_confusions_are_ranked_and_no_class_is_explained(opened):
    records = [{"label": "a", "guess": "a"}] * 50 + [{"label": "a", "guess": "b"}] * 3
    records += [{"label": ["a", "b"], "guess": "b"}] * 5
    evaluation = termsift.evaluate(None, records, predicted_field="guess")
    page = opened([("a", "one"), ("b", "two")], evaluation=evaluation)
    assert page.locator("#confusions td").all_text_contents() == ["a", "(no class)", "5", "a", "b", "3"]
    assert "the class was missed" in page.inner_text("#evaluation")


def test_numbered_classes_and_their_trends(opened):
    page = opened(
        [(number, "old " * (number < 9) + "new " * (number > 1)) for number in (1, 2, 9, 10)], trend=True
    )
    assert page.locator("#class option").all_text_contents() == ["1", "2", "9", "10"]
    assert page.locator("#trends tbody button").all_text_contents() == ["new", "old"]
    page.locator("#trends").get_by_role("button", name="new").click()
    assert view_of(page)[::3] == ("2", "new")


def test_in_the_frame_of_a_notebook(opened):
    page = opened(HOBBIES)
    notebook = "<meta charset=utf-8><link rel=icon href=data:,>" + termsift.report(HOBBIES)._repr_html_()
    page.goto(write("other.html", notebook).resolve().as_uri())
    frame = page.frame_locator("iframe")
    frame.locator("#class").select_option(label="sailing")
    frame.locator("#sections").get_by_text("Classes").click()
    assert terms(frame) == scored("sailing")


def test_a_giveaway_leads_to_its_row(opened):
    page = opened([(label, f"{label}mark {label}tag") for label in "ab"] * 20, top=1)
    page.locator("#giveaways").get_by_role("button", name="btag").press("Enter")
    assert page.input_value("#class") == "b"
    assert page.evaluate("document.activeElement.closest('tr.chosen').cells[0].textContent") == "btaggiveaway"


def test_text_stays_text(opened):
    documents = [(label, f"{label} word{number}") for number, label in enumerate(HOSTILE)] * 6
    model = termsift.train(documents)
    page = opened(
        documents, token_pattern=r"\S+", title=HOSTILE[0], evaluation=termsift.evaluate(model, documents)
    )
    assert page.text_content("h1") == HOSTILE[0]
    assert page.locator("#class option").all_text_contents() == sorted(HOSTILE)
    assert page.locator(".matrix tbody th").all_text_contents() == sorted(HOSTILE)
    for index, label in enumerate(sorted(HOSTILE)):
        page.select_option("#class", index=index)
        assert set(label.split()) < set(terms(page))
        assert label in page.text_content("#passages")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_a_class_without_text_says_so(opened):
    page = opened(termsift.count([("empty", ""), ("full", "some words")], "table"))
    assert "have no terms" in page.inner_text("#positive")
    assert terms(page, "negative") == ["some", "words"]
    assert "need the corpus" in page.inner_text("#passages")


def test_a_corpus_without_text_says_so(opened):
    assert "2 without text" in opened([("a", ""), ("b", "")]).inner_text("#remarks")


def test_an_evaluation_and_a_sweep_on_a_narrow_screen(opened):
    evaluation = termsift.evaluate(termsift.train(HOBBIES, top=2), HOBBIES)
    trials = termsift.sweep(HOBBIES, HOBBIES, model="svm,knn", reduce="none,svd", top="2,5,all")
    page = opened(HOBBIES, evaluation=evaluation, sweep=trials)
    page.set_viewport_size({"width": 360, "height": 700})
    names = list(evaluation["classes"])
    assert page.locator(".matrix td").all_inner_texts() == [
        str(evaluation["confusion"][truth].get(predicted, "")) for truth in names for predicted in names
    ]
    page.select_option("#metric", "macro_f1")
    assert (page.locator("#curves polyline").count(), page.locator("#curves circle").count()) == (4, 10)
    assert "best macro_f1" in page.inner_text("#curves")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
