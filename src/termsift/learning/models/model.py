"""A trained model: plain arrays, how they score documents, and how they are stored."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import IO, Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.analysis import Analyser
from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts, strings, to_arrow
from termsift.errors import TermsiftError, cause_of, counted, listing
from termsift.learning.features.projections import Projection, stored_projection
from termsift.learning.features.weighting import weighted
from termsift.learning.matrix import counts_of
from termsift.learning.models.calibration import log_softmax, sigmoid
from termsift.learning.models.linear import AnyLinear, Linear, SparseLinear
from termsift.learning.models.neighbours import Neighbours
from termsift.options.declaring import PathLike
from termsift.options.spelling import calling
from termsift.output.notebooks import FIRST_TERMS, classes_as_html, terms_by_class
from termsift.output.replacing import check_file
from termsift.reading.frames import has_columns, values_of
from termsift.reading.labels import naturally_sorted
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path

FORMAT_VERSION = 2
HEADER = "termsift_model"
SCORES_AT_ONCE = 1 << 20
SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Model:
    """A classifier, as `train` returns it. Give it to `predict` or `evaluate`."""

    name: str
    vocabulary: Vocabulary
    classes: list[str]
    sizes: Array  # the training documents of each class
    weighting: str
    idf: Array  # of each feature
    scorer: AnyLinear | Neighbours
    thresholds: Array | None = None  # set if a document may have any number of classes
    at_least_one: bool = True
    reading: dict[str, Any] = field(default_factory=dict)  # the fields and labels that it was trained on
    projection: Projection | None = None  # without one, the features are the terms
    normalised: bool = False  # whether a document's scores are the logs of chances that add up to 1
    calibration: Array | None = None  # the slope and the shift from scores to log odds

    def __repr__(self) -> str:
        return f"<Model {self.summary}; classes {listing(naturally_sorted(self.classes), 5)}>"

    def _repr_html_(self) -> str:
        sizes = dict(zip(self.classes, map(int, self.sizes), strict=True))
        terms = terms_by_class(self.heaviest_terms(FIRST_TERMS)) if self.is_linear else {}
        return classes_as_html(f"Model: {self.summary}", sizes, "heaviest terms", terms)

    @property
    def summary(self) -> str:
        return f"{self.name} over {counted(len(self.idf), 'feature' if self.projection else 'term')}"

    def predict(self, texts: Any) -> Any:
        """The class of a text. A list of texts gives a list, and a pandas Series gives a Series with its index.

        >>> model = termsift.train([("cats", "it purrs"), ("dogs", "it barks")], quiet=True)
        >>> model.predict("he barks"), model.predict(["she purrs"])
        ('dogs', ['cats'])

        Where a document may have any number of classes, each text gets a list of them, best first. A missing
        text counts as empty.
        """
        if isinstance(texts, str):
            return self.predict([texts])[0]
        is_column = isinstance(texts, Iterable) and getattr(texts, "ndim", 1) == 1 and not has_columns(texts)
        if not is_column or isinstance(texts, Mapping | bytes) or self.vocabulary.analyser.fields:
            raise TermsiftError(
                "model.predict takes plain texts; for records with fields, call termsift.predict"
            )
        chosen: list[Any] = []
        plain = list(values_of(texts))
        counts = counts_of(plain, self.vocabulary) if plain else np.zeros((0, 0))
        for rows in self.pieces(len(plain)):
            for order, count in zip(*self.ranking(self.scores(counts[rows])), strict=True):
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
            scores = log_softmax(scores)
        return scores if self.thresholds is None else scores - self.thresholds

    def probabilities(self, scores: Array) -> Array:
        if self.calibration is None:
            raise TermsiftError("the model is not calibrated; train it again with --calibrate")
        slope, shift = self.calibration
        odds = slope * scores + shift
        return np.asarray(np.exp(log_softmax(odds))) if self.thresholds is None else sigmoid(odds)

    def ranking(self, scores: Array, top: int | None = None) -> tuple[Array, Array]:
        """Each document's classes from the best, and how many of them it gets: `top`, or else those that are chosen.

        Of equals the larger class comes first, so any text gets an answer.
        """
        order = self._by_size[np.argsort(-scores[:, self._by_size], axis=1, kind="stable")]
        if top is None:
            return order, self.decisions(scores).sum(axis=1)
        return order, np.full(len(order), min(top, len(self.classes)))

    def ranks(self, scores: Array, documents: Array, classes: Array) -> Array:
        """Where some classes stand in their documents' `ranking`, from 1. It is far faster than sorting."""
        ranks, places = np.ones(len(documents), int), np.argsort(self._by_size)
        for pairs in self.pieces(len(documents)):
            rows, own = scores[documents[pairs]], scores[documents[pairs], classes[pairs], None]
            ahead = (rows > own) | ((rows == own) & (places < places[classes[pairs], None]))
            ranks[pairs] += np.count_nonzero(ahead, axis=1)
        return ranks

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
        return not isinstance(self.scorer, Neighbours)

    @property
    def linear(self) -> AnyLinear:
        if isinstance(self.scorer, Neighbours):
            raise TermsiftError(f"{self.name} is not a linear model, and has no weights")
        return self.scorer

    def heaviest_terms(self, top: int = 5) -> pa.Table:
        """class, term, weight: the terms that speak most for each class of a linear model."""
        names, terms, values = [], [], []
        for index, name in enumerate(self.classes):
            places, weights = self.linear.of_class(index)
            if self.thresholds is None:  # where one class wins, only the differences between classes count
                weights = weights - self.linear.means[places]
            if self.projection:
                weights = self.projection.term_weights(np.bincount(places, weights, len(self.idf)))
                places = np.arange(len(weights))
            best = (
                np.flatnonzero(weights >= np.partition(weights, -top)[-top])
                if top < len(weights)
                else np.arange(len(weights))
            )
            best = best[np.argsort(-weights[best], kind="stable")[:top]]
            names += [name] * len(best)
            terms.append(places[best])
            values.append(weights[best].astype(float))
        return pa.Table.from_arrays(
            [
                strings(names),
                self.vocabulary.texts.take(np.concatenate(terms)).to_arrow(),
                to_arrow(np.concatenate(values)),
            ],
            ["class", "term", "weight"],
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
        arrays |= {
            name: value
            for name in ("thresholds", "calibration")
            if (value := getattr(self, name)) is not None
        }
        arrays |= _arrays_of(self.scorer) | (vars(self.projection) if self.projection else {})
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
                    calibration=stored.get("calibration"),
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


def _arrays_of(scorer: AnyLinear | Neighbours) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name in (each.name for each in fields(scorer)):
        if sparse.issparse(value := getattr(scorer, name)):
            arrays |= {f"{name}_{part}": getattr(value, part) for part in SPARSE_PARTS}
        else:
            arrays[name] = np.asarray(value)
    return arrays


def _stored_scorer(stored: Any, features: int, classes: int) -> AnyLinear | Neighbours:
    def matrix(name: str, rows: int, columns: int) -> Any:
        found = sparse.csr_matrix(tuple(stored[f"{name}_{part}"] for part in SPARSE_PARTS), (rows, columns))
        found.check_format(full_check=True)
        return found

    if "weights" in stored:
        return Linear(stored["weights"].reshape(features, classes), stored["bias"].reshape(classes))
    if "by_class" in stored:
        by_class, bias = (stored[name].reshape(classes) for name in ("by_class", "bias"))
        return SparseLinear(
            matrix("own", features, classes), stored["by_feature"].reshape(features), by_class, bias
        )
    documents = len(stored["members_indptr"]) - 1
    return Neighbours(
        matrix("documents", features, documents), matrix("members", documents, classes), int(stored["k"])
    )
