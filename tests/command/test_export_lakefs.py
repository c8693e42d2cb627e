"""Exports from a fake lakeFS whose objects are in a real S3 server."""

import os
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import lakefs_sdk
import pytest
import yaml
from deltalake import DeltaTable
from exporting import actions_of, append, event, export, ids, repository_files, write_entry
from fake_server import Reply
from harness import PROGRAM, ROOT


@pytest.fixture(autouse=True)
def tables():
    append("a", 1, 2)
    append("ab", 7)


def exported(lakefs, *arguments, **options):
    done = export(*arguments, env=lakefs.environment, **options)
    return {line["table"]: ids(line["location"], storage_options=lakefs.s3.environment) for line in done.tables}


def test_client_of_lakefs_accepts_the_fake(lakefs):
    first, second = (lakefs.commit("main", files) for files in ({}, {"a/b": b"text"}))
    api = lakefs_sdk.ApiClient(lakefs_sdk.Configuration(f"{lakefs.endpoint}/api/v1", username="id", password="secret"))
    assert lakefs_sdk.RepositoriesApi(api).get_repository("repo").storage_namespace == lakefs.namespace
    commit = lakefs_sdk.CommitsApi(api).get_commit("repo", "main")
    assert (commit.id, commit.parents, commit.generation) == (second, [first], 2)
    objects = lakefs_sdk.ObjectsApi(api)
    assert [item.path for item in objects.list_objects("repo", second, prefix="a/", after="a", amount=9).results] == [
        "a/b"
    ]
    assert objects.get_object("repo", second, "a/b") == b"text"
    assert lakefs_sdk.RefsApi(api).diff_refs("repo", first, second, prefix="a/", type="two_dot").results


def test_each_commit_reads_as_it_was(lakefs):
    first = lakefs.commit("main", repository_files(a="a", ab="ab"))
    DeltaTable("a").create_checkpoint()
    append("a", 3)
    second = lakefs.commit("main", repository_files(a="a", ab="ab"))
    assert exported(lakefs, "--lakefs", "repo/main") == {"a": [1, 2, 3], "ab": [7]}
    assert not [request for request in lakefs.requests if "/refs/main/" in request.path]
    assert exported(lakefs, "--lakefs", f"repo/{first}", "--tables", "a") == {"a": [1, 2]}
    again = export("--lakefs", "lakefs://repo/main/", env=lakefs.environment)
    assert again.location == f"{lakefs.namespace}/_lakefs/exported/main/{second}/a"
    assert [line["status"] for line in again.tables] == ["unchanged"] * 2


def test_copy_to_another_namespace(lakefs):
    lakefs.commit("main", repository_files(a="a"))
    done = export("--lakefs", "repo/main", "--copy", "--namespace", "here", env=lakefs.environment)
    assert len(list(Path("here").rglob("*.parquet"))) == 2
    assert ids(done.location) == [1, 2]


@pytest.mark.parametrize("scheme", ["lakefs", "s3a"])
def test_absolute_paths_into_the_repository(lakefs, scheme):
    (add,) = actions_of("ab", 0, "add")
    absolute = add | {"path": f"{scheme}://repo/main/tables/ab/{add['path']}"}
    write_entry(
        "ab", 0, *({kind: actions_of("ab", 0, kind)[0]} for kind in ("protocol", "metaData")), {"add": absolute}
    )
    lakefs.commit("main", repository_files(ab="ab"))
    assert exported(lakefs, "--lakefs", "repo/main") == {"ab": [7]}


def test_two_files_in_one_object_need_a_copy(lakefs):
    (add,) = actions_of("ab", 0, "add")
    write_entry("ab", 1, {"add": add | {"path": "twin.parquet"}})
    keys = lakefs.refs[lakefs.commit("main", repository_files(ab="ab"))].keys
    keys["tables/ab/twin.parquet"] = next(keys[path] for path in keys if path.endswith(".parquet"))
    assert "export with --copy" in export("--lakefs", "repo/main", env=lakefs.environment, status=1).stderr
    assert exported(lakefs, "--lakefs", "repo/main", "--copy") == {"ab": [7, 7]}


def test_event_exports_its_own_commit_under_its_ref(lakefs):
    first = lakefs.commit("main", repository_files(a="a"))
    lakefs.commit("main", {})
    assert exported(lakefs, "--event", "-", stdin=event("post-commit", branch_id="main", commit_id=first)) == {
        "a": [1, 2]
    }
    Path("event.json").write_bytes(event("post-create-tag", tag_id="v1.0", commit_id=first))
    assert export("--event", "event.json", env=lakefs.environment).location.endswith(f"/v1.0/{first}/a")
    assert exported(lakefs, "--event", "-", stdin=event("post-delete-branch", branch_id="dev")) == {}
    for payload, message in [(event("pre-commit"), "comes before there is a commit"), (b"[", "has no event_type")]:
        assert message in export("--event", "-", stdin=payload, env=lakefs.environment, status=2).stderr


def test_changed_only(lakefs):
    def changed(files):
        lakefs.commit("main", files)
        return list(exported(lakefs, "--lakefs", "repo/main", "--changed-only"))

    assert changed(repository_files(a="a", ab="ab")) == ["a", "ab"]
    append("ab", 8)
    files = repository_files(a="a", ab="ab")
    assert changed(files) == ["ab"]
    files["_lakefs_tables/a.yaml"] += b"# Edited\n"
    assert changed(files) == ["a"]
    branched = event("post-create-branch", branch_id="dev", commit_id=lakefs.refs["main"].about["id"])
    assert list(exported(lakefs, "--event", "-", "--changed-only", stdin=branched)) == ["a", "ab"]


