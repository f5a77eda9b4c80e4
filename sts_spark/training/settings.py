"""Training settings: the defaults, TOML files and single changes."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sts_spark.errors import StsError
from sts_spark.io import storage
from sts_spark.text.units import NGRAM_UNITS, UNITS


def _setting(default: Any, meaning: str, least: float = 0) -> Any:
    return field(default=default, metadata={"meaning": meaning, "least": least})


@dataclass(frozen=True)
class Settings:
    """For one unit. The defaults here are those for words."""

    dimensions: int = _setting(300, "width of the vectors", least=1)
    window: int = _setting(20, "greatest distance to a context term", least=1)
    min_count: int = _setting(5, "leave out terms that occur fewer times", least=1)
    epochs: int = _setting(3, "passes over the text", least=1)
    skip_gram: bool = _setting(False, "skip-gram rather than CBOW")
    average_context: bool = _setting(True, "CBOW averages its context rather than summing it")
    negatives: int = _setting(0, "negative samples; 0 for hierarchical softmax")
    subsample: float = _setting(2e-5, "frequency above which terms are thinned out; 0 for never")
    learning_rate: float = _setting(0.05, "at the start; it falls linearly", least=1e-6)
    max_terms: int = _setting(0, "train on a seeded sample of about this many terms; 0 for all")
    centre: bool = _setting(True, "subtract the corpus's mean vector")
    whiten: float = _setting(0.5, "even out the variance of all directions: 0 not at all, 1 fully")
    seed: int = _setting(1, "for the sample, the order and the first weights")
    shards: int = _setting(1, "parts of the text that are trained side by side", least=1)
    shard_terms: int = _setting(1_800_000, "the fewest terms that a shard may have", least=1)
    rounds: int = _setting(0, "merges and checkpoints in each epoch; 0 to choose")
    threads: int = _setting(
        0, "for each shard; 0 for the free local cores with one shard, otherwise 1"
    )


_NGRAM_DEFAULTS = Settings(
    dimensions=400,
    window=5,
    epochs=1,
    subsample=1e-4,
    max_terms=60_000_000,
    centre=False,
    whiten=0.0,
)


def resolve(
    file: str | None = None, changes: Mapping[str, Any] | None = None
) -> dict[str, Settings]:
    """Later wins: defaults, the file's top level, its `[char]`, the unit's table, `changes`."""
    try:
        tables = _read(file) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise StsError(f"{file} is not valid TOML: {error}.") from None
    common = {key: value for key, value in tables.items() if key not in ("char", *UNITS)}
    settings = {}
    for unit in UNITS:
        is_ngram = unit in NGRAM_UNITS
        layers = [
            common,
            tables.get("char", {}) if is_ngram else {},
            tables.get(unit, {}),
            changes or {},
        ]
        values = {name: _checked(name, value) for layer in layers for name, value in layer.items()}
        settings[unit] = replace(_NGRAM_DEFAULTS if is_ngram else Settings(), **values)
    return settings


def _read(file: str) -> dict[str, Any]:
    return tomllib.loads(storage.existing_file(file).read().decode("utf-8-sig"))


def _checked(name: str, value: Any) -> Any:
    known: dict[str, Any] = {setting.name: setting for setting in fields(Settings)}
    if name not in known:
        raise StsError(f"Unknown training setting {name!r}. Choose from: {', '.join(known)}.")
    kind, least = known[name].type, known[name].metadata["least"]
    if type(value) not in ((int, float) if kind is float else (kind,)) or not value >= least:
        wanted = {bool: "true or false", int: f"a whole number from {least}"}
        raise StsError(
            f"{name} is {value!r}. It must be {wanted.get(kind, f'a number from {least}')}."
        )
    return kind(value)
