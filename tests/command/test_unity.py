"""Registration in the real open-source Unity Catalog. What only Databricks does is played by the relay."""

import base64
import os
import time
from email.utils import formatdate
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from exporting import append, export, export_table, ids, repository_files
from fake_server import HANG_UP, Reply


@pytest.fixture(autouse=True)
def orders():
    append("orders", 1)


def publish(catalog, *arguments, env=None, **options):
    return export_table("--unity", catalog.name, *arguments, env=catalog.environment | (env or {}), **options)


def is_call(request, method, kind):
    return request.method == method and request.path.endswith(f"/{kind}")


def test_table_is_created_kept_and_replaced(catalog):
    publish(catalog, namespace="a b")
    assert ids(catalog.location("main.orders")) == [1]
    catalog.requests.clear()
    publish(catalog, namespace="a b")
    assert not catalog.changes()
    write_deltalake("orders", pa.table({"id": [2], "part": ["p"], "more": [1.5]}), mode="append", schema_mode="merge")
    publish(catalog, namespace="a b", commit="c2")
    assert ids(catalog.location("main.orders")) == [1, 2]
    assert [column["name"] for column in catalog.table("main.orders")["columns"]] == ["id", "part", "more"]


def test_columns(catalog):
    types = [
        (pa.int8(), "BYTE", "tinyint"),
        (pa.int16(), "SHORT", "smallint"),
        (pa.int32(), "INT", "int"),
        (pa.string(), "STRING", "string"),
        (pa.date32(), "DATE", "date"),
        (pa.timestamp("us", "UTC"), "TIMESTAMP", "timestamp"),
        (pa.timestamp("us"), "TIMESTAMP_NTZ", "timestamp_ntz"),
        (pa.decimal128(20, 3), "DECIMAL", "decimal(20,3)"),
        (pa.list_(pa.int64()), "ARRAY", "array<bigint>"),
        (pa.map_(pa.string(), pa.float64()), "MAP", "map<string,double>"),
        (pa.struct({"a": pa.bool_(), "b`c": pa.binary()}), "STRUCT", "struct<a:boolean,`b``c`:binary>"),
    ]
    fields = [pa.field(f"c{n}", kind, nullable=n != 0) for n, (kind, *_) in enumerate(types)]
    DeltaTable.create("typed", pa.schema(fields), partition_by=["c4", "c3"])
    publish(catalog, table="typed")
    columns = catalog.table("main.typed")["columns"]
    assert [(column["type_name"], column["type_text"]) for column in columns] == [kind[1:] for kind in types]
    assert [column["partition_index"] for column in columns[2:5]] == [None, 1, 0]
    assert [column["nullable"] for column in columns[:2]] == [False, True]
    assert (columns[7]["type_precision"], columns[7]["type_scale"]) == (20, 3)


def test_each_ref_has_its_own_schema(catalog):
    for ref in ("dev", "Dev", "v1.0", "v1_0", "my-fix"):
        publish(catalog, "--name", "Order-Lines", ref=ref)
    contents = catalog.contents()
    assert list(contents.values()) == [["order_lines"]] * 5
    assert {"dev", "v1_0", "my-fix"} < set(contents)


def test_names_that_clash_are_refused(catalog, lakefs):
    lakefs.commit("main", repository_files(**{"a-b": "orders", "a_b": "orders"}))
    done = export(
        "--lakefs", "repo/main", "--unity", catalog.name, env=lakefs.environment | catalog.environment, status=2
    )
    assert "would both be" in done.stderr
    assert not catalog.changes()


def test_table_that_is_not_ours_stays(catalog):
    catalog.add_foreign_table("main", "orders")
    publish(catalog, ref="dev")
    catalog.requests.clear()
    assert "not registered from this source" in publish(catalog, status=1).stderr
    assert "not registered from this source" in publish(catalog, ref="dev", namespace="other", status=1).stderr
    assert not catalog.changes()


def test_older_commit_needs_asking(catalog):
    publish(catalog)
    append("orders", 2)
    publish(catalog, commit="c2")
    assert "--allow-older" in publish(catalog, status=1).stderr
    assert ids(catalog.location("main.orders")) == [1, 2]
    publish(catalog, "--allow-older")
    assert ids(catalog.location("main.orders")) == [1]


def test_runs_at_once_leave_the_newest(catalog):
    publish(catalog)
    append("orders", 2)
    export_table(commit="c2")
    append("orders", 3)

    def let_an_older_run_in(request):
        if is_call(request, "POST", "tables"):
            catalog.intercept = lambda request: None
            publish(catalog, commit="c2")

    catalog.intercept = let_an_older_run_in
    publish(catalog, commit="c3")
    assert ids(catalog.location("main.orders")) == [1, 2, 3]


def test_failed_replacement_restores_the_table(catalog):
    publish(catalog)
    before = catalog.table("main.orders")
    refusal = Reply(400, {"error_code": "INVALID_PARAMETER_VALUE.LOCATION_OVERLAP", "message": "overlaps"})
    catalog.intercept = lambda request: refusal if b"/c2/" in request.body else None
    assert "overlaps; its old definition is restored" in publish(catalog, commit="c2", status=1).stderr
    after = catalog.table("main.orders")
    assert all(after[key] == before[key] for key in ("storage_location", "columns", "properties"))


def test_lost_replies(catalog):
    seen = set()

    def lose_first_reply(request):
        if request.method != "GET" and (request.target, request.body) not in seen:
            seen.add((request.target, request.body))
            catalog.answer(request)
            return HANG_UP

    catalog.intercept = lose_first_reply
    publish(catalog)
    publish(catalog, commit="c2")
    assert "/c2/" in catalog.location("main.orders")


