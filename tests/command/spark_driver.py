"""Runs each line of stdin, a folder and some code, beside a Spark whose two executors are processes of their own."""

import json
import os
import sys
import traceback

import distributary
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.default.parallelism": "3",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}

answers, sys.stdout = sys.stdout, sys.stderr
with SparkSession.builder.config(map=SETTINGS).getOrCreate() as spark:
    for line in sys.stdin:
        folder, code, names = json.loads(line)
        os.chdir(folder)
        names |= {"spark": spark, "distributary": distributary, "result": None}
        try:
            exec(code, names)
            answer = {"result": names["result"]}
        except distributary.Error as error:
            answer = {"error": type(error).__name__, "file": error.file, "line": error.line, "text": str(error)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)
