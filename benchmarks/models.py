"""Naive Bayes beside scikit-learn's for speed, and the SVM beside LinearSVC for F1.

Usage: python -m benchmarks.models [speed] [quality]. The second needs TERMSIFT_SHARED.
"""

import json
import os
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termsift
from benchmarks.corpora import cached, corpus
from benchmarks.harness import CACHE, TERMSIFT, measure, peer, report

Labelled = list[tuple[list[str], str]]


def speed() -> None:
    train = corpus("latin", 200)
    with open(corpus("latin", 1000), "rb") as lines:
        test = cached(
            "held-out.jsonl", lambda path: path.write_bytes(b"".join(islice(lines, 800_000, 845_000)))
        )
    model = CACHE / "bayes.model"
    trained = measure([*TERMSIFT, "train", train, "--model", "multinomial-nb", "-o", model, "--overwrite"])
    predicted = measure([*TERMSIFT, "predict", model, test])
    both = replace(
        predicted,
        seconds=trained.seconds + predicted.seconds,
        peak_bytes=max(trained.peak_bytes, predicted.peak_bytes),
    )
    runs = {"termsift": both, "scikit-learn": measure([*peer("bayes_sklearn"), train, test])}
    ours, theirs = ([row["class"] for row in run.rows] for run in runs.values())
    if ours != theirs:
        raise SystemExit("the predictions differ")
    report("Naive Bayes: training on 200 MB, then predicting 50 MB", runs)


def splits() -> Iterator[tuple[str, Labelled, Labelled]]:
    data = Path(os.environ["TERMSIFT_SHARED"], "data")
    records = (
        map(json.loads, (data / f"reuters90/{side}.jsonl").read_bytes().splitlines())
        for side in ("train", "test")
    )
    yield "Reuters", *([(record["label"], record["text"]) for record in side] for side in records)

    sides: dict[str, Labelled] = {"20news-bydate-train": [], "20news-bydate-test": []}
    with tarfile.open(data / "20news-bydate.tar.gz") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                side, label, _ = member.name.split("/")
                sides[side].append(([label], file.read().decode("latin-1")))
    yield "20 Newsgroups", *sides.values()

    questions = []
    for words in map(
        str.split, (data / "formats/fasttext-cooking/cooking.stackexchange.txt").read_text().splitlines()
    ):
        tags = [word for word in words if word.startswith("__label__")]
        questions.append((tags, " ".join(word for word in words if word not in tags)))
    yield "cooking", questions[:-3000], questions[-3000:]


def quality() -> None:
    print("\nmicro and macro F1 with default settings")
    for name, train, test in splits():
        figures = termsift.evaluate(termsift.train(train, quiet=True), test, quiet=True)
        print(f"  {name}: termsift {figures['micro_f1']:.3f} {figures['macro_f1']:.3f}", end="")
        (labels, texts), (truth, new_texts) = zip(*train, strict=True), zip(*test, strict=True)
        vectoriser, binariser = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer().fit(labels + truth)
        features, new_features = vectoriser.fit_transform(texts), vectoriser.transform(new_texts)
        for weights in (None, "balanced"):
            solver = LinearSVC(class_weight=weights)
            if all(len(each) == 1 for each in labels):
                given = binariser.transform(
                    solver.fit(features, [each[0] for each in labels]).predict(new_features)[:, None]
                )
            else:
                given = (
                    OneVsRestClassifier(solver)
                    .fit(features, binariser.transform(labels))
                    .predict(new_features)
                )
            true = binariser.transform(truth)
            used = (true | given).any(axis=0)  # as termsift averages: over the classes that occur
            scores = (
                f1_score(true[:, used], given[:, used], average=average) for average in ("micro", "macro")
            )
            print(f"; LinearSVC {weights or 'plain'}", *(f"{score:.3f}" for score in scores), end="")
        print(flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "quality"]:
        {"speed": speed, "quality": quality}[part]()
