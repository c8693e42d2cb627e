"""Whatever ends a run, it names the cause, no STATE is ahead of its rows, and the same command completes the job."""

import gzip
import os
import random
import resource
import shlex
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import psycopg
import pytest
import zstandard
from fake_server import HANG_UP, Reply
from harness import SPLIT, lines, record, schema

KILLS = int(os.environ.get("DISTRIBUTARY_KILLS", "4"))
HANG = 120
TABLE_OUTPUTS = ["db", "lake", "s3_lake"]
OUTPUTS = ["singer_file", "jsonl_folder", *TABLE_OUTPUTS]


class Load:
    """An archive in the file `a`, and one command that loads it. A STATE's value counts the records before it."""

    def __init__(self, out, count=6000, mode="append"):
        self.out, self.count = out, count
        self.keys = count if mode == "append" else count // 3
        rng = random.Random(0)
        messages = [schema(n="integer", text="string")]
        for n in range(count):
            key = n % self.keys
            messages.append(record(id=key, tenant=f"t{key % 3}", n=n, text=rng.randbytes(12).hex()))
            messages += [{"type": "STATE", "value": n + 1}] * (n % 50 == 49)
        self.text = lines(*messages)
        Path("a").write_bytes(self.text)
        self.has_tables = out.output["type"] in ("postgres", "delta")
        options = {"mode": mode, "commit_interval_ms": 0} if self.has_tables else {}
        self.words = out.command("a", "--chunk-size", 9000, format="singer", stages=[SPLIT], **options)

    def stored(self):
        return [row["n"] for table in self.out.tables() for row in self.out.rows(table, "id")]

    def run(self, words=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(words or self.words, timeout=HANG, **options)

    def start(self):
        return subprocess.Popen(self.words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)

    def check_states(self, printed):
        """Returns how far the load has come."""
        stored = self.stored()
        latest = {n % self.keys: n for n in stored}
        assert len(latest) == len(stored)
        confirmed = max(map(int, (printed or b"").split(b"\n")[:-1]), default=0)
        assert [n for n in range(confirmed) if latest.get(n % self.keys, -1) < n] == []
        if sorted(stored) == list(range(self.count - self.keys, self.count)):
            return "whole"
        return "part" if stored else "nothing"

    def check_failure(self, done, cause):
        assert done.returncode == 1
        assert cause in done.stderr.decode()
        assert b"help: " in done.stderr
        progress = self.check_states(done.stdout)
        assert self.has_tables or progress == "nothing"

    def complete(self):
        for leftover in Path().glob("*.partial"):
            os.utime(leftover, (0, 0))  # An empty one is only removed after a minute.
        done = self.run()
        assert done.returncode == 0, done.stderr
        assert self.check_states(done.stdout) == "whole"
        assert list(Path().glob("**/*.partial")) == []


def make_load(request, output, **options):
    return Load(request.getfixturevalue(output), **options)


@pytest.mark.parametrize(
    ("output", "mode"), [*((output, "append") for output in OUTPUTS), *((output, "upsert") for output in TABLE_OUTPUTS)]
)
def test_kills_at_random_moments(request, output, mode):
    """Only kills that find the load unfinished count. The others shorten the wait."""
    load = make_load(request, output, count=30_000, mode=mode)
    rng = random.Random(output + mode)
    started = time.monotonic()
    assert load.run().returncode == 0
    longest_wait = time.monotonic() - started
    load.out.forget()
    landed = Counter()
    while landed.total() < KILLS:
        number = rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
        with load.start() as process:
            time.sleep(rng.uniform(0, longest_wait))
            process.send_signal(number)
            printed, errors = process.communicate(timeout=HANG)
        assert process.returncode in (0, -number, 128 + signal.SIGTERM), errors
        assert process.returncode <= 0 or b"interrupted" in errors
        progress = load.check_states(printed)
        assert load.has_tables or progress != "part"
        if progress == "whole":
            load.complete()
            load.out.forget()
            longest_wait *= 0.9 if load.has_tables else 0.5
        else:
            assert process.returncode != 0
            landed[number.name, progress] += 1
            longest_wait *= 1.05
    load.complete()
    print(f"kills of {output}, {mode}, by what was stored: {dict(landed)}")


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


DAMAGE = {
    "the line is cut off": lambda text: text[: text.index(b'"text"', len(text) // 2)],
    "the gzip data is cut off": lambda text: gzip.compress(text)[:60_000],
    "the zstd data is cut off": lambda text: zstandard.compress(text)[:60_000],
    "the gzip data is corrupt": lambda text: flipped(gzip.compress(text), -6),
}


@pytest.mark.parametrize("output", OUTPUTS)
def test_damaged_input(request, output):
    load = make_load(request, output)
    for cause, damage in DAMAGE.items():
        load.out.forget()
        Path("a").write_bytes(damage(load.text))
        load.check_failure(load.run(), cause)
        Path("a").write_bytes(load.text)
        load.complete()


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("form", ["gzip", "zstd"])
def test_a_flipped_bit_that_only_the_checksum_shows(request, output, form):
    load = make_load(request, output)
    if form == "gzip":
        packed = gzip.compress(load.text, 0)
        packed = flipped(packed, packed.index(b'"text": "', 5000) + 9)
    else:
        checksum = zstandard.ZstdCompressor(write_checksum=True).compress(load.text)[-4:]
        wrong = load.text.replace(b'"n": 7,', b'"n": 8,')
        packed = zstandard.ZstdCompressor(write_checksum=True).compress(wrong)[:-4] + checksum
    Path("a").write_bytes(packed)
    done = load.run()
    assert done.returncode == 1
    assert f"the {form} data is corrupt" in done.stderr.decode()
    Path("a").write_bytes(load.text)
    load.complete()


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_input_that_cannot_be_read(request, output):
    load = make_load(request, output)
    Path("b").symlink_to("/proc/self/mem")  # Its first page gives an I/O error.
    load.check_failure(load.run([*load.words, "b"]), "cannot read b: Input/output error")
    load.complete()


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_input_that_shrinks(request, output):
    load = make_load(request, output)
    # The run cannot get past a BATCH whose file is a pipe, until we close that.
    os.mkfifo("gate")
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["gate"]}
    cut = load.text.index(b"\n", 30_000) + 1
    text = load.text[:cut] + lines(batch) + load.text[cut:]
    Path("a").write_bytes(text)
    with subprocess.Popen([*load.words, "--threads", "2"], stdout=-1, stderr=-1) as process:
        with open("gate", "wb"):
            os.truncate("a", len(text) // 2)
        printed, errors = process.communicate(timeout=HANG)
    load.check_failure(subprocess.CompletedProcess([], process.returncode, printed, errors), "the file shrank")
    os.remove("gate")
    Path("gate").touch()
    Path("a").write_bytes(text)
    load.complete()


@pytest.mark.parametrize("output", ["jsonl_folder", *TABLE_OUTPUTS])
def test_a_reader_of_states_that_has_gone(request, output):
    load = make_load(request, output)
    reading, writing = os.pipe()
    os.close(reading)
    done = load.run(stdout=writing)
    os.close(writing)
    assert (done.returncode, b"cannot write to stdout: Broken pipe" in done.stderr) == (1, True)
    load.complete()


@pytest.mark.parametrize("output", ["db", "lake"])
def test_a_reader_of_states_that_stalls(request, output):
    load = make_load(request, output)
    long_state = lines({"type": "STATE", "value": "x" * (2 << 20)})
    Path("a").write_bytes(load.text + long_state)
    with load.start() as process:
        while process.stdout.read(1) not in (b"x", b""):
            pass
        process.terminate()
        assert process.wait(HANG) == 128 + signal.SIGTERM
        assert b"interrupted" in process.stderr.read()
    assert load.run().returncode == 0
    assert load.check_states(b"") == "whole"


@pytest.mark.parametrize("output", ["singer_file", "jsonl_folder", "lake"])
def test_a_full_disk(request, output):
    """The disk is a small tmpfs, from which what the run left is copied out."""
    load = make_load(request, output)
    if subprocess.run(["unshare", "-rm", "true"]).returncode != 0:
        pytest.skip("unshare cannot make a mount namespace")
    Path("disk").mkdir()
    words = shlex.join(map(str, [load.words[0], "run", "../pipeline.json", "../a", "--chunk-size", 9000]))
    script = f"mount -t tmpfs -o size=100k none disk && cd disk && {words}; status=$?; cp -r . ..; exit $status"
    load.check_failure(load.run(["unshare", "-rm", "sh", "-c", script]), "No space left on device")
    load.complete()


def test_a_database_that_reports_a_full_disk(db):
    load = Load(db)
    db.query("CREATE TABLE t2_s (id bigint, n bigint)")
    body = "BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END"
    db.query(f"CREATE FUNCTION fill() RETURNS trigger AS $${body}$$ LANGUAGE plpgsql")
    db.query("CREATE TRIGGER fill AFTER INSERT ON t2_s FOR EACH ROW WHEN (NEW.n > 3000) EXECUTE FUNCTION fill()")
    load.check_failure(load.run(), "error 53100")  # A trigger's own words may hold values.
    db.query("DROP TRIGGER fill ON t2_s")
    load.complete()


def test_an_s3_store_that_reports_a_full_disk(s3_lake, s3_relay):
    load = Load(s3_lake)
    full = Reply(507, b"<Error><Code>StorageFull</Code><Message>No space left on device</Message></Error>")
    s3_relay.intercept = lambda request: full if request.method == "PUT" and "/t2_s/" in request.path else None
    done = load.run(env=os.environ | s3_relay.environment | {"AWS_MAX_ATTEMPTS": "2"})
    load.check_failure(done, "No space left on device")
    load.complete()


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_reject_file_that_cannot_grow(request, output):
    out = request.getfixturevalue(output)
    Path("a").write_bytes(lines(schema(), record(id=1)) + b"x" * 200_000 + b"\n" + lines({"type": "STATE", "value": 1}))
    done = subprocess.run(
        out.command("a", format="singer", rejects=True),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        timeout=HANG,
    )
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"cannot write to bad.jsonl" in done.stderr


def test_a_database_that_restarts_in_the_middle_of_a_load(db):
    load = Load(db, mode="upsert")
    db.query("CREATE TABLE t2_s (id bigint PRIMARY KEY, n bigint)")
    db.query("CREATE FUNCTION stall() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(600); END' LANGUAGE plpgsql")
    db.query("CREATE TRIGGER stall AFTER UPDATE ON t2_s FOR EACH ROW EXECUTE FUNCTION stall()")
    db.query("INSERT INTO t2_s VALUES (1997, 1997)")
    with load.start() as process:
        while db.query("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == [(0,)]:
            assert process.poll() is None
        db.server.crash()
        db.server.start()
        printed, errors = process.communicate(timeout=HANG)
    load.check_failure(subprocess.CompletedProcess([], process.returncode, printed, errors), "once the server is back")
    db.query("DROP TRIGGER stall ON t2_s")
    load.complete()


@pytest.mark.parametrize("reply", [HANG_UP, Reply(500)], ids=["hang-up", "error"])
@pytest.mark.parametrize("store_returns", [True, False])
def test_an_s3_reply_that_is_lost_after_the_commit_landed(s3_lake, s3_relay, reply, store_returns):
    load = Load(s3_lake)
    landed = []

    def lose_replies(request):
        if landed and not store_returns:
            return reply
        if request.method == "PUT" and request.path.endswith(".json") and request.path not in landed:
            assert s3_relay.answer(request).status == 200
            landed.append(request.path)
            return reply

    s3_relay.intercept = lose_replies
    done = load.run(env=os.environ | s3_relay.environment | {"AWS_MAX_ATTEMPTS": "2"})
    if store_returns:
        assert (done.returncode, load.check_states(done.stdout)) == (0, "whole")
    else:
        load.check_failure(done, "s3://")
    assert landed
    load.complete()


def test_a_run_leaves_the_hidden_files_of_a_live_one_alone(singer_file, jsonl_folder):
    for out, hidden in [(singer_file, ""), (jsonl_folder, "/*")]:
        load = Load(out, count=30_000)
        with subprocess.Popen([word for word in load.words if word != "a"], stdin=-1, stdout=-1) as live:
            live.stdin.write(load.text)
            while not any(path.stat().st_size for path in Path().glob(".*.partial" + hidden)):
                assert live.poll() is None
            assert load.run([*load.words, "-o", f"other {out.output['type']}"]).returncode == 0
            live.communicate(timeout=HANG)
        assert (live.returncode, load.check_states(b"")) == (0, "whole")


def test_a_load_that_waits_for_a_lock_ends_on_a_signal(db):
    load = Load(db)
    db.query("CREATE TABLE t0_s (id bigint)")
    with psycopg.connect(db.url) as holder:
        holder.execute("LOCK t0_s")
        with load.start() as process:
            while db.query("SELECT count(*) FROM pg_locks WHERE NOT granted") == [(0,)]:
                assert process.poll() is None
            process.terminate()
            assert process.wait(HANG) == 128 + signal.SIGTERM
    load.complete()


def test_rows_whose_commit_failed_are_not_counted_as_written(db):
    db.query("CREATE TABLE events (id bigint CHECK (id < 2))")
    done = db.load([{"id": 1}, {"id": 2}], status=1)
    assert (done.summary["records"]["written"], done.summary["streams"]) == (0, {"events": 0})
