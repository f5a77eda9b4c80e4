"""The spark-submit entry script of `sts-spark import-paraphrases`."""

import sys

from sts_spark.cli import main

main(["import-paraphrases", *sys.argv[1:]])
