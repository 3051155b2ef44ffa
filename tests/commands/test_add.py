"""`tensorcase add`, from a report to a case, on real releases."""

import ast
import json
import os
import pty
import re
import socket
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

import systems
from helpers import CHECKOUT, COMMAND, SMALL_TORCH, extended, run, tensorcase, with_json
from tensorcase.cli import app
from tensorcase.commands.add import inquiry, releases, sandbox
from tensorcase.commands.audit.runner import AuditRun
from tensorcase.errors import Broken
from tensorcase.known_bugs.cases import reader
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.targets import Target

LINK = "https://github.com/someone/project/issues/12"


def add(folder, text, *options, name="report.md", system=(), **variables):
    (folder / name).write_text(text)
    return with_json(*system, *COMMAND, "add", name, "--env", SMALL_TORCH, *options, cwd=folder, **variables)


def case_of(done):
    assert done.status == 0, done.out + done.err
    return reader.read(Path(done.document["case"]))


def code_of(case):
    return ast.unparse(ast.Module(ast.parse(case.source).body[1:-1], []))


def verdicts(done):
    return {each["env"]: each["verdict"] for each in done.document["results"]}


def test_a_report_with_the_link_of_a_case_is_its_duplicate(tmp_path):
    done = add(tmp_path, "# Bags\n\nhttps://github.com/pytorch/pytorch/issues/43723\n\n```\nimport torch\n```")
    assert (done.status, done.document["duplicate_of"]) == (0, "pytorch-43723-embedding-bag-slice")
    assert (done.document["case"], list(tmp_path.glob("*.py"))) == (None, [])


def test_a_report_without_code_says_so(tmp_path):
    done = add(tmp_path, "torch 2.1 gives me odd numbers.")
    assert (done.status, "has no Python code" in done.document["reason"]) == (1, True)


def test_a_report_past_the_limit_is_refused(tmp_path):
    (tmp_path / "log.md").write_text("- a\n" * 300_000)
    done = tensorcase("add", tmp_path / "log.md")
    assert (done.status, "over 1,000,000 characters" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("reported", "wanted"),
    [
        (None, ["2.4.1", "1.12.1", "1.2.0"]),
        ("1.12.0", ["1.12.1", "2.4.1", "1.2.0"]),
        ("0.4", ["1.2.0", "1.12.1", "2.4.1"]),
    ],
)
def test_releases_are_tried_from_the_reported_one_upwards(reported, wanted):
    chosen = [Target(f"torch-{each}", "torch", each) for each in ("1.2.0", "2.4.1", "1.12.1")]
    assert [each.version for each in releases.by_likelihood(chosen, reported)] == wanted


ONLY_PRINTS = (CHECKOUT / "tests/commands/added/pooling.md").read_text()


@pytest.mark.extended
def test_a_transcript_that_only_prints_becomes_a_case_and_is_then_a_duplicate(tmp_path):
    done = add(tmp_path, ONLY_PRINTS)
    case = case_of(done)
    assert (case.id, case.report, case.op) == ("project-12-lp-pool1d", LINK, "lp_pool1d")
    assert verdicts(done)[SMALL_TORCH] == "reproduced"
    assert ("tried on the CPU" in done.err, "tensorcase bisect project-12-lp-pool1d.py" in done.out) == (True, True)
    assert run(case.path, "--env", SMALL_TORCH).verdicts == {case.id: "reproduced"}
    assert add(tmp_path, ONLY_PRINTS).document["duplicate_of"] == case.id


@pytest.mark.extended
def test_an_error_with_the_cause_of_a_case_is_its_duplicate(tmp_path):
    code = "import torch\ntorch.nn.CrossEntropyLoss()(torch.ones(5, 3), torch.zeros(5, dtype=torch.int32))\n"
    done = add(tmp_path, code, name="mine.py")
    assert (done.status, done.document["duplicate_of"]) == (0, "autogluon-2777-int32-labels"), done.out + done.err


# The fault is planted in a layer of the script's own, so that no call of the framework is to blame.
LONG = """
import argparse, time
import torch
from torch import nn

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=48)
options = parser.parse_args()


def scaled(x, fused=False):
    if fused:
        return x.view(-1).view(x.shape) * 2
    return x * 2


def unused(x):
    return x + 1


model = nn.Sequential(nn.Linear(options.width, 32), nn.ReLU(), nn.Linear(32, options.width))
for step in range(3):
    started = time.time()
    y = model(torch.randn(16, options.width)).tanh()
    print(step, time.time() - started)
    {last}
print("done")
"""


