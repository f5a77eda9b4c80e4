"""From parsed arguments to a job, and from a job's failure to a message and an exit code.

Each job imports what it needs, so that those without Spark start quickly.
"""

import logging
import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from sts_spark import storage
from sts_spark.failures import explain_failure
from sts_spark.options import Options
from sts_spark.pairs.request import PairRequest
from sts_spark.progress import say
from sts_spark.training.settings import Settings, resolve

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sts_spark.scorer import Model

_PATHS = "pairs corpus sts file model out report bad_rows settings stop_words".split()  # noqa: SIM905
"""The arguments that may name another file system, which only a running Spark can reach."""


def run(arguments: Namespace) -> int:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    logging.disable(logging.ERROR)  # PySpark logs the errors that it also raises.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    try:
        if any(map(storage.is_remote, _paths(arguments))):
            _spark()
        _JOBS[arguments.job](arguments)
    except KeyboardInterrupt:
        say("Interrupted.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if (message := explain_failure(error)) is None:
            raise
        say(f"sts-spark: {message}")
        return 1
    finally:
        logging.disable(logging.NOTSET)
    return 0


def _paths(arguments: Namespace) -> Iterator[str]:
    for name in _PATHS:
        given = getattr(arguments, name, None) or []
        yield from [given] if isinstance(given, str) else given


def _spark() -> "SparkSession":
    from sts_spark import session

    return session.start()


def _given(arguments: Namespace, record: type) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(record)}
    return {name: value for name, value in values.items() if value is not None}


def _model(arguments: Namespace) -> "Model":
    from sts_spark.commands.exchange import read_lines
    from sts_spark.scorer import Model

    options = _given(arguments, Options)
    if arguments.stop_words:
        with read_lines(arguments.stop_words) as lines:
            options["stop_words"] = [
                word for line in lines for word in line.replace(",", " ").split()
            ]
    return Model.load(arguments.model, **options)


def _pairs(arguments: Namespace) -> PairRequest:
    needs_gold = arguments.job in ("evaluate", "fit")
    return PairRequest(arguments.pairs, **_given(arguments, PairRequest), needs_gold=needs_gold)


def _from_corpus(arguments: Namespace) -> None:
    from sts_spark.commands import building
    from sts_spark.corpora.reading import CorpusRequest

    request = CorpusRequest(arguments.corpus, **_given(arguments, CorpusRequest))
    if arguments.job == "count-concepts":
        building.count_concepts(
            _spark(), request, arguments.model, arguments.split_credit, arguments.overwrite
        )
        return
    settings = resolve(arguments.settings, _given(arguments, Settings))
    job = building.train if arguments.job == "train" else building.vocab
    units = {unit: settings[unit] for unit in arguments.units}
    job(_spark(), request, arguments.model, units, arguments.overwrite)


def _score(arguments: Namespace) -> None:
    from sts_spark.commands.scoring import score_pairs

    request, model = _pairs(arguments), _model(arguments)
    score_pairs(_spark(), request, model, arguments.method, arguments.out, arguments.format)


def _evaluate(arguments: Namespace) -> None:
    from sts_spark.commands.evaluating import evaluate_pairs

    summary = evaluate_pairs(
        _spark(), _pairs(arguments), _model(arguments), arguments.method, arguments.report
    )
    print(summary.to_json() if arguments.json else summary.to_text())


def _explain(arguments: Namespace) -> None:
    from sts_spark.explanation import explain

    first, second = arguments.texts
    print(explain(_model(arguments), first, second, arguments.method).to_text())


def _fit(arguments: Namespace) -> None:
    from sts_spark.commands.fitting import fit

    print(fit(_spark(), _pairs(arguments), arguments.model, arguments.method))


def _stop_words(arguments: Namespace) -> None:
    from sts_spark.commands.stop_words import derive

    derive(_spark(), _pairs(arguments), arguments.share, arguments.out)


def _exchange(arguments: Namespace) -> None:
    from sts_spark.commands import exchange

    job = getattr(exchange, arguments.job.replace("-", "_"))
    job(**{name: value for name, value in vars(arguments).items() if name != "job"})


def _demo(_arguments: Namespace) -> None:
    from sts_spark.commands.demo import demo

    print(demo(_spark()))


def _download(arguments: Namespace) -> None:
    from sts_spark.commands.download import download

    print(download(arguments.to, arguments.mirror))


def _reproduce(arguments: Namespace) -> None:
    from sts_spark.commands.reproduce import reproduce

    print(reproduce(_spark(), arguments.sts, arguments.model))


_JOBS: dict[str, Callable[[Namespace], None]] = {
    **dict.fromkeys(("vocab", "train", "count-concepts"), _from_corpus),
    **dict.fromkeys(
        ("import-vectors", "export-vectors", "import-ic", "export-ic", "import-paraphrases"),
        _exchange,
    ),
    "score": _score,
    "evaluate": _evaluate,
    "explain": _explain,
    "fit": _fit,
    "stop-words": _stop_words,
    "demo": _demo,
    "download": _download,
    "reproduce": _reproduce,
}
