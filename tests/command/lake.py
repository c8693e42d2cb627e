"""A folder of Delta tables, read with `deltalake`."""

import json
import shutil
import uuid
from decimal import Decimal
from pathlib import Path

from deltalake import DeltaTable
from destination import Destination


class Lake(Destination):
    def __init__(self):
        self.root = Path("lake").resolve()
        self.output = {"type": "delta", "path": "lake"}

    def table(self, name="events", **options):
        return DeltaTable(self.root / name, **options)

    def tables(self):
        return sorted(entry.parents[1].name for entry in self.root.glob(f"*/_delta_log/{0:020}.json"))

    def fields(self, table):
        return json.loads(self.table(table).schema().to_json())["fields"]

    def columns(self, table="events"):
        return {field["name"]: field["type"] for field in self.fields(table)}

    def rows(self, table="events", order="1"):
        """Without their nulls, and with JSON text read."""
        holds_json = {field["name"]: "distributary.json" in field["metadata"] for field in self.fields(table)}
        rows = (
            self.table(table).to_pyarrow_dataset().to_table().sort_by(next(iter(holds_json)) if order == "1" else order)
        )
        return [
            {
                name: json.loads(value, parse_float=Decimal) if holds_json[name] else value
                for name, value in row.items()
                if value is not None
            }
            for row in rows.to_pylist()
        ]

    def count(self, table):
        return self.table(table).to_pyarrow_dataset().count_rows()

    def actions(self, kind, table="events", version=None):
        entries = sorted((self.root / table / "_delta_log").glob("*.json"))
        lines = (line for entry in (entries if version is None else [entries[version]]) for line in entry.open())
        return [action[kind] for action in map(json.loads, lines) if kind in action]

    def drop(self, table):
        shutil.rmtree(self.root / table)

    def forget(self):
        shutil.rmtree(self.root, ignore_errors=True)


class S3Lake(Lake):
    """The environment must hold the server's settings."""

    def __init__(self, server):
        self.server, self.prefix = server, uuid.uuid4().hex
        self.output = {"type": "delta", "path": f"s3://{server.bucket}/{self.prefix}"}

    def table(self, name="events", **options):
        return DeltaTable(f"{self.output['path']}/{name}", storage_options=self.server.environment, **options)

    def tables(self):
        return sorted(key.split("/")[1] for key in self.server.keys(self.prefix) if key.endswith(f"/{0:020}.json"))

    def forget(self):
        for key in self.server.keys(self.prefix):
            self.server.client.delete_object(Bucket=self.server.bucket, Key=key)
