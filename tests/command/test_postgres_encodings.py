"""Databases whose encoding is not UTF-8."""

import json
import random
from contextlib import closing
from pathlib import Path

import pytest
from database import Database
from destination import UNMAPPED, managed
from harness import lines, record, schema
from postgres_relay import PostgresRelay

# What each holds of the characters that these tests use.
HELD = {"LATIN1": "é¥", "WIN1252": "é€¥", "EUC_JP": "é日本Ж", "KOI8R": "Ж", "SQL_ASCII": "é€¥日本Ж😀"}


@pytest.fixture(params=HELD)
def encoded(request, db):
    name = db.name + "_e"
    db.query(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {request.param}")
    database = Database(db.server, name)
    database.encoding = request.param
    yield database
    db.query(f"DROP DATABASE {name} WITH (FORCE)")


def spelled(events, ensure_ascii):
    return "".join(json.dumps(event, ensure_ascii=ensure_ascii) + "\n" for event in events).encode()


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_a_character_outside_the_encoding_is_a_misfit(encoded, ensure_ascii):
    chance = random.Random(1)
    texts = ["".join(chance.choices(HELD["SQL_ASCII"] + 'a\\"u', k=chance.randint(1, 3))) for _ in range(200)]
    events = [
        {"id": n, "text": text, "list": [text], "keys": [{text: 1}]} for n, text in enumerate([*texts, "\\u00e9"])
    ]
    encoded.load(spelled(events, ensure_ascii))
    for event, row in zip(events, encoded.rows(), strict=True):
        is_held = all(letter.isascii() or letter in HELD[encoded.encoding] for letter in event["text"])
        values = {name: event[name] for name in ("text", "list", "keys")}
        assert row == (event if is_held else {"id": event["id"], UNMAPPED: values})


def test_columns_that_exist_take_what_they_can(encoded):
    encoded.query("CREATE TABLE events (id bigint, short varchar(2), words text[], whole json)")
    event = {"id": 1, "short": "éé", "words": ["😀"], "whole": ["😀"]}
    encoded.load(spelled([event], ensure_ascii=False))
    [row] = encoded.rows()
    unmapped = row.pop(UNMAPPED)
    assert row | unmapped == event
    assert ("short" in unmapped) == (encoded.encoding in ("KOI8R", "SQL_ASCII"))


def test_names_outside_the_encoding_are_spelled_and_found_again(encoded):
    long = "é" * 30
    event = {"日本": 1, "本日": 2, long + "a": 3, long + "b": 4, "日" * 21: 5, "жук": "6"}
    stream = "Ж😀-日本" + long
    stages = managed(primary_key="日本", column_types={"жук": "integer"})
    options = {"stages": stages, "schema": "€日Ж", "schema_from_name": True}
    for name in ("😀1.singer", "😀2.singer"):
        Path(name).write_bytes(
            lines(schema(stream) | {"schema": {}}, record(stream, **event), {"type": "STATE", "value": name})
        )
        assert encoded.load(b"", name, format="singer", **options).counts == {"read": 1, "written": 1}
        assert encoded.load(b"", name, format="singer", **options).counts == {"read": 1, "already_loaded": 1}
    [(table,)] = encoded.query(
        "SELECT schemaname || '/' || tablename FROM pg_tables"
        " WHERE schemaname NOT IN ('pg_catalog', 'information_schema') AND tablename !~ '^_distributary'"
    )
    [row] = encoded.rows(table)
    assert list(row.values()) == [1, 2, 3, 4, 5, 6]
    assert next(iter(row)) == ("日本" if "日" in HELD[encoded.encoding] else "u65e5u672c")


def test_a_load_id_outside_the_encoding_is_known_again(encoded):
    for _ in range(2):
        encoded.load([{"id": 1}], "--load-id", "é😀日")
    assert encoded.ids() == [1]


@pytest.mark.parametrize("encoded", ["LATIN1"], indirect=True)
def test_the_server_is_asked_once_about_each_character(encoded):
    queries = []
    with closing(PostgresRelay(encoded.server, lambda query: queries.append(query) or query)) as relay:
        encoded.load([{"id": n, "a": "é", "b": "€", "c": "plain"} for n in range(30000)], url=relay.url(encoded.name))
    assert [sum(letter.encode() in query for query in queries) for letter in "é€"] == [1, 1]