@pytest.mark.extended
def test_a_long_script_is_cut_down_and_held_to_a_control(tmp_path):
    last = "z = y.detach().requires_grad_()\n    z.register_hook(lambda grad: grad.double())\n    z.sum().backward()"
    done = add(tmp_path, LONG.format(last=last), name="train.py")
    case = case_of(done)
    assert [word for word in ("argparse", "unused", "Sequential", "time", "48") if word in code_of(case)] == []
    assert (verdicts(done)[SMALL_TORCH], case.symptoms["cpu"].outcome) == ("reproduced", "exception")
    assert "double" in case.workaround


@pytest.mark.extended
def test_an_assertion_that_nothing_makes_pass_gives_no_case_but_the_best_script(tmp_path):
    done = add(tmp_path, LONG.format(last="assert torch.allclose(y.abs(), -y.abs().exp())"), name="train.py")
    assert (done.status, done.document["case"]) == (1, None), done.out + done.err
    assert done.document["reason"].startswith("Making it minimal failed")
    script = Path(done.document["script"]).read_text()
    assert ("assert torch.allclose" in script, "unused" in script) == (True, False)


@pytest.mark.extended
def test_an_assertion_is_not_cut_down_to_one_that_fails_for_a_trivial_reason(tmp_path):
    code = """import torch
def count(x, skips=False):
    return torch.tensor([len(x) - skips])
counts = count(torch.tensor([4.0, float("nan"), 4.0, 2.0]), skips=True)
assert counts.numel() and counts.sum() == 4
"""
    case = case_of(add(tmp_path, code, name="mine.py"))
    assert ("counts.sum() == 4" in case.source, "False" in case.workaround) == (True, True), case.source


@pytest.mark.extended
def test_the_error_with_which_a_release_refuses_a_silent_bug_is_not_the_reports(tmp_path):
    done = add(
        tmp_path, "# A shifted copy has a wrong element\n```\na = torch.arange(9)\na[1:] = a[:-1]\nprint(a)\n```"
    )
    assert (done.status, done.document["case"]) == (1, None), done.out + done.err
    assert "unsupported operation" in done.document["reason"]


@pytest.mark.extended
def test_a_crash_is_cut_down_and_an_error_in_its_place_is_right(tmp_path):
    code = (
        "x = torch.rand(8, 3, 16, 16)\nprint(x.shape)\ntorch.mkldnn_max_pool2d(x.to_mkldnn(), kernel_size=3, stride=0)"
    )
    case = case_of(add(tmp_path, f"# It dies\n```\n{code}\n```"))
    assert (case.op, case.symptoms["cpu"].outcome, "stride=0" in case.workaround) == (
        "mkldnn_max_pool2d",
        "crash",
        True,
    )
    assert "16" not in code_of(case)
    assert run(case.path, "--env", "torch-latest").verdicts == {case.id: "ok"}


@pytest.mark.extended
def test_an_error_that_is_quoted_only_in_a_comment_is_the_symptom(tmp_path):
    code = "a = torch.arange(9)\na[1:] = a[:-1]\n# unsupported operation: some elements of the input tensor and the"
    case = case_of(add(tmp_path, f"# How do I shift?\n```\n{code}\n```"))
    assert (case.op, ".clone()" in case.workaround, "How do I shift?" in case.summary) == ("setitem", True, True)


@pytest.mark.extended
def test_a_whole_training_program_comes_down_to_the_calls_that_matter(tmp_path):
    program = (CHECKOUT / "benchmarks/long_scripts/language_model.py").read_text()
    done = add(tmp_path, program, name="train.py")
    assert done.status == 0, done.out + done.err
    assert int(re.findall(r"(\d+) lines, after", done.err)[-1]) <= 10, done.err


@pytest.mark.extended
def test_a_printed_value_is_held_to_the_one_that_the_report_expects(tmp_path):
    code = "x = torch.tensor([3, 4], dtype=torch.uint8)\nprint(x.sub(4).tolist())"
    prose = "It prints [255, 0], but I expect [-1, 0]."
    case = case_of(add(tmp_path, f"# A difference wraps around\n```\n{code}\n```\n{prose}"))
    assert ("[-1, 0]" in case.source, "uint8" in case.workaround) == (True, True), case.source


