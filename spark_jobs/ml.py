"""A chosen vocabulary as a stage of a Spark ML pipeline."""

from collections.abc import Iterator
from typing import Any, Unpack

import pyarrow as pa
from pyspark.ml import PipelineModel, Transformer
from pyspark.ml.feature import CountVectorizerModel
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

from termsift.analysis import Analyser, Tokeniser
from termsift.arrays import Texts
from termsift.learning.vocabularies import vocabulary_of
from termsift.options.checking import checked
from termsift.options.shared import CorpusOptions
from termsift.settings import Settings
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.executors import Executors
from termsift.spark_jobs.runtime.session import Spark


class TermTokeniser(Transformer):  # type: ignore[misc]
    """Adds a column of each row's terms."""

    def __init__(self, analyser: Analyser, text_columns: tuple[str, ...], terms_column: str) -> None:
        super().__init__()
        self._analyser, self._text_columns, self._terms_column = analyser, text_columns, terms_column

    def _transform(self, frame: DataFrame) -> DataFrame:
        tokeniser = Tokeniser(self._analyser)
        places = [frame.columns.index(name) for name in self._text_columns]

        def add_terms(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                terms = tokeniser.terms([Texts.from_arrow(batch.column(place)) for place in places])
                yield batch.append_column("terms", pa.array(terms, pa.list_(pa.string())))

        plain = frames.select(frame, frame.columns)
        schema = StructType([*plain.schema.fields, StructField("terms", ArrayType(StringType()))])
        return (
            Executors(Spark.of(frame.sparkSession), ship=True)
            .map(plain, add_terms, schema)
            .toDF(*frame.columns, self._terms_column)
        )


def vectoriser(
    vocabulary: Any, output_column: str = "features", **options: Unpack[CorpusOptions]
) -> PipelineModel:
    """Counts a result of `select` in the `text_field` columns, tokenising as termsift did. It needs no fitting."""
    settings = Settings("matrix", checked("matrix", options))
    chosen = vocabulary_of(vocabulary, settings)
    columns, terms = chosen.analyser.fields or settings.reading.text_field, f"{output_column}_terms"
    counter = CountVectorizerModel.from_vocabulary(chosen.terms, inputCol=terms, outputCol=output_column)
    return PipelineModel([TermTokeniser(chosen.analyser, columns, terms), counter])
