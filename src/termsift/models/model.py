"""A trained model: plain arrays, how they score documents, and how they are stored."""

import json
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.analysis import Analyser
from termsift.arrays import Array, Texts, strings, to_arrow
from termsift.errors import TermsiftError, cause_of
from termsift.vocabulary import Vocabulary

FORMAT_VERSION = 1
HEADER = "termsift_model"
WEIGHTINGS = ("ltc", "counts", "binary")
SIMILARITIES_AT_ONCE = 1 << 22


def weighted(counts: Any, weighting: str, idf: Array) -> Any:
    """ltc is 1 + ln(count), times ln(N / df), with each document scaled to length 1."""
    features = sparse.csr_matrix(counts, dtype=float, copy=True)
    if weighting == "binary":
        features.data[:] = 1
    elif weighting == "ltc":
        features.data = (1 + np.log(features.data)) * idf[features.indices]
        lengths = np.sqrt(np.ravel(features.power(2).sum(axis=1)))
        features.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(features.indptr))
    return features


@dataclass(frozen=True)
class Linear:
    weights: Array  # terms by classes
    bias: Array

    def scores(self, features: Any) -> Array:
        return np.asarray(features @ self.weights + self.bias)

    def arrays(self) -> dict[str, Array]:
        return vars(self)


@dataclass(frozen=True)
class Neighbours:
    """A class's score is the summed similarity of its members among the k nearest, over that of all k."""

    documents: Any  # sparse: terms by documents
    members: Any  # sparse: documents by classes
    k: int

    def scores(self, features: Any) -> Array:
        k, step = min(self.k, self.members.shape[0]), max(1, SIMILARITIES_AT_ONCE // self.members.shape[0])
        blocks = [np.zeros((0, self.members.shape[1]))]
        for start in range(0, features.shape[0], step):
            similar = (features[start : start + step] @ self.documents).toarray()
            nearest = np.argpartition(similar, -k, axis=1)[:, -k:]
            votes = np.take_along_axis(similar, nearest, 1) ** 2
            votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
            chosen = sparse.csr_matrix(
                (votes.ravel(), nearest.ravel(), np.arange(0, votes.size + 1, k)), similar.shape
            )
            blocks.append((chosen @ self.members).toarray())
        return np.concatenate(blocks)

    def arrays(self) -> dict[str, Array]:
        matrices = {"documents": self.documents, "members": self.members}
        parts = {
            f"{name}_{part}": getattr(matrix, part)
            for name, matrix in matrices.items()
            for part in ("data", "indices", "indptr")
        }
        return parts | {"k": np.array(self.k)}


@dataclass(frozen=True)
class Model:
    name: str
    vocabulary: Vocabulary
    classes: list[str]
    sizes: Array  # the training documents of each class
    weighting: str
    idf: Array
    scorer: Linear | Neighbours
    thresholds: Array | None = None  # set if a document may have any number of classes
    at_least_one: bool = True
    reading: dict[str, Any] = field(default_factory=dict)  # the fields and labels that it was trained on

    def scores(self, counts: Any) -> Array:
        """Documents by classes. With thresholds, a class is chosen where its score is at least 0."""
        scores = self.scorer.scores(weighted(counts, self.weighting, self.idf))
        return scores if self.thresholds is None else scores - self.thresholds

    def ranking(self, scores: Array) -> Array:
        """Each document's classes from the best. Of equals the larger comes first, so any text gets an answer."""
        return np.asarray(self._by_size[np.argsort(-scores[:, self._by_size], axis=1, kind="stable")])

    def decisions(self, scores: Array) -> Array:
        chosen = np.zeros(scores.shape, bool) if self.thresholds is None else scores >= 0
        if self.at_least_one:
            chosen[np.arange(len(scores)), self._by_size[scores[:, self._by_size].argmax(axis=1)]] = True
        return chosen

    @cached_property
    def _by_size(self) -> Array:
        return np.argsort(-self.sizes, kind="stable")

    def heaviest_terms(self, top: int = 5) -> pa.Table:
        """class, term, weight: the terms that speak most for each class of a linear model."""
        if not isinstance(self.scorer, Linear):
            raise TermsiftError(f"{self.name} is not a linear model, and has no weights")
        weights, top = self.scorer.weights, min(top, len(self.idf))
        # Where one class wins, only the differences between classes count.
        baseline = weights.mean(axis=1) if self.thresholds is None else 0
        names, terms, values = [], [], []
        for index, name in enumerate(self.classes):
            column = weights[:, index] - baseline
            best = np.argpartition(column, -top)[-top:]
            best = best[np.lexsort((best, -column[best]))]
            names += [name] * top
            terms += self.vocabulary.texts.take(best).strings()
            values.append(column[best])
        return pa.Table.from_arrays(
            [strings(names), strings(terms), to_arrow(np.concatenate(values))], ["class", "term", "weight"]
        )

    def save(self, file: IO[bytes]) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "analyser": self.vocabulary.analyser.to_json(),
            **{
                name: getattr(self, name)
                for name in ("name", "classes", "weighting", "at_least_one", "reading")
            },
        }
        arrays: dict[str, Any] = {
            HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8),
            "sizes": self.sizes,
            "idf": self.idf,
        }
        arrays |= {"term_bytes": self.vocabulary.texts.data, "term_offsets": self.vocabulary.texts.offsets}
        arrays |= {} if self.thresholds is None else {"thresholds": self.thresholds}
        arrays.update(self.scorer.arrays())
        np.savez(file, **arrays)

    @classmethod
    def load(cls, path: str) -> "Model":
        try:
            with open(path, "rb") as file, np.load(file, allow_pickle=False) as stored:
                header = json.loads(stored[HEADER].tobytes())
                if header.pop("format_version") > FORMAT_VERSION:
                    raise TermsiftError(f"{path} is a model of a later format; upgrade termsift")
                terms = Texts(stored["term_bytes"], stored["term_offsets"])
                terms.to_arrow().validate(full=True)
                vocabulary = Vocabulary(terms, Analyser.from_json(header.pop("analyser")))
                scorer = _stored_scorer(stored, len(vocabulary), len(header["classes"]))
                return cls(
                    vocabulary=vocabulary,
                    sizes=stored["sizes"],
                    idf=stored["idf"],
                    scorer=scorer,
                    thresholds=stored.get("thresholds"),
                    **header,
                )
        except (FileNotFoundError, PermissionError) as error:
            raise TermsiftError(f"cannot read {path}: {cause_of(error)}") from None
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise TermsiftError(
                f"{path} is damaged or is not a termsift model; copy or train it again"
            ) from None


def _stored_scorer(stored: Any, terms: int, classes: int) -> Linear | Neighbours:
    if "weights" in stored:
        return Linear(stored["weights"].reshape(terms, classes), stored["bias"].reshape(classes))
    documents = len(stored["members_indptr"]) - 1
    matrices = [
        sparse.csr_matrix(tuple(stored[f"{name}_{part}"] for part in ("data", "indices", "indptr")), shape)
        for name, shape in (("documents", (terms, documents)), ("members", (documents, classes)))
    ]
    for matrix in matrices:
        matrix.check_format(full_check=True)
    return Neighbours(matrices[0], matrices[1], int(stored["k"]))


def is_model(path: str) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return f"{HEADER}.npy" in archive.namelist()
