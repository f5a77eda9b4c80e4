"""List the words that occur in many of the texts, for --stop-words."""

import operator
from argparse import ArgumentParser, Namespace
from collections import Counter

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.io.progress import say

EXAMPLE = "pairs.csv --out stop.txt"


def add_arguments(job: ArgumentParser) -> None:
    arguments.pairs(job)
    job.add_argument(
        "--share",
        type=float,
        default=0.05,
        help="of the texts that a word must be in (default: 0.05)",
    )
    job.add_argument("--out", metavar="FILE", help="default: print")


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.table_job import TableJob
    from sts_spark.io.terminal import printable
    from sts_spark.training import stop_words

    share = given.share
    if not 0 < share <= 1:
        raise StsError(f"--share is {share}. It must be above 0 and at most 1.")
    work = TableJob(job)
    runner = work.open(work.request())
    wanted: set[str] = runner.fold(
        lambda batch: stop_words.candidates(batch.texts, share), operator.ior, set
    )
    counts: Counter[str] = runner.fold(
        lambda batch: stop_words.count(batch.texts, wanted), operator.iadd, Counter
    )
    words = stop_words.commonest(counts, share)
    work.finish()
    for target in work.files:
        with target.written() as draft:
            draft.write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
        say(f"Wrote {len(words)} words to {given.out}")
    for word in [] if work.files else words:
        print(printable(word))
