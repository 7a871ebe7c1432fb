"""--strip, --tokens social and --fold-accents."""

import html
import json
import re

import lxml.html
import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift import _kernel
from termsift.analysis import Analysing, Encoder, Tokeniser
from termsift.arrays import Texts
from termsift.reading.html import visible_texts
from tests.support import refusal, terms_by_class

MAIL = """From: ann@example.org (Ann)
Subject: Re: a subject
\tthat goes on
Lines: 9

In article <1@example.org> bob@example.org writes:
> a quote
AB> another
: a third
My answer: it stays, as 3 > 2.
:) so does this

--\x20
Ann's signature
"""


def terms(text, **options):
    return " ".join(Tokeniser(Analysing(**options).analyser(()))(text))


@pytest.mark.parametrize(
    ("strip", "text", "left"),
    [
        ("html", "<p class='a>b'>CO<sub>2</sub> &amp; caf&eacute;</p><P>na&#239;ve<br>x", "co2 café naïve x"),
        (
            "html",
            "a<script>if (b<c) '</p>'</SCRIPT> <!-- d > e --><style/>f <template><p>g</template>h",
            "a f h",
        ),
        ("html", '1 < 2 and 3 <4, AT&T &copy 5 &#x110000; &#138;a <a href="x', "1 2 and 3 4 at t 5 ša"),
        ("html", "<title>a<b>c</title><ruby>漢<rp>(<rt>kan</ruby>字", "a b c 漢字"),
        (
            "html",
            "a <script src=//b.c/>d</script> <![CDATA[e <b>f</b>]]> g<h and so on",
            "a e f g h and so on",
        ),
        ("email", "\ufeff\nTo: a\n\n10>5\n| b | c |\n| quote\n--\n" + "d\n" * 30, "10 5 b c" + " d" * 30),
        ("urls", "see HTTPS://a.b/c?d=e, www.f.gh or josé.j@k.lm today", "see or today"),
        ("urls", "看http://t.cn/Ab1北京 https://ru.wikipedia.org/wiki/Кот кот", "看 北京 кот"),
        ("email", MAIL, "my answer it stays as 3 2 so does this"),
        ("email", MAIL.replace("\n", "\r\n"), "my answer it stays as 3 2 so does this"),
        (
            "email",
            "Note: no header\nWarning: at all\n-----Original Message-----\nold",
            "note no header warning at all",
        ),
        (r"^RT\b|\d+", "RT a1b\nRT rt ART", "a b rt art"),
        (["html", "urls"], "<a href='http://a.b'>link</a> http://c.d/?e&amp;f", "link"),
    ],
)
def test_strip(strip, text, left):
    assert terms(text, strip=strip) == left


@pytest.mark.parametrize("slip", ["HTML", "url", "emails", "html,urls"])
def test_a_slip_is_not_taken_for_a_pattern(slip):
    assert "takes html, urls or email" in refusal(terms, "a", strip=slip)


@given(
    st.lists(
        st.sampled_from(["&", "amp", "not", "in", ";", "#", "x", "4", "1", "6", "a", " ", "é"]), max_size=8
    ).map("".join)
)
@settings(max_examples=600)
def test_entities_equal_pythons(text):
    def visible(each):  # Python drops the control characters that a browser keeps
        return re.sub(r"[\0-\x1f\x7f]", "", each)

    assert visible(visible_texts(Texts.of([text])).strings()[0]) == visible(html.unescape(text))


def test_a_real_page_has_the_letters_that_lxml_finds(shared):
    content = (shared / "data/formats/commoncrawl/whirlwind.warc").read_text()
    page = content[content.index("<!DOCTYPE html") : content.index("</html>")]
    tree = lxml.html.document_fromstring(page)
    for unseen in tree.xpath("//script|//style"):
        unseen.drop_tree()
    assert "".join(visible_texts(Texts.of([page])).strings()[0].split()) == "".join(
        tree.text_content().split()
    )


@pytest.mark.parametrize("instructions", _kernel.instruction_sets())
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "#Tag @john_doe, #a_very_long_hashtag_indeed ＃全角",
            "#tag @john_doe #a_very_long_hashtag_indeed #全角",
        ),
        (
            "Don't don’t 'quoted' dogs' rock'n'roll internationale's",
            "don't don't quoted dogs rock'n'roll internationale's",
        ),
        ("a@b.org C# # @ snake_case ##twice", "a b org c snake case #twice"),
        ("#love#life", "#love #life"),
        ("#北京#我爱你", "#北京 我爱 爱你"),
        ("so😂😂good ❤️❤ 👍🏽 👩‍👩‍👧 🇫🇷🇩🇪 © ™ 1️⃣", "so 😂 😂 good ❤ ❤ 👍🏽 👩‍👩‍👧 🇫🇷 🇩🇪 1\u20e3"),
    ],
)
def test_social_tokens(instructions, text, expected):
    encoder = Encoder(Analysing(tokens="social").analyser(()), instructions)
    ids, _ = encoder.encode([Texts.of([text])])
    assert encoder.texts().take(ids).strings() == expected.split()


def test_social_tokens_with_other_options():
    assert terms("I don't like #it", tokens="social", stop_words="english") == "like #it"
    assert "give one" in refusal(terms, "a", tokens="social", token_pattern="a")


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Résumé re\u0301sume\u0301 Łódź Việt ØL", "resume resume lodz viet ol"),
        ("Ἀθῆναι ёлка йод Київ", "αθηναι елка йод київ"),
        ("مُحَمَّد محـمد שָׁלוֹם", "محمد محمد שלום"),
        ("हिन्दी தமிழ் ガス 한국", "हिन्दी தமிழ் ガス 한국"),
    ],
)
def test_fold_accents(text, folded):
    assert terms(text, fold_accents=True) == folded


def test_accents_are_folded_after_stemming():
    assert terms("chantées chanter élève eleve", fold_accents=True, stem="french") == "chant chant elev elev"
    assert (
        terms("chanter élèves été", fold_accents=True, stem="french", stop_words={"chantées", "ete"})
        == "elev"
    )


def test_stop_words_are_folded_too():
    assert terms("déjà deja été là", fold_accents=True, stop_words={"déjà", "ete"}) == "la"


def test_tables_models_and_reports_keep_the_options():
    pairs = [("a", "<p>Café #yum <i>don't</i> 😂</p>"), ("b", "<p>tea http://yum.org</p>")] * 3
    options = {"strip": ["html", "urls"], "tokens": "social", "fold_accents": True}
    expected = {"a": {"cafe": 3, "#yum": 3, "don't": 3, "😂": 3}, "b": {"tea": 3}}
    assert terms_by_class(termsift.count(pairs, "table", **options), **options) == expected
    assert "already counted" in refusal(termsift.score, "table", strip="email")
    termsift.train(pairs, "model", **options)
    assert termsift.predict("model", [(None, "<b title='tea tea'>CAFÈ</b>")])["class"].to_pylist() == ["a"]
    termsift.report(pairs, "page.html", min_df=1, **options)
    with open("page.html") as page:
        contents = json.loads(re.search(r'type="application/json">(.*?)</script>', page.read(), re.S)[1])
    matches = {term: quotes[0][2] for term, _, quotes in contents["passages"]}
    assert matches == {"cafe": "Café", "#yum": "#yum", "don't": "don't", "😂": "😂", "tea": "tea"}
