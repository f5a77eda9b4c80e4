"""The spark-submit entry script of `sts-spark vocab`."""

import sys

from sts_spark.cli import main

main(["vocab", *sys.argv[1:]])
