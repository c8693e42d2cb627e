"""`cmake --install` and the .deb, used from outside the checkout."""

import re
import shutil
from pathlib import Path

import pytest
from doc_examples import copy_example_data, examples
from harness import PROGRAM, ROOT, execute, of_type, parse

BUILD = PROGRAM.parents[1]
EXAMPLE = ROOT / "graphs/examples/cpp"


def text_of(*words, **options):
    return execute(words, **options).stdout.decode()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that nothing can count on where it lies."""
    folder = tmp_path_factory.mktemp("installed")
    execute(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


def configure(project, prefix, **options):
    return execute(["cmake", "-GNinja", "-S", project, "-B", "made", f"-DCMAKE_PREFIX_PATH={prefix}"], **options)


def check_stands_alone(prefix):
    for binary in [prefix / "bin/distributary", *prefix.glob("lib/**/*.so*")]:
        assert binary.resolve().is_relative_to(prefix)
        assert not re.search(f"not found|{re.escape(str(ROOT))}", text_of("ldd", binary))
        assert str(ROOT) not in text_of("readelf", "-d", binary)
    copy_example_data()
    Path("delta.yaml").write_text("output: {type: delta, path: lake}")
    execute([prefix / "bin/distributary", "run", "delta.yaml", "tenants.singer"])


def test_the_installed_program_stands_alone(prefix, lake):
    check_stands_alone(prefix)
    assert lake.count("orders") == 3


def test_the_example_job(prefix, lake):
    configure(shutil.copytree(EXAMPLE, "project"), prefix)
    execute(["cmake", "--build", "made"])
    copy_example_data()
    Path("singer.yaml").write_text("stages: [redact: {field: tenant_id, streams: [orders]}]")
    assert text_of("made/replay_job", "singer.yaml", "out", "tenants.singer") == "orders 3\nplans 1\n"
    records = of_type(parse(Path("out").read_bytes()), "RECORD")
    assert [message["record"].get("tenant_id") for message in records] == ["***", "***", None, "***"]
    Path("delta.yaml").write_text("output: {type: delta}")
    execute(["made/replay_job", "delta.yaml", "lake", "tenants.singer"])
    assert lake.count("orders") == 3
    assert "cannot open absent" in execute(["made/replay_job", "singer.yaml", "out", "absent"], status=1).stderr


def test_the_examples_in_the_docs(prefix):
    [(lines, _)] = examples("cpp.md", "cmake")
    head = "cmake_minimum_required(VERSION 3.22)\nproject(job CXX)\nadd_executable(job job.cpp)\n"
    Path("CMakeLists.txt").write_text(head + lines)
    copy_example_data()
    for source, printed in examples("cpp.md", "cpp"):
        Path("job.cpp").write_text(source)
        configure(".", prefix)
        execute(["cmake", "--build", "made", "--clean-first"])
        assert text_of("made/job") == printed


def test_a_later_version_is_not_claimed(prefix):
    Path("CMakeLists.txt").write_text("project(job NONE)\nfind_package(distributary 0.99 REQUIRED)")
    assert "considered but not accepted" in configure(".", prefix, status=1).stderr


def test_only_the_public_api_shows(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/**/*.h"))
    for included in re.findall(r"#include .(.*).", headers):
        assert re.fullmatch(r"[a-z_]+|std\w+\.h", included) or (prefix / "include" / included).exists()
    symbols = text_of("nm", "-DC", "--defined-only", prefix / "lib/libdistributary.so").splitlines()
    assert any("Pipeline::run" in symbol for symbol in symbols)
    for symbol in symbols:
        name = re.match(r"\w+ \w (?:.* for )?distributary::(\w+)", symbol)
        assert name, symbol
        assert re.search(rf"\b{name[1]} ?[{{:(]", headers), symbol


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="a .deb needs dpkg-dev")
def test_the_deb(prefix, lake):
    execute(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd()])
    [deb] = Path().glob("distributary_*.deb")
    execute(["dpkg-deb", "--extract", deb, "unpacked"])
    usr = Path("unpacked/usr").resolve()
    assert {path.relative_to(usr) for path in usr.rglob("*")} == {
        path.relative_to(prefix) for path in prefix.rglob("*")
    }
    check_stands_alone(usr)
    assert lake.count("orders") == 3

    depends = set(re.findall(r"(?:^|, )([\w.+-]+)", text_of("dpkg-deb", "--field", deb, "Depends")))
    assert {"libcurl4", "libpq5", "tzdata"} < depends
    for binary in ("bin/distributary", "lib/libdistributary.so"):
        for library in re.findall(r"NEEDED.*\[(.*)\]", text_of("readelf", "-d", usr / binary)):
            owners = re.findall(r"^[^:]+", text_of("dpkg-query", "--search", f"*/{library}"), re.MULTILINE)
            # A package may ask to be named by an alias, as in libspdlog1.10-fmt9.
            assert any(name.startswith(tuple(owners)) for name in depends), library
