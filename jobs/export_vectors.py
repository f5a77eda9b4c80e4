"""The spark-submit entry script of `sts-spark export-vectors`."""

import sys

from sts_spark.cli import main

main(["export-vectors", *sys.argv[1:]])
