"""After audit or capture, a program's files are as after one run under `python`."""

import json
import shutil
import socket
import subprocess
import threading

import pytest

import side_effects
import systems
from helpers import COMMAND, NEWEST, SMALL_PADDLE, SMALL_TORCH, Run, extended, wait_until
from tensorcase.commands.capture.observer import Observer
from tensorcase.recorder.agent.request import Watch
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter

ON_EVERY_RELEASE = ["pickles the framework's functions", "saves in an exit handler"]


def files(folder):
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {
        str(path.relative_to(folder)): (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths
    }


def in_a_new_folder(folder, source, *command, text=side_effects.INPUT):
    """Gives the run, and the files that it left. A detached child holds the pipes, so this waits for it too."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in {**side_effects.FILES, "train.py": source}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    done = subprocess.run(list(map(str, command)), cwd=folder, input=text, capture_output=True, text=True)
    return Run(done.returncode, done.stdout, done.stderr), files(folder)


def cases():
    for name in side_effects.PROGRAMS:
        yield pytest.param(SMALL_TORCH, name)
        yield (pytest.param if name in ON_EVERY_RELEASE else extended)(SMALL_PADDLE, name)
    yield from (extended(NEWEST[framework], ON_EVERY_RELEASE[0]) for framework in side_effects.STARTS)


@pytest.mark.parametrize(("env", "program"), list(cases()))
def test_a_program_leaves_the_same_files_under_python_audit_and_capture(tmp_path, launcher, env, program):
    framework, python, folder = env.partition("-")[0], launcher(env), tmp_path / "work"
    source, results = side_effects.source(framework, program), tmp_path / "results.json"
    untouched = in_a_new_folder(folder, source, "true")[1]
    alone, expected = in_a_new_folder(folder, source, python, "./train.py", "--epochs", "1")
    assert (alone.status, "matmul" in alone.err, expected != untouched) == (1, True, True), alone.err
    options = ["./train.py", "--python", python, "--framework", framework, "--json", results, "--", "--epochs", "1"]

    audited, left = in_a_new_folder(folder, source, *COMMAND, "audit", *options)
    told = json.loads(results.read_text())
    assert (left, told["program"], told["checked"] > 0, told["findings"]) == (expected, 1, True, []), audited.out
    assert "tensorcase itself failed" not in audited.out

    captured, left = in_a_new_folder(folder, source, *COMMAND, "capture", *options)
    assert (left, json.loads(results.read_text())["op"]) == (expected, "matmul"), captured.out + captured.err


def capture(system, folder, python, program, *options):
    source = side_effects.source("torch", program) if program in side_effects.PROGRAMS else program
    return in_a_new_folder(folder, source, *system, *COMMAND, "capture", "train.py", "--python", python, *options)


def test_without_privileges_the_second_run_can_still_rename_a_folder(tmp_path, launcher):
    done, left = capture(systems.UNPRIVILEGED, tmp_path, launcher(SMALL_TORCH), "rotates a backup")
    assert ("matmul fails in forward" in done.out, left["out.bak/model"][1]) == (True, b"good"), done.out + done.err


@pytest.mark.parametrize(
    ("system", "options", "runs", "told"),
    [
        (systems.WITHOUT_NAMESPACES, [], 1, "cannot write outside its temporary folder"),
        (systems.WITHOUT_EITHER, [], 1, "It was not run again"),
        (systems.WITHOUT_EITHER, ["--rerun"], 2, "matmul fails in forward"),
    ],
    ids=["writes are refused", "no confinement", "asked"],
)
def test_side_effects_are_repeated_only_if_that_is_asked_for(tmp_path, launcher, system, options, runs, told):
    done, left = capture(system, tmp_path, launcher(SMALL_TORCH), "counts its runs", *options)
    assert (done.status, int(left["counter"][1]) - 7, told in done.out) == (1, runs, True), done.out + done.err
    assert ("--rerun" in done.out) == (runs == 1)


def test_a_program_that_writes_nothing_is_captured_without_namespaces(tmp_path, launcher):
    source = "import numpy, torch\nrows = numpy.ones((3, 4))\ntorch.ones(2, 3) @ torch.from_numpy(rows)"
    done, _ = capture(systems.WITHOUT_NAMESPACES, tmp_path, launcher(SMALL_TORCH), source)
    assert (done.status, "train.py:2\n" in done.out) == (0, True), done.out + done.err


@pytest.mark.parametrize(
    ("system", "reason"),
    [(systems.WITHOUT_NAMESPACES, "write"), (systems.WITHOUT_EITHER, "neither user namespaces nor Landlock")],
    ids=["writes are refused", "no confinement"],
)
def test_audit_says_what_it_left_out_for_want_of_confinement(tmp_path, launcher, system, reason):
    source = side_effects.source("torch", "has a custom function that deletes a file")
    options = ["train.py", "--python", launcher(SMALL_TORCH), "--json", tmp_path / "results.json"]
    _, left = in_a_new_folder(tmp_path / "work", source, *system, *COMMAND, "audit", *options)
    told = json.loads((tmp_path / "results.json").read_text())
    assert sorted(name for name in left if name.startswith("queue/")) == ["queue/b", "queue/c"]
    assert [reason in each["reason"] for each in told["unchecked"] if each["op"] == "Twice"] == [True], told
    assert told["checked"] > 0


def test_a_server_hears_from_the_program_once(tmp_path, launcher):
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=lambda: [heard.append(server.accept()[0].close()) for _ in "12"], daemon=True).start()
        source = (
            f"import socket, torch\nsocket.socket().connect_ex({server.getsockname()})\ntorch.ones(2).add(object())"
        )
        done, _ = capture(systems.AS_IT_IS, tmp_path, launcher(SMALL_TORCH), source)
        wait_until(lambda: heard)
        assert ("add fails in forward" in done.out, len(heard)) == (True, 1), done.out + done.err
        socket.create_connection(server.getsockname()).close()


def test_a_fixture_is_torn_down(tmp_path):
    source = """import pathlib, pytest, torch
@pytest.fixture
def small():
    pathlib.Path("counter").write_text("1")
    yield
    pathlib.Path("counter").write_text("7")
def test_it(small):
    torch.ones(2).add(object())
"""
    done, left = in_a_new_folder(
        tmp_path, source, *COMMAND, "capture", "-m", "pytest", "train.py", "--env", SMALL_TORCH
    )
    assert ("in the test train.py::test_it" in done.out, left["counter"][1]) == (True, b"7"), done.out + done.err


def test_capture_takes_from_a_pipe_only_what_the_program_reads(tmp_path, launcher):
    source = "import os, torch\nassert os.read(0, 2) == b'1\\n'\ntorch.ones(2).add(object())"
    words = ["sh", "-c", '"$@"; cat > rest', "-"]
    done, left = capture(words, tmp_path, launcher(SMALL_TORCH), source)
    assert ("add fails in forward" in done.out, left["rest"][1]) == (True, b"2\n3\n"), done.out + done.err


@pytest.mark.parametrize("command", ["audit", "capture"])
@pytest.mark.parametrize("mode", ["x", "a"], ids=["a new file", "after earlier results"])
def test_json_keeps_what_the_program_wrote_there(tmp_path, launcher, command, mode):
    (tmp_path / "train.py").write_text(f"import torch\ntorch.ones(2) + 1\nopen('results.json', '{mode}').write('mine')")
    if mode == "a":
        subprocess.run([*COMMAND, "list", "--op", "abs", "--json", "results.json"], cwd=tmp_path, capture_output=True)
    words = [*COMMAND, command, "train.py", "--python", launcher(SMALL_TORCH), "--json", "results.json"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "results.tensorcase.json" in done.stderr) == (2, True), done.stderr
    assert (tmp_path / "results.json").read_text().endswith("mine")
    assert json.loads((tmp_path / "results.tensorcase.json").read_text())["command"] == command


def test_no_folder_of_ours_appears_before_the_program_has_run(tmp_path, launcher):
    source = "import os, torch\ntorch.ones(2) + 1\nassert not os.path.exists('run')"
    options = ["--python", launcher(SMALL_TORCH), "--json", "run/audit.json", "--save", "run/found"]
    done, left = in_a_new_folder(tmp_path, source, *COMMAND, "audit", "train.py", *options)
    assert (done.status, {"run/audit.json", "run/found"} <= left.keys()) == (0, True), done.out + done.err


def test_the_real_run_gets_all_its_input_when_no_copy_can_be_kept(tmp_path, launcher):
    source = "import sys\nassert len(sys.stdin.read()) == 3_000_000"
    limited = ["sh", "-c", 'ulimit -f 2000; exec "$@"', "-"]
    words = [*limited, *COMMAND, "capture", "train.py", "--python", launcher(SMALL_TORCH), "--framework", "torch"]
    done, _ = in_a_new_folder(tmp_path, source, *words, text="x" * 3_000_000)
    assert ("succeeded" in done.out, "Traceback" in done.err) == (True, False), done.out + done.err


def test_a_second_run_that_waits_for_ever_is_ended(tmp_path, launcher):
    (tmp_path / "train.py").write_text("import time\ntime.sleep(600)")
    observer = Observer(Interpreter(str(launcher(SMALL_TORCH))), progress=print)
    assert observer.confined(Launch(tmp_path / "train.py"), Watch("torch"), subprocess.DEVNULL, patience=0.3).stalled


def test_save_keeps_what_the_program_wrote_there(tmp_path, launcher):
    source = "import torch\nopen('case.py', 'w').write('mine')\ntorch.ones(2) + torch.ones(3)"
    done, left = capture(systems.AS_IT_IS, tmp_path, launcher(SMALL_TORCH), source, "--save", "case.py")
    assert (done.status, left["case.py"][1], b"def trigger" in left["case-2.py"][1]) == (2, b"mine", True), done.err
