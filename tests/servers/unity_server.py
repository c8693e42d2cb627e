"""The open-source Unity Catalog server from Maven, reachable on loopback only."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from loopback import UnavailableError, wait_for_start
from maven import find_classpath

HERE = Path(__file__).resolve().parent
# The namespace of process ids ends the server with `unshare`.
ISOLATE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]


class UnityServer:
    def __init__(self) -> None:
        if not all(map(shutil.which, ["java", "mvn", "unshare"])):
            raise UnavailableError("Unity Catalog tests need Java 17, Maven and unshare")
        if subprocess.run([*ISOLATE, "true"]).returncode != 0:
            raise UnavailableError("Unity Catalog tests need a network namespace, which this system refuses")
        java = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            find_classpath("unity"),
            "io.unitycatalog.server.UnityCatalogServer",
        ]
        self.folder = Path(tempfile.mkdtemp(prefix="distributary-unity-"))
        (self.folder / "etc/conf").mkdir(parents=True)
        (self.folder / "etc/conf/server.properties").write_text("server.env=test\nserver.authorization=disable\n")
        with socket.create_server(("127.0.0.1", 0)) as door, (self.folder / "log").open("w") as log:
            self.endpoint = f"http://127.0.0.1:{door.getsockname()[1]}"
            command = [*ISOLATE, sys.executable, str(HERE / "isolated.py"), str(door.fileno()), "8080", *java]
            self.process = subprocess.Popen(command, cwd=self.folder, pass_fds=[door.fileno()], stdout=log, stderr=log)
        wait_for_start(self.process, self.folder / "log", lambda: self.call("GET", "catalogs"))

    def call(self, method: str, path: str, **body: Any) -> Any:
        data = json.dumps(body).encode() if body else None
        url = f"{self.endpoint}/api/2.1/unity-catalog/{path}"
        with urlopen(Request(url, data, {"content-type": "application/json"}, method=method), timeout=60) as reply:
            return None if method == "DELETE" else json.load(reply)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)
