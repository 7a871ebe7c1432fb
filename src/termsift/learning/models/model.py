"""A trained model: plain arrays, how they score documents, and how they are stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import log_softmax

from termsift.analysis import Analyser
from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts, strings, to_arrow
from termsift.errors import TermsiftError, cause_of, counted, listing
from termsift.learning.features.projections import Projection, stored_projection
from termsift.learning.features.weighting import weighted
from termsift.learning.matrix import counts_of
from termsift.options.declaring import PathLike
from termsift.options.spelling import calling
from termsift.output.replacing import check_file
from termsift.reading.frames import has_columns, values_of
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path

FORMAT_VERSION = 2
HEADER = "termsift_model"
SIMILARITIES_AT_ONCE, SCORES_AT_ONCE = 1 << 22, 1 << 21


@dataclass(frozen=True)
class Linear:
    weights: Array  # features by classes
    bias: Array

    def scores(self, features: Any) -> Array:
        return np.asarray(features @ self.weights + self.bias)

    def arrays(self) -> dict[str, Array]:
        return vars(self)


@dataclass(frozen=True)
class Neighbours:
    """A class's score is the summed similarity of its members among the k nearest, over that of all k."""

    documents: Any  # sparse: features by documents
    members: Any  # sparse: documents by classes
    k: int

    def scores(self, features: Any) -> Array:
        k, step = min(self.k, self.members.shape[0]), max(1, SIMILARITIES_AT_ONCE // self.members.shape[0])
        blocks = [np.zeros((0, self.members.shape[1]))]
        # Latent dimensions have no zeros, and a dense product is far faster.
        dense = self.documents.toarray() if 2 * self.documents.nnz > np.prod(self.documents.shape) else None
        for start in range(0, features.shape[0], step):
            rows = features[start : start + step]
            similar = (rows @ self.documents).toarray() if dense is None else rows.toarray() @ dense
            nearest = np.argpartition(similar, -k, axis=1)[:, -k:]
            votes = np.maximum(np.take_along_axis(similar, nearest, 1), 0) ** 2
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
    """A classifier, as `train` returns it. Give it to `predict` or `evaluate`."""

    name: str
    vocabulary: Vocabulary
    classes: list[str]
    sizes: Array  # the training documents of each class
    weighting: str
    idf: Array  # of each feature
    scorer: Linear | Neighbours
    thresholds: Array | None = None  # set if a document may have any number of classes
    at_least_one: bool = True
    reading: dict[str, Any] = field(default_factory=dict)  # the fields and labels that it was trained on
    projection: Projection | None = None  # without one, the features are the terms
    normalised: bool = False  # whether a document's scores are the logs of chances that add up to 1

    def __repr__(self) -> str:
        return f"<Model {self.summary}; classes {listing(self.classes, 5)}>"

    @property
    def summary(self) -> str:
        return f"{self.name} over {counted(len(self.idf), 'feature' if self.projection else 'term')}"

    def predict(self, texts: Any) -> Any:
        """The class of a text. A list of texts gives a list, and a pandas Series gives a Series with its index.

        >>> model = termsift.train([("cats", "it purrs"), ("dogs", "it barks")], quiet=True)
        >>> model.predict("he barks"), model.predict(["she purrs"])
        ('dogs', ['cats'])

        Where a document may have any number of classes, each text gets a list of them, best first.
        """
        if isinstance(texts, str):
            return self.predict([texts])[0]
        if has_columns(texts) or isinstance(texts, Mapping) or self.vocabulary.analyser.fields:
            raise TermsiftError(
                "model.predict takes plain texts; for records with fields, call termsift.predict"
            )
        chosen: list[Any] = []
        counts = counts_of(plain, self.vocabulary) if (plain := list(values_of(texts))) else np.zeros((0, 0))
        for rows in self.pieces(len(plain)):
            scores = self.scores(counts[rows])
            for order, count in zip(self.ranking(scores), self.decisions(scores).sum(axis=1), strict=True):
                names = [self.classes[index] for index in order[:count]]
                chosen.append(names[0] if self.thresholds is None else names)
        return type(texts)(chosen, texts.index, name="class") if hasattr(texts, "iloc") else chosen

    def pieces(self, documents: int) -> list[slice]:
        """As many documents at a time as keep their scores small."""
        step = max(1, SCORES_AT_ONCE // len(self.classes))
        return [slice(start, start + step) for start in range(0, documents, step)]

    def features(self, counts: Any) -> Any:
        return weighted(
            self.projection.of_documents(counts) if self.projection else counts, self.weighting, self.idf
        )

    def scores(self, counts: Any) -> Array:
        """Documents by classes. With thresholds, a class is chosen where its score is at least 0."""
        scores = self.scorer.scores(self.features(counts))
        if self.normalised:
            scores = log_softmax(scores, axis=1)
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

    @property
    def is_linear(self) -> bool:
        return isinstance(self.scorer, Linear)

    @property
    def weights(self) -> Array:
        """Features by classes."""
        if not isinstance(self.scorer, Linear):
            raise TermsiftError(f"{self.name} is not a linear model, and has no weights")
        return self.scorer.weights

    def heaviest_terms(self, top: int = 5) -> pa.Table:
        """class, term, weight: the terms that speak most for each class of a linear model."""
        weights = self.projection.term_weights(self.weights) if self.projection else self.weights
        top = min(top, len(self.vocabulary))
        # Where one class wins, only the differences between classes count.
        baseline = weights.mean(axis=1) if self.thresholds is None else 0
        names, terms, values = [], [], []
        for index, name in enumerate(self.classes):
            column = weights[:, index] - baseline
            best = np.flatnonzero(column >= np.partition(column, -top)[-top])
            best = best[np.argsort(-column[best], kind="stable")[:top]]
            names += [name] * top
            terms += self.vocabulary.texts.take(best).strings()
            values.append(column[best])
        return pa.Table.from_arrays(
            [strings(names), strings(terms), to_arrow(np.concatenate(values))], ["class", "term", "weight"]
        )

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        storage, output = Storage.current(), plain_path(path)
        with calling("train", [output]):
            storage.check_output(output)
            check_file(output, "train", storage, overwrite)
        with storage.publish(output) as draft, open(draft.file(), "wb") as file:
            self.write(file)

    def write(self, file: IO[bytes]) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "analyser": self.vocabulary.analyser.to_json(),
            **{
                name: getattr(self, name)
                for name in ("name", "classes", "weighting", "at_least_one", "reading", "normalised")
            },
        }
        arrays: dict[str, Any] = {"sizes": self.sizes, "idf": self.idf}
        arrays |= {"term_bytes": self.vocabulary.texts.data, "term_offsets": self.vocabulary.texts.offsets}
        arrays |= {} if self.thresholds is None else {"thresholds": self.thresholds}
        arrays |= self.scorer.arrays() | (vars(self.projection) if self.projection else {})
        arrays[HEADER] = np.frombuffer(json.dumps(header | {"arrays": sorted(arrays)}).encode(), np.uint8)
        np.savez(file, **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        path = plain_path(path)
        try:
            whole = Storage.current().at(path).seeking(path)
            with whole.open([(0, whole.size)]) as file, np.load(file, allow_pickle=False) as stored:
                if stored.zip.testzip():  # NumPy trusts an array's own header before it reaches the checksum
                    raise ValueError("a checksum fails")
                header = json.loads(stored[HEADER].tobytes())
                if header.pop("format_version") > FORMAT_VERSION:
                    raise TermsiftError(f"{path} is a model of a later format; upgrade termsift")
                if not set(header.pop("arrays", ())) <= set(stored):
                    raise ValueError("an array is missing")
                terms = Texts(stored["term_bytes"], stored["term_offsets"])
                terms.to_arrow().validate(full=True)
                vocabulary = Vocabulary(terms, Analyser.from_json(header.pop("analyser")))
                projection = stored_projection(stored, len(vocabulary))
                features = len(projection.names) if projection else len(vocabulary)
                scorer = _stored_scorer(stored, features, len(header["classes"]))
                return cls(
                    vocabulary=vocabulary,
                    sizes=stored["sizes"],
                    idf=stored["idf"],
                    scorer=scorer,
                    thresholds=stored.get("thresholds"),
                    projection=projection,
                    **header,
                )
        except (FileNotFoundError, PermissionError) as error:
            raise TermsiftError(f"cannot read {path}: {cause_of(error)}") from None
        except (TermsiftError, MemoryError):
            raise
        except Exception:  # damage to a zip file's index raises nearly any error
            raise TermsiftError(
                f"{path} is damaged or is not a termsift model; copy or train it again"
            ) from None


def _stored_scorer(stored: Any, features: int, classes: int) -> Linear | Neighbours:
    if "weights" in stored:
        return Linear(stored["weights"].reshape(features, classes), stored["bias"].reshape(classes))
    documents = len(stored["members_indptr"]) - 1
    matrices = [
        sparse.csr_matrix(tuple(stored[f"{name}_{part}"] for part in ("data", "indices", "indptr")), shape)
        for name, shape in (("documents", (features, documents)), ("members", (documents, classes)))
    ]
    for matrix in matrices:
        matrix.check_format(full_check=True)
    return Neighbours(matrices[0], matrices[1], int(stored["k"]))
