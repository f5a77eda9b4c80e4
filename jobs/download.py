"""The spark-submit entry script of `sts-spark download`."""

import sys

from sts_spark.cli import main

main(["download", *sys.argv[1:]])
