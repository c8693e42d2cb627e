#!/usr/bin/env python3
"""Writes the fixtures in this folder again: make.py PROGRAM, with the tests' Python and a build of commit 723f5e2.

    inputs/       What was loaded. `long.jsonl` is not stored: tests/command/stored_format.py makes it from a seed.
    lake/         The Delta tables that `LOADS` in that file gave.
    postgres.sql  The same in PostgreSQL, with our state tables.
    streams.json  The split's registry, after `orders.singer` went to a Singer file.
    exported/     `lake/hourly`, exported with `--copy`. Without it, the log would hold absolute paths. The one
                  change to what the program wrote is a placeholder for the folder in the export's record of its source.

Users hold data like this, so do not make these with a later program. A new format gets a new folder.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
os.environ["DISTRIBUTARY_PROGRAM"] = str(Path(sys.argv[1]).resolve())
sys.path += [str(HERE.parents[1] / folder) for folder in ("command", "servers")]

from database import Database  # noqa: E402
from exporting import export_table  # noqa: E402
from harness import SPLIT, execute, run  # noqa: E402
from lake import Lake  # noqa: E402
from postgres_server import PostgresServer  # noqa: E402
from stored_format import EXPORT_RECORD, LOADS, WORKING_FOLDER, lay_out_inputs  # noqa: E402


def load_all(out):
    for hour in sorted(Path("hourly").iterdir()):  # A commit for each, so that there is a checkpoint.
        LOADS["hourly"].run(out, hour)
    for name, load in LOADS.items():
        load.run(out, status=1 if name == "unfinished" else 0)


def dump_of_postgres():
    server = PostgresServer("timezone=UTC")
    try:
        db = Database(server, "postgres")
        load_all(db)
        dump = execute([server.programs / "pg_dump", "--no-owner", db.url]).stdout.decode()
    finally:
        server.close()
    # Older releases of psql do not know \restrict.
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", dump, flags=re.MULTILINE)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    lay_out_inputs()
    load_all(Lake())
    (HERE / "postgres.sql").write_text(dump_of_postgres())
    run({"stages": [SPLIT]}, "orders.singer")
    shutil.copy(".distributary/streams.json", HERE)
    export_table("--copy", table="lake/hourly", namespace="exported")
    EXPORT_RECORD.write_text(EXPORT_RECORD.read_text().replace(os.getcwd(), WORKING_FOLDER))
    for folder in ("lake", "exported"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
        shutil.copytree(folder, HERE / folder)
