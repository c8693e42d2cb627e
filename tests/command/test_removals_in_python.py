"""Removals fail closed in Arrow output, and on Spark."""

import random
from pathlib import Path

import distributary
import pyarrow as pa
import pytest
from harness import lines
from test_removals import BARE, SECRET, by_map, by_select, random_case
from test_spark import assert_as_on_one_machine, cluster, write_files  # noqa: F401


@pytest.mark.parametrize("seed", range(20))
def test_no_spelling_or_nesting_reaches_arrow(seed):
    stages, values = random_case(random.Random(seed))
    tables = distributary.tables({"input": BARE, "stages": stages}, lines(*values))
    held = str([pa.table(table).to_pylist() for table in tables.values()])
    assert (held.count(SECRET), held.count("public")) == (0, lines(*values).count(b"public"))


def test_a_look_alike_is_a_configuration_error():
    with pytest.raises(distributary.ConfigurationError, match='has the member "email"'):
        distributary.tables({"input": BARE, "stages": [by_select("emial")]}, lines({"email": SECRET}))


def test_spark_knows_what_earlier_parts_and_loads_had(cluster, lake):  # noqa: F811
    pipeline = {"input": BARE, "stages": [by_map("email")], "output": lake.output}
    write_files(
        lines({"id": 1}),
        lines({"id": 2, "emails": 1}),
        lines({"id": 3, "Email": SECRET}),
        lines({"id": 4, "emails": 2}),
    )
    assert "1.singer:1" in str(cluster.failure(pipeline, "archive"))
    assert not lake.tables()
    Path("archive/1.singer").rename("later.jsonl")
    assert_as_on_one_machine(cluster, lake, pipeline, "archive", "later.jsonl")
    assert SECRET not in str(lake.rows("events", "id"))
