"""Merge JSON lines into PostgreSQL with dlt, in its quickest way: dlt_peer.py LINES SOCKET_FOLDER SECONDS_FILE."""

import importlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["NORMALIZE__WORKERS"] = str(len(os.sched_getaffinity(0)))
os.environ["DATA_WRITER__FILE_MAX_ITEMS"] = "50000"
# It has an environment of its own, where the type checker does not look.
dlt: Any = importlib.import_module("dlt")
orjson: Any = importlib.import_module("orjson")


def pages(path: str) -> Iterator[list[Any]]:
    with open(path, "rb") as lines:
        while page := list(map(orjson.loads, islice(lines, 5000))):
            yield page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        destination = dlt.destinations.postgres(
            {"host": quote(sys.argv[2], safe=""), "username": "loader", "password": "-", "database": "postgres"}
        )
        pipeline = dlt.pipeline("bench", folder, destination=destination, dataset_name="loaded")
        hints = {
            "primary_key": "id",
            "write_disposition": "merge",
            "columns": {"properties__tags": {"data_type": "json"}},
        }
        pipeline.run(pages(sys.argv[1]), table_name="events", loader_file_format="csv", **hints)
        Path(sys.argv[3]).write_text(str(time.perf_counter() - start))