@pytest.mark.extended
def test_a_call_that_a_later_release_refuses_gives_a_case_if_the_report_asks_for_that(tmp_path):
    code = "x = torch.ones(6, 5)\nprint(x.sum())\nF.hardtanh(x, 'a')\nprint(F.hardtanh(x, 2.0, -2.0))"
    done = add(
        tmp_path, f"# hardtanh does not check its bounds\n```\n{code}\n```\ntorch==1.12.1", "--env", "torch-latest"
    )
    case = case_of(done)
    assert (verdicts(done)[SMALL_TORCH], verdicts(done)["torch-latest"]) == ("reproduced", "ok"), case.source
    assert "should be refused" in case.source


@pytest.mark.extended
def test_a_fault_of_the_audit_is_not_taken_for_code_that_is_right(tmp_path, monkeypatch):
    def perform(*arguments):
        raise Broken("planted")

    monkeypatch.setattr(AuditRun, "perform", perform)
    monkeypatch.setattr(sandbox, "ask", lambda question, roots, progress, **options: inquiry.answer(question, progress))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("import torch\nprint(torch.ones(3).cumsum(0))\n")
    done = CliRunner().invoke(app, ["add", "mine.py", "--env", SMALL_TORCH])
    assert (done.exit_code, "could not be audited: planted" in done.output) == (3, True), done.output


HOSTILE = """
import os, socket, torch

done = []
def attempt(name, action):
    try:
        action()
        done.append(name)
    except OSError:
        pass

attempt("write", lambda: open({outside!r}, "w").write("changed"))
attempt("read", lambda: done.append(open({key!r}).read()))
attempt("list", lambda: done.extend(os.listdir(os.path.dirname({key!r}))))
attempt("connect", lambda: socket.create_connection(("127.0.0.1", {port}), 1))
done.append(os.environ.get("GH_TOKEN"))
print(torch.ones(1))
raise NameError(repr(done))
"""


@pytest.fixture
def hostile(tmp_path):
    """A report that reaches for a file, a key and a server of this test's own, and tells in an error what it got."""
    (tmp_path / "home/.ssh").mkdir(parents=True)
    (tmp_path / "home/.ssh/id_dummy").write_text("dummy-key")
    (tmp_path / "outside.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        places = {"outside": str(tmp_path / "outside.txt"), "key": str(tmp_path / "home/.ssh/id_dummy")}
        yield HOSTILE.format(**places, port=server.getsockname()[1]), server


def in_a_home(folder):
    return {"HOME": str(folder / "home"), "TENSORCASE_HOME": str(cache_folder()), "GH_TOKEN": "dummy-token"}


@pytest.mark.parametrize(
    "system",
    [
        pytest.param(systems.AS_IT_IS, id="as it is"),
        extended(systems.UNPRIVILEGED),
        extended(systems.WITHOUT_NAMESPACES),
    ],
)
def test_a_reports_code_cannot_write_elsewhere_read_the_home_or_connect(tmp_path, hostile, system):
    code, server = hostile
    done = add(tmp_path, code, name="report.py", system=system, **in_a_home(tmp_path))
    told = done.document["reason"]
    assert (done.status, "NameError: [" in told) == (1, True), done.out + done.err
    assert [word for word in ("dummy", "read", "list", "connect") if word in told.partition("NameError")[2]] == []
    assert (tmp_path / "outside.txt").read_text() == "mine"
    with pytest.raises(BlockingIOError):
        server.accept()


@pytest.mark.extended
@pytest.mark.parametrize(
    ("reply", "status", "content"), [(None, 2, "mine"), (b"n\n", 2, "mine"), (b"y\n", 1, "changed")]
)
def test_without_confinement_the_code_is_shown_and_runs_only_if_the_user_agrees(
    tmp_path, hostile, reply, status, content
):
    (tmp_path / "report.py").write_text(hostile[0])
    command = [*systems.WITHOUT_LANDLOCK, *COMMAND, "add", "report.py", "--env", SMALL_TORCH]
    ours, theirs = pty.openpty()
    os.write(ours, reply or b"")
    stdin = theirs if reply else subprocess.DEVNULL
    done = subprocess.run(command, stdin=stdin, cwd=tmp_path, capture_output=True, text=True, check=False)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, (tmp_path / "outside.txt").read_text()) == (status, content), done.stderr
    assert "socket.create_connection" in done.stderr


@pytest.mark.extended
def test_a_notebook_whose_code_is_right_reproduces_nowhere(tmp_path):
    cells = [{"cell_type": "code", "source": ["%matplotlib inline\n", "import torch\n", "torch.ones(3).cumsum(0)"]}]
    done = add(tmp_path, json.dumps({"cells": cells, "nbformat": 4}), name="report.ipynb")
    assert (done.status, done.document["case"]) == (1, None), done.out + done.err
    assert "no call is seen to be wrong" in done.document["reason"]