def test_descriptors_are_only_text_and_other_types_are_passed_over(lakefs):
    others = {"_lakefs_tables/a.yaml": b"name: ${AWS_REGION}\npath: /tables/a/", "_lakefs_tables/h.yaml": b"type: hive"}
    lakefs.commit("main", repository_files(a="a") | others)
    assert [line["table"] for line in export("--lakefs", "repo/main", env=lakefs.environment).tables] == [
        "${AWS_REGION}"
    ]


@pytest.mark.parametrize(
    ("descriptor", "arguments", "status", "message"),
    [
        ("name: ../x\npath: tables/a", "repo/main", 2, "cannot name a folder"),
        ("name: a\npath: tables/a", "repo/main", 1, 'another descriptor has the name "a"'),
        ("name: z", "repo/main", 1, "_lakefs_tables/z.yaml: error: the descriptor lacks a name or a path"),
        ("name: [", "repo/main", 1, "invalid YAML"),
        ("name: z\npath: nowhere", "repo/main", 1, "there is no Delta table here"),
        ("name: orders\npath: tables/a", "repo/main --tables odrers", 2, 'did you mean "orders"'),
        ("", "repo/absent", 1, "lakefs://repo/absent does not exist"),
        ("", "absent/main", 1, "cannot open lakefs://absent: HTTP 404"),
    ],
)
def test_mistakes(lakefs, descriptor, arguments, status, message):
    lakefs.commit("main", repository_files(a="a") | {"_lakefs_tables/z.yaml": descriptor.encode()})
    assert message in export("--lakefs", *arguments.split(), env=lakefs.environment, status=status).stderr


def test_listing_that_fails_half_way_exports_nothing(lakefs):
    append("a", 3)
    lakefs.commit("main", repository_files(a="a"))
    lakefs.intercept = lambda request: Reply(400, {"message": "no"}) if "after" in request.query else None
    assert "cannot list" in export("--lakefs", "repo/main", env=lakefs.environment, status=1).stderr
    assert not lakefs.s3.keys(f"{lakefs.prefix}/_lakefs")


def test_settings_come_from_the_file_of_lakectl(lakefs):
    lakefs.commit("main", repository_files(a="a"))
    keys = {"access_key_id": "id", "secret_access_key": "secret"}
    Path(".lakectl.yaml").write_text(
        yaml.dump({"server": {"endpoint_url": f"{lakefs.endpoint}/api/v1"}, "credentials": keys})
    )
    environment = lakefs.s3.environment | {"HOME": os.getcwd()}
    assert export("--lakefs", "repo/main", env=environment).tables
    done = export(
        "--lakefs", "repo/main", env=environment | {"LAKECTL_CREDENTIALS_SECRET_ACCESS_KEY": "hunter2"}, status=1
    )
    assert "HTTP 401" in done.stderr
    assert "hunter2" not in done.stderr


def test_example_hook_publishes_commits_and_prunes_deleted_branches(lakefs, catalog):
    example = ROOT / "graphs/examples/lakefs"
    action = yaml.load((example / "publish.yaml").read_text(), yaml.BaseLoader)
    (header,) = action["hooks"][0]["properties"]["headers"]
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    environment = lakefs.environment | catalog.environment | {"PATH": path, "HOOK_TOKEN": "shared"}
    words = [example / "webhook.py", "127.0.0.1:0", "--unity", catalog.name, "--prune"]
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) as hook:
        try:
            url = hook.stdout.readline().split()[-1]

            def call(kind, token="shared", **members):
                assert kind in action["on"]
                urlopen(Request(url, event(kind, **members), {header: token})).close()

            for branch in ("main", "dev"):
                call("post-commit", branch_id=branch, commit_id=lakefs.commit(branch, repository_files(a="a")))
            append("a", 3)
            call("post-merge", branch_id="main", commit_id=lakefs.commit("main", repository_files(a="a")))
            assert ids(catalog.location("main.a"), storage_options=lakefs.s3.environment) == [1, 2, 3]
            assert ids(catalog.location("dev.a"), storage_options=lakefs.s3.environment) == [1, 2]
            del lakefs.refs["dev"]
            with pytest.raises(HTTPError, match="403"):
                call("post-delete-branch", token="guess", branch_id="dev")
            call("post-delete-branch", branch_id="dev")
            assert catalog.contents() == {"main": ["a"]}
            with pytest.raises(HTTPError, match="500"):
                call("post-commit", branch_id="main", commit_id="absent")
        finally:
            hook.kill()


def test_late_event_does_not_move_a_table_back(lakefs, catalog):
    first, second = (lakefs.commit("main", repository_files(a="a")) for _ in range(2))
    options = {"env": lakefs.environment | catalog.environment}
    export("--lakefs", "repo/main", "--unity", catalog.name, **options)
    late = event("post-commit", branch_id="main", commit_id=first)
    assert "a newer commit" in export("--event", "-", "--unity", catalog.name, stdin=late, status=1, **options).stderr
    assert second in catalog.location("main.a")


def test_ref_is_not_pruned_unless_lakefs_says_that_it_is_gone(lakefs, catalog):
    lakefs.commit("main", repository_files(a="a"))
    options = {"env": lakefs.environment | catalog.environment}
    export("--lakefs", "repo/main", "--unity", catalog.name, **options)
    lakefs.intercept = lambda request: Reply(404, b"<html>") if "/commits/" in request.path else None
    export("--lakefs", "repo", "--unity", catalog.name, "--prune", status=1, **options)
    assert catalog.contents() == {"main": ["a"]}
