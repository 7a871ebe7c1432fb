"""Seeded corpora, written once and kept in the cache."""

import json
import os
import tarfile
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.harness import CACHE, MB

CLASSES = 20
VOCABULARY = 1_300_000
TOPICAL_TERMS = 2_000
ALPHABETS = {
    "latin": "etaoinshrdlcumwfgypbvkjxqz",
    "cyrillic": "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъ",
    "chinese": "".join(map(chr, range(0x4E00, 0x4E00 + 5000))),
}

Documents = Iterator[tuple[str, str]]


def zipf(size: int, exponent: float = 1.0) -> np.ndarray:
    """The cumulative shares of ranks 1 to `size`."""
    weights = np.arange(1, size + 1) ** -exponent
    return np.cumsum(weights) / weights.sum()


def vocabulary(script: str, random: np.random.Generator) -> list[str]:
    """Distinct words, the common ones shorter."""
    letters = np.array(list(ALPHABETS[script]))
    longest, size = (4, 60_000) if script == "chinese" else (16, VOCABULARY)
    ranks = np.arange(1, size * 2)
    typical = 1.6 if script == "chinese" else 2.5 + np.log(ranks) * 0.47
    lengths = np.clip(np.rint(typical * random.lognormal(0, 0.25, len(ranks))), 1, longest).astype(int)
    text = "".join(letters[np.searchsorted(zipf(len(letters), 0.8), random.random(lengths.sum()))])
    ends = np.cumsum(lengths).tolist()
    words = (text[end - length : end] for end, length in zip(ends, lengths.tolist(), strict=True))
    return list(dict.fromkeys(words))[:size]


def synthetic(script: str) -> Documents:
    """Words by Zipf's law, a twentieth of them from the class's own topic, in sentences with capitals."""
    random = np.random.default_rng(2026)
    words = vocabulary(script, random)
    space, comma, stop = ("", "，", "。") if script == "chinese" else (" ", ", ", ". ")
    spellings = np.array(words + [word.capitalize() for word in words], object)
    gaps = np.array([space] * 14 + [comma, stop], object)
    shares, topical_shares = zipf(len(words)), zipf(TOPICAL_TERMS)
    topics = random.integers(200, 50_000, (CLASSES, TOPICAL_TERMS))
    class_shares = zipf(CLASSES, 0.5)
    while True:
        labels = np.searchsorted(class_shares, random.random(2000))
        lengths = np.maximum(random.lognormal(4.8, 0.7, len(labels)).astype(int), 3)
        total = lengths.sum()
        ids = np.searchsorted(shares, random.random(total))
        topical = np.flatnonzero(random.random(total) < 0.05)
        picks = np.searchsorted(topical_shares, random.random(len(topical)))
        ids[topical] = topics[np.repeat(labels, lengths)[topical], picks]
        gap_ids = random.integers(0, len(gaps), total)
        ids += np.roll(gap_ids == len(gaps) - 1, 1) * len(words)
        pieces = np.column_stack([spellings[ids], gaps[gap_ids]]).ravel().tolist()
        for label, end, length in zip(labels, np.cumsum(lengths) * 2, lengths * 2, strict=True):
            yield f"class{label:02}", "".join(pieces[end - length : end])


def newsgroups() -> Documents:
    """The messages of 20 Newsgroups, over and over."""
    with tarfile.open(Path(os.environ["TERMSIFT_SHARED"], "data", "20news-bydate.tar.gz")) as archive:
        files = [(member.name, archive.extractfile(member)) for member in archive if member.isfile()]
        return cycle([(name.split("/")[-2], file.read().decode("latin-1")) for name, file in files if file])


def headlines() -> Documents:
    """Chinese: twenty THUCNews headlines of one class to a document, drawn at random."""
    lines = Path(os.environ["TERMSIFT_SHARED"], "data/formats/thucnews/dev.txt").read_text().splitlines()
    by_class: dict[str, list[str]] = {}
    for line in lines:
        text, label = line.split("\t")
        by_class.setdefault(label, []).append(text)
    random = np.random.default_rng(2026)
    for label, texts in cycle(by_class.items()):
        yield f"class{label}", "。".join(texts[index] for index in random.integers(0, len(texts), 20))


PUBLIC = {"english": newsgroups, "headlines": headlines}


def cached(name: str, write: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"draft-{name}")
        write(draft)
        draft.rename(path)
    return path


def corpus(kind: str, megabytes: int) -> Path:
    """JSON Lines in UTF-8. `kind` is a key of ALPHABETS or of PUBLIC."""

    def write(path: Path) -> None:
        with open(path, "wb") as file:
            for label, text in PUBLIC[kind]() if kind in PUBLIC else synthetic(kind):
                file.write(json.dumps({"label": label, "text": text}, ensure_ascii=False).encode() + b"\n")
                if file.tell() >= megabytes * MB:
                    return

    return cached(f"{kind}-{megabytes}.jsonl", write)


def titles(count: int, seed: int) -> Iterator[tuple[list[str], str]]:
    """Of the size of Yang and Pedersen's OHSUMED: 14,000 classes, 72,000 terms, and a dozen words to a title.

    A title has about four classes. Two words in three come from the twelve words that each class has.
    """
    classes, terms = 14_000, 90_000
    topics = np.random.default_rng(2027).integers(300, terms, (classes, 12))
    random = np.random.default_rng(seed)
    class_shares, own_shares, shares = zipf(classes, 0.7), zipf(12), zipf(terms, 0.9)
    for number in range(count):
        labels = np.searchsorted(class_shares, random.random(1 + random.poisson(2)))
        labels = np.append(labels, number % classes if seed == 0 else random.integers(classes))
        own = topics[random.choice(labels, 8), np.searchsorted(own_shares, random.random(8))]
        words = [*own, *np.searchsorted(shares, random.random(4))]
        yield sorted({f"c{label}" for label in labels}), " ".join(f"w{word}" for word in words)


def classes_of(lines: Path) -> list[str]:
    with open(lines, "rb") as file:
        return sorted({json.loads(line)["label"] for line in file})
