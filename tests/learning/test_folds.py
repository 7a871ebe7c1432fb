"""`sweep --folds`, and test documents that are copies of training documents."""

import random

import pytest

import termsift
from tests.support import error_of, output_of, refusal, summary_of, topical, write_jsonl

ONE_TRIAL = {"model": "multinomial-nb", "measure": "chi2", "quiet": True}


def noise(seed, size=200):
    """Its labels cannot be learnt."""
    generator = random.Random(seed)
    return [
        ("ab"[number % 2], " ".join(f"w{generator.randrange(3000)}" for _ in range(40)))
        for number in range(size)
    ]


def accuracy(*corpora, top="all", **options):
    [row] = termsift.sweep(*corpora, top=top, **ONE_TRIAL, **options).to_pylist()
    return row["micro_f1"]


def test_as_many_folds_as_documents_leave_one_out():
    documents = topical(1, 1)[:12] + [(["a"], text) for _, text in noise(0, 4)]
    right = [
        termsift.train(documents[:place] + documents[place + 1 :], top=5, **ONE_TRIAL).predict(text)
        == labels[0]
        for place, (labels, text) in enumerate(documents)
    ]
    assert accuracy(documents, folds=16, top=5) == pytest.approx(sum(right) / 16)


def test_neither_selection_nor_copies_nor_groups_leak():
    documents = noise(1)
    assert accuracy(documents, folds=5, top=100) < 0.6
    assert accuracy(documents * 3, folds=5) < 0.6
    posts = [
        {"label": label, "author": author, "text": f"{text} post{post}"}
        for author, (label, text) in enumerate(documents)
        for post in range(3)
    ]
    assert accuracy(posts, folds=5) > 0.9
    assert accuracy(posts, folds=5, group="author") < 0.6


def test_the_order_of_the_documents_has_no_say():
    assert accuracy(noise(2), folds=3, share=0.5) == accuracy(noise(2)[::-1], folds=3, share=0.5)


def test_the_summary_counts_copies_in_the_test_set():
    train = write_jsonl("train.jsonl", noise(3))
    leaky, clean = (
        write_jsonl("leaky.jsonl", noise(3)[:30] + noise(4, 70)),
        write_jsonl("clean.jsonl", noise(4)),
    )
    assert "30% of the test documents" in summary_of("sweep", train, leaky, "--top", 10)
    assert "of the test documents" not in summary_of("sweep", train, clean, "--top", 10)


def test_the_command_takes_a_test_set_or_folds():
    path = write_jsonl("a.jsonl", noise(5))
    assert len(output_of("sweep", path, "--folds", 2, "--top", 10).splitlines()) == 4
    assert "either documents to test on or --folds" in error_of("sweep", path)
    assert "either documents to test on or --folds" in error_of("sweep", path, path, "--folds", 2)
    assert "2 distinct texts" in refusal(accuracy, [("a", "x"), ("b", "y"), ("b", "y")], folds=3)


def test_a_group_with_several_labels_stays_in_one_fold():
    """Were its document of the other class in the training data, each would be judged wrongly."""
    posts = [
        {"label": label, "author": author, "text": f"{text} {other}"}
        for author, ((_, text), (_, other)) in enumerate(zip(noise(6), noise(7), strict=True))
        for label, other in (("a", other[:50]), ("b", other[-50:]))
    ]
    assert accuracy(posts, folds=5) < 0.25
    assert accuracy(posts, folds=5, group="author") > 0.4
