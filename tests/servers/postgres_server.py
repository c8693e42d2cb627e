"""A PostgreSQL server from the system's packages, reachable only through a socket in a private folder."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path


class PostgresServer:
    def __init__(self, *settings: str) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name))
        # The server refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="distributary-postgres-"))
        self.settings = ["listen_addresses=", f"unix_socket_directories={self.folder}", *settings]
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self._run("initdb", "--no-sync", "--username=loader", "--auth=trust", "--encoding=UTF8", "--locale=C")
        rules = self.folder / "data/pg_hba.conf"
        rules.write_text("local all guarded scram-sha-256\n" + rules.read_text())
        self.start()

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self.programs / program), "-D", "data", *arguments]
        subprocess.run(command, user=self.owner, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def url(self, database: str = "postgres", user: str = "loader") -> str:
        return f"postgresql://{user}@/{database}?host={self.folder}"

    @property
    def socket(self) -> Path:
        return self.folder / ".s.PGSQL.5432"

    def start(self) -> None:
        self._run("pg_ctl", "start", "-l", "log", "-o", " ".join(f"-c {setting}" for setting in self.settings))

    def crash(self) -> None:
        self._run("pg_ctl", "stop", "-m", "immediate")

    def close(self) -> None:
        self.crash()
        shutil.rmtree(self.folder)