def test_missing_catalog_shows_before_the_export(catalog):
    assert "must exist beforehand" in export_table("--unity", "absent", env=catalog.environment, status=1).stderr
    assert not Path("out").exists()


def test_prune_drops_only_our_tables_of_refs_that_are_gone(catalog):
    catalog.add_foreign_table("theirs", "t")
    for ref in ("main", "Gone.1", "mixed", "theirs"):
        publish(catalog, ref=ref)
    catalog.add_foreign_table("mixed", "t")
    publish(catalog, ref="elsewhere", namespace="other")

    def one_at_a_time(request):
        request.target = request.target.replace("max_results=0", "max_results=1")

    catalog.intercept = one_at_a_time
    done = export("--namespace", "out", "--unity", catalog.name, "--prune", "--keep", "main", env=catalog.environment)
    assert [line["status"] for line in done.tables] == ["pruned"] * 3
    assert catalog.contents() == {"elsewhere": ["orders"], "main": ["orders"], "mixed": ["t"], "theirs": ["t"]}


@pytest.mark.parametrize("kind", ["tables", "schemas"])
@pytest.mark.parametrize("present", [9_999, 10_000])
def test_quota_is_checked_over_all_pages_before_anything_is_made(catalog, kind, present):
    if kind == "tables":
        catalog.call("POST", "schemas", name="main", catalog_name=catalog.name)
    pages = {
        None: {kind: [{"name": f"a{n}"} for n in range(5000)], "next_page_token": "a+b=&"},
        "a+b=&": {"next_page_token": "last"},
        "last": {kind: [{"name": f"b{n}"} for n in range(present - 5000)], "next_page_token": ""},
    }
    catalog.intercept = lambda r: Reply(200, pages[r.query.get("page_token")]) if is_call(r, "GET", kind) else None
    full = present == 10_000
    assert ("quota" in publish(catalog, status=int(full)).stderr) == full
    assert bool(catalog.changes()) != full


@pytest.mark.parametrize(
    "spell", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_honoured(catalog, spell):
    times = []

    def throttle(request):
        times.append(time.monotonic())
        return Reply(429, headers={"Retry-After": spell()}) if len(times) == 1 else None

    catalog.intercept = throttle
    publish(catalog)
    assert times[1] - times[0] > 0.95


class Workspace:
    """Guards the relay as Databricks guards its API."""

    def __init__(self, life=3600):
        self.secret, self.tokens, self.issued, self.life, self.refused = "first", {"personal": float("inf")}, 0, life, 0

    def __call__(self, request):
        authorization = request.headers.pop("authorization", "")
        if request.path == "/oidc/v1/token":
            if authorization != "Basic " + base64.b64encode(f"robot:{self.secret}".encode()).decode():
                return Reply(401, {"error": "invalid_client"})
            assert request.body == b"grant_type=client_credentials&scope=all-apis"
            self.issued += 1
            self.tokens[f"t{self.issued}"] = time.monotonic() + self.life
            return Reply(200, {"access_token": f"t{self.issued}", "token_type": "Bearer", "expires_in": self.life})
        if self.tokens.get(authorization.removeprefix("Bearer "), 0) < time.monotonic():
            self.refused += 1
            return Reply(401, {"error_code": "UNAUTHENTICATED", "message": "Invalid token"})


def test_access_token(catalog):
    catalog.intercept = Workspace()
    publish(catalog, env={"DATABRICKS_TOKEN": "personal"})
    for wrong in (
        {"DATABRICKS_TOKEN": "hunter2"},
        {"DATABRICKS_CLIENT_ID": "robot", "DATABRICKS_CLIENT_SECRET": "hunter2"},
    ):
        errors = publish(catalog, env=wrong, status=1).stderr
        assert "HTTP 401" in errors
        assert "hunter2" not in errors


def test_token_of_a_profile_goes_only_to_its_host(catalog):
    catalog.intercept = Workspace()
    Path(".databrickscfg").write_text(
        f"[DEFAULT]\nhost = {catalog.endpoint}/other\ntoken = personal\n"
        f"[work]\nhost = {catalog.endpoint}/\ntoken = personal"
    )
    publish(catalog, env={"HOME": os.getcwd()}, status=1)
    publish(catalog, env={"HOME": os.getcwd(), "DATABRICKS_HOST": "", "DATABRICKS_CONFIG_PROFILE": "work"})


def test_service_principal_renews_its_token_in_time(catalog):
    workspace = Workspace(life=2)

    def throttle_once(request):
        if (
            is_call(request, "POST", "schemas")
            and len([r for r in catalog.requests if r.path == request.path and r.body]) == 1
        ):
            return Reply(429, headers={"Retry-After": "2"})
        return workspace(request)

    catalog.intercept = throttle_once
    publish(catalog, env={"DATABRICKS_CLIENT_ID": "robot", "DATABRICKS_CLIENT_SECRET": "first"})
    assert workspace.refused == 0


def test_rotated_secret_is_picked_up_during_a_run(catalog):
    workspace = Workspace()
    Path("secret").write_text("first\n")

    def rotate(request):
        if is_call(request, "POST", "tables") and workspace.secret == "first":
            Path("secret").write_text("second\n")
            workspace.secret, workspace.tokens = "second", {}
        return workspace(request)

    catalog.intercept = rotate
    publish(catalog, env={"DATABRICKS_CLIENT_ID": "robot", "DATABRICKS_CLIENT_SECRET_FILE": "secret"})
    assert workspace.refused == 1
    assert catalog.contents() == {"main": ["orders"]}
