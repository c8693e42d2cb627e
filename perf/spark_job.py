"""The reference job into Delta tables on Spark's executors, beside Spark's own JSON reader writing bare Parquet."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from measuring import BUILD, DATA, PERF, PROGRAM, medians, process_seconds, reference_into
from peer import Schema, kind, leaves

FILES = 16
SPARK_TYPES = {"string": "STRING", "integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN"}


def spark_type(schema: Schema) -> str:
    if kind(schema) == "object":
        return "STRUCT<" + ", ".join(f"`{k}`: {spark_type(v)}" for k, v in schema["properties"].items()) + ">"
    return SPARK_TYPES.get(kind(schema), "STRING")  # An array stays JSON text, as it does with us.


def in_files(path: Path) -> Path:
    """Only the first file has the SCHEMA."""
    folder = path.with_suffix(".files")
    if not folder.exists():
        (partial := path.with_suffix(".partial-files")).mkdir(exist_ok=True)
        subprocess.run(["split", "-d", "-n", f"l/{FILES}", path, f"{partial}/"], check=True)
        partial.rename(folder)
    return folder


def measure(path: Path, runs: int) -> dict[str, str]:
    with path.open("rb") as lines:
        schema = json.loads(lines.readline())["schema"]
    pipeline, output = reference_into("{type: delta, mode: append}", "spark"), DATA / "tables"
    job = {
        "pipeline": str(pipeline),
        "archive": str(in_files(path)),
        "output": str(output),
        "schema": f"type STRING, stream STRING, record {spark_type(schema)}",
        "columns": [f"record.`{'`.`'.join(leaf)}` AS `{'__'.join(leaf)}`" for leaf in leaves(schema)],
        "runs": runs,
    }
    python = BUILD / "venv/spark/bin/python"
    environment = os.environ | {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": str(python),
        "PYTHONPATH": str(BUILD / "python"),
    }
    command = [str(python), str(PERF / "spark_contenders.py"), json.dumps(job)]
    seconds = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    def alone() -> float:
        shutil.rmtree(output)
        os.sync()
        return process_seconds([PROGRAM, "run", pipeline, in_files(path), "-o", output])

    seconds |= medians({"The command, without Spark": alone}, runs)
    shutil.rmtree(output)
    ratio = seconds["Spark's JSON reader"] / seconds["spark.replay"]
    return {f"{name} (s)": f"{value:.2f}" for name, value in seconds.items()} | {"**Times Spark**": f"**{ratio:.1f}**"}
