"""Reading from a real S3 server."""

import gzip
import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zstandard
from fake_server import HANG_UP, Reply
from harness import PROGRAM, archive, execute, lines, of_type, parse, record, run, schema

COPY = {"stages": []}


@pytest.fixture
def folder():
    return uuid.uuid4().hex


def ids(done):
    return [message["record"]["id"] for message in of_type(parse(done.stdout), "RECORD")]


def put_numbered(s3, folder, names):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: s3.put(f"{folder}/{names[n]}", lines(schema(), record(id=n))), range(len(names))))
    return f"s3://{s3.bucket}/{folder}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_object_of_many_ranges_reads_as_the_local_file(s3, folder, pack):
    data = lines(schema(), *(record(id=n, tenant=os.urandom(1000).hex()) for n in range(6000)))
    location = s3.put(f"{folder}/a b+c=d%20é&?.singer", pack(data))
    assert run(COPY, location, env=s3.environment).stdout == run(COPY, stdin=data).stdout


@pytest.mark.parametrize(
    "pattern", ["", "/", "/a", "/*.singer", "/**/*.singer", "/a*/[x-y].*", "/**", "/.hidden", "/a/.h/*", "/empty"]
)
def test_folders_and_globs_follow_the_local_rules(s3, folder, pattern):
    names = [".hidden", "1.singer", "a/.h/z.singer", "a/b/c.singer", "a/x.singer", "a-b/y.txt", "ab.singer", "<&>"]
    location = put_numbered(s3, folder, names)
    s3.put(f"{folder}/empty", b"")
    for key in s3.keys(folder):
        Path(key).parent.mkdir(parents=True, exist_ok=True)
        Path(key).write_bytes(s3.get(key))
    assert ids(run(COPY, location + pattern, env=s3.environment)) == ids(run(COPY, folder + pattern))


def test_listing_is_paged_and_connections_are_kept(s3, s3_relay, folder):
    location = put_numbered(s3, folder, [f"{n:04}" for n in range(1010)])
    assert ids(run(COPY, f"{location}/*0", env=s3_relay.environment)) == list(range(0, 1010, 10))
    assert any("continuation-token" in request.query for request in s3_relay.requests)
    assert len({request.client_port for request in s3_relay.requests}) == 1


def test_json_documents(s3, folder):
    location = s3.put(f"{folder}/items.json", json.dumps([{"id": 1}, {"id": 2}], indent=1).encode())
    assert ids(run(COPY | {"input": {"format": "json"}}, location, env=s3.environment)) == [1, 2]


def test_table_load_skips_an_object_that_it_has_had(s3, db, folder):
    location = s3.put(f"{folder}/a.singer.gz", gzip.compress(archive(100)))
    for _ in range(2):
        execute(db.command(location, format="singer", mode="append"), env=s3.environment)
    assert db.query("SELECT count(*) FROM s") == [(100,)]


def test_passing_failures_are_retried(s3, s3_relay, folder):
    location = s3.put(f"{folder}/a", archive(3))
    failures = [None, Reply(503), HANG_UP, HANG_UP, Reply(500)]
    s3_relay.intercept = lambda request: failures.pop(0) if failures else None
    assert ids(run(COPY, location, env=s3_relay.environment)) == [0, 1, 2]
    assert not failures


def test_retries_end(s3_relay):
    s3_relay.intercept = lambda request: Reply(503, b"<Error><Code>SlowDown</Code><Message>Wait</Message></Error>")
    done = run(COPY, "s3://lake/a", env=s3_relay.environment | {"AWS_MAX_ATTEMPTS": "3"}, status=1)
    assert "cannot open s3://lake/a: HTTP 503, SlowDown: Wait" in done.stderr
    assert len(s3_relay.requests) == 3


def test_object_that_changes_is_not_read_as_a_mixture(s3, s3_relay, folder):
    location = s3.put(f"{folder}/a", archive(30_000))

    def overwrite(request):
        if not request.headers["range"].startswith("bytes=0-"):
            s3.put(f"{folder}/a", archive(30_000, tenants=3))

    s3_relay.intercept = overwrite
    assert "changed while it was read" in run(COPY, location, env=s3_relay.environment, status=1).stderr


def test_region_of_the_bucket_is_learnt(s3, s3_relay, folder):
    location = s3.put(f"{folder}/a", archive(1))
    moved = Reply(301, headers={"x-amz-bucket-region": "eu-west-1"})
    s3_relay.intercept = lambda request: None if "/eu-west-1/" in request.headers["authorization"] else moved
    assert ids(run(COPY, location, env=s3_relay.environment)) == [0]


def with_profile(server, credentials):
    Path("credentials").write_text(f"[default]\naws_access_key_id = wrong\n\n[work]\n; Keys\n{credentials}")
    Path("config").write_text(
        f"[profile work]\nregion = us-east-1\nendpoint_url = {server.endpoint}\ns3 =\n  region = x/y\n"
    )
    files = {"AWS_SHARED_CREDENTIALS_FILE": "credentials", "AWS_CONFIG_FILE": "config", "AWS_PROFILE": "work"}
    return server.environment | files | {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_REGION": ""}


def test_keys_come_from_a_profile_and_are_read_again_when_they_expire(s3, s3_relay, folder):
    location = s3.put(f"{folder}/a", archive(1))
    keys = "aws_access_key_id={AWS_ACCESS_KEY_ID}\naws_secret_access_key = {AWS_SECRET_ACCESS_KEY}\r\n"
    keys = keys.format(**s3.environment)

    def expire(request):
        if request.headers.get("x-amz-security-token") == "old":
            with_profile(s3_relay, keys)
            return Reply(400, b"<Error><Code>ExpiredToken</Code></Error>")

    s3_relay.intercept = expire
    assert ids(run(COPY, location, env=with_profile(s3_relay, keys + "aws_session_token = old\n"))) == [0]
    assert "x-amz-security-token" in s3_relay.requests[0].headers


@pytest.mark.parametrize(
    ("location", "change", "status", "message"),
    [
        ("s3://lake/absent", {}, 1, "no input files in s3://lake/absent"),
        ("s3://absent/a", {}, 1, "NoSuchBucket"),
        ("s3://la*/a", {}, 2, "no valid bucket name"),
        ("s3://lake/a", {"AWS_SECRET_ACCESS_KEY": "hunter2"}, 1, "SignatureDoesNotMatch"),
        ("s3://lake/a", {"AWS_SESSION_TOKEN": "hunter2\nx: y"}, 2, "has a control character"),
        ("s3://lake/a", {"AWS_ACCESS_KEY_ID": ""}, 2, "there are no keys for S3"),
        ("s3://lake/a", {"AWS_ENDPOINT_URL_S3": "127.0.0.1"}, 1, "does not start with http"),
    ],
)
def test_mistakes(s3, location, change, status, message):
    done = run(COPY, location, env=s3.environment | change, status=status)
    assert message in done.stderr
    assert "hunter2" not in done.stderr


def test_local_run_loads_neither_libcurl_nor_libpq():
    loaded = execute([PROGRAM, "discover"], stdin=archive(1), env={"LD_DEBUG": "files"}).stderr
    assert "libc.so" in loaded
    assert "libcurl" not in loaded
    assert "libpq" not in loaded
