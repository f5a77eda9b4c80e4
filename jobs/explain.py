"""The spark-submit entry script of `sts-spark explain`."""

import sys

from sts_spark.cli import main

main(["explain", *sys.argv[1:]])
