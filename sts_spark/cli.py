"""The command line. Argument parsing only: nothing heavy is imported until a job runs."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from sts_spark import __version__
from sts_spark.training.settings import Settings
from sts_spark.units import UNITS

Parser = argparse.ArgumentParser


def main(arguments: Sequence[str] | None = None) -> None:
    parsed = parser().parse_args(arguments)
    from sts_spark.commands.dispatch import run

    sys.exit(run(parsed))


def parser() -> Parser:
    top = Parser(
        prog="sts-spark",
        description="Score how alike pairs of texts are in meaning.",
        epilog="example: sts-spark score pairs.csv --out scored.csv",
    )
    top.add_argument("--version", action="version", version=__version__)
    jobs = top.add_subparsers(dest="job", metavar="JOB", required=True)
    for name, (purpose, example, *groups) in _JOBS.items():
        job = jobs.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=f"example:\n  sts-spark {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        for add_arguments in groups:
            add_arguments(job)
    return top


def _argument(*names: str, **settings: Any) -> Any:
    return lambda job: job.add_argument(*names, **settings)


def _flag(name: str, meaning: str) -> Any:
    return _argument(name, action="store_true", help=meaning)


def _two_names(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or not all(names):
        raise argparse.ArgumentTypeError("expected two names with a comma between")
    return names[0], names[1]


def _units(text: str) -> list[str]:
    units = list(dict.fromkeys(unit.strip() for unit in text.split(",")))
    if not set(units) <= set(UNITS):
        raise argparse.ArgumentTypeError(f"choose from {','.join(UNITS)}")
    return units


def _corpus(job: Parser) -> None:
    job.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs")
    job.add_argument(
        "--format",
        help="text, wikiextractor, mediawiki, bnc, gigaword, gigaword-all, jsonl or parquet "
        "(default: told from the files)",
    )
    job.add_argument(
        "--text-column", default="text", metavar="NAME", help="in JSON Lines or Parquet"
    )
    job.add_argument("--skip-corrupt", action="store_true", help="leave out unreadable files")


def _settings(*names: str) -> Any:
    def add(job: Parser) -> None:
        job.add_argument("--units", type=_units, default=UNITS, help=f"default: {','.join(UNITS)}")
        job.add_argument("--settings", metavar="FILE", help="a TOML file, such as conf/bit.toml")
        for setting in fields(Settings):
            if not names or setting.name in names:
                kind: dict[str, Any] = {"type": setting.type, "metavar": "N"}
                if setting.type is bool:
                    kind = {"action": argparse.BooleanOptionalAction}
                job.add_argument(
                    f"--{setting.name.replace('_', '-')}", help=setting.metadata["meaning"], **kind
                )

    return add


def _pairs(job: Parser) -> None:
    job.add_argument(
        "pairs", nargs="+", metavar="PAIRS", help="files, folders, globs or table:NAME"
    )
    job.add_argument("--columns", type=_two_names, metavar="A,B", help="the two text columns")
    job.add_argument("--encoding", default="utf-8", help="of text files (default: utf-8)")
    job.add_argument(
        "--parallel", action="store_true", help="PAIRS is two files, paired line by line"
    )
    job.add_argument("--bad-rows", metavar="PATH", help="set malformed rows aside here and go on")


def _options(job: Parser) -> None:
    job.add_argument("--model", metavar="DIR", help="default: the built-in model")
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
    group.add_argument("--transformer", metavar="ID|DIR", help="the model of method transformer")


_TARGET = _argument(
    "--model", metavar="DIR", required=True, help="the model folder; made if need be"
)
_SOURCE = _argument("--model", metavar="DIR", help="default: the built-in model")
_OVERWRITE = _flag("--overwrite", "replace what is already there")
_FILE = _argument("file", metavar="FILE")
_METHODS = _argument(
    "--method", default="blend", metavar="A,B,...", help="names, or all (default: blend)"
)
_METHOD = _argument("--method", default="blend", metavar="NAME", help="default: blend")
_GOLD = _argument("--gold", metavar="COLUMN", help="the column of gold scores")

_JOBS: dict[str, tuple[Any, ...]] = {
    "score": (
        "add a column of scores for each method to pairs of texts",
        "pairs.csv --out scored.csv",
        _pairs,
        _METHODS,
        _argument(
            "--out",
            metavar="PATH",
            help=".csv, .tsv or .jsonl, or else a Parquet folder (default: print)",
        ),
        _argument(
            "--format", choices=["csv", "tsv", "jsonl", "parquet", "semeval"], help="of the output"
        ),
        _OVERWRITE,
        _options,
    ),
    "evaluate": (
        "correlate each method with gold scores, for each dataset",
        "sts/2016 --method all",
        _pairs,
        _METHODS,
        _GOLD,
        _argument(
            "--by", metavar="COLUMN", help="the column that names the dataset (default: the file)"
        ),
        _flag("--json", "print JSON rather than tables"),
        _argument(
            "--report", metavar="FILE.html", help="also write a page with plots and examples"
        ),
        _OVERWRITE,
        _options,
    ),
    "explain": (
        "show how one pair gets its score, without starting Spark",
        '"A man rides a horse." "Someone is riding a pony."',
        _argument("texts", nargs=2, metavar="TEXT"),
        _METHOD,
        _options,
    ),
    "fit": (
        "refit the blend on your own rated or yes/no pairs",
        "rated.csv --model model",
        _pairs,
        _argument("--method", choices=["blend", "blend_neural"], default="blend"),
        _GOLD,
        _TARGET,
        _OVERWRITE,
    ),
    "demo": ("train a small model and evaluate every method, with no network", ""),
    "vocab": (
        "count a corpus's words and character n-grams",
        "wikipedia/ --model model",
        _corpus,
        _TARGET,
        _OVERWRITE,
        _settings("min_count"),
    ),
    "train": (
        "train word and n-gram vectors on a corpus, counting first if need be",
        "wikipedia/ --model model --units word,char3",
        _corpus,
        _TARGET,
        _OVERWRITE,
        _settings(),
    ),
    "count-concepts": (
        "count WordNet concepts in a corpus, for information content",
        "bnc/Texts --model model",
        _corpus,
        _TARGET,
        _OVERWRITE,
        _flag("--split-credit", "share a word's count among its senses, as Resnik does"),
    ),
    "stop-words": (
        "list the words that occur in many of the texts, for --stop-words",
        "pairs.csv --out stop.txt",
        _pairs,
        _argument(
            "--share",
            type=float,
            default=0.05,
            help="of the texts that a word must be in (default: 0.05)",
        ),
        _argument("--out", metavar="FILE", help="default: print"),
        _OVERWRITE,
    ),
    "import-vectors": (
        "add word vectors in word2vec, GloVe or fastText .vec format to a model",
        "GoogleNews-vectors-negative300.bin.gz --model model",
        _FILE,
        _TARGET,
        _OVERWRITE,
    ),
    "export-vectors": (
        "write a model's vectors in word2vec format, binary if FILE ends in .bin",
        "words.txt --model model",
        _FILE,
        _argument("--model", metavar="DIR", required=True),
        _argument("--unit", choices=UNITS, default="word"),
        _OVERWRITE,
    ),
    "import-ic": (
        "add concept counts in NLTK's .dat format to a model",
        "ic-brown-add1.dat --model model",
        _FILE,
        _TARGET,
        _OVERWRITE,
    ),
    "export-ic": (
        "write a model's concept counts in NLTK's .dat format",
        "ic.dat --model model",
        _FILE,
        _SOURCE,
        _OVERWRITE,
    ),
    "import-paraphrases": (
        "add a PPDB file, or two columns of words, to a model's aligner",
        "ppdb-2.0-xl-lexical.gz --model model",
        _FILE,
        _TARGET,
        _OVERWRITE,
    ),
    "download": (
        "fetch the STS 2012 to 2016 test sets, and print where they are",
        "--to sts",
        _argument("--to", metavar="DIR", help="default: your cache folder"),
        _argument("--mirror", metavar="URL", help="another address that serves the same files"),
    ),
    "reproduce": (
        "print both papers' tables, our figures beside the published ones",
        "sts --model model",
        _argument("sts", metavar="STS", help="a folder with 2014, 2015 and 2016 in it"),
        _argument("--model", metavar="DIR", required=True),
    ),
}
