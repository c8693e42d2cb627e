"""`distributary.spark.replay`, on executors that are processes of their own, gives what one machine gives."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import distributary
import pytest
from destination import activate
from doc_examples import copy_example_data, examples
from drifting_archive import write_drifting_archive
from drifting_events import random_events
from exporting import ids
from harness import ROOT, SPLIT, lines, record, schema

REPLAY = "result = distributary.spark.replay(spark, pipeline, inputs, **options)"
DYING_ONCE = f"""
def dying_once(name):
    def step(*arguments):
        import os, pyspark, distributary.spark
        results = list(getattr(distributary.spark, name)(*arguments))
        if pyspark.TaskContext.get().attemptNumber() == 0:
            open(os.path.join(folder, "died" + name), "a").close()
            os.kill(os.getpid(), 9)
        return results
    return step

from unittest.mock import patch
with patch.multiple(distributary.spark, **{{name: dying_once(name) for name in ("_look", "_ship", "_commit")}}):
    {REPLAY}
"""


class Cluster:
    def __init__(self, process):
        self.process = process

    def execute(self, code, **names):
        print(json.dumps([os.getcwd(), code, names]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def replay(self, pipeline, inputs, code=REPLAY, **options):
        answer = self.execute(code, pipeline=pipeline, inputs=inputs, options=options, folder=os.getcwd())
        assert "error" not in answer, answer
        return answer["result"]

    def failure(self, pipeline, inputs):
        return self.execute(REPLAY, pipeline=pipeline, inputs=inputs, options={})


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not shutil.which("java"):
        pytest.skip("Spark tests need Java 17")
    python = ROOT / "build/venv/spark/bin/python"
    folder = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": str(python),
        "PYTHONPATH": str(ROOT / "build/python"),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    words = [python, Path(__file__).with_name("spark_driver.py")]
    with subprocess.Popen(words, env=environment, cwd=folder, **pipes) as process:
        yield Cluster(process)


def contents(out):
    return {
        table: (list(out.columns(table).items()), sorted(map(repr, out.rows(table, "id")))) for table in out.tables()
    }


def counts(summary):
    """How many count as superseded depends on where commits fall."""
    records = dict(summary["records"])
    records["written"] += records.pop("superseded")
    alike = ("notices", "misfits", "left_out", "input_bytes", "state")
    return records, list(summary["streams"]), *(summary[name] for name in alike)


def assert_as_on_one_machine(cluster, out, pipeline, *loads, code=REPLAY, **options):
    def outcome(load):
        summaries = [counts(load(inputs)) for inputs in loads]
        rejects = Path("bad.jsonl").read_text() if Path("bad.jsonl").exists() else None
        return contents(out), summaries, rejects

    expected = outcome(lambda inputs: distributary.run(pipeline, inputs, **options))
    assert expected[0]
    out.forget()
    assert outcome(lambda inputs: cluster.replay(pipeline, inputs, code, **options)) == expected


def write_files(*texts):
    Path("archive").mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        Path(f"archive/{number}.singer").write_bytes(text)


def drifting_pipeline(out, rejects=True):
    return {
        "stages": [SPLIT],
        "output": out.output | {"activate": "at_end"},
        "errors": {"reject_file": "bad.jsonl" if rejects else None},
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("DISTRIBUTARY_SPARK_SEEDS", 3))))
def test_a_drifting_archive_gives_the_tables_of_one_machine_in_one_commit_each(cluster, lake, seed):
    write_drifting_archive(random.Random(seed), "archive", 12, bad_lines=seed % 2 == 1)
    assert_as_on_one_machine(cluster, lake, drifting_pipeline(lake), "archive")
    assert {lake.table(table).version() for table in lake.tables()} == {0}


def test_a_later_load_adds_only_the_new_files(cluster, out):
    write_drifting_archive(random.Random(7), "archive", 12, bad_lines=False)
    assert_as_on_one_machine(cluster, out, drifting_pipeline(out), "archive/0[0-5]*", "archive")


def test_an_early_schema_drifting_types_and_a_recurring_key(cluster, lake):
    write_files(
        lines(schema(), record(id=1, tenant="a", size=1)),
        lines(record(id=2, tenant="a", size="large")),
        lines(record(id=3, tenant="a", size=2.5)),
        lines(record(id=1, tenant="a", size=4, late=True)),
    )
    summary = cluster.replay({"output": lake.output}, "archive")
    assert lake.rows("s") == [
        {"id": 1, "tenant": "a", "size": 4.0, "late": True},
        {"id": 2, "tenant": "a", "_unmapped_data": {"size": "large"}},
        {"id": 3, "tenant": "a", "size": 2.5},
    ]
    assert (summary["records"]["written"], summary["records"]["superseded"]) == (3, 1)


def test_bare_events_share_one_upload_time(cluster, lake):
    write_files(*(random_events(random.Random(seed), 30) for seed in range(6)))
    pipeline = {"input": {"format": "jsonl"}, "output": lake.output}
    assert_as_on_one_machine(cluster, lake, pipeline, "archive")
    lake.forget()
    stamp = {"to_column": {"name": "seen", "type": "timestamp"}, "from_value": {"mode": "upload_time"}}
    cluster.replay(pipeline | {"stages": [{"add_time": stamp}]}, "archive")
    assert len({row["seen"] for row in lake.rows(order="id")}) == 1


@pytest.mark.parametrize("reload", [False, True])
def test_tasks_that_die_after_their_work_double_nothing(cluster, lake, reload):
    write_files(lines(schema()), *(lines(record(id=n, tenant=f"t{n % 3}")) for n in range(6)))
    cluster.replay(
        {"stages": [SPLIT], "output": lake.output | {"mode": "append"}}, "archive", DYING_ONCE, reload=reload
    )
    assert sorted(path.name for path in Path().glob("died*")) == ["died_commit", "died_look", "died_ship"]
    assert {table: lake.ids(table) for table in lake.tables()} == {"t0_s": [0, 3], "t1_s": [1, 4], "t2_s": [2, 5]}
    assert {lake.table(table).version() for table in lake.tables()} == {0}


def test_the_first_bad_record_is_named_and_nothing_is_committed(cluster, lake):
    good = lines(record(id=1, tenant="a"))
    write_files(lines(schema()), good * 3, good * 2 + b"{oops\n", good * 3, b"{worse\n" + good * 3)
    failure = cluster.failure({"output": lake.output}, "archive")
    assert (failure["error"], failure["file"], failure["line"]) == ("DataError", "archive/2.singer", 3)
    assert lake.tables() == []


def test_a_bad_line_that_comes_before_any_schema_is_set_aside(cluster, lake):
    write_files(b"\n[{1}]\n" + lines(schema()), *(lines(record(id=n, tenant="a")) for n in range(3)))
    assert_as_on_one_machine(cluster, lake, drifting_pipeline(lake), "archive")


def test_a_field_need_be_in_one_part_only(cluster, lake):
    write_files(lines({"id": 1, "tenant": "a"}), *[lines({"id": 2, "other": "b"})] * 3)
    pipeline = {"input": {"format": "jsonl"}, "stages": [SPLIT], "output": lake.output}
    assert_as_on_one_machine(cluster, lake, pipeline, "archive")
    failure = cluster.failure(pipeline | {"stages": [{"split": {"stream": "{tenannt}"}}]}, "archive")
    assert failure["error"] == "ConfigurationError"
    assert "tenannt" in failure["text"]


def test_what_cannot_be_spread_is_refused(cluster, lake):
    write_files(lines(schema()))
    assert "only a pipeline that writes tables" in cluster.failure({}, "archive")["text"]
    sampling = {"map": {"stream_maps": {"s": {"__filter__": "rand() < 0.5"}}}}
    assert "counts the records" in cluster.failure({"stages": [sampling], "output": lake.output}, "archive")["text"]
    assert "cannot read a pipe" in cluster.failure({"output": lake.output}, "-")["text"]
    Path("job.json").write_text(json.dumps({"output": lake.output, "errors": {"reject_file": "job.json"}}))
    assert "the reject file" in cluster.failure("job.json", "archive")["text"]


def test_a_folder_that_executors_do_not_share_is_refused(cluster, lake):
    write_files(lines(schema(), record(id=1, tenant="a")))
    elsewhere = f"from unittest.mock import patch\nwith patch('os.getcwd', lambda: '/'):\n    {REPLAY}"
    failure = cluster.execute(elsewhere, pipeline={"output": lake.output}, inputs="archive", options={})
    assert "does not see the driver's folder lake" in failure["text"]


def test_from_s3_to_s3(cluster, s3):
    s3.put("spark/archive/0.singer", lines(schema(), record(id=0, tenant="a")))
    for number in range(1, 5):
        s3.put(f"spark/archive/{number}.singer", lines(record(id=number, tenant="a")))
    root = f"s3://{s3.bucket}/spark"
    code = f"""
