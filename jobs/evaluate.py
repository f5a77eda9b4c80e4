"""The spark-submit entry script of `sts-spark evaluate`."""

import sys

from sts_spark.cli import main

main(["evaluate", *sys.argv[1:]])
