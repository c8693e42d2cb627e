"""Java libraries from Maven, resolved once."""

import subprocess
from pathlib import Path

from loopback import INSTALLED


def find_classpath(name: str) -> str:
    """Of what NAME-pom.xml depends on."""
    project, classpath = Path(__file__).resolve().with_name(f"{name}-pom.xml"), INSTALLED / f"{name}.classpath"
    if not classpath.exists() or classpath.stat().st_mtime < project.stat().st_mtime:
        classpath.unlink(missing_ok=True)
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={classpath}"]
        subprocess.run(["mvn", "-q", "-B", "-f", str(project), *goal], check=True)
    return classpath.read_text()
