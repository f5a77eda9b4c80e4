"""Which columns hold the texts, the gold score and whatever else a job needs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sts_spark.errors import StsError
from sts_spark.io.tables.request import TableRequest

_STEMS = ("sentence", "text", "question", "sent", "string", "s", "q", "")
_COINED_NAMES = [
    *((f"{stem}1", f"{stem}2") for stem in _STEMS[:-1]),
    *((f"{stem}a", f"{stem}b") for stem in _STEMS),
    ("textleft", "textright"),
    ("1string", "2string"),
]
_WORDS_AS_NAMES = [
    ("premise", "hypothesis"),
    ("reference", "hypothesis"),
    ("reference", "candidate"),
    ("source", "target"),
    ("left", "right"),
]
_GOLD_NAMES = (
    "gold", "goldscore", "score", "similarity", "similarityscore", "relatednessscore",
    "relatedness", "rating", "label", "isduplicate", "quality",
)  # fmt: skip


class Roles(NamedTuple):
    texts: tuple[str, ...]
    others: dict[str, str]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.texts, *self.others.values()]))


def is_position(column: str) -> bool:
    return column.isascii() and column.isdigit()


def text_columns(columns: Sequence[str], wanted: Sequence[str] | None) -> list[str] | None:
    for names in [wanted] if wanted else [*_COINED_NAMES, *_WORDS_AS_NAMES]:
        found = [_find(columns, name) for name in names]
        if None not in found:
            return list(map(str, found))
    return None


def are_plain_words(names: Sequence[str]) -> bool:
    """Whether these usual names could as well be a pair of texts."""
    return tuple(map(_plain, names)) in _WORDS_AS_NAMES


def find_roles(
    columns: Sequence[str], request: TableRequest, source: str, added: Sequence[str] = ()
) -> Roles:
    """The `added` columns are not the file's own, and so hold no texts."""
    texts = text_columns(columns, request.columns)
    if texts is None:
        raise no_text_columns(columns, request, source)
    if len(set(texts)) < len(texts):
        raise StsError(f"--columns names {texts[0]!r} of {source} twice. Give different columns.")
    others = {}
    for role, given in request.others.items():
        free = [column for column in [*columns, *added] if given or column not in texts]
        usual = (_find(free, name) for name in ([given] if given else _GOLD_NAMES))
        others[role] = next(filter(None, usual), "")
        if not others[role]:
            wanted = f"column {given!r}" if given else "column of gold scores by a usual name"
            raise StsError(f"{source} has no {wanted}. Give one with --{role}. {_listed(columns)}")
    roles = Roles(tuple(texts), others)
    for name in roles.names:
        if columns.count(name) > 1:
            raise StsError(f"{source} has two columns called {name!r}. Rename one.")
    return roles


def no_text_columns(columns: Sequence[str], request: TableRequest, source: str) -> StsError:
    if request.columns:
        counting = " Positions count from 1." if any(map(is_position, request.columns)) else ""
        wanted = ",".join(request.columns)
        return StsError(f"{source} lacks --columns {wanted}.{counting} {_listed(columns)}")
    return StsError(
        f"{source} has no two text columns by their usual names. {_listed(columns)} Name them with "
        "--columns A,B, or with --columns 1,2 if there is no header. For two files of one text a "
        "line, add --parallel."
    )


def _find(columns: Sequence[str], name: str) -> str | None:
    """By position; as written; or in any letter case and with any spaces and punctuation."""
    if is_position(name):
        return columns[int(name) - 1] if 0 < int(name) <= len(columns) else None
    if name in columns:
        return name
    return next((column for column in columns if _plain(column) == _plain(name) != ""), None)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:200].casefold())


def _listed(columns: Sequence[str]) -> str:
    return f"Columns found: {', '.join(repr(column[:40]) for column in columns[:50])}."
