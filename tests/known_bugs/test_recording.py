import codecs

import pytest
from packaging.version import Version

from helpers import SMALL_TORCH, SYMPTOM, run, write_case
from tensorcase.known_bugs.cases import observations, reader
from tensorcase.known_bugs.cases.result import Result
from tensorcase.runtime.session import Facts


def seen(version, verdict, device="cpu"):
    return Result("case", "torch", device, "pass", verdict, version=version)


@pytest.mark.parametrize(
    "fields",
    [
        "",
        "observed.cpu = { reproduced = ['2.0'] }",
        "observed.cuda = { ok = ['2.0'] }",
        "observed.cpu.reproduced = ['2.0']\nobserved.cpu.ok = ['1.0']",
        "observed = { cpu = { reproduced = ['2.0'] } }",
        "[tool.tensorcase.observed]\ncpu = { reproduced = ['2.0'] }",
        "[tool.tensorcase.observed.cpu]\nreproduced = [\n  '2.0',\n]",
        "\n[tool.uv]\noffline = true",
    ],
)
def test_observations_are_recorded_however_the_header_is_laid_out(tmp_path, fields):
    path = write_case(tmp_path, fields=f"# a comment\n{SYMPTOM}\n{fields}")
    assert observations.record(path, [seen("2.0.0+cpu", "ok"), seen("1.10", "reproduced"), seen("3", "ok", "cuda")])
    observed = reader.read(path).observed
    assert observed["cpu"].items() >= {(Version("2"), "ok"), (Version("1.10"), "reproduced")}
    assert observed["cuda"][Version("3")] == "ok"
    assert "# # a comment\n" in path.read_text()


def test_recording_keeps_every_other_byte(tmp_path):
    path = write_case(tmp_path, fields=f"{SYMPTOM}\nworkaround = '转成 float'")
    before = codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b" \r\n")
    path.write_bytes(before)
    observations.record(path, [seen("1.2.0", "ok")])
    assert path.read_bytes().replace(b'# observed.cpu = { ok = ["1.2.0"] }\r\n', b"") == before
    assert not observations.record(path, [seen("1.2", "ok")])


@pytest.mark.parametrize(
    ("version", "published"),
    [("2.4.1", True), ("2.4.1+cu121", True), ("2.5.0a0+git12", False), ("2.5.0.dev1", False), ("0.0.0", False)],
)
def test_only_a_published_release_is_recorded(tmp_path, version, published):
    case = reader.read(write_case(tmp_path))
    assert (observations.obstacle(case, seen(version, "ok"), Facts("x", "torch", version)) is None) == published


def test_record_accepts_a_fix_but_not_a_changed_failure(tmp_path):
    fields = f"{SYMPTOM}\nobserved.cpu = {{ reproduced = ['1.12.1'] }}"
    fixed = write_case(tmp_path, "fixed", trigger="pass", fields=fields)
    changed = write_case(tmp_path, "changed", trigger="1 / 0", fields=fields)
    before = changed.read_bytes()
    assert run(tmp_path, "--env", SMALL_TORCH, "--record").status == 1
    assert changed.read_bytes() == before
    again = run(fixed, "--env", SMALL_TORCH)
    assert (again.status, again.result["expected"]) == (0, "ok")
