import uuid

import pytest
from database import Database
from harness import CORPUS
from lake import Lake
from postgres_server import PostgresServer


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip(f"the corpus of other people's files is not at {CORPUS}")
    return CORPUS


@pytest.fixture(scope="session")
def postgres():
    server = PostgresServer("fsync=off")
    yield server
    server.close()


@pytest.fixture
def db(postgres):
    name = f"test_{uuid.uuid4().hex}"
    Database(postgres, "postgres").query(f"CREATE DATABASE {name}")
    yield Database(postgres, name)
    Database(postgres, "postgres").query(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def lake():
    return Lake()


@pytest.fixture(params=["db", "lake"])
def out(request):
    """Each table output in turn."""
    return request.getfixturevalue(request.param)
