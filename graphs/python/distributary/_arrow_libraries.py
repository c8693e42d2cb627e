"""Delta tables need pyarrow's libraries, which the RPATH only finds if that package lies beside this one."""

import os


def load_if_elsewhere() -> None:
    package = os.path.dirname(__file__)
    in_build_tree = os.path.islink(os.path.join(package, "lib"))
    if in_build_tree or os.path.isdir(os.path.join(os.path.dirname(package), "pyarrow")):
        return
    import ctypes
    from importlib.util import find_spec
    from pathlib import Path

    if (pyarrow := find_spec("pyarrow")) and pyarrow.origin:
        for library in Path(pyarrow.origin).parent.glob("libparquet.so.*"):
            ctypes.CDLL(str(library))
