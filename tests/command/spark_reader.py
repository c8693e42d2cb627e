"""Answers each line of SQL on stdin with a line of JSON rows, in Spark's own environment."""

import json
import sys

from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraClassPath": sys.argv[1],
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "1",
}

spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()
for line in sys.stdin:
    rows = spark.sql(json.loads(line)).collect()
    print(
        json.dumps([{k: v for k, v in row.asDict().items() if v is not None} for row in rows], default=str), flush=True
    )
