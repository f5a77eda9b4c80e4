"""The spark-submit entry script of `sts-spark match`."""

import sys

from sts_spark.cli import main

main(["match", *sys.argv[1:]])
