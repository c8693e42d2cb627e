"""Times both contenders of spark_job.py in one warm cluster, with an executor for each core.

The peer is favoured: it is handed the schema, and writes Parquet files with no Delta log.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial

from distributary.spark import replay
from measuring import medians
from pyspark.sql import SparkSession

job = json.loads(sys.argv[1])
cores = len(os.sched_getaffinity(0))
spark = SparkSession.builder.config(
    map={
        "spark.master": f"local-cluster[{cores},1,4096]",
        "spark.executor.memory": "4g",
        "spark.default.parallelism": str(cores),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
    }
).getOrCreate()


def ours() -> None:
    replay(spark, job["pipeline"], job["archive"], job["output"])


def theirs() -> None:
    added = ["unix_millis(to_timestamp(record.ts)) AS time", "concat(record.tenant, '-', stream) AS stream"]
    records = spark.read.schema(job["schema"]).json(job["archive"]).where("type = 'RECORD'")
    records.selectExpr(*job["columns"], *added).write.partitionBy("stream").parquet(job["output"])


def timed(run: Callable[[], None]) -> float:
    shutil.rmtree(job["output"], ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def digest(run: Callable[[], None]) -> object:
    timed(run)
    rows = spark.read.options(recursiveFileLookup=True, pathGlobFilter="*.parquet").parquet(job["output"])
    return rows.selectExpr("count(*)", "sum(hash(id, tenant, time))").collect()


if digest(ours) != digest(theirs):
    sys.exit("the contenders wrote different rows")
contenders: dict[str, Callable[[], float]] = {
    "spark.replay": partial(timed, ours),
    "Spark's JSON reader": partial(timed, theirs),
}
print(json.dumps(medians(contenders, job["runs"])))
spark.stop()
