"""The spark-submit entry script of `sts-spark train`."""

import sys

from sts_spark.cli import main

main(["train", *sys.argv[1:]])
