"""Writes each fuzz target's first inputs into FOLDER/TARGET, from the tests' own cases."""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "command"))

from random_expressions import GRAMMAR, random_expression  # noqa: E402

CASES = [path.read_text(errors="replace") for path in sorted(TESTS.glob("cases/*/*.case"))]


def messages() -> Iterator[str]:
    for case in CASES:
        yield from re.findall(r"^--- input.*\n((?:(?!--- |=== ).*\n)+)", case, re.MULTILINE)


def expressions() -> Iterator[str]:
    rng = random.Random(1)
    for kind in GRAMMAR:
        yield from (random_expression(rng, kind, depth) for depth in (1, 2) for _ in range(100))
    yield from re.findall(r'^ +\("(.*?)", ', (TESTS / "command/test_expressions.py").read_text(), re.MULTILINE)


def time_formats() -> Iterator[str]:
    for line in (TESTS / "data/strptime.jsonl").read_text().splitlines():
        yield "{format}\n{text}".format(**json.loads(line))
    yield from map("\n".join, re.findall(r'\{"(.*?%.*?)", "(.*?)"', (TESTS / "unit/time_test.cpp").read_text()))


def templates() -> Iterator[str]:
    for case in CASES:
        for template in re.findall(r'stream: "(.*?)"', case):
            yield "\n".join([template, *re.findall(r'"tenant":"(.*?)"', case)[-2:]])


if __name__ == "__main__":
    for seeds in (messages, expressions, time_formats, templates):
        folder = Path(sys.argv[1], seeds.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds()):
            (folder / f"seed-{number}").write_bytes(seed.encode(errors="replace"))
