"""The spark-submit entry script of `sts-spark reproduce`."""

import sys

from sts_spark.cli import main

main(["reproduce", *sys.argv[1:]])
