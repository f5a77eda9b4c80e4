"""The spark-submit entry script of `sts-spark score`."""

import sys

from sts_spark.cli import main

main(["score", *sys.argv[1:]])
