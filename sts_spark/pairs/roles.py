"""Which columns hold the texts, the gold score and the dataset."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sts_spark.errors import StsError
from sts_spark.pairs.request import PairRequest

_STEMS = ("sentence", "text", "question", "sent", "string", "s", "q", "")
_TEXT_NAMES = [
    *((f"{stem}1", f"{stem}2") for stem in _STEMS[:-1]),
    *((f"{stem}a", f"{stem}b") for stem in _STEMS),
    ("premise", "hypothesis"),
    ("reference", "hypothesis"),
    ("reference", "candidate"),
    ("source", "target"),
    ("textleft", "textright"),
    ("left", "right"),
    ("1string", "2string"),
]
_GOLD_NAMES = (
    "gold", "goldscore", "score", "similarity", "similarityscore", "relatednessscore",
    "relatedness", "rating", "label", "isduplicate", "quality",
)  # fmt: skip


class Roles(NamedTuple):
    a: str
    b: str
    gold: str | None
    by: str | None


def text_columns(columns: Sequence[str], request: PairRequest) -> tuple[str, str] | None:
    for first, second in [request.columns] if request.columns else _TEXT_NAMES:
        a, b = _find(columns, first), _find(columns, second)
        if a is not None and b is not None:
            return a, b
    return None


def find_roles(columns: Sequence[str], request: PairRequest, source: str) -> Roles:
    texts = text_columns(columns, request)
    if texts is None:
        raise no_text_columns(columns, request, source)
    gold = by = None
    if request.needs_gold:
        usual = (_find(columns, name) for name in ([request.gold] if request.gold else _GOLD_NAMES))
        gold = next(filter(None, usual), None)
        if gold is None:
            wanted = (
                f"column {request.gold!r}"
                if request.gold
                else "column of gold scores by a usual name"
            )
            raise StsError(f"{source} has no {wanted}. Give one with --gold. {_listed(columns)}")
    if request.by and (by := _find(columns, request.by)) is None:
        raise StsError(f"{source} has no column {request.by!r} for --by. {_listed(columns)}")
    return Roles(*texts, gold, by)


def no_text_columns(columns: Sequence[str], request: PairRequest, source: str) -> StsError:
    if request.columns:
        return StsError(f"{source} lacks --columns {','.join(request.columns)}. {_listed(columns)}")
    return StsError(
        f"{source} has no two text columns by their usual names. {_listed(columns)} Name them with "
        "--columns A,B, or with --columns 1,2 if there is no header. For two files of one text a "
        "line, add --parallel."
    )


def _find(columns: Sequence[str], name: str) -> str | None:
    """As written or, failing that, in any letter case and with any spaces and punctuation."""
    if name in columns:
        return name
    return next((column for column in columns if _plain(column) == _plain(name) != ""), None)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _listed(columns: Sequence[str]) -> str:
    return f"Columns found: {', '.join(repr(column[:40]) for column in columns[:50])}."
