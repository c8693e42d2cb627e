"""What expressions do beyond Meltano's mapper. test_differential.py compares the rest with it."""

import json
from decimal import Decimal

import pytest
from harness import lines, mapper, of_type, parse, schema

VALUES = b'{"id":1,"price":19.90,"tags":["b","C","a"],"sizes":[1.5,2],"o":{"items":3},"text":" 42 ","nothing":null}'
SCHEMA = schema(price="number", tags="array", o="object", text="string")
SCHEMA["schema"]["properties"]["sizes"] = {"type": "array", "items": {"type": "number"}}
DATA = lines(SCHEMA) + b'{"type":"RECORD","stream":"s","record":' + VALUES + b"}\n"


def evaluate(expression, **options):
    return mapper({"stream_maps": {"s": {"x": expression}}}, stdin=DATA, **options)


@pytest.mark.parametrize(
    ("expression", "value", "kind"),
    [
        ("len(tags)", 3, "integer"),
        ("len('né')", 2, "integer"),
        ("round(price)", 20, "integer"),
        ("round(price * 1.05, 1)", Decimal("20.9"), "number"),
        ("round(2.675, 2)", Decimal("2.67"), "number"),
        ("[round(0.5), round(1250, -2), round(1250.5, -2)]", [0, 1200, 1300], "array"),
        ("abs(-price)", Decimal("19.90"), "number"),
        ("abs(id - 3)", 2, "integer"),
        ("max(id, 7)", 7, "integer"),
        ("min(sizes)", Decimal("1.5"), "number"),
        ("min(tags, key=str.lower)", "a", "string"),
        ("max([], default='none')", "none", "string"),
        ("sum(sizes)", Decimal("3.5"), "number"),
        ("sum(len(tag) for tag in tags)", 3, "integer"),
        ("any(tag.isupper() for tag in tags)", True, "boolean"),
        ("all([])", True, "boolean"),
        ("sorted(tags, key=str.lower, reverse=True)", ["C", "b", "a"], "array"),
        ("try_cast(text, int, 0)", 42, "integer"),
        ("try_cast('1.5', 'int', -1)", -1, "integer"),
        ("try_cast(tags, float)", None, "number"),
        ("try_cast(nothing, str, 'n/a')", "n/a", "string"),
        ("try_cast('2024-02-30', datetime.date)", None, "string"),
        ("try_cast('2024-02-03 04:05', 'datetime')", "2024-02-03T04:05:00", "string"),
        # F8: the type that the input schema proves.
        ("id * 2", 2, "integer"),
        ("int(text) / 8", Decimal("5.25"), "number"),
        ("id > 0", True, "boolean"),
        ("datetime.datetime.fromisoformat('2024-01-02').year", 2024, "integer"),
        ("record.get('price')", Decimal("19.90"), "number"),
        # F15: a member before a method, and a set as an array.
        ("int(o.items)", 3, "integer"),
        ("set(tags + ['b'])", ["b", "C", "a"], "array"),
        # F16: no limit at ordinary sizes.
        ("md5('seed' + 'x' * 200_000)[:8]", "55ac4f8c", "string"),
        ("len([c for c in 'x' * 50_000])", 50_000, "integer"),
        # F17: floats and Decimals mix.
        ("price == 19.9", True, "boolean"),
        ("price * 1.1", Decimal("21.890"), "number"),
        ("json.dumps([price])", "[19.90]", "string"),
        ("str(datetime.datetime.fromtimestamp(price, datetime.UTC))", "1970-01-01 00:00:19.900000+00:00", "string"),
        ("str(datetime.timedelta(minutes=price))", "0:19:54", "string"),
        ("id" + " + 1" * 990, 991, "integer"),
        ("0 if nothing else " * 900 + "id", 1, "integer"),
        ("str(o.get('x', o.items)" + ".real" * 900 + ")", "3", "string"),
        # Python 3.12's f-strings.
        ("f'{o['items']:{'0'}>3}'", "003", "string"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_value_and_type(expression, value, kind):
    output = parse(evaluate(expression).stdout)
    assert output[1]["record"]["x"] == value
    assert output[0]["schema"]["properties"]["x"]["type"] == [kind, "null"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("isinstance(id, int)", "isinstance is not supported"),
        ("lenn(tags)", 'did you mean "len"?'),
        ("text.uper()", ".uper() is not supported; did you mean upper?"),
        ("price.sqrt()", ".sqrt() is not supported"),
        ("fake.vin()", "fake.vin is not supported"),
        ("fake.unique.name()", "fake.unique is not supported"),
        ("json.load(text)", "json.load is not supported"),
        ("json.dumps(o, cls=None)", "does not support the argument cls"),
        ("datetime.datetime.strptime(text, '%G-%V')", "does not support the directive %G"),
        ("md5()", "needs the argument string"),
        ("'{}'.format(id)", ".format is not supported"),
        ("lambda: 1", "lambda is not supported"),
        ("(y := 1)", ":= is not supported"),
        ("{t for t in tags}", "set comprehension is not supported"),
        ("id @ id", "@ is not supported"),
        ("max(*tags)", "* and ** in a call are not supported"),
        ("1j", "complex numbers are not supported"),
        (" id", "may not start with a blank"),
        ("id = 1", "compare with =="),  # F14
        ("id; 2", "only one expression"),
        ("id\n2", "only one expression"),
        ("(" * 5000, "nested more than 200 deep"),
        ("id" + " + 1" * 5000, "more than 1000 operations"),
        ("config['seen'].append(id)", "changing config is not supported"),
        ("f'" + "{id:" * 5000, "nested more than 200 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_refused_when_compiled(expression, message):
    done = evaluate(expression, status=2)
    assert message in done.stderr
    assert done.stdout == b""


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("nothing.upper()", "None has no method .upper()"),
        ("prise", 'the record has no "prise"; did you mean price?'),
        ("o['x']", 'the key "x" is not there'),
        ("int(text + 'secret')", "int() cannot read the text as a whole number"),
        ("md5", "a function is not a value"),  # F15
        ("price ** 0.5", "a fractional power of a Decimal is not supported"),
        ("text * 10**10", "more than the limit of 1024 MiB"),
        ("id << 10**9", "more than the limit of 20000 digits"),
        ("tags.append(tags) or str(tags)", "holds itself"),
    ],
)
def test_error_in_a_record(expression, message):
    error = evaluate(expression, status=1).stderr.splitlines()[0]
    assert error.startswith(f'stdin:2: error: stream "s", x = {json.dumps(expression)}: ')
    assert message in error
    assert "42" not in error


def test_an_error_in_a_record_obeys_the_reject_file():
    config = {"stream_maps": {"s": {}, "copy": {"__source__": "s", "x": "1 / 0"}}, "errors": {"reject_file": "bad"}}
    assert of_type(parse(mapper(config, stdin=DATA).stdout), "RECORD") == []
    with open("bad") as rejects:
        assert json.load(rejects)["reason"] == 'stream "s", x = "1 / 0": division by zero'
