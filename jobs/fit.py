"""The spark-submit entry script of `sts-spark fit`."""

import sys

from sts_spark.cli import main

main(["fit", *sys.argv[1:]])
