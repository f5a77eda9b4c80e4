"""The spark-submit entry script of `sts-spark count-concepts`."""

import sys

from sts_spark.cli import main

main(["count-concepts", *sys.argv[1:]])
