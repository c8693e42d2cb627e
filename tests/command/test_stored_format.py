"""What the release that wrote format 1 has stored still opens, and loads on. tests/stored/format-1/make.py made it."""

import gzip
import shutil
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import exporting
import pytest
from destination import UNMAPPED, activate
from harness import SPLIT, lines, of_type, parse, record, run, schema
from stored_format import EXPORT_RECORD, LOADS, STORED, long_record, restore, restore_export

STORED_VERSION = 1741064767000
NEXT_VERSION = STORED_VERSION + 3_600_000
GOOD_TIME = "2024-01-01 00:00"


@pytest.fixture
def old(out):
    restore(out)
    return out


def grow(path, *values):
    with open(path, "ab") as file:
        file.write(b"".join(value if isinstance(value, bytes) else lines(value) for value in values))


def contents(out, tables):
    return {table: (list(out.columns(table).items()), out.rows(table, "id")) for table in tables}


def ids_in(out, tables):
    return {table: out.ids(table) for table in tables}


def run_all_again(out):
    for name, load in LOADS.items():
        load.run(out, status=1 if name == "unfinished" else 0)


def test_the_same_loads_change_no_row_or_type(old):
    stored = {table: ids for load in LOADS.values() for table, ids in load.ids.items()}
    assert ids_in(old, old.tables()) == stored
    before = contents(old, stored)
    for _ in range(2):
        run_all_again(old)
        after = contents(old, old.tables())
        # Members that shared a column may get their own at once. Those stay empty, as the rows show.
        del after["clashes"][0][len(before["clashes"][0]) :]
        assert after == before


# The file that grows, what it gains, and the ids that are added.
GROWTH = {
    "keyless": ("clicks/2.jsonl", [{"id": 4, "page": "/c"}], [4]),
    "keyed": ("accounts.jsonl", [{"id": 3, "plan": "free"}], [3]),
    "messageId": ("mails.jsonl", [{"id": 3, "messageId": "m3", "event": "sent"}], [3]),
    "types": ("kinds.jsonl", [{"id": 3, "small": 8, "large": 2, "seen": "2025-03-05 05:06:07"}], [3]),
    "clashes": ("clashes.jsonl", [{"id": 3, "votes": {"-1": 4, "+1": 5}, "user_id": 2}], [3]),
    "partitioned": ("readings.jsonl", [{"id": 3, "timestamp": "2025-03-06T05:06:07Z"}], [3]),
    "partitioned by text": ("undated.jsonl", [{"id": 2, "timestamp": "2025-03-05 05:06:07"}], [2]),
    "gaps": ("gaps.jsonl", [{"id": 6, "at": GOOD_TIME}], [6]),
    "unfinished": ("unfinished.jsonl", [b"3}\n", {"id": 4}], [3, 4]),
    "past 1 MiB": ("long.jsonl", [long_record(20)], [20]),
    "hourly": ("hourly/03.jsonl", [{"id": 12}], [12]),
}


@pytest.mark.parametrize("first_contact", ["before it grew", "after it grew"])
def test_an_input_that_has_grown_adds_only_its_new_rows(old, first_contact):
    before = contents(old, old.tables())
    if first_contact == "before it grew":
        run_all_again(old)
    for name, (path, gained, new_ids) in GROWTH.items():
        grow(path, *gained)
        [(table, stored_ids)] = LOADS[name].ids.items()
        for _ in range(2):
            LOADS[name].run(old)
            assert old.ids(table) == stored_ids + new_ids, name
        old_columns, old_rows = before[table]
        columns, rows = contents(old, [table])[table]
        assert columns[: len(old_columns)] == old_columns, name
        assert rows[: len(old_rows)] == old_rows, name


def test_a_folder_adds_only_its_new_files(old):
    grow("hourly/12.jsonl", {"id": 12})
    Path("hourly/00.jsonl").unlink()
    LOADS["hourly"].run(old)
    assert old.ids("hourly") == list(range(13))


def test_marks_are_read_from_a_checkpoint(lake):
    restore(lake)
    for version in range(10):
        exporting.entry("lake/hourly", version).unlink()
    LOADS["hourly"].run(lake)
    assert lake.ids("hourly") == list(range(12))


def test_keys_stay(old):
    grow("accounts.jsonl", {"id": 2, "plan": "pro"})
    replace(LOADS["keyed"], stages=[]).run(old)
    assert old.rows("accounts") == [{"id": 1, "plan": "pro"}, {"id": 2, "plan": "pro"}]
    # A new table of such events would have no key.
    grow("more mails", {"id": 1, "messageId": "m1", "event": "opened"})
    LOADS["messageId"].run(old, "more mails")
    assert [row["event"] for row in old.rows("mails")] == ["opened", "sent"]
    # And a new table of these would have one.
    grow("more clicks", *[{"id": 4, "messageId": "m1", "type": "track"}] * 2)
    LOADS["keyless"].run(old, "more clicks")
    assert old.ids("clicks") == [1, 2, 3, 3, 4, 4]


def test_text_that_would_now_be_a_time_stays_text(old):
    texts = {"seen": "2025-03-05 05:06:07", "day": "2025-03-05"}
    grow("kinds.jsonl", {"id": 3} | texts)
    LOADS["types"].run(old)
    assert old.rows("kinds")[2] == {"id": 3} | texts


