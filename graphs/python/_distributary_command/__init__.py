"""The `distributary` command of the wheel. It lies outside the package, whose import would only cost time."""

import os
import sys


def main() -> None:
    site = os.path.dirname(os.path.dirname(__file__))
    if not os.path.isdir(os.path.join(site, "pyarrow")):  # The RPATH only finds a pyarrow that lies beside us.
        from importlib.util import find_spec

        if (pyarrow := find_spec("pyarrow")) and pyarrow.origin:
            folders = [os.path.dirname(pyarrow.origin), os.environ.get("LD_LIBRARY_PATH")]
            os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    program = os.path.join(site, "distributary", "bin", "distributary")
    os.execv(program, [program, *sys.argv[1:]])
