"""Exports of tables in folders and in S3, read back with deltalake."""

import shutil
import struct
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from exporting import actions_of, append, entry, export, export_table, files_in, ids, write_entry
from fake_server import HANG_UP, Reply

OUT = Path("out/_lakefs/exported/main/c1/orders")
both_modes = pytest.mark.parametrize("mode", [[], ["--copy"]], ids=["log", "copy"])


@pytest.fixture
def orders():
    """Version 2 has a checkpoint and the ids 1 to 4; version 4 has 2 to 6."""
    append("orders", 0, 1, 2)
    append("orders", 3, 4)
    DeltaTable("orders").delete("id = 0")
    DeltaTable("orders").create_checkpoint()
    append("orders", 5, 6)
    DeltaTable("orders").delete("id = 1")


def assert_is_orders(table, **options):
    assert DeltaTable(table, **options).version() == 4
    assert ids(table, **options) == [2, 3, 4, 5, 6]
    assert ids(table, version=2, **options) == [1, 2, 3, 4]


def test_export_holds_the_last_checkpoint_and_later_entries(orders):
    done = export_table()
    assert done.tables == [{"table": "orders", "status": "exported", "version": 4, "location": str(OUT.absolute())}]
    names = [f"{2:020}.checkpoint.parquet", *(f"{n:020}.json" for n in (2, 3, 4)), "_last_checkpoint"]
    assert sorted(files_in(OUT)) == [f"_delta_log/{name}" for name in names]
    assert_is_orders(OUT)


def test_copy_stands_alone(orders):
    export_table("--copy")
    shutil.rmtree("orders")
    shutil.move(OUT, "moved")
    assert_is_orders("moved")
    assert not [add for add in actions_of("moved", 3, "add") if ":" in add["path"]]


@both_modes
def test_repeat_changes_nothing_even_after_the_table_has(orders, mode):
    def state():
        return {path: path.stat().st_mtime_ns for path in Path("out").rglob("*")}

    export_table(*mode)
    before = state()
    assert export_table(*mode).stderr == ""
    append("orders", 7)
    done = export_table(*mode)
    assert done.tables[0]["status"] == "unchanged"
    assert "exported at version 4, and stays so" in done.stderr
    assert state() == before
    assert ids(export_table(*mode, commit="c2").location) == [2, 3, 4, 5, 6, 7]


def test_export_that_was_cut_short_is_finished_as_it_began(orders):
    export_table()
    whole = files_in(OUT)
    entry(OUT, 4).unlink()
    (OUT / "_delta_log/_last_checkpoint").unlink()
    append("orders", 7)
    DeltaTable("orders").create_checkpoint()
    export_table()
    assert files_in(OUT) == whole


def test_exports_at_once_agree(orders):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: export_table("--copy"), range(4)))
    assert_is_orders(OUT)


def test_commit_is_not_exported_in_two_ways(orders):
    export_table()
    append("other", 1)
    assert "exported without --copy" in export_table("--copy", status=1).stderr
    assert "exported from another table" in export_table("--name", "orders", table="other", status=1).stderr
    (OUT.parent / ".orders.json").unlink()
    assert "exported by another program" in export_table(status=1).stderr


def test_only_paths_change():
    append("orders", 1)
    (add,) = actions_of("orders", 0, "add")
    more = {"future": {"n": 2**63 - 1, "text": "a+b"}}
    others = [{"txn": {"appId": "a", "version": 2**53 + 1}}, {"unheardOf": more}]
    write_entry("orders", 1, {"add": add | more}, {"cdc": {"path": add["path"], "size": 1}}, *others)
    export_table()
    (moved,) = actions_of(OUT, 1, "add")
    assert unquote(moved["path"]) == f"file://{Path('orders').absolute()}/{unquote(add['path'])}"
    assert moved == add | more | {"path": moved["path"]}
    assert actions_of(OUT, 1, "cdc") == [{"path": moved["path"], "size": 1}]
    assert (
        entry(OUT, 1).read_text().replace(" ", "").splitlines()[2:]
        == (entry("orders", 1).read_text().replace(" ", "").splitlines()[2:])
    )


@both_modes
def test_absolute_paths_as_in_an_export_of_an_export(orders, mode):
    export_table()
    again = export_table(*mode, table=OUT, namespace=Path("a b").absolute().as_uri()).location
    if mode:
        shutil.rmtree("orders")
    assert again.startswith(str(Path("a b").absolute()))
    assert_is_orders(again)


@both_modes
def test_vacuumed_files_do_no_harm_but_a_live_one_must_exist(orders, mode):
    assert DeltaTable("orders").vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)
    assert ids(export_table(*mode).location) == [2, 3, 4, 5, 6]
    next(Path("orders").glob("part=*/*.parquet")).unlink()
    assert "which does not exist" in export_table(*mode, namespace="second", status=1).stderr
    assert not Path("second").exists()


@pytest.fixture
def checkpoint(orders):
    """Leaves version 2's checkpoint as the only record of the first files."""
    for version in (0, 1):
        entry("orders", version).unlink()
    return entry("orders", 2).with_suffix(".checkpoint.parquet")


def test_checkpoint_in_parts(checkpoint):
    rows = pq.read_table(checkpoint)
    checkpoint.unlink()
    for number, part in enumerate([rows[:3], rows[3:]], 1):
        pq.write_table(part, entry("orders", 2).with_suffix(f".checkpoint.{number:010}.{2:010}.parquet"))
    assert_is_orders(export_table().location)


