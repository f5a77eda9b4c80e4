"""What a job asks for as it runs: Spark, the model, and the settings that it was given."""

import os
import tempfile
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sts_spark.errors import StsError
from sts_spark.io import storage
from sts_spark.io.progress import say
from sts_spark.training.settings import Settings, resolve

if TYPE_CHECKING:
    from sts_spark.methods.scorer import Model

_PATHS = (
    "paths",
    "left",
    "right",
    "sts",
    "file",
    "model",
    "out",
    "report",
    "bad_rows",
    "settings",
    "stop_words",
    "gold_file",
)


class Job(ExitStack):
    """What it opens lasts until it ends."""

    def __init__(self, arguments: Namespace) -> None:
        super().__init__()
        self.arguments = arguments

    def __enter__(self) -> Self:
        super().__enter__()
        if any(map(storage.is_remote, self._paths)):  # Only Spark can reach them.
            self.spark  # noqa: B018
        return self

    @property
    def must_use_spark(self) -> bool:
        is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ
        is_far = self._uses_tables or any(map(storage.is_remote, self._paths))
        return is_submitted or is_far or getattr(self.arguments, "spark", False)

    @cached_property
    def spark(self) -> Any:
        from sts_spark.spark import failures, session

        self.enter_context(failures.translated())
        return session.start(self._uses_tables)

    @cached_property
    def scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sts-spark-")))

    def given(self, record: type) -> dict[str, Any]:
        """The arguments that are named after a dataclass's fields."""
        values = {field.name: getattr(self.arguments, field.name, None) for field in fields(record)}
        return {name: value for name, value in values.items() if value is not None}

    def model(self) -> "Model":
        from sts_spark.io.lines import read_lines
        from sts_spark.methods.scorer import Model
        from sts_spark.model.options import Options

        options = self.given(Options)
        if "stop_words" in options:
            lines = read_lines(options["stop_words"])
            options["stop_words"] = [w for line in lines for w in line.replace(",", " ").split()]
        return Model.load(self.arguments.model, **options)

    def methods(self) -> "tuple[Model, list[str]]":
        """The model, and the methods that were asked for."""
        from sts_spark.methods import registry

        model = self.model()
        given = self.arguments.method
        names = [] if given is None else registry.resolve(given, model.parts)
        registry.refuse_unused(model.options, names)
        return model, names

    def method(self) -> "tuple[Model, str | None]":
        """For a job that takes at most one."""
        model, names = self.methods()
        if len(names) > 1:
            raise StsError(f"{self.arguments.job} takes one --method.")
        return model, next(iter(names), None)

    def settings(self) -> dict[str, Settings]:
        """For each unit that was asked for."""
        every = resolve(self.arguments.settings, self.given(Settings))
        return {unit: every[unit] for unit in self.arguments.units}

    def import_part(self, name: str, read: Any) -> None:
        from sts_spark.model.folder import ModelFolder

        folder, path = ModelFolder(self.arguments.model), self.arguments.file
        folder.refuse_existing([name], self.arguments.overwrite)
        folder.add({name: (read(path), {"imported_from": storage.locate(path).name})})
        say(f"Added {name} to {self.arguments.model}")

    @property
    def _paths(self) -> list[str]:
        given = (getattr(self.arguments, name, None) or [] for name in _PATHS)
        return [path for value in given for path in ([value] if isinstance(value, str) else value)]

    @property
    def _uses_tables(self) -> bool:
        return any(path.startswith("table:") for path in self._paths)
