"""The arguments that several jobs share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from dataclasses import fields
from typing import Any

from sts_spark.text.units import UNITS
from sts_spark.training.settings import Settings


def names(text: str) -> list[str]:
    listed = [name.strip() for name in text.split(",")]
    if not all(listed):
        raise ArgumentTypeError("expected names with commas between")
    return listed


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ArgumentTypeError("expected a number")
    return float(text)


def pairs(job: ArgumentParser) -> None:
    job.add_argument(
        "paths", nargs="+", metavar="PAIRS", help="files, folders, globs, - or table:NAME"
    )
    job.add_argument(
        "--columns", type=_two_names, metavar="A,B", help="the two text columns, or their positions"
    )
    job.add_argument(
        "--parallel", action="store_true", help="PAIRS is two files, paired line by line"
    )
    reading(job)


def tables(job: ArgumentParser) -> None:
    job.add_argument(
        "paths", nargs="+", metavar="TABLE", help="files, folders, globs, - or table:NAME"
    )
    text_columns(job)


def text_columns(job: ArgumentParser) -> None:
    job.add_argument(
        "--columns",
        type=names,
        required=True,
        metavar="A[,B]",
        help="the text column, or several to be joined as one text",
    )


def search(job: ArgumentParser) -> None:
    job.add_argument("--within", metavar="COLUMN", help="compare only rows that agree in it")
    job.add_argument("--method", metavar="NAME", help="score by this method instead")
    job.add_argument("--exact", action="store_true", help="search exhaustively, however large")
    job.add_argument("--report", metavar="FILE.html", help="also write a page of sample pairs")
    reading(job)
    writing(job)
    options(job)


def reading(job: ArgumentParser) -> None:
    group = job.add_argument_group("reading")
    group.add_argument("--header", type=int, metavar="LINE", help="default: told from the rows")
    group.add_argument("--no-header", dest="header", action="store_const", const=0)
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument("--encoding", default="utf-8", help="of text files (default: utf-8)")
    group.add_argument("--bad-rows", metavar="PATH", help="set malformed rows aside here and go on")
    group.add_argument("--spark", action="store_true", help="run on Spark, however small the input")
    overwrite(job)


def writing(job: ArgumentParser, *more_formats: str) -> None:
    job.add_argument(
        "--out",
        metavar="PATH",
        help=".csv, .tsv or .jsonl; - for CSV on standard output; table:NAME; or else a Parquet "
        "folder (default: print a table)",
    )
    formats = ["csv", "tsv", "jsonl", "parquet", *more_formats]
    job.add_argument("--format", choices=formats, help="of the output")


def gold(job: ArgumentParser) -> None:
    job.add_argument("--gold", metavar="COLUMN", help="the column of gold scores")
    job.add_argument(
        "--positive", type=names, default=[], metavar="LABEL,...", help="the labels that mean yes"
    )


def methods(job: ArgumentParser) -> None:
    job.add_argument(
        "--method", default="blend", metavar="A,B,...", help="names, or all (default: blend)"
    )


def options(job: ArgumentParser) -> None:
    source_model(job)
    group = job.add_argument_group("variations of the methods")
    group.add_argument(
        "--spelling", action="store_true", help="correct words one letter from a known one"
    )
    group.add_argument("--stop-words", metavar="FILE", help="more words to ignore, one a line")
    group.add_argument(
        "--weights", choices=["none", "idf"], help="weight words and n-grams by informativeness"
    )
    group.add_argument("--senses", choices=["first", "lesk"], help="how to choose a word's sense")
    group.add_argument("--parse", action="store_true", help="use spaCy's tags and dependencies")
    transformer(job)


def transformer(job: ArgumentParser) -> None:
    job.add_argument("--transformer", metavar="ID|DIR", help="the model of the neural methods")
    job.add_argument(
        "--full-precision", action="store_true", help="run the default one in floats, not int8"
    )


def source_model(job: ArgumentParser) -> None:
    job.add_argument("--model", metavar="DIR", help="default: the built-in model")


def target_model(job: ArgumentParser) -> None:
    job.add_argument(
        "--model", metavar="DIR", required=True, help="the model folder; made if need be"
    )


def overwrite(job: ArgumentParser) -> None:
    job.add_argument("--overwrite", action="store_true", help="replace an earlier result")


def imported_file(job: ArgumentParser) -> None:
    job.add_argument("file", metavar="FILE")
    target_model(job)
    overwrite(job)


def corpus(job: ArgumentParser) -> None:
    job.add_argument("paths", nargs="+", metavar="CORPUS", help="files, folders or globs")
    job.add_argument(
        "--format",
        help="text, wikiextractor, mediawiki, bnc, gigaword, gigaword-all, jsonl or parquet "
        "(default: told from the files)",
    )
    job.add_argument(
        "--text-column", default="text", metavar="NAME", help="in JSON Lines or Parquet"
    )
    job.add_argument("--skip-corrupt", action="store_true", help="leave out unreadable files")
    target_model(job)
    overwrite(job)


def settings(job: ArgumentParser, *only: str) -> None:
    job.add_argument("--units", type=_units, default=UNITS, help=f"default: {','.join(UNITS)}")
    job.add_argument("--settings", metavar="FILE", help="a TOML file, such as conf/bit.toml")
    for setting in fields(Settings):
        if not only or setting.name in only:
            kind: dict[str, Any] = {"type": setting.type, "metavar": "N"}
            if setting.type is bool:
                kind = {"action": BooleanOptionalAction}
            option = f"--{setting.name.replace('_', '-')}"
            job.add_argument(option, help=setting.metadata["meaning"], **kind)


def _two_names(text: str) -> list[str]:
    if len(names(text)) != 2:
        raise ArgumentTypeError("expected two names with a comma between")
    return names(text)


def _units(text: str) -> list[str]:
    if not set(names(text)) <= set(UNITS):
        raise ArgumentTypeError(f"choose from {','.join(UNITS)}")
    return list(dict.fromkeys(names(text)))
