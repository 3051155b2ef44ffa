"""What starts no worker works on Windows and macOS. On Linux, these run in a Python stripped of what Windows lacks."""

import json
import sys

import pytest

from documents import run_document, save, sweep_document
from helpers import CHECKOUT, call, write_case

AS_ON_WINDOWS = """
import os, runpy, signal, sys

import filelock, platformdirs, pytest, typer  # their own choices of platform are not ours to test
import asyncio, ctypes, subprocess, sysconfig, tempfile, xdist.plugin

sysconfig.get_config_vars()
for name in "SIGHUP SIGKILL SIGALRM SIGBUS SIGCHLD SIGCONT SIGSTOP setitimer alarm".split():
    delattr(signal, name)
for name in "fork getuid killpg nice sched_getaffinity setsid sysconf pread WNOHANG".split():
    delattr(os, name)
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "termios"]))
sys.platform = "neither"
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


@pytest.fixture
def python(tmp_path):
    def start(module, *arguments, cwd=tmp_path):
        how = ["-c", AS_ON_WINDOWS] if sys.platform == "linux" else ["-m"]
        settings = {"TENSORCASE_HOME": str(tmp_path / "cache"), "PYTHONIOENCODING": "cp1252", "GITHUB_STEP_SUMMARY": ""}
        return call(sys.executable, *how, module, *arguments, cwd=cwd, **settings)

    return start


def test_triage(python, tmp_path):
    (tmp_path / "log.txt").write_bytes("\ufeff报错\r\nRuntimeError: grad_input must be contiguous 错\r\n".encode())
    done = python("tensorcase", "triage", "log.txt", "--json", "out.json")
    assert done.status == 0, done.err
    assert json.loads((tmp_path / "out.json").read_bytes())["matches"][0] == "pytorch-175084-nll-loss-permuted"
    (tmp_path / "new.txt").write_text("torch 2.1.0\nRuntimeError: a thing never seen before")
    assert python("tensorcase", "triage", "new.txt", "--save", "new.py").status == 1
    assert "def trigger" in (tmp_path / "new.py").read_text("utf-8")


def test_two_nights_of_report(python, tmp_path):
    for night, verdict in enumerate(["ok", "reproduced"], 1):
        cases = run_document(
            {"名字": verdict, "collagen-68-uint8-div": "ok"}, written=f"2027-01-0{night}T03:00:00+00:00"
        )
        done = python("tensorcase", "report", save(tmp_path / "in", cases, sweep_document(["add"])), "--out", "site")
    assert (done.status, done.out.splitlines()[0]) == (1, "1 regression"), done.err
    assert "**名字** on torch-latest (cpu): ok → reproduced" in (tmp_path / "site/summary.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("tensorcase --help", 0, "triage"),
        ("tensorcase --version", 0, "tensorcase 0"),
        ("tensorcase sweep --help", 0, "--budget"),
        ("tensorcase list nll_loss", 0, "pytorch-175084"),
        ("tensorcase show 0a3b71ab", 0, "def trigger"),
        ("tensorcase show 0a3b71ab --issue", 0, "Describe the bug"),
        ("tensorcase env list", 0, "No environments"),
        ("tensorcase env remove torch-2.0.1", 2, "not in the cache"),
        ("tensorcase.cli.nightly --step list", 0, "torch-nightly"),
        ("tensorcase.cli.nightly --step merge --env torch-2.0.1", 3, "1 missing"),
    ],
)
def test_the_other_commands_that_start_no_worker(python, command, status, words):
    done = python(*command.split())
    assert (done.status, words in done.out + done.err) == (status, True), done.out + done.err


@pytest.mark.parametrize(
    "command",
    [
        "tensorcase run",
        "tensorcase sweep",
        "tensorcase bisect k2-969-arc-post",
        "tensorcase capture train.py --env torch-latest",
        "tensorcase env build torch-2.0.1",
        "tensorcase.cli.nightly",
        "tensorcase.cli.tox k2-1.14-cpu",
    ],
)
def test_the_rest_refuses_in_one_line(python, command):
    done = python(*command.split())
    assert (done.status, done.out, done.err.count("\n"), "WSL" in done.err) == (2, "", 1, True), done.err


def test_the_plugin_leaves_other_tests_alone_lists_cases_and_refuses_to_run_them(python, tmp_path):
    (tmp_path / "test_mine.py").write_text("def test_mine():\n    assert True\n")
    plugin = ["pytest", "-p", "tensorcase.plugin", "-p", "no:cacheprovider", "--capture=sys", "-q"]
    assert "1 passed" in python(*plugin).out
    assert "k2-969-arc-post[k2-1.14-cpu]" in python(*plugin[:1], *plugin[3:], "cases/k2", "--co", cwd=CHECKOUT).out
    write_case(tmp_path)
    done = python(*plugin)
    assert (done.status, done.err.strip().count("\n"), "WSL" in done.err) == (4, 0, True), done.out + done.err
