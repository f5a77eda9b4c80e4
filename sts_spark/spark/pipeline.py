"""Scoring as a stage of a `pyspark.ml` Pipeline."""

import json
from typing import Any

from pyspark.ml import Transformer
from pyspark.ml.param import Param, TypeConverters
from pyspark.ml.param.shared import HasInputCols, HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from sts_spark.errors import StsError
from sts_spark.methods.registry import DEFAULT, resolve_one
from sts_spark.methods.scorer import Model
from sts_spark.model.options import Options
from sts_spark.spark import pyspark_internals
from sts_spark.spark.api import scored_once
from sts_spark.spark.columns import named


def _text_param(name: str, meaning: str) -> "Param[str]":
    return Param(pyspark_internals.no_owner(), name, meaning, TypeConverters.toString)


class SimilarityStage(
    Transformer,
    HasInputCols,
    HasOutputCol,
    DefaultParamsReadable[Any],
    DefaultParamsWritable,
):
    method = _text_param("method", "the scoring method")
    modelPath = _text_param("modelPath", "a model folder, or empty for the built-in model")
    options = _text_param("options", "the model's options, as a JSON object")

    def __init__(
        self,
        *,
        inputCols: list[str] | None = None,
        outputCol: str = "similarity",
        method: str = DEFAULT,
        modelPath: str = "",
        options: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        settings = json.dumps(vars(Options().changed(options)) if options else {})
        self._set(outputCol=outputCol, method=method, modelPath=str(modelPath), options=settings)
        if inputCols is not None:
            self._set(inputCols=inputCols)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if not self.isSet(self.inputCols) or len(self.getInputCols()) != 2:
            raise StsError("Similarity needs inputCols: the names of two text columns.")
        if self.getOutputCol() in dataset.columns:
            raise StsError(f"There is already a column {self.getOutputCol()!r}. Set outputCol.")
        options = json.loads(self.getOrDefault(self.options))
        model = Model.load(self.getOrDefault(self.modelPath) or None, **options)
        name = resolve_one(self.getOrDefault(self.method), model.parts)
        a, b = map(named, self.getInputCols())
        scores = scored_once(dataset, a, b, [name], model)
        return dataset.withColumn(self.getOutputCol(), scores)
