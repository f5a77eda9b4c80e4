"""The spark-submit entry script of `sts-spark demo`."""

import sys

from sts_spark.cli import main

main(["demo", *sys.argv[1:]])
