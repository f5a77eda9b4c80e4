"""The spark-submit entry script of `sts-spark import-vectors`."""

import sys

from sts_spark.cli import main

main(["import-vectors", *sys.argv[1:]])
