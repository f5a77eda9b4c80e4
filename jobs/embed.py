"""The spark-submit entry script of `sts-spark embed`."""

import sys

from sts_spark.cli import main

main(["embed", *sys.argv[1:]])