def test_stored_integers_survive_a_fraction(old):
    grow("kinds.jsonl", {"id": 3, "small": 0.5, "large": 0.5})
    LOADS["types"].run(old)
    rows = old.rows("kinds")
    assert [row.get("small") for row in rows] == [7, None, 0.5]
    assert [row.get("large") for row in rows] == [2**53 + 1, 1, Decimal("0.5")]
    assert old.columns("kinds")["small"].startswith("double")
    assert [row.get(UNMAPPED) for row in rows] == [None, {"small": "many", "price": "19.90"}, None]


def test_names_that_clashed_get_a_column_each(old):
    grow("clashes.jsonl", {"id": 3, "user": {"id": 8}, "user_id": 2, "votes": {"-1": 4, "+1": 5}})
    LOADS["clashes"].run(old)
    grow("clashes.jsonl", {"id": 4, "votes": {"+1": 5, "-1": 4}, "user_id": 2, "user": {"id": 8}})
    grow("clashes.jsonl", {"id": 5, "shipTo": {"postCode": "B"}})
    LOADS["clashes"].run(old)
    *_, third, fourth, fifth = old.rows("clashes")
    assert third | {"id": 4} == fourth
    assert UNMAPPED not in third
    assert sorted(third.values()) == [2, 3, 4, 5, 8]
    assert (third["user_id"], third["votes__1"]) == (2, 5)
    assert fifth == {"id": 5, "ship_to_post_code": "B"}


def order(number, tenant, version):
    return record("orders", id=number, tenant=tenant) | {"version": version}


@pytest.mark.parametrize("path", ["orders.singer", "next.singer"], ids=["grown", "new file"])
def test_a_new_version_reaches_the_tables_that_were_split_off(old, path):
    grow(path, schema("orders"), order(2, "acme", NEXT_VERSION), activate(NEXT_VERSION, "orders"))
    LOADS["split"].run(old, path)
    assert ids_in(old, LOADS["split"].ids) == {"acme_orders": [2], "globex_orders": []}


def test_partitions_go_on(lake):
    restore(lake)
    grow("readings.jsonl", {"id": 3, "timestamp": "2025-03-06T05:06:07Z"})
    LOADS["partitioned"].run(lake)
    assert lake.table("readings").metadata().partition_columns == ["_day"]
    assert [row["_day"] for row in lake.rows("readings")] == [date(2025, 3, day) for day in (4, 5, 6)]


def test_rejected_records_come_late_and_then_their_version(old):
    for _ in range(2):
        for name in ("gaps", "withheld version"):
            replace(LOADS[name], stages=[]).run(old)
        assert ids_in(old, ["gaps", "withheld"]) == {"gaps": [1, 2, 3, 4, 5], "withheld": [1, 2]}


def test_a_load_id_stays_used(old):
    Path("piped.jsonl").write_bytes(lines({"id": 3}))
    assert "2025-03-04" in LOADS["load id"].run(old, status=1).stderr
    replace(LOADS["load id"], load_id="2025-03-05").run(old)
    assert old.ids("piped") == [1, 2, 3]


def test_a_dropped_table_gets_its_rows_again(old):
    old.drop("acme_orders")
    LOADS["split"].run(old)
    assert ids_in(old, LOADS["split"].ids) == LOADS["split"].ids


def test_the_registry_still_knows_its_tenants():
    Path(".distributary").mkdir()
    shutil.copy(STORED / "streams.json", ".distributary")
    sync = lines(schema("orders"), order(4, "initech", NEXT_VERSION), activate(NEXT_VERSION, "orders"))
    for _ in range(2):
        activated = of_type(parse(run({"stages": [SPLIT]}, stdin=sync).stdout), "ACTIVATE_VERSION")
        assert {message["stream"] for message in activated} == {"acme_orders", "globex_orders", "initech_orders"}


def test_an_export_still_opens_and_is_known_as_finished(lake):
    restore(lake)
    restore_export()
    before = exporting.files_in("exported")
    grow("hourly/12.jsonl", {"id": 12})
    LOADS["hourly"].run(lake)

    def export(commit):
        return exporting.export_table("--copy", table="lake/hourly", namespace="exported", commit=commit)

    assert export("c1").tables[0]["status"] == "unchanged"
    assert exporting.files_in("exported") == before
    assert exporting.ids(EXPORT_RECORD.parent / "hourly") == list(range(12))
    assert exporting.ids(export("c2").location) == list(range(13))


def test_the_packed_form_of_an_old_file_is_that_file(old):
    Path("hourly/01.jsonl.gz").write_bytes(gzip.compress(Path("hourly/01.jsonl").read_bytes()))
    LOADS["hourly"].run(old)
    assert old.ids("hourly") == list(range(12))


def test_an_old_file_that_is_found_late_stays_older_than_a_new_one(old):
    grow("newer", {"id": 2, "plan": "newest"})
    LOADS["keyed"].run(old, "newer")
    LOADS["keyed"].run(old, "accounts.jsonl", "newer")
    old.drop("accounts")
    LOADS["keyed"].run(old, "accounts.jsonl", "newer")
    assert old.rows("accounts")[1] == {"id": 2, "plan": "newest"}


def test_a_file_that_left_no_mark_keeps_its_turn(old):
    grow("quiet", {"type": "STATE", "value": "quiet"})
    grow("orders.singer", {"type": "STATE", "value": "last"})
    for _ in range(2):
        assert LOADS["split"].run(old, "quiet", "orders.singer").stdout.splitlines()[-1] == b'"last"'
