"""The report in real Chromium. Every test fails on a console message or a request for anything but the page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import termsift
from tests.support import ROOT, lacking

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
    assert requests == [Path("page.html").resolve().as_uri()]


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
    assert page.locator("#rates circle").count() == len(terms(page) + terms(page, "negative"))

    page.locator("#positive th").get_by_text("term").click()
    assert terms(page) == sorted(scored("sailing", measure="log-odds"))
    page.locator("#positive th").get_by_text("in", exact=True).click()
    counts = list(map(int, page.locator("#positive td:nth-child(3)").all_inner_texts()))
    assert counts == sorted(counts, reverse=True)

    page.fill("#search", " BOA")
    assert (terms(page), terms(page, "negative")) == (["boat"], [])
    assert [text.lower() for text in page.locator("#passages mark").all_inner_texts()] == ["boat"] * 3
    page.fill("#search", "dough")
    assert (terms(page), terms(page, "negative")) == ([], ["dough"])
    page.locator("#elsewhere").get_by_text("baking").click()
    assert terms(page) == ["dough"]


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
        assert " ".join(label.split()) in page.text_content("#passages")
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
