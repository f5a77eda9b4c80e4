"""The `score` job."""

from collections.abc import Iterable

from pyspark.sql import DataFrame, SparkSession

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.methods import registry
from sts_spark.pairs.origins import ORDER, A, B, users_columns
from sts_spark.pairs.reading import read_pairs
from sts_spark.pairs.request import PairRequest
from sts_spark.pairs.submission import write_submission
from sts_spark.pairs.writing import Output
from sts_spark.progress import say
from sts_spark.scorer import Model
from sts_spark.scoring import Coverage, score
from sts_spark.tables import table

MOST_PRINTED = 10_000
_WIDEST_CELL = 60


def score_pairs(
    spark: SparkSession,
    request: PairRequest,
    model: Model,
    methods: str | Iterable[str],
    out: str | None = None,
    form: str | None = None,
) -> None:
    names = registry.resolve(methods, model.parts)
    if form and not out:
        raise StsError("--format is the format of --out. Give --out PATH too.")
    output = Output(out, form, request.overwrite) if out else None
    coverage = Coverage(spark)
    with read_pairs(spark, request) as pairs:
        scored = score(pairs.rows, A, B, names, model, coverage=coverage)
        columns = users_columns(scored)
        if output is None:
            _print(pairs.rows, scored, columns)
        elif form == "semeval":
            write_submission(
                output, scored, names, pairs.sources[:1] if request.parallel else pairs.sources
            )
        else:
            output.write(scored, columns, ORDER, pairs.is_small)
        if output:
            say(f"Wrote {', '.join(names)} to {output.target}")
    warn_of_unknown_words(coverage)


def warn_of_unknown_words(coverage: Coverage) -> None:
    if coverage.share is not None and coverage.share < 0.5:
        say(
            f"Warning: the model knows only {coverage.share:.0%} of these words, so the scores say "
            "little about meaning. The built-in model and lexicon are English."
        )


def _print(unscored: DataFrame, scored: DataFrame, columns: list[str]) -> None:
    if unscored.limit(MOST_PRINTED + 1).count() > MOST_PRINTED:
        raise StsError(
            f"There are more than {MOST_PRINTED:,} pairs, too many to print. Give --out PATH."
        )
    rows = sorted(
        scored.select(*ORDER, *map(named, columns)).collect(), key=lambda row: row[: len(ORDER)]
    )
    print(table(columns, ([_shortened(value) for value in row[len(ORDER) :]] for row in rows)))


def _shortened(value: object) -> object:
    is_long = isinstance(value, str) and len(value) > _WIDEST_CELL
    return f"{str(value)[: _WIDEST_CELL - 3]}..." if is_long else value
