"""Takes the examples out of a page of the docs, so that tests can run them."""

import os
import re
import shutil
import sys

from harness import ROOT, execute

PYTHON_ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "build/python")}


def examples(page, language):
    """Each block in that language, with the `text` block straight after it, which is what it prints, or else ""."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?"
    found = re.findall(pattern, (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found, f"{page} has no {language} examples"
    return found


def copy_example_data():
    """The pages name these files as if they lay in the working folder."""
    for name in ("tenants.yaml", "tenants.singer"):
        shutil.copy(ROOT / "graphs/examples" / name, name)


def check_python_examples(page, python=sys.executable, environment=PYTHON_ENVIRONMENT):
    """Runs a page's blocks as one script, and compares all that they print."""
    copy_example_data()
    blocks, printed = zip(*examples(page, "python"), strict=True)
    assert execute([python, "-c", "\n".join(blocks)], env=environment).stdout.decode() == "".join(printed)
