"""pytest, tox and the command line drive one engine."""

import contextlib
import importlib.metadata
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from helpers import CHECKOUT, SMALL_TORCH, call, pytest_command, run, tensorcase, with_json, write_case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report import terminal
from tensorcase.runtime.environments.recipes import MATRICES
from tensorcase.text import excerpt, printable


def test_pytest_selects_spreads_and_reports_cases_as_usual(tmp_path):
    arguments = ["cases", "--env", "k2-1.14", "-k", "k2-969 and not arc", "-n", "2", f"--junitxml={tmp_path}/out.xml"]
    done = with_json(*pytest_command(*arguments), cwd=CHECKOUT)
    assert done.status == 0
    assert done.verdicts == {"k2-969-forward-scores": "reproduced", "k2-969-backward-scores": "reproduced"}
    verdicts = [each.get("value") for each in ElementTree.parse(tmp_path / "out.xml").iter("property")]
    assert verdicts == ["reproduced", "reproduced"]


@pytest.mark.extended
def test_two_workers_with_caches_of_their_own_give_the_verdicts_of_a_local_run(tmp_path):
    serve = (
        "import execnet; from execnet.script import socketserver as s;"
        "model = s.execmodel = execnet.gateway_base.get_execmodel('thread');"
        "sock = s.bind_and_listen('127.0.0.1:0', model); print(sock.getsockname()[1], flush=True); s.startserver(sock)"
    )
    arguments = ["--env", "paddle-2.6.2", "-k", "paddle", "-o", "testpaths=cases"]
    with contextlib.ExitStack() as stack:
        hosts = []
        for name in "one", "two":
            checkout = tmp_path / f"checkout-{name}"  # xdist copies pytest itself into it
            shutil.copytree(CHECKOUT / "cases", checkout / "cases", ignore=shutil.ignore_patterns("properties"))
            for file in "conftest.py", "pyproject.toml":
                shutil.copy(CHECKOUT / file, checkout)
            variables = {**os.environ, "TENSORCASE_HOME": str(tmp_path / name)}
            server = subprocess.Popen([sys.executable, "-c", serve], env=variables, stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.kill)
            hosts += ["--tx", f"socket=127.0.0.1:{int(server.stdout.readline())}//chdir={checkout}"]
        spread = with_json(*pytest_command(*arguments, "--dist", "load", *hosts), cwd=CHECKOUT)
    assert all((tmp_path / name / "envs/paddle-2.6.2/built.json").exists() for name in ("one", "two")), spread.out
    local = run("--env", "paddle-2.6.2", TENSORCASE_HOME=str(tmp_path / "one"))
    assert (spread.status, spread.verdicts) == (0, local.verdicts)


def test_last_failed_repeats_only_the_red_case(tmp_path):
    write_case(tmp_path, "green")
    write_case(tmp_path, "red", trigger="1 / 0")
    command = [sys.executable, "-m", "pytest", "-p", "tensorcase.plugin", "--env", SMALL_TORCH]
    assert len(with_json(*command, cwd=tmp_path).results) == 2
    assert with_json(*command, "--lf", cwd=tmp_path).verdicts == {"red": "changed"}


def test_pytest_does_not_import_a_script_that_it_is_given(tmp_path):
    (tmp_path / "train.py").write_text("import sys\nassert sys.version_info[:2] == (3, 9)")
    done = with_json(*pytest_command("-p", "tensorcase.plugin", "train.py", "--env", SMALL_TORCH), cwd=tmp_path)
    assert (done.status, done.verdicts) == (0, {"train": "ok"})


