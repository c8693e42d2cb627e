"""A wheel, built once from a git URL, in a clean environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from doc_examples import check_python_examples
from harness import PROGRAM, ROOT, archive, execute

CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
OF_EVERY_SYSTEM = r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|ssl|crypto|z|nss_\w+))\.so.*"


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], env=CLEAN, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    repository = folder / "repository"
    listed = execute(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT).stdout
    for name in map(os.fsdecode, listed.split(b"\0")):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "The working tree"]):
        execute(["git", *words], cwd=repository)
    pip(sys.executable, "wheel", "--no-deps", "-w", folder, f"git+{repository.as_uri()}")
    shutil.rmtree(repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def venv(wheel):
    folder = wheel.parent / "venv"
    execute([sys.executable, "-m", "venv", folder])
    pip(folder / "bin/python", "install", wheel)
    return folder


def command_and_module(venv):
    """Two ways to run `pipeline.json` over `in.singer`."""
    return {
        "command": [venv / "bin/distributary", "run", "pipeline.json", "in.singer"],
        "module": [venv / "bin/python", "-c", "import distributary; distributary.run('pipeline.json', 'in.singer')"],
    }


def libraries_loaded(words, **variables):
    log = execute(words, env=CLEAN | variables | {"LD_DEBUG": "libs"}).stderr
    return {Path(path).resolve() for path in re.findall(r"calling init: (\S+)", log)}


def load(venv, caller, output, **variables):
    """Also checks that no library came from a package that another machine may lack."""
    Path("in.singer").write_bytes(archive(100))
    Path("pipeline.json").write_text(json.dumps({"output": output}))
    loaded = libraries_loaded(command_and_module(venv)[caller], **variables)
    assert any(path.is_relative_to(venv) for path in loaded)
    pythons_own = libraries_loaded([venv / "bin/python", "-c", "import ctypes"])
    for path in loaded - pythons_own:
        assert path.is_relative_to(venv) or ".cpython-" in path.name or re.fullmatch(OF_EVERY_SYSTEM, path.name), path


@pytest.fixture(params=["command", "module"])
def caller(request):
    return request.param


def test_files(venv, caller):
    load(venv, caller, {"path": "out.singer.zst"})
    assert execute([PROGRAM, "run", os.devnull, "out.singer.zst"]).stdout.count(b"RECORD") == 100
    load(venv, caller, {"type": "jsonl", "path": "out"})
    assert len(Path("out/s.jsonl").read_text().splitlines()) == 100


def test_tables(venv, caller, out):
    load(venv, caller, out.output)
    assert len(out.rows("s")) == 100


def test_s3(venv, caller, s3):
    load(venv, caller, {"type": "delta", "path": f"s3://{s3.bucket}/wheel-{caller}"}, **s3.environment)
    assert any(key.endswith(".parquet") for key in s3.keys(f"wheel-{caller}/s/"))


def test_pyarrow_in_another_folder(venv, caller, lake):
    """As under `--user` or `--system-site-packages`."""
    [pyarrow] = venv.glob("lib/*/site-packages/pyarrow")
    (elsewhere := venv / "elsewhere").mkdir(exist_ok=True)
    moved = pyarrow.rename(elsewhere / "pyarrow")
    try:
        load(venv, caller, lake.output, PYTHONPATH=str(elsewhere))
    finally:
        moved.rename(pyarrow)
    assert lake.count("s") == 100


def test_the_examples_in_the_docs(venv):
    check_python_examples("python.md", venv / "bin/python", CLEAN)


def test_the_command_is_the_program(venv):
    version = execute([venv / "bin/distributary", "--version"], env=CLEAN | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert version.stdout == execute([PROGRAM, "--version"]).stdout
    assert "_native" not in version.stderr
    script = "import distributary, importlib.metadata as m; print(distributary.__version__, m.version('distributary'))"
    assert execute([venv / "bin/python", "-c", script], env=CLEAN).stdout.split() == [version.stdout.split()[-1]] * 2
    execute([venv / "bin/distributary", "run"], status=2)


def test_types_and_licences_come_along(venv):
    [package] = venv.glob("lib/*/site-packages/distributary")
    assert {"py.typed", "_native.pyi"} < set(os.listdir(package))
    bundled = set(os.listdir(package / "lib/distributary")) - {"libdistributary_parquet.so"}
    assert {"libcurl.so.4", "libpq.so.5"} <= set(bundled)
    assert {f"{name}.txt" for name in bundled} < set(os.listdir(package / "licenses"))


def test_meltano_installs_it_from_pip_url(wheel):
    project = Path(shutil.copytree(ROOT / "graphs/examples/meltano", "project"))
    line = "      executable: distributary\n"
    settings = project / "meltano.yml"
    settings.write_text(settings.read_text().replace(line, f"{line}      pip_url: {wheel}\n"))
    environment = CLEAN | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "MELTANO_VENV_BACKEND": "virtualenv",  # It follows pip's settings, as the other tests do.
        "MELTANO_SEND_ANONYMOUS_USAGE_STATS": "false",
        "MELTANO_DISABLE_TRACKING": "true",
        "MELTANO_CLI_DISABLE_VERSION_CHECK": "true",
    }
    for words in (["install"], ["run", "--no-install", "tap-archive", "per-tenant", "target-csv"]):
        execute([ROOT / "build/venv/meltano/bin/meltano", *words], cwd=project, env=environment)
    assert sorted(os.listdir(project / "output")) == ["acme_customers.csv", "globex_customers.csv"]


@pytest.mark.parametrize(
    ("setting", "missing"),
    [("CMAKE_DISABLE_FIND_PACKAGE_TBB=ON", "TBB"), ("CMAKE_DISABLE_FIND_PACKAGE_Python=ON", "Python")],
)
def test_a_missing_package_names_the_apt_line(setting, missing):
    log = execute(["cmake", "-GNinja", "-S", ROOT, "-B", ".", "-DDISTRIBUTARY_PYTHON=ON", f"-D{setting}"], status=1)
    packages = execute(["bash", "-c", 'source scripts/setup.sh; echo "${build_packages[*]}"'], cwd=ROOT).stdout.decode()
    assert f"cannot find {missing}." in log.stderr
    assert "libtbb-dev" in packages
    assert f"sudo apt-get install {packages.strip()} python3-dev\n" in log.stderr
