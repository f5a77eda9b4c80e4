"""Gold scores as numbers, however they were written."""

from pyspark.sql import Column
from pyspark.sql import functions as F

_NUMBER = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?$"
_UNRATED = ["", "na", "n/a", "#n/a", "nan", "null", "none"]


def gold_number(written: Column, place: Column) -> Column:
    """Null for an unrated pair. Decimal commas, yes and no are read; all else is an error."""
    text = F.lower(F.regexp_replace(written.cast("string"), r"^[\s\u00a0]+|[\s\u00a0]+$", ""))
    advice = (
        "' is not a number, yes or no. Mend it, or leave it blank for a pair that is not rated."
    )
    return (
        F.when(text.isNull() | text.isin(_UNRATED), None)
        .when(text.rlike(_NUMBER), F.translate(text, ",", ".").cast("double"))
        .when(text.isin("true", "yes", "y"), 1.0)
        .when(text.isin("false", "no", "n"), 0.0)
        .otherwise(
            F.raise_error(
                F.concat(place, F.lit(": the gold score '"), text.substr(1, 40), F.lit(advice))
            )
        )
    )
