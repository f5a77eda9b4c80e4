"""The spark-submit entry script of `sts-spark dedupe`."""

import sys

from sts_spark.cli import main

main(["dedupe", *sys.argv[1:]])
