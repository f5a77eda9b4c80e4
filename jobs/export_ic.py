"""The spark-submit entry script of `sts-spark export-ic`."""

import sys

from sts_spark.cli import main

main(["export-ic", *sys.argv[1:]])
