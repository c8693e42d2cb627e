"""The Meltano mapper: the answers that the real one gave, its flags, and what we add."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, archive, comparable, execute, lines, mapper, of_type, parse, record, run, schema

RECORDED = {
    case["name"]: case for case in map(json.loads, (ROOT / "tests/data/stream-maps.jsonl").read_text().splitlines())
}


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_case(name):
    case = RECORDED[name]
    data = "\n".join(case["input"]).encode()
    if case.get("error"):
        with pytest.raises(AssertionError, match=r"error: .*\n *  help: "):
            mapper(case["config"], stdin=data)
        return
    output = mapper(case["config"], stdin=data).stdout
    assert list(comparable(parse(output))) == list(comparable(parse("\n".join(case["expected"]).encode())))
    assert mapper(case["config"], "--threads", 4, "--chunk-size", 9, stdin=data).stdout == output


def values_of(output):
    return [message["record"] for message in of_type(parse(output), "RECORD")]


def test_an_alias_that_reads_the_clock_gives_one_name():
    maps = {"s": {"__alias__": "'s_' + datetime.datetime.now().strftime('%f')"}}
    done = run({"stages": [{"map": {"stream_maps": maps}}]}, "--threads", 8, "--chunk-size", 500, stdin=archive(3000))
    assert len({message["stream"] for message in parse(done.stdout)}) == 1


def test_later_configs_and_then_the_environment_win():
    Path("first.json").write_text(
        '\ufeff{"stream_maps": {"s": {"x": "config.x"}},\r\n "stream_map_config": {"x": 1}, "other": 1}'
    )
    Path("second.json").write_text('{"stream_map_config": {"x": "\\ud83d\\ude00 ${HOME}"}}')
    Path("in").write_bytes(archive(1))
    words = [PROGRAM, "--config", "ENV", "--config", "first.json", "--config", "second.json", "--input", "in"]
    assert values_of(execute(words, env={}).stdout)[0]["x"] == "😀 ${HOME}"
    variables = {"STREAM_MAP_CONFIG": '{"x": {"y": 3}}', "FLATTENING_ENABLED": "true", "FLATTENING_MAX_DEPTH": "1"}
    for prefix in ["MELTANO_MAP_TRANSFORMER_", "DISTRIBUTARY_"]:
        assert values_of(execute(words, env={prefix + k: v for k, v in variables.items()}).stdout)[0]["x"] == '{"y":3}'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"stream_maps": {},\n}', "config.json:2:1: error: the config is not valid JSON"),
        ({}, '"stream_maps" is missing'),
        ({"stream_maps": {"__other__": None}}, "config.json: stream_maps.__other__: error: "),
        ({"stream_maps": {"absent": {"x": [1]}}}, '"x" must be an expression in a string'),
        ({"stream_maps": {"s": {"__key_properties__": "__NULL__"}}}, "must be a list of names"),
        ({"stream_maps": {"s": {"__split__": {"strem": "{tenant}"}}}}, 'did you mean "stream"?'),
        ({"stream_maps": {"s": "renamed"}}, 'the map for "s" must be an object'),
    ],
)
def test_bad_config(config, message):
    done = mapper(config, stdin=archive(1), status=2)
    assert message in done.stderr
    assert done.stdout == b""


def test_an_entry_that_matches_nothing_only_fails_a_pipeline():
    maps = {"stream_maps": {"absent": {"x": "(", "y": "x.nothing()"}, "other": "text"}}
    assert len(values_of(mapper(maps, stdin=archive(1)).stdout)) == 1
    assert run({"stages": [{"map": maps}]}, verb="validate", status=2).stderr.count("error: ") == 3


def test_about():
    about = json.loads(execute([PROGRAM, "--about", "--format", "json"]).stdout)
    assert {"about", "stream-maps", "schema-flattening"} <= set(about["capabilities"])
    assert about["settings"]["required"] == ["stream_maps"]
    assert b"| `flattening_max_depth` |" in execute([PROGRAM, "--about", "--format", "markdown"]).stdout


def fakes(seed, data, *schedule, **expressions):
    config = {"stream_maps": {"s": expressions}, "faker_config": {"seed": seed}}
    return values_of(mapper(config, *schedule, stdin=data).stdout)


def test_fake_values_follow_from_the_seed_at_any_thread_count():
    data = lines(*[schema(), record(id=1)] * 500)  # F18: a repeated SCHEMA does not start them over.
    first = fakes(7, data, "--threads", 1, email="fake.email()", n="randint(1000)")
    assert fakes(7, data, "--threads", 8, "--chunk-size", 700, email="fake.email()", n="randint(1000)") == first
    assert len({values["email"] for values in first}) == 500
    assert fakes(8, data, email="fake.email()", n="randint(1000)") != first
    assert fakes(None, data, email="fake.email()") != fakes(None, data, email="fake.email()")


def test_seed_instance_masks_equal_values_alike():
    masked = fakes(None, archive(20, tenants=10), tenant="fake.seed_instance(self) or fake.name()")
    names = [values["tenant"] for values in masked]
    assert names[:10] == names[10:]
    assert len(set(names)) == 10
    assert names[0] == "Victor Okafor"  # Users keep masked values, so a release must not change them.


def test_fake_values_look_right():
    patterns = {
        "name": r"[A-Z][a-z]+ [A-Z][a-z]+",
        "email": r"[a-z._]+\d{6}@example\.(com|net|org)",
        "phone_number": r".*555-01\d\d( x\d+)?",
        "address": r"\d+ [A-Z].*\n[A-Z].*, [A-Z]{2} \d{5}",
        "company": r"[A-Z][A-Za-z ,-]+",
        "uuid4": r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",
        "date_of_birth": r"(19[1-9]|20[0-2])\d-\d\d-\d\d",
        "date": r"(19[7-9]|20[0-2])\d-\d\d-\d\d",
        "password": r"\S{10}",
        "text": r"([A-Z][a-z ]+\. ?){3}",
        "credit_card_number": r"\d{16}",
    }
    for values in fakes(1, archive(200), **{name: f"fake.{name}()" for name in patterns}):
        assert [name for name, pattern in patterns.items() if not re.fullmatch(pattern, values[name])] == []
        card = values["credit_card_number"]
        assert sum(sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(card)) % 10 == 0


def test_meltano_runs_the_example(tmp_path):
    meltano = ROOT / "build/venv/meltano/bin/meltano"
    project = tmp_path / "project"
    execute(["cp", "-r", ROOT / "graphs/examples/meltano", project])
    environment = os.environ | {
        "PATH": os.pathsep.join([str(PROGRAM.parent), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "MELTANO_SEND_ANONYMOUS_USAGE_STATS": "false",
        "MELTANO_DISABLE_TRACKING": "true",
        "MELTANO_CLI_DISABLE_VERSION_CHECK": "true",
    }
    execute([meltano, "run", "--no-install", "tap-archive", "per-tenant", "target-csv"], cwd=project, env=environment)
    tables = {path.name: path.read_text().splitlines() for path in (project / "output").iterdir()}
    assert sorted(tables) == ["acme_customers.csv", "globex_customers.csv"]
    assert tables["globex_customers.csv"] == [
        "id,address__city,email_hash",
        "2,São Paulo,5db04209dd540514c916bcf2278014a6",
    ]
