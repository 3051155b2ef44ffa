import codecs

import pytest

from helpers import SYMPTOM, case_text, write_case
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import corpus, header, reader


@pytest.mark.parametrize(
    ("fields", "line", "complaint"),
    [
        ("kind = 'bug'", 4, "symptom: is missing"),
        (f"{SYMPTOM}\nkind = 'feature'", 6, "kind: is 'feature', but should be one of bug, misuse"),
        (f"{SYMPTOM}\nworkround = 'x'", 6, "workround: no such field. Did you mean workaround?"),
        (f"{SYMPTOM}\ndevices = ['gpu']", 6, "devices: is 'gpu'"),
        (f"{SYMPTOM}\ndevices = []", 6, "devices: is empty"),
        (f"{SYMPTOM}\nreport = 12", 6, "report: is 12"),
        (f"{SYMPTOM}\nreport = https", 6, "report: not valid TOML"),
        ("symptom = { outcome = 'pass' }", 5, "symptom.outcome: is 'pass'"),
        ("symptom = 'crash'", 5, "symptom: is 'crash', but should be a table"),
        ("symptom = { outcome = 'exception', type = 'E' }", 5, "symptom.patterns: is missing"),
        ("symptom = { outcome = 'exception', patterns = ['x'] }", 5, "symptom.type: is missing"),
        ("symptom = { outcome = 'crash', patterns = ['('] }", 5, "symptom.patterns: '(' is not a regular expression"),
        ("symptom = { outcome = 'crash', patterns = ['.*'] }", 5, "symptom.patterns: '.*' matches any message"),
        (f"{SYMPTOM}\nobserved.cpu = {{ ok = [1.14] }}", 6, "observed.cpu.ok: holds 1.14"),
        (f"{SYMPTOM}\nobserved.cpu = {{ ok = ['new'] }}", 6, "observed.cpu.ok: 'new' is not a release number"),
        (f"{SYMPTOM}\nobserved.cpu = {{ flaky = ['1'] }}", 6, "observed.cpu.flaky: no such field"),
        (f"{SYMPTOM}\nobserved.cpu = {{ ok = ['1.0'], reproduced = ['1'] }}", 6, "observed.cpu.reproduced: 1 is also"),
    ],
)
def test_a_malformed_field_is_refused_with_file_line_and_name(tmp_path, fields, line, complaint):
    path = write_case(tmp_path, fields=fields)
    with pytest.raises(UsageError) as refusal:
        reader.read(path)
    assert str(refusal.value).startswith(f"{path}:{line}: {complaint}")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('["torch"]', '["torch", "jittor"]', "dependencies: should name exactly one"),
        ('["torch"]', "[]", "dependencies: should name exactly one"),
        ("def control", "def other", "control: is missing"),
        ("def trigger(device)", "def trigger()", "trigger: should take one argument"),
        ("def trigger", "async def trigger", "trigger: is missing"),
        ("    pass", "    yield", "control: yields"),
        ("    pass", "    pass(", "not valid Python"),
        ("# ///\n", "", "stops here without"),
        ("#\n", "\n", "stops here without"),
        ("# /// script", "# // script", "outside a block"),
        ("tool.tensorcase", "tool.tensorcases", "symptom: belongs under"),
    ],
)
def test_a_damaged_case_never_passes_for_a_plain_script(tmp_path, old, new, complaint):
    path = tmp_path / "case.py"
    path.write_text(case_text().replace(old, new))
    with pytest.raises(UsageError, match=complaint):
        reader.read(path)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"  \n"),
        lambda data: b"#!/usr/bin/env python\n\n" + data.rstrip(),
    ],
)
def test_a_case_as_people_save_it_reads_the_same(tmp_path, save):
    path = write_case(tmp_path)
    clean = reader.read(path)
    path.write_bytes(save(path.read_bytes()))
    assert reader.read(path) == clean


def test_an_empty_script_is_refused(tmp_path):
    (tmp_path / "script.py").touch()
    with pytest.raises(UsageError, match="is empty"):
        reader.read(tmp_path / "script.py")


def test_an_oversized_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match="over 1 MB"):
        reader.read(write_case(tmp_path, top="#" * header.MAX_BYTES))


def test_the_cuda_symptom_overrides_only_what_it_names(tmp_path):
    fields = "symptom = { outcome = 'exception', type = 'E', patterns = ['a'], cuda = { patterns = ['b'] } }"
    symptoms = reader.read(write_case(tmp_path, fields=fields)).symptoms
    assert symptoms["cuda"].matches("exception", "E", "b", "")
    assert not symptoms["cuda"].matches("exception", "E", "a", "")
    assert not symptoms["cpu"].matches("exception", "E", "b", "")


@pytest.mark.parametrize(
    ("source", "framework"),
    [
        ("import os, torch.nn as nn", "torch"),
        ("import torch\nfrom k2.ragged import index", "k2"),
        ("def f():\n    import paddle", "paddle"),
        ("import torchvision  # import torch", None),
    ],
)
def test_a_plain_scripts_framework_comes_from_its_imports(tmp_path, source, framework):
    (tmp_path / "script.py").write_text(source)
    assert reader.read(tmp_path / "script.py").framework == framework


@pytest.mark.parametrize(
    ("version", "expected"),
    [("1.0", None), ("1.2", "reproduced"), ("1.10.0+cpu", "reproduced"), ("1.13", None), ("2", "ok"), ("3a0", "ok")],
)
def test_expectations_hold_between_equal_observations_and_after_the_last(tmp_path, version, expected):
    observed = "observed.cpu = { reproduced = ['1.2.0', '1.12.1'], ok = ['2.0.0'] }"
    case = reader.read(write_case(tmp_path, fields=f"{SYMPTOM}\n{observed}"))
    assert case.expected(version, "cpu") == expected
    assert case.expected(version, "cuda") is None


def test_a_reports_name_finds_all_its_cases():
    assert [case.id for case in corpus.find(["collagen-68"])] == ["collagen-68-inplace-sub", "collagen-68-uint8-div"]


def test_an_unknown_id_gets_the_nearest():
    with pytest.raises(UsageError, match="Nearest: k2-969-arc-post"):
        corpus.find(["k2-969-arcpost"])


def test_two_files_with_one_id_are_refused(tmp_path):
    with pytest.raises(UsageError, match="the same id"):
        corpus.find([str(write_case(tmp_path, "k2-969-arc-post")), "k2-969"])
