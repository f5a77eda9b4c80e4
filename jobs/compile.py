"""The spark-submit entry script of `sts-spark compile`."""

import sys

from sts_spark.cli import main

main(["compile", *sys.argv[1:]])
