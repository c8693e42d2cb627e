import pytest
from harness import CORPUS


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip(f"the corpus of other people's files is not at {CORPUS}")
    return CORPUS
