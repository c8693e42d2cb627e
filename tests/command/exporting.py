"""Tables written by deltalake, and exports of them."""

import json
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from harness import PROGRAM, execute, parse


def append(table, *ids, **options):
    """The partitions' names need both layers of escaping."""
    rows = pa.table({"id": pa.array(ids, pa.int64()), "part": [["a b/c", "x+y%20é"][n % 2] for n in ids]})
    write_deltalake(table, rows, **{"mode": "append", "partition_by": ["part"]} | options)


def ids(table, **options):
    result = QueryBuilder().register("t", DeltaTable(table, **options)).execute("SELECT id FROM t ORDER BY id")
    return pa.table(result.read_all())["id"].to_pylist()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def entry(table, version):
    return Path(table, f"_delta_log/{version:020}.json")


def write_entry(table, version, *actions):
    entry(table, version).write_text("".join(json.dumps(action) + "\n" for action in actions))


def actions_of(table, version, kind):
    return [action[kind] for action in parse(entry(table, version).read_bytes()) if kind in action]


def export(*arguments, **options):
    """The result gains `tables`, the lines of stdout, and `location`, the first of them's."""
    done = execute([PROGRAM, "export", *map(str, arguments)], **options)
    done.tables = parse(done.stdout)
    done.location = done.tables[0].get("location") if done.tables else None
    return done


def export_table(*arguments, table="orders", namespace="out", ref="main", commit="c1", **options):
    return export("--table", table, "--namespace", namespace, "--ref", ref, "--commit", commit, *arguments, **options)


def repository_files(**tables):
    """The content of a lakeFS commit that has these local tables, each under its name."""
    files = {}
    for name, table in tables.items():
        files[f"_lakefs_tables/{name}.yaml"] = f"name: {name}\ntype: delta\npath: tables/{name}\n".encode()
        files |= {f"tables/{name}/{path}": data for path, data in files_in(table).items()}
    return files


def event(kind, **members):
    about = {"event_type": kind, "event_time": "2026-06-01T00:00:00Z", "repository_id": "repo", "branch_id": ""}
    return json.dumps(about | members).encode()
