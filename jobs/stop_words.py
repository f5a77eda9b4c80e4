"""The spark-submit entry script of `sts-spark stop-words`."""

import sys

from sts_spark.cli import main

main(["stop-words", *sys.argv[1:]])
