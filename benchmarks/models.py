"""The classifiers beside fastText, Omikuji and scikit-learn.

Usage: python -m benchmarks.models [speed] [cooking] [bayes] [classes] [neighbours] [quality].
Cooking and quality need TERMSIFT_SHARED.
"""

import json
import os
import re
import sys
import tarfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termsift
from benchmarks.corpora import cached, corpus, titles
from benchmarks.harness import CACHE, TERMSIFT, Run, measure, peer, report
from termsift.learning.matrix import counts_of

Labelled = list[tuple[list[str], str]]
COOKING = "formats/fasttext-cooking/cooking.stackexchange.txt"


def seeded() -> tuple[Path, Path]:
    """200 MB to train on, and 50 MB of other documents."""
    with open(corpus("latin", 1000), "rb") as lines:
        test = cached(
            "held-out.jsonl", lambda path: path.write_bytes(b"".join(islice(lines, 800_000, 845_000)))
        )
    return corpus("latin", 200), test


def for_peers(name: str, documents: Iterable[tuple[list[str], str]]) -> Path:
    """fastText takes words as they stand, so it is spared capitals and punctuation."""
    lines = (
        " ".join([*(f"__label__{label}" for label in labels), *re.findall(r"\w+", text.lower())]) + "\n"
        for labels, text in documents
    )
    return cached(f"{name}.plain.fasttext", lambda path: path.write_text("".join(lines)))


def trained_and(command: str, train: Path, test: Path, *options: object) -> Run:
    """Two commands as one run. `evaluate` gives JSON."""
    model = CACHE / "benchmark.model"
    first = measure([*TERMSIFT, "train", train, *options, "-o", model, "--overwrite"])
    second = measure(
        [*TERMSIFT, command, model, test, *(["--json", "--at", 1] if command == "evaluate" else [])]
    )
    print(f"  train {first.seconds:.1f} s, {command} {second.seconds:.1f} s", flush=True)
    return replace(
        second, seconds=first.seconds + second.seconds, peak_bytes=max(first.peak_bytes, second.peak_bytes)
    )


def beside(name: str, title: str, ours: Iterable[Path], theirs: Iterable[Path]) -> None:
    runs = {
        "termsift": trained_and("evaluate", *ours),
        name: measure([*peer("classify"), name.lower(), *theirs]),
    }
    report(title, runs)
    own, other = json.loads(runs["termsift"].output)["precision_at_1"], float(runs[name].output.split()[-1])
    print(f"  the best class is true in {own:.3f} against {other:.3f}", flush=True)


def speed() -> None:
    def labelled(path: Path) -> Iterator[tuple[list[str], str]]:
        yield from (
            ([each["label"]], each["text"]) for each in map(json.loads, path.read_bytes().splitlines())
        )

    plain = [for_peers(path.stem, labelled(path)) for path in seeded()]
    beside("fastText", "training on 200 MB, then judging 50 MB", seeded(), plain)


def cooking() -> None:
    questions = cooking_questions()
    files = [for_peers("cooking-train", questions[:-3000]), for_peers("cooking-test", questions[-3000:])]
    beside("Omikuji", "the cooking questions", files, files)


def bayes() -> None:
    ours = trained_and("predict", *seeded(), "--model", "complement-nb")
    runs = {"termsift": ours, "scikit-learn": measure([*peer("bayes_sklearn"), *seeded()])}
    found, expected = ([row["class"] for row in run.rows] for run in runs.values())
    if found != expected:
        raise SystemExit("the predictions differ")
    report("complement Naive Bayes: training on 200 MB, then predicting 50 MB", runs)
    truth = (json.loads(line)["label"] for line in seeded()[1].read_bytes().splitlines())
    print(f"  accuracy {fmean(one == other for one, other in zip(found, truth, strict=True)):.3f}")


def classes() -> None:
    files = for_peers("titles-train", titles(42_000, 0)), for_peers("titles-test", titles(3000, 1))
    runs = {
        name: trained_and("evaluate", *files, "--model", name)
        for name in ("svm", "multinomial-nb", "complement-nb", "knn")
    }
    report("14,000 classes", runs)
    for name, run in runs.items():
        figures = json.loads(run.output)
        print(
            f"  {name}: micro F1 {figures['micro_f1']:.3f}, 11-point precision {figures['precision_11pt']:.3f}"
        )


def neighbours() -> None:
    """Beside SciPy's product of all pairs, on one core."""
    train, test = seeded()
    model = termsift.train(train, model="knn", quiet=True)
    features = model.features(
        counts_of(
            [json.loads(line)["text"] for line in test.read_bytes().splitlines()[:1000]], model.vocabulary
        )
    )
    model.scorer.nearest(features[:1])  # makes the index
    start = time.perf_counter()
    nearest, _ = model.scorer.nearest(features)
    middle = time.perf_counter()
    blocks = (
        (features[first : first + 25] @ model.scorer.documents).toarray() for first in range(0, 1000, 25)
    )
    expected = np.concatenate([np.argpartition(block, -30, axis=1)[:, -30:] for block in blocks])
    ours, theirs = middle - start, time.perf_counter() - middle
    if not np.array_equal(np.sort(nearest), np.sort(expected)):
        raise SystemExit("the neighbours differ")
    print(f"\nneighbours of 1,000 documents: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} x")


def cooking_questions() -> Labelled:
    lines = map(str.split, Path(os.environ["TERMSIFT_SHARED"], "data", COOKING).read_text().splitlines())
    return [
        (
            [word.removeprefix("__label__") for word in words if word.startswith("__label__")],
            " ".join(word for word in words if not word.startswith("__label__")),
        )
        for words in lines
    ]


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

    questions = cooking_questions()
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
    parts = {part.__name__: part for part in (speed, cooking, bayes, classes, neighbours, quality)}
    for name in sys.argv[1:] or parts:
        parts[name]()
