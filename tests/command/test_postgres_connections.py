"""Servers that refuse settings, close connections, stand behind a pooler or keep a load waiting."""

import time
from contextlib import closing

import psycopg
import pytest
from destination import feed, managed, start
from harness import SPLIT, archive, lines, record, schema
from loopback import UnavailableError
from pgbouncer import PgBouncer
from postgres_relay import LoseQueryError, LoseReplyError, PostgresRelay


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def pooled(db):
    """Gives the URL of `db` behind a pool of that size."""
    poolers = []

    def url(pool_size, **settings):
        try:
            poolers.append(PgBouncer(db.server, pool_size, **settings))
        except UnavailableError as reason:
            pytest.skip(str(reason))
        return poolers[-1].url(db.name)

    yield url
    for pooler in poolers:
        pooler.close()


@pytest.mark.parametrize("setting", [b"client_connection_check_interval", b"jit", b"work_mem", b"TimeZone"])
def test_a_setting_that_the_server_refuses_is_done_without(db, setting):
    sent = []

    def refuse(query):
        sent.append(query)
        # The server refuses this value with the error that it gives on Windows.
        return query.replace(b";", b"; SET LOCAL work_mem = 'refused';", 1) if setting in query else query

    with closing(PostgresRelay(db.server, refuse)) as relay:
        done = db.load([{"id": 1}], url=relay.url(db.name))
    assert (db.ids(), done.stderr) == ([1], "")
    last_begin = [query for query in sent if query.startswith(b"BEGIN")][-1]
    others = {b"client_connection_check_interval", b"jit", b"work_mem", b"synchronous_commit"} - {setting}
    assert all(other in last_begin for other in others)


def test_a_role_that_may_not_call_set_config_still_commits_durably(db):
    db.query(f"CREATE ROLE {db.name} LOGIN; GRANT CREATE ON SCHEMA public TO {db.name}")
    db.query(f"REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC; ALTER ROLE {db.name} SET synchronous_commit = off")
    db.query("CREATE TABLE events (id bigint, durable text DEFAULT current_setting('synchronous_commit'))")
    db.query(f"GRANT ALL ON events TO {db.name}")
    db.load([{"id": 1}], url=db.server.url(db.name, user=db.name))
    assert db.rows() == [{"id": 1, "durable": "on"}]


@pytest.mark.parametrize("closer", ["idle_session_timeout", "pg_terminate_backend", "pooler"])
def test_connections_that_were_closed_in_a_silence_are_opened_again(db, pooled, closer):
    url = pooled(2, client_idle_timeout=0.4, server_idle_timeout=0.8) if closer == "pooler" else db.url
    db.query("CREATE TYPE mood AS ENUM ('glad', 'sad'); CREATE TABLE s (id bigint, tenant text, mood mood)")
    if closer == "idle_session_timeout":
        db.query(f"ALTER DATABASE {db.name} SET idle_session_timeout = 400")
    # Each needs the connection that looks at tables for something else.
    steps = [[schema(), record(id=0)], [record(id=1, mood="sad")], [schema("t"), record("t", id=2), record(id=2)]]
    with start(db.command(format="singer", mode="append", commit_interval_ms=10, url=url)) as load:
        for messages in steps:
            feed(load, *messages)
            if closer == "pg_terminate_backend":
                for pid in db.sessions():
                    db.query("SELECT pg_terminate_backend(%s)", pid)
            wait_until(lambda: not db.sessions())
        errors = load.communicate()[1]
    assert (load.returncode, errors) == (0, b"")
    assert (db.rows("s"), db.ids("t")) == ([{"id": 0}, {"id": 1, "mood": "sad"}, {"id": 2}], [2])


def commits_rows(query):
    return b"EXCLUDED.revision" in query and query.endswith(b"COMMIT")


@pytest.mark.parametrize("loss", [LoseReplyError, LoseQueryError])
def test_a_commit_that_gets_no_reply_takes_effect_once(db, loss):
    commits = []

    def lose_every_other(query):
        if commits_rows(query):
            commits.append(query)
            if len(commits) % 2 == 1:
                raise loss
        return query

    with closing(PostgresRelay(db.server, lose_every_other)) as relay:
        words = db.command(format="singer", mode="append", commit_interval_ms=10, url=relay.url(db.name))
        with start(words) as load:
            feed(load, schema(), record(id=0))
            for n in range(1, 5):
                feed(load, record(id=n))
                assert db.ids("s") == list(range(n + 1))
            errors = load.communicate()[1]
    assert (load.returncode, errors, db.ids("s")) == (0, b"", list(range(5)))


