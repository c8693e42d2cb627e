"""A database of one test's own, and loads into it."""

import json
from decimal import Decimal
from pathlib import Path

import psycopg
from harness import command, execute, lines
from psycopg import sql
from psycopg.rows import dict_row
from psycopg.types.json import set_json_loads

set_json_loads(lambda text: json.loads(text, parse_float=Decimal))


class Database:
    def __init__(self, server, name):
        self.server, self.name, self.url = server, name, server.url(name)

    def query(self, statement, *values, **options):
        with psycopg.connect(self.url, autocommit=True, options="-c TimeZone=UTC", **options) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description is not None else None

    def rows(self, table="events", order="1"):
        """Without their nulls."""
        statement = sql.SQL("SELECT * FROM {} ORDER BY " + order).format(sql.Identifier(*table.split("/")))
        rows = self.query(statement, row_factory=dict_row)
        return [{name: value for name, value in row.items() if value is not None} for row in rows]

    def ids(self, table="events"):
        return [row["id"] for row in self.rows(table, "id")]

    def columns(self, table="events"):
        return dict(
            self.query(
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                " WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                table,
            )
        )

    def tables(self):
        names = self.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
        return [name for (name,) in names if not name.startswith("_distributary_")]

    def command(self, *arguments, stages=(), format="jsonl", rejects=False, **output):
        pipeline = {
            "input": {"format": format},
            "stages": list(stages),
            "output": {"type": "postgres", "url": self.url, **output},
            "errors": {"reject_file": "bad.jsonl" if rejects else None},
        }
        return command(pipeline, "--summary", "summary.json", *arguments)

    def load(self, data, *arguments, status=0, **options):
        """`data` is piped in: bytes, or a list of records or of Singer messages. The result gains `counts`."""
        if isinstance(data, list):
            options.setdefault("format", "singer" if data[0].get("type", "").isupper() else "jsonl")
            data = lines(*data)
        done = execute(self.command(*arguments, **options), data, status)
        if Path("summary.json").exists():
            done.summary = json.loads(Path("summary.json").read_text())
            done.counts = {name: count for name, count in done.summary["records"].items() if count}
        return done


def managed(**settings):
    return [{"manage_schema": settings}]
