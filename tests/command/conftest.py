import uuid

import pytest
from database import Database
from fake_server import Relay
from file_outputs import JsonlFolder, SingerFile
from harness import CORPUS
from lake import Lake, S3Lake
from lakefs_fake import FakeLakefs
from loopback import UnavailableError
from postgres_server import PostgresServer
from s3_server import S3Server
from unity_catalog import Catalog
from unity_server import UnityServer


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


def serve(make_server, *arguments):
    try:
        server = make_server(*arguments)
    except UnavailableError as reason:
        pytest.skip(str(reason))
    yield server
    server.close()


@pytest.fixture(scope="session")
def s3():
    yield from serve(S3Server)


@pytest.fixture
def singer_file():
    return SingerFile()


@pytest.fixture
def jsonl_folder():
    return JsonlFolder()


@pytest.fixture
def s3_lake(s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return S3Lake(s3)


@pytest.fixture
def s3_relay(s3):
    for relay in serve(Relay, s3.endpoint):
        relay.environment = s3.environment | {"AWS_ENDPOINT_URL": relay.endpoint}
        yield relay


@pytest.fixture
def lakefs(s3):
    yield from serve(FakeLakefs, s3)


@pytest.fixture(scope="session")
def unity():
    yield from serve(UnityServer)


@pytest.fixture
def catalog(unity):
    yield from serve(Catalog, unity)