import os
from unittest.mock import patch
with patch.dict(os.environ, {s3.environment}), patch.dict(spark.sparkContext.environment, {s3.environment}):
    {REPLAY}
"""
    pipeline = {"output": {"type": "delta", "mode": "append"}}
    for written in (5, 0):
        summary = cluster.replay(pipeline, f"{root}/archive/*.singer", code, output=f"{root}/lake")
        assert summary["records"]["written"] == written
    assert ids(f"{root}/lake/s", storage_options=s3.environment) == list(range(5))
    with_another_key = code.replace(s3.environment["AWS_SECRET_ACCESS_KEY"], "wrong")
    options = {"output": f"{root}/lake"}
    failure = cluster.execute(with_another_key, pipeline=pipeline, inputs=f"{root}/archive/*.singer", options=options)
    assert "SignatureDoesNotMatch" in failure["text"]


def test_the_example_of_the_docs(cluster):
    copy_example_data()
    ((example, printed),) = examples("spark.md", "python")
    code = """
import contextlib, io
with contextlib.redirect_stdout(io.StringIO()) as out:
    exec(example)
result = out.getvalue()
"""
    assert cluster.execute(code, example=example) == {"result": printed}


def test_a_version_waits_across_parts_and_runs_until_its_sync_has_finished(cluster, lake):
    def part(version, ids):
        return lines(*(record(id=n) | {"version": version} for n in ids))

    pipeline = {"output": lake.output}
    write_files(lines(schema(), activate(1)), part(1, range(10)))
    cluster.replay(pipeline, "archive")
    shutil.rmtree("archive")
    # The repeat at the start of a part follows a SCHEMA that is no precedent.
    write_files(lines(schema(), activate(2)) + part(2, [0]) + lines(schema()), lines(activate(2)) + part(2, [1]))
    assert "output.activate: at_end" in str(cluster.failure(pipeline, "archive"))
    assert lake.count("s") == 10
    Path("end").write_bytes(lines({"type": "STATE", "value": {}}))
    cluster.replay(pipeline, "end")
    assert lake.ids("s") == [0, 1]


def test_replace_asks_about_a_vanished_tenant_and_markers_are_left_out(cluster, lake):
    pipeline = {"stages": [SPLIT], "output": lake.output | {"mode": "replace"}}
    write_files(lines(schema(), record(id=1, tenant="a")), lines(record(id=2, tenant="b")))
    cluster.replay(pipeline, "archive")
    Path("archive/1.singer").rename("archive/_SUCCESS")
    assert "absent_tables" in str(cluster.failure(pipeline, "archive"))
    pipeline["output"]["absent_tables"] = "empty"
    assert cluster.replay(pipeline, "archive")["left_out"] == ["archive/_SUCCESS"]
    assert (lake.ids("a_s"), lake.ids("b_s")) == ([1], [])
