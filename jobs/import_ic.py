"""The spark-submit entry script of `sts-spark import-ic`."""

import sys

from sts_spark.cli import main

main(["import-ic", *sys.argv[1:]])
