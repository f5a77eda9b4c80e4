"""Units, currencies and the calendar's names. `scripts/compile_units.py` builds the table."""

import json
import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

NUMBER, DATE, TIME, FIRST_UNIT = range(1, 5)
"""Dimensions. Those of units follow."""

_OTHER_WEEKDAYS = {"tues": "Tuesday", "thur": "Thursday", "thurs": "Thursday"}
_COINS = {"cent": ("USD", "EUR"), "cents": ("USD", "EUR"), "pence": ("GBP",)}


class Unit(NamedTuple):
    name: str
    dimension: int
    scale: float
    offset: float
    is_money: bool = False
    parts: int = 1
    """How many make the named unit, for a coin."""


class Names(NamedTuple):
    by_name: dict[str, Unit]
    by_spelling: dict[str, list[Unit]]
    """With no spaces, the likeliest first. One in lower case stands for any case."""
    words: frozenset[str]
    """All the spellings' words, in lower case."""
    months: dict[str, int]
    month_names: list[str]
    weekdays: dict[str, str]


@cache
def names() -> Names:
    table: dict[str, Any] = json.loads(
        (files("sts_spark.lexicon") / "data/units.json").read_bytes()
    )
    dimensions = list(dict.fromkeys(row["dimension"] for row in table["units"].values()))
    by_name, exact, any_case = {}, defaultdict(list), defaultdict(list)
    for name, row in table["units"].items():
        dimension = FIRST_UNIT + dimensions.index(row["dimension"])
        unit = by_name[name] = Unit(name, dimension, row["scale"], row["offset"], "is_money" in row)
        for spelling in row["names"]:
            exact[spelling.replace(" ", "")].append(unit)
            if len(spelling) > 1 or spelling in "VWL":
                any_case[spelling.replace(" ", "").lower()].append(unit)
    coins = {k: [by_name[code]._replace(parts=100) for code in v] for k, v in _COINS.items()}
    listed = any_case | {k: v + any_case[k] * k.islower() for k, v in exact.items()} | coins
    by_spelling = {spelling: list(dict.fromkeys(units)) for spelling, units in listed.items()}
    spellings = [spelling for row in table["units"].values() for spelling in row["names"]]
    words = re.findall(r"[^\W\d]+|[^\w\s]", " ".join([*spellings, *coins]).lower())
    return Names(
        by_name,
        by_spelling,
        frozenset(words),
        {name.lower(): number for number, row in enumerate(table["months"], 1) for name in row},
        [row[0] for row in table["months"]],
        {name.lower(): row[0] for row in table["weekdays"] for name in row} | _OTHER_WEEKDAYS,
    )
