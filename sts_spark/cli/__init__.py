"""The command line. A job's module has its arguments, and imports nothing heavy until it runs."""

import argparse
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from sts_spark.errors import StsError
from sts_spark.io.progress import say
from sts_spark.model.version import VERSION

JOBS = (
    *("score", "match", "dedupe", "embed", "evaluate", "explain", "fit", "stop-words", "demo"),
    *("vocab", "train", "count-concepts"),
    *("import-vectors", "export-vectors", "import-ic", "export-ic", "import-paraphrases"),
    *("download", "reproduce", "compile"),
)


def main(arguments: Sequence[str] | None = None) -> None:
    sys.exit(_run(parser().parse_args(arguments)))


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="sts-spark",
        description="Score how alike pairs of texts are in meaning.",
        epilog="example: sts-spark score pairs.csv --out scored.csv",
    )
    top.add_argument("--version", action="version", version=VERSION)
    jobs = top.add_subparsers(dest="job", metavar="JOB", required=True)
    for name in JOBS:
        module = import_module(f"sts_spark.cli.{name.replace('-', '_')}")
        purpose = str(module.__doc__).splitlines()[0]
        job = jobs.add_parser(
            name,
            help=f"{purpose[0].lower()}{purpose[1:-1]}",
            description=purpose,
            epilog=f"example:\n  sts-spark {name} {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(job)
        job.set_defaults(run=module.run)
    return top


def _run(arguments: argparse.Namespace) -> int:
    """From a job's failure to a message and an exit code."""
    from sts_spark.cli.running import Job

    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    logging.disable(logging.ERROR)  # PySpark logs the errors that it also raises.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    try:
        with Job(arguments) as job:
            arguments.run(job, arguments)
    except KeyboardInterrupt:
        say("Interrupted.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except StsError as error:
        say(f"sts-spark: {error}")
        return 1
    except OSError as error:
        say(f"sts-spark: {error.filename or 'A file operation failed'}: {error.strerror or error}.")
        return 1
    finally:
        logging.disable(logging.NOTSET)
    return 0
