"""Runs the real meltano-map-transform on many cases in one process. Each line of stdin is a config and its input."""

import contextlib
import decimal
import io
import json
import logging
import sys
import warnings

from meltano_map_transform.mapper import StreamTransform


def answer(config, text):
    written = io.StringIO()
    try:
        with contextlib.redirect_stdout(written):
            StreamTransform(config=json.loads(config, parse_float=decimal.Decimal)).listen(io.StringIO(text))
    except Exception as error:
        return {"error": repr(error.__cause__ or error)}
    return {"output": written.getvalue()}


logging.disable()
warnings.simplefilter("ignore")
for line in sys.stdin:
    print(json.dumps(answer(*json.loads(line))))
