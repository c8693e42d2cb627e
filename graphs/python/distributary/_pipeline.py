"""Turns the `pipeline` argument into a checked pipeline."""

import datetime
import json
import os
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from distributary import _native
from distributary._errors import ConfigurationError, Problem

PathName = str | os.PathLike[str] | os.PathLike[bytes]
PipelineSource = PathName | Mapping[str, Any]


def native_pipeline(pipeline: PipelineSource) -> _native.Pipeline:
    if isinstance(pipeline, Mapping):
        return _native.Pipeline.from_json(settings_json(pipeline).encode(errors="surrogatepass"))
    if not isinstance(pipeline, str | os.PathLike):
        raise TypeError(f"pipeline must be a path or a dict, not {type(pipeline).__name__}")
    return _native.Pipeline.load(native_path(pipeline))


def native_path(path: PathName) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} has a null byte")
    return encoded


def settings_json(value: object, keys: tuple[str, ...] = ()) -> str:
    """Unlike json.dumps, it keeps a Decimal a number, with every digit."""
    if isinstance(value, Mapping):
        members = (f"{_quote(str(key))}:{settings_json(item, (*keys, str(key)))}" for key, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(settings_json(item, keys) for item in value) + "]"
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, os.PathLike):  # It names a file as it is, so `${` in it reads no variable.
        return _quote(re.sub(r"\$\{[^}]*\}", r"$\g<0>", os.fsdecode(value)))
    if isinstance(value, datetime.date):  # YAML loaders make these of unquoted times.
        return _quote(value.isoformat())
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        remedy = "use a dict, list, str, path, finite number, bool or None"
        raise ConfigurationError(
            Problem(f"{value!r} cannot be a setting", remedy, f"<pipeline>: {'.'.join(keys)}")
        ) from None


_quote = json.JSONEncoder(ensure_ascii=False).encode