def test_sidecars_are_flattened(checkpoint):
    rows = pq.read_table(checkpoint)
    rows = rows.drop_columns([name for name in ["sidecar"] if name in rows.column_names])
    Path("orders/_delta_log/_sidecars").mkdir()
    pq.write_table(rows.filter(pc.is_valid(rows["add"])), "orders/_delta_log/_sidecars/a b.parquet")
    rest = rows.filter(pc.is_null(rows["add"]))
    pq.write_table(rest.append_column("sidecar", [[{"path": "a%20b.parquet"}] + [None] * (len(rest) - 1)]), checkpoint)
    assert_is_orders(export_table().location)


def test_gap_in_the_log(orders):
    entry("orders", 3).unlink()
    assert "the log lacks version 3" in export_table(status=1).stderr


def protocol(*features):
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": versions | {"readerFeatures": features, "writerFeatures": features}}


@both_modes
@pytest.mark.parametrize("storage", ["u", "p"])
def test_deletion_vectors(mode, storage):
    append("orders", 10, 12, 14)
    # The UUID and its Z85 spelling are the example in Delta's protocol.
    file = Path("orders/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin").absolute()
    only_row_one = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
    file.parent.mkdir()
    file.write_bytes(
        struct.pack(">BI", 1, len(only_row_one)) + only_row_one + struct.pack(">I", zlib.crc32(only_row_one))
    )
    vector = {"storageType": storage, "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^" if storage == "u" else file.as_uri()}
    vector |= {"offset": 1, "sizeInBytes": len(only_row_one), "cardinality": 1}
    (add,) = actions_of("orders", 0, "add")
    remove = {"path": add["path"], "dataChange": True}
    write_entry("orders", 1, protocol("deletionVectors"), {"remove": remove}, {"add": add | {"deletionVector": vector}})
    export_table(*mode)
    if not mode:
        assert ids(OUT) == [10, 14]
    file.unlink()
    if mode:
        assert ids(OUT) == [10, 14]
    assert file.name in export_table(*mode, commit="c2", status=1).stderr


def test_table_whose_commits_a_catalog_holds_is_refused():
    append("orders", 1)
    write_entry("orders", 1, protocol("catalogManaged"))
    assert "the feature catalogManaged" in export_table(status=1).stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"ref": ".."}, 2, 'the ref ".." cannot name a folder'),
        ({"commit": "a/b"}, 2, 'the commit "a/b" cannot name a folder'),
        ({"commit": ""}, 2, "it is empty"),
        ({"table": "absent"}, 1, "there is no Delta table here"),
        ({"namespace": "gs://bucket"}, 2, "cannot keep files at gs://"),
    ],
)
def test_mistakes(options, status, message):
    append("orders", 1)
    assert message in export_table(status=status, **options).stderr
    assert [path.name for path in Path().iterdir()] == ["orders"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "there is nothing to export"),
        ("--table t --ref r --commit c", "--table requires --namespace"),
        ("--lakefs r/main --event e", "excludes"),
        ("--lakefs r", "--lakefs names no ref"),
        ("--lakefs r/main --prune", "--prune requires --unity"),
        ("--namespace n --unity c --prune", "name those that remain with --keep"),
        ("--lakefs r/main", "set LAKECTL_"),
        ("--table t --namespace n --ref r --commit c --unity c", "set DATABRICKS_HOST"),
    ],
)
def test_usage(words, message):
    assert message in export(*words.split(), status=2, env={}).stderr


@pytest.fixture
def prefix():
    return uuid.uuid4().hex


@both_modes
def test_from_s3_to_s3(orders, s3, prefix, mode):
    for path, data in files_in("orders").items():
        s3.put(f"{prefix}/orders/{path}", data)
    place = f"s3://{s3.bucket}/{prefix}"
    done = export_table(*mode, table=f"{place}/orders/", namespace=place, env=s3.environment)
    assert done.location == f"{place}/_lakefs/exported/main/c1/orders"
    assert_is_orders(done.location, storage_options=s3.environment)
    assert not [key for key in s3.keys(prefix) if key.endswith(".tmp")]


@pytest.mark.parametrize("failure", [HANG_UP, Reply(500), Reply(409)], ids=["hang-up", "500", "409"])
def test_write_whose_reply_is_lost_counts_as_made(orders, s3, s3_relay, prefix, failure):
    seen = set()

    def lose_first_reply(request):
        if request.method == "PUT" and request.path not in seen:
            seen.add(request.path)
            s3_relay.answer(request)
            return failure

    s3_relay.intercept = lose_first_reply
    done = export_table("--copy", namespace=f"s3://{s3.bucket}/{prefix}", env=s3_relay.environment)
    assert done.tables[0]["status"] == "exported"
    assert_is_orders(done.location, storage_options=s3.environment)


def test_write_that_another_won_meanwhile_counts_as_lost(orders, s3, s3_relay, prefix):
    def let_another_win(request):
        if request.method == "PUT" and request.path.endswith(".orders.json") and not s3.keys(prefix):
            s3.put(request.path.removeprefix(f"/{s3.bucket}/"), b'{"source": "elsewhere"}')
            return HANG_UP

    s3_relay.intercept = let_another_win
    done = export_table(namespace=f"s3://{s3.bucket}/{prefix}", env=s3_relay.environment, status=1)
    assert "exported from another table" in done.stderr


def test_store_without_conditional_writes_is_refused(orders, s3, s3_relay, prefix):
    s3_relay.intercept = lambda request: Reply(200) if request.method == "PUT" else None
    done = export_table(namespace=f"s3://{s3.bucket}/{prefix}", env=s3_relay.environment, status=1)
    assert "ignores If-None-Match" in done.stderr
    assert all(request.path.endswith(".tmp") for request in s3_relay.requests if request.method == "PUT")
