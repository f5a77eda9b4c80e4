"""The jobs that move vectors, concept counts and paraphrases between a model and other tools."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sts_spark import storage
from sts_spark.errors import StsError
from sts_spark.lexicon.ic_files import format_counts, parse_counts
from sts_spark.lexicon.paraphrases import parse_ppdb
from sts_spark.model.folder import ModelFolder
from sts_spark.model.parts import missing
from sts_spark.progress import say
from sts_spark.scorer import Model


def import_vectors(file: str, model: str, overwrite: bool = False) -> None:
    from sts_spark.model.vector_files import read_vectors

    ModelFolder(model).refuse_existing(["word_vectors"], overwrite)
    with storage.fetched(file) as path:
        _add(model, "word_vectors", read_vectors(path, file), file)


def import_ic(file: str, model: str, overwrite: bool = False) -> None:
    _import_lines(file, model, overwrite, "concepts", parse_counts)


def import_paraphrases(file: str, model: str, overwrite: bool = False) -> None:
    _import_lines(file, model, overwrite, "paraphrases", parse_ppdb)


def export_vectors(file: str, model: str, unit: str = "word", overwrite: bool = False) -> None:
    from sts_spark.model.vector_files import write_vectors

    parts, name = Model.load(model).parts, f"{unit}_vectors"
    if name not in parts.sources:
        raise missing(name, "export-vectors")
    with _exported(file, overwrite) as path:
        write_vectors(parts[name], path)


def export_ic(file: str, model: str | None = None, overwrite: bool = False) -> None:
    counts = Model.load(model).parts["concepts"]
    with _exported(file, overwrite) as path:
        path.write_text("".join(format_counts(counts)))


@contextmanager
def read_lines(file: str) -> Iterator[Iterable[str]]:
    """Of a UTF-8 file, compressed or not."""
    import smart_open

    try:
        with (
            storage.fetched(file) as path,
            smart_open.open(path, encoding="utf-8-sig", newline=None) as lines,
        ):
            yield lines
    except (UnicodeError, EOFError) as error:
        raise StsError(
            f"{file} is not whole UTF-8 text ({error}). Save it again as UTF-8."
        ) from None


def _import_lines(
    file: str, model: str, overwrite: bool, part: str, parse: Callable[[Iterable[str], str], Any]
) -> None:
    ModelFolder(model).refuse_existing([part], overwrite)
    with read_lines(file) as lines:
        _add(model, part, parse(lines, file), file)


def _add(model: str, part: str, record: Any, file: str) -> None:
    ModelFolder(model).add({part: (record, {"imported_from": storage.locate(file).name})})
    say(f"Added {part} to {model}")


@contextmanager
def _exported(file: str, overwrite: bool) -> Iterator[Path]:
    storage.refuse_existing(storage.locate(file), overwrite)
    with storage.written(storage.locate(file)) as path:
        yield path
    say(f"Wrote {file}")
