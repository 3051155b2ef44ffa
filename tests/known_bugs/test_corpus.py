"""Every case of the corpus keeps to the format. No framework runs here."""

import ast
import re
import sys

import pytest
from packaging.requirements import Requirement

from tensorcase.known_bugs.cases import corpus, header
from tensorcase.runtime.environments.recipes import FRAMEWORKS

CASES = corpus.find([])

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)


def parse(case):
    return ast.parse(case.path.read_bytes(), case.path, feature_version=(3, 7))


def imported(module):
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." if node.level else node.module.partition(".")[0]


def statements(case, name):
    """The body of a function, less its docstring."""
    function = next(node for node in parse(case).body if isinstance(node, ast.FunctionDef) and node.name == name)
    return function.body[1:] if ast.get_docstring(function) else function.body


def calls(body):
    return [ast.unparse(node.func) for each in body for node in ast.walk(each) if isinstance(node, ast.Call)]


def test_no_file_lies_where_the_corpus_would_miss_it():
    folders = [corpus.ROOT / name for name in FRAMEWORKS]
    files = {*corpus.ROOT.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))}
    assert {path for path in files if path.name not in ("__init__.py", "conftest.py")} == {case.path for case in CASES}


@each_case
def test_a_case_has_a_header_and_sits_in_its_frameworks_folder(case):
    assert not case.plain
    assert case.path.parent == corpus.ROOT / case.framework


@each_case
def test_a_case_is_python_3_7_and_imports_only_what_it_declares(case):
    declared = {
        Requirement(each).name.lower().replace("-", "_") for each in header.read(case.path).data["dependencies"]
    }
    allowed = {*sys.stdlib_module_names, case.framework, *FRAMEWORKS[case.framework].builds_on, *declared}
    names = set(imported(parse(case)))
    if re.search(r"\.(from_)?numpy\(", case.source):  # not every framework brings it
        names.add("numpy")
    assert case.framework in names
    assert "tensorcase" not in names
    assert names <= allowed


@each_case
def test_a_case_run_as_a_script_calls_control_then_trigger(case):
    last = parse(case).body[-1]
    assert isinstance(last, ast.If)
    assert ast.unparse(last.test) == "__name__ == '__main__'"
    assert [ast.unparse(each) for each in last.body] in [
        [f"control({device!r})", f"trigger({device!r})"] for device in case.devices
    ]


@each_case
def test_a_control_does_work_and_differs_from_the_trigger(case):
    control, trigger = statements(case, "control"), statements(case, "trigger")
    assert set(calls(control)) - {"print", "sys.exit"}
    assert "trigger" not in calls(control)
    assert [ast.dump(each) for each in control] != [ast.dump(each) for each in trigger]


@each_case
def test_a_case_explains_itself(case):
    assert case.summary.strip()
    assert (case.workaround or "").strip()
    if not case.id.startswith("sweep-"):  # a sweep's finding may have no upstream report
        assert (case.report or "").startswith("https://")


# Their reports are years older than the only release that has been run on a GPU, where they pass.
AWAIT_AN_OLD_RELEASE = ("pytorch-36956", "pytorch-47176", "pytorch-62940", "pytorch-67167")


@each_case
def test_a_case_has_reproduced_somewhere_unless_it_awaits_a_gpu(case):
    verdicts = {verdict for seen in case.observed.values() for verdict in seen.values()}
    awaits = not verdicts or case.id.startswith(AWAIT_AN_OLD_RELEASE)
    assert "reproduced" in verdicts or (list(case.devices) == ["cuda"] and awaits)
