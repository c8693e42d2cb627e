"""A slow, obvious model of the engine: one message at a time, on Python's own values.

It covers schemas made of plain types, objects and arrays. The case files cover the rest.
"""

import copy
import json
import re
import unicodedata
from collections import Counter, defaultdict
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import xxhash


class BadRecord(Exception):
    pass


def json_text(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(name)}:{json_text(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json_text, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def name_part(value):
    text = unicodedata.normalize("NFC", value if isinstance(value, str) else json_text(value))
    safe = re.sub(r"\W+", "_", text)
    return text if safe == text else f"{safe}_{xxhash.xxh3_64_hexdigest(text.encode())[:8]}"


def split(settings, stream, schema, record):
    if "tenant" not in schema["properties"]:
        return stream, schema, record
    value = record.get("tenant")
    if value in (None, "") or isinstance(value, (dict, list)):
        if settings["on_missing"] == "fail":
            raise BadRecord
        return None if settings["on_missing"] == "drop" else (f"_none-{stream}", schema, record)
    if settings["drop"]:
        del schema["properties"]["tenant"], record["tenant"]
    return f"{name_part(value)}-{stream}", schema, record


def flat_properties(properties, prefix, depth):
    for name, declared in properties.items():
        if "properties" in declared and depth > 0:
            yield from flat_properties(declared["properties"], f"{prefix}{name}__", depth - 1)
        elif {"object", "array"} & set(declared["type"]):
            yield prefix + name, {"type": ["string", "null"]}
        else:
            yield prefix + name, declared


def flat_members(record, prefix, depth, columns):
    for name, value in record.items():
        if isinstance(value, dict) and depth > 0 and prefix + name not in columns:
            yield from flat_members(value, f"{prefix}{name}__", depth - 1, columns)
        else:
            yield prefix + name, json_text(value) if isinstance(value, (dict, list)) else value


def flatten(settings, stream, schema, record):
    schema["properties"] = dict(flat_properties(schema["properties"], "", settings["max_depth"]))
    members = list(flat_members(record, "", settings["max_depth"], schema["properties"]))
    if len(dict(members)) < len(members):
        raise BadRecord
    return stream, schema, dict(members)


def epoch_millis(text):
    try:
        moment = datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%f%z")
    except ValueError as error:
        raise BadRecord from error
    return (moment - datetime(1970, 1, 1, tzinfo=timezone.utc)) // timedelta(milliseconds=1)


class Model:
    def __init__(self, stages):
        self.stages = [next(iter(stage.items())) for stage in stages]
        self.output, self.rejected_lines, self.filtered = [], [], 0
        self.schemas, self.sent, self.activations = {}, {}, {}
        self.lost, self.spoiled = set(), set()
        self.derived, self.ordinals = defaultdict(list), Counter()

    def add_time(self, settings, stream, schema, record, counting):
        name = settings["to_column"]["name"]
        schema["properties"][name] = {"type": ["integer", "null"]}
        if "from_column" in settings:
            record[name] = None if record.get("at") is None else epoch_millis(record["at"])
        else:
            first, last = settings["from_value"]["from"], settings["from_value"]["to"]
            record[name] = 1000 * (first + self.ordinals[name, stream] % (last - first + 1))
            self.ordinals[name, stream] += counting
        return stream, schema, record

    def through_stages(self, source, record, counting=True):
        row = source, copy.deepcopy(self.schemas[source]), record
        for name, settings in self.stages:
            if row is not None and name == "add_time":
                row = self.add_time(settings, *row, counting)
            elif row is not None:
                row = {"split": split, "flatten": flatten}[name](settings, *row)
        return row

    def declare(self, source, stream, schema):
        if self.sent.get(stream) != schema:
            self.output.append({"type": "SCHEMA", "stream": stream, "schema": schema, "key_properties": ["id"]})
        if stream not in self.sent:
            self.derived[source].append(stream)
            if source in self.activations and source not in self.lost:
                self.output.append(self.activations[source] | {"stream": stream})
        self.sent[stream] = schema

    def take(self, line, message):
        source = message.get("stream")
        if message["type"] == "SCHEMA":
            self.schemas[source] = message["schema"]
            if "tenant" not in message["schema"]["properties"] or "split" not in dict(self.stages):
                self.declare(source, *self.through_stages(source, {}, counting=False)[:2])
        elif message["type"] == "ACTIVATE_VERSION":
            self.take_activation(source, message)
        elif message["type"] == "RECORD":
            self.take_record(line, message)
        else:
            self.output.append(message)

    def take_activation(self, source, message):
        if source in self.lost:
            self.lost.remove(source)
            self.spoiled.add((source, message["version"]))
        self.activations.pop(source, None)
        if (source, message["version"]) not in self.spoiled:
            self.activations[source] = message
            self.output += [message | {"stream": stream} for stream in self.derived[source]]

    def take_record(self, line, message):
        try:
            row = self.through_stages(message["stream"], message["record"])
        except BadRecord:
            self.rejected_lines.append(line)
            self.lost.add(message["stream"])
            return
        if row is None:
            self.filtered += 1
        else:
            self.declare(message["stream"], *row[:2])
            self.output.append(message | {"stream": row[0], "record": row[2]})
