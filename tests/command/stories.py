"""Plays load stories against a table output.

A story starts in an empty folder. It has:

    pipeline  Saved as `p.json`. Unless it says otherwise, the input is `jsonl` and the output is the one under test.
    files     `{PATH: text}`, or a list of JSON values in place of the text, one for each line.
    steps     Lines for bash, by default `load in`. `load INPUT…` must succeed. `refused PATTERN INPUT…` must end with
              status 1 or 2, and that pattern on stderr. `$D` is the program. `rm -r lake/TABLE` drops a table.
    expect    `{SQL: rows}`, for DuckDB over copies of the tables. Values are compared as text.
    absent    Texts that no table may hold.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import duckdb
import pyarrow as pa
import yaml
from database import Database
from deltalake import QueryBuilder
from harness import PROGRAM, ROOT, lines
from psycopg import sql

DELTA_KEYS = {"path", "partition_by", "compression", "deletion_vectors", "compact", "memory_mb", "unity"}
DROP_TABLE = re.compile(r"\brm -r lake/(\w+)(?=\s*(?:;|$))", re.MULTILINE)

COMMANDS = """
load() { "$D" run p.json "$@" >/dev/null; }
refused() {
  if load "${@:2}" 2>.refusal; then echo "it was not refused" >&2; return 1; else status=$?; fi
  cat .refusal >&2
  ((status <= 2)) && grep -qE -e "$1" .refusal
}
"""


def read_stories():
    """By `FILE: TITLE`."""
    files = sorted(ROOT.glob("tests/stories/*.yaml"))
    return {
        f"{file.stem}: {title}": story for file in files for title, story in yaml.safe_load(file.read_text()).items()
    }


def why_only_for_delta(story):
    """None for a story that suits any table output."""
    if keys := DELTA_KEYS & story.get("pipeline", {}).get("output", {}).keys():
        return f"only Delta has output.{min(keys)}"
    if any(re.search(r"\blake\b", DROP_TABLE.sub("", step)) for step in story.get("steps", [])):
        return "a step works on the lake's files"
    return None


def for_postgres(step, db):
    psql = [str(db.server.programs / "psql"), "-Xq", db.url, "-c"]
    return DROP_TABLE.sub(lambda drop: shlex.join([*psql, f'DROP TABLE "{drop[1]}"']), step)


def duckdb_type(postgres_type):
    """DuckDB reads most of PostgreSQL's names. A `numeric` without a size gets the one that it has in Delta."""
    return {"numeric": "decimal(38,18)", "json": "text", "jsonb": "text"}.get(postgres_type, postgres_type)


def copy_from_postgres(db, table, reader):
    """By way of text, so that the types are those of the table and not those that its values suggest."""
    columns = db.columns(table)
    texts = sql.SQL(", ").join(sql.SQL("{}::text").format(sql.Identifier(name)) for name in columns)
    rows = db.query(sql.SQL("SELECT {} FROM {}").format(texts, sql.Identifier(table)))
    typed = [f"{sql.Identifier(name).as_string()} {duckdb_type(kind)}" for name, kind in columns.items()]
    name = sql.Identifier(table).as_string()
    reader.execute(f"CREATE TABLE {name} ({', '.join(typed)})")
    if rows:
        reader.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)


def copy_from_delta(lake, table, reader):
    rows = QueryBuilder().register("t", lake.table(table)).execute("SELECT * FROM t").read_all()
    reader.register(table, pa.table(rows))


def set_up(story, out):
    pipeline = {"input": {"format": "jsonl"}} | story.get("pipeline", {})
    Path("p.json").write_text(json.dumps(pipeline | {"output": out.output | pipeline.get("output", {})}))
    for name, content in story.get("files", {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else lines(*content))


def play(story, out):
    assert story.keys() <= {"pipeline", "files", "steps", "expect", "absent"}
    is_postgres = isinstance(out, Database)
    set_up(story, out)
    for step in story.get("steps", ["load in"]):
        script = COMMANDS + (for_postgres(step, out) if is_postgres else step)
        environment = os.environ | {"D": str(PROGRAM)}
        done = subprocess.run(["bash", "-ec", script], env=environment, input=b"", capture_output=True, timeout=120)
        assert done.returncode == 0, f"{step}\n{done.stderr.decode(errors='replace')}"
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as reader:
        for table in out.tables():
            (copy_from_postgres if is_postgres else copy_from_delta)(out, table, reader)
            held = str(reader.sql(f"SELECT columns(*)::text FROM {sql.Identifier(table).as_string()}").fetchall())
            assert not [text for text in story.get("absent", []) if text in held], table
        for query, expected in story.get("expect", {}).items():
            assert as_text(reader.sql(query).fetchall()) == as_text(expected), query


def as_text(rows):
    return [list(map(str, row)) for row in rows]
