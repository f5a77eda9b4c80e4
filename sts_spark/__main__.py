from sts_spark.cli import main

main()