def test_run_ignores_the_users_pytest_configuration_and_leaves_nothing(tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit('imported')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --collect-only")
    write_case(tmp_path)
    done = run("case.py", "--env", SMALL_TORCH, cwd=tmp_path, PYTEST_ADDOPTS="-k nothing", PYTHONDONTWRITEBYTECODE="")
    assert done.verdicts == {"case": "reproduced"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case.py", "conftest.py", "pytest.ini"]


@pytest.mark.extended
def test_a_plain_script_shows_which_releases_it_fails_on(tmp_path):
    (tmp_path / "mine.py").write_text("import torch\nassert torch.tensor([1]).div(2).item() == 0.5")
    done = run(tmp_path / "mine.py", "--env", "torch-1.2.0", "--env", "torch-1.12.1")
    assert [result["verdict"] for result in done.results] == ["reproduced", "ok"]
    assert done.status == 1
    assert "mine  reproduced!  ok" in done.out
    assert "assert torch.tensor([1]).div(2)" in done.out


def test_the_version_is_the_packages():
    assert tensorcase("--version").out == f"tensorcase {importlib.metadata.version('tensorcase')}\n"


def test_tox_lists_exactly_the_matrices():
    def listed(*options):
        return set(call(sys.executable, "-m", "tox", "list", "--no-desc", *options, cwd=CHECKOUT).out.split())

    assert listed() - {"nightly", "cuda"} == {
        f"{env}-{runner}" for envs in MATRICES.values() for env in envs for runner in ("cpu", "gpu")
    }
    for label in "founding", "latest":
        assert listed("-m", label) == {f"{env}-cpu" for env in MATRICES[label]}


def test_tox_runs_one_release(tmp_path):
    command = [sys.executable, "-m", "tox", "--workdir", tmp_path, "-e", "k2-1.14-cpu", "--", "k2-969-arc-post"]
    done = with_json(*command, cwd=CHECKOUT)
    assert (done.status, done.result["env"], done.result["verdict"]) == (0, "k2-1.14", "reproduced")


@pytest.mark.parametrize("releases", [1, 7, 30])
@pytest.mark.parametrize("name", ["short", "a-long-name-" * 10, "名字" * 40])
def test_the_table_fits_80_columns_and_shows_every_result(releases, name):
    envs = [f"torch-2.{minor}.0" for minor in range(releases)]
    text = terminal.summary([Result(name, env, "cpu", "pass", "ok") for env in envs], envs)
    assert max(map(terminal.cell_len, text.splitlines())) <= 80
    assert text.split().count("ok") == releases + 1


def test_a_traceback_inside_a_message_does_not_push_out_its_error():
    frames = '    File "model.py", line 3, in forward\n        return f(x)\n' * 4
    shown = excerpt(f"ValueError: In transformed code:\n{frames}    InvalidArgumentError: it is odd")
    assert [line.strip() for line in shown[1:]] == ["[...]", "InvalidArgumentError: it is odd"]


def test_a_frameworks_output_cannot_drive_the_terminal():
    assert printable("\x1b[31mred\x1b[0m \x1b]0;title\x07") == "red ?]0;title?"


OTHER_PLUGIN = """
def pytest_addoption(parser):
    parser.getgroup("browsers").addoption("--device", default=None)
    parser.addoption("--json", action="store", dest="json_path")
"""


@pytest.mark.parametrize(
    ("file", "loading"),
    [
        ("other.py", ["-p", "other", "-p", "tensorcase.plugin"]),
        ("other.py", ["-p", "tensorcase.plugin", "-p", "other"]),
        ("conftest.py", ["-p", "tensorcase.plugin"]),
    ],
)
def test_our_short_options_give_way_to_another_plugins(tmp_path, file, loading):
    (tmp_path / file).write_text(OTHER_PLUGIN)
    (tmp_path / "test_mine.py").write_text(
        "def test_it(request):\n    assert request.config.option.device == 'Pixel 5'"
    )
    write_case(tmp_path)
    options = ["--device", "Pixel 5", "--json=theirs.json", "--tensorcase-json=ours.json", "--env", SMALL_TORCH]
    done = call(*pytest_command(*loading, *options, "-n", "2"), cwd=tmp_path)
    assert (done.status, "2 passed" in done.out) == (0, True), done.out + done.err
    assert [path.name for path in tmp_path.glob("*.json")] == ["ours.json"]
    assert done.err.count("--device is another plugin's option here. Ours is --tensorcase-device.") == 1