def test_a_commit_whose_fate_cannot_be_learnt_ends_the_load_without_its_state(db):
    def lose_and_refuse(query):
        if commits_rows(query):
            relay.is_refusing = True
            raise LoseReplyError
        return query

    messages = [schema(), record(id=1), {"type": "STATE", "value": 1}]
    with closing(PostgresRelay(db.server, lose_and_refuse)) as relay:
        done = db.load(messages, mode="append", url=relay.url(db.name), status=1)
    assert "whether it took effect is not known" in done.stderr
    assert (done.stdout, db.ids("s")) == (b"", [1])


def test_commits_that_never_arrive_are_not_tried_for_ever(db):
    def lose(query):
        if commits_rows(query):
            raise LoseQueryError
        return query

    with closing(PostgresRelay(db.server, lose)) as relay:
        done = db.load([{"id": 1}], url=relay.url(db.name), status=1)
    assert "none took effect" in done.stderr
    assert db.tables() == []


@pytest.mark.parametrize("pool_size", [1, 3])
def test_a_pool_in_transaction_mode_carries_a_load_and_keeps_nothing_of_it(db, pooled, pool_size):
    url = pooled(pool_size)
    db.query(
        "CREATE TYPE tenant AS ENUM ('t0'); CREATE TABLE t0_s (id bigint PRIMARY KEY CHECK (id <> 150), tenant tenant)"
    )
    for _ in range(2):
        # More tables than one transaction takes, so that several connections work at once.
        done = db.load(
            archive(600, tenants=150), format="singer", stages=[SPLIT], rejects=True, url=url, lock_timeout="9s"
        )
        assert done.counts == {"read": 600, "written": 599, "rejected": 1}
    assert (db.ids("t0_s"), db.ids("t149_s")) == ([0, 300, 450], [149, 299, 449, 599])
    assert db.query("SELECT relname FROM pg_class WHERE relpersistence = 't'") == []
    assert db.query("SELECT FROM pg_locks WHERE locktype = 'advisory'") == []
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as other_client:
        for _ in range(pool_size):
            assert other_client.execute("SELECT name FROM pg_settings WHERE source = 'session'").fetchall() in (
                [],
                [("application_name",)],
            )
            assert other_client.execute("SELECT FROM pg_prepared_statements").fetchall() == []


def holding(db, statement):
    holder = psycopg.connect(db.url, application_name="nightly report")
    holder.execute(statement)
    return holder, f"pid {holder.info.backend_pid} (user loader, application nightly report)"


TABLE_LOCK = "LOCK events -- s3cret"
ROW_LOCK = "UPDATE events SET n = 0 -- s3cret"


@pytest.mark.parametrize(("statement", "pool_size"), [(TABLE_LOCK, None), (ROW_LOCK, 2)])
def test_a_long_wait_for_a_lock_says_for_whom(db, pooled, statement, pool_size):
    keyed = managed(primary_key="id")
    db.load([{"id": 1, "n": 1}], stages=keyed)
    holder, who = holding(db, statement)
    with holder, start(db.command(stages=keyed, url=pooled(pool_size) if pool_size else db.url)) as load:
        load.stdin.write(lines({"id": 1, "n": 2}))
        load.stdin.close()
        warning = load.stderr.readline().decode()
        holder.rollback()
        rest = load.stderr.read().decode()
    assert "warning" in warning
    assert f'table "public"."events": waiting for a lock, behind {who}' in warning
    assert "s3cret" not in warning + rest
    assert (load.returncode, db.rows()) == (0, [{"id": 1, "n": 2}])


@pytest.mark.parametrize(
    ("statement", "timeout", "pool_size"),
    [(TABLE_LOCK, "0.5s", None), (ROW_LOCK, "500ms", None), (TABLE_LOCK, 1, None), (ROW_LOCK, "300 ms", 1)],
)
def test_a_lock_timeout_says_for_whom(db, pooled, statement, timeout, pool_size):
    keyed = managed(primary_key="id")
    db.load([{"id": 1, "n": 1}], stages=keyed)
    holder, who = holding(db, statement)
    with holder:
        url = pooled(pool_size) if pool_size else db.url
        done = db.load([{"id": 1, "n": 2}], stages=keyed, lock_timeout=timeout, url=url, status=1)
        holder.rollback()
    assert f"lock timeout, behind {who}" in done.stderr
    assert "output.lock_timeout" in done.stderr
    assert "s3cret" not in done.stderr
    assert db.rows() == [{"id": 1, "n": 1}]


@pytest.mark.parametrize("timeout", ["soon", "-1s", "5 fortnights", "1s; SELECT 1", "99d", "nan"])
def test_a_lock_timeout_must_be_a_time(db, timeout):
    assert '"lock_timeout"' in db.load([{"id": 1}], lock_timeout=timeout, status=2).stderr
