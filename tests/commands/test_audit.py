import json
import re
import signal
import subprocess

import pytest

from auditing import audit, marked, named, unchecked, write
from faults import heed_ctrl_c
from helpers import (
    CHECKOUT,
    COMMAND,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    call,
    extended,
    is_running,
    run,
    tensorcase,
    wait_until,
)

PROGRAMS = CHECKOUT / "tests/commands/audited"
EVERY_ONE = """import pathlib, runpy, sys
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.py")):
    runpy.run_path(str(path))
"""
MEDIAN = "torch.rand(5, 1).expand(5, 9).median(dim=1)"  # wrong in every recorded release


@pytest.mark.parametrize("env", [extended("torch-latest"), SMALL_TORCH, extended("paddle-latest"), SMALL_PADDLE])
def test_each_silent_bug_is_named_at_its_line_and_no_other_line_is(tmp_path, env):
    done = audit(write(tmp_path, EVERY_ONE), "--save", tmp_path / "found", env=env, rest=[PROGRAMS / env])
    assert (done.status, named(done)) == (1, marked(*(PROGRAMS / env).glob("*.py"))), done.out + done.err
    assert all(each["known"] and each["script"] for each in done.document["findings"])
    assert 0 < done.document["checked"] <= done.document["calls"]
    assert set(run(tmp_path / "found", "--env", env).verdicts.values()) == {"reproduced"}
    by_op = {each["op"]: each for each in done.document["findings"]}
    if env == "torch-latest":
        norm = by_op["instance_norm"]
        assert (norm["layer"], norm["errors"]["input.grad"] > 0.5) == ("1.norm (InstanceNorm2d)", True)
        assert norm["workaround"] == "Use a contiguous copy of the incoming gradient."
    if env == "torch-1.12.1":
        assert "2.16.0" in by_op["gelu"]["free"]
        assert "github.com/pytorch/pytorch/issues/99638" in done.out
    if env == "paddle-latest":
        assert "weight" in by_op["layer_norm"]["workaround"]  # the native operator has no names of its own


@pytest.mark.parametrize("env", [SMALL_TORCH, extended(NEWEST["torch"])])
def test_a_correct_program_has_no_finding_and_the_same_results(launcher, env):
    alone, done = call(launcher(env), PROGRAMS / "correct.py"), audit(PROGRAMS / "correct.py", env=env)
    assert (alone.status, done.status, done.document["findings"], done.document["warnings"]) == (0, 0, [], []), done.out
    assert done.out.startswith(alone.out)
    assert done.document["checked"] > 80
    assert done.document["share_checked"] > 0.9
    assert "dropout" not in unchecked(done)


def test_a_users_own_function_is_checked_unless_its_gradient_is_made_up_on_purpose(tmp_path):
    done = audit(PROGRAMS / "functions.py", "--save", tmp_path)
    assert (done.status, named(done)) == (1, marked(PROGRAMS / "functions.py")), done.out + done.err
    findings = {each["op"]: each for each in done.document["findings"]}
    assert findings["MeanSquare"]["errors"]["x.grad"] == pytest.approx(0.5, abs=0.01)
    assert [each["known"] for each in findings.values()] == [None] * 4
    assert {"Reversed (backward)", "Clipped (backward)", "Spike (backward)"} == unchecked(done).keys()
    assert set(run(tmp_path, "--env", SMALL_TORCH).verdicts.values()) == {"reproduced"}


LIBRARY = """from __future__ import annotations
import logging, typing, torch
from . import helpers
if typing.TYPE_CHECKING:
    from torch import Tensor
log = logging.getLogger(__name__)
class Running(torch.autograd.Function):
    @staticmethod
    def forward(ctx: typing.Any, x: Tensor | None) -> Tensor:
        log.debug("summing")
        return torch.from_numpy(helpers.running(x.detach().numpy()))
    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, gradient):
        return torch.from_numpy(helpers.running(gradient.numpy()))
"""


def test_a_function_from_the_programs_own_package_is_copied_with_what_it_uses(tmp_path):
    (package := tmp_path / "my project/ops").mkdir(parents=True)
    write(package, LIBRARY, "__init__.py")
    write(package, "def running(values):\n    return values.cumsum(-1)\n", "helpers.py")
    source = (
        "\ufeffimport ops, torch\r\nops.Running.apply(torch.randn(9, requires_grad=True)).square().sum().backward()"
    )
    done = audit(write(package.parent, source))
    assert (done.status, [(each["op"], each["line"]) for each in done.document["findings"]]) == (1, [("Running", 2)])


SET_AS_IT_RUNS = """import torch
class Config:
    scale = 3.0
def counted(x):
    counted.calls += 1
    return x
counted.calls = 0
class Right(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: counted(x) * Config.scale)
    backward = staticmethod(lambda ctx, gradient: gradient * 2)
class Wrong(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: counted(x) * Config.scale)
    backward = staticmethod(lambda ctx, gradient: gradient * 3)
Config.scale = 2.0
x = Right.apply(torch.randn(9, requires_grad=True))
Wrong.apply(x).square().sum().backward()  # wrong: Wrong backward
"""


def test_a_function_is_checked_with_the_attributes_that_the_program_has_set(tmp_path):
    done = audit(write(tmp_path, SET_AS_IT_RUNS), "--save", tmp_path / "found")
    assert (done.status, named(done)) == (1, marked(tmp_path / "program.py")), done.out + done.err
    assert "# observed" in next((tmp_path / "found").iterdir()).read_text()


CUSTOM_OPERATOR = """import torch
@torch.library.custom_op("mine::cube", mutates_args=())
def cube(x: torch.Tensor) -> torch.Tensor:
    return x**3
def keep(ctx, inputs, output):
    ctx.save_for_backward(inputs[0])
def slope(ctx, gradient):
    return gradient * 2 * ctx.saved_tensors[0] ** 2
cube.register_autograd(slope, setup_context=keep)
cube(torch.randn(30, requires_grad=True)).sum().backward()  # wrong: cube backward
"""
PYLAYER = """import paddle
class Square(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x
    @staticmethod
    def backward(ctx, gradient):
        return gradient * ctx.saved_tensor()[0]
Square.apply(paddle.nn.Linear(3, 4)(paddle.randn([5, 3]))).mean().backward()  # wrong: Square backward
"""
K2 = """import k2, torch
k2.swoosh_l(torch.randn(5, 8, dtype=torch.float64))  # wrong: swoosh_l forward
k2.index_select(torch.rand(9, requires_grad=True), torch.tensor([0, -1, 3], dtype=torch.int32)).sum().backward()
torch.rand(5, 1).expand(5, 9).median(dim=1)  # wrong: median forward
"""


@pytest.mark.parametrize(
    ("env", "source"),
    [
        extended("torch-latest", CUSTOM_OPERATOR, id="custom_op"),
        extended("paddle-latest", PYLAYER, id="PyLayer"),
        pytest.param(SMALL_PADDLE, PYLAYER, id="an older PyLayer"),
        extended("k2-1.23.4", K2, id="k2"),
    ],
)
def test_an_extension_is_checked(tmp_path, env, source):
    done = audit(write(tmp_path, source), env=env)
    assert (done.status, named(done)) == (1, marked(tmp_path / "program.py")), done.out + done.err


ACCIDENTS = {
    "torch-1.12.1": """import torch
image = torch.arange(256, dtype=torch.uint8).repeat(2)
torch.div(image, 255, rounding_mode="trunc")  # warned
torch.rand(10, 10).long()  # warned
torch.zeros(10, dtype=torch.int32)[:] = torch.rand(10)  # warned
torch.arange(1000) // 7, torch.tensor([3, 5, 7, 9]) // 1000, image / 255
(torch.rand(100) * 255).byte(), (torch.rand(100) > 0.5).float().long()
""",
    "jittor-1.3.8.5": """import jittor as jt
parameter = jt.ones((1, 2, 2), "float32")
loss = (jt.nn.bmm(jt.ones((1, 2, 2), "float32"), parameter) * jt.ones((1, 2, 2), "float64")).sum()
jt.grad(loss, parameter)  # warned
""",
}


@pytest.mark.parametrize("env", [SMALL_TORCH, extended("jittor-1.3.8.5")])
def test_a_dtype_accident_is_a_warning_and_leaves_the_status_alone(tmp_path, env):
    done = audit(write(tmp_path, ACCIDENTS[env]), env=env)
    lines = [number for number, line in enumerate(ACCIDENTS[env].splitlines(), 1) if "# warned" in line]
    assert (done.status, [each["line"] for each in done.document["warnings"]]) == (0, lines), done.out + done.err


def test_a_script_holds_none_of_the_programs_values(tmp_path):
    source = "import torch\ntorch.tensor([[0.31337], [0.42424]]).expand(2, 9).median(dim=1)"
    done = audit(write(tmp_path, source), "--save", tmp_path / "found")
    (script,) = (tmp_path / "found").iterdir()
    assert done.document["findings"][0]["script"] == str(script)
    assert not re.search("3133|4242", script.read_text())


CRASHES_WHEN_CHECKED = """import os, torch
class Fragile(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        if x.dtype == torch.float64:
            os.abort()
        return x + 1
print(Fragile.apply(torch.rand(3) * 2).shape)
"""


def test_a_check_that_crashes_neither_ends_the_program_nor_is_a_finding(tmp_path):
    done = audit(write(tmp_path, CRASHES_WHEN_CHECKED))
    assert (done.status, done.out.splitlines()[0]) == (3, "torch.Size([3])")
    assert ("crashed" in unchecked(done)["Fragile"], done.document["findings"]) == (True, [])


@pytest.mark.parametrize(
    ("source", "told", "found"),
    [
        (f"import torch\n{MEDIAN}\n1 / 0", "failed with status 1", 1),
        (f"import os, torch\n{MEDIAN}\nos.abort()", "failed with status 134", 1),
        ("print('no framework')", "Nothing could be checked", 0),
        ("import torch\nx = torch.ones(3)\nfor _ in range(9):\n    torch.poisson(x)", "under half", 0),
    ],
    ids=["raises", "dies", "idle", "mostly random"],
)
def test_a_failed_or_unchecked_program_is_not_green(tmp_path, source, told, found):
    done = audit(write(tmp_path, source))
    assert (done.status, len(done.document["findings"]), done.document["complete"]) == (3, found, False)
    assert told in done.out
    assert "worker" not in done.err  # its traceback is the program's own


SPAWNS = f"""import multiprocessing, torch
def fork():
    {MEDIAN}
def spawn():
    {MEDIAN}
if __name__ == "__main__":
    torch.ones(2) + 1
    for method in "fork", "spawn":
        process = multiprocessing.get_context(method).Process(target=globals()[method])
        process.start(), process.join()
        assert process.exitcode == 0
"""


def test_a_fork_and_a_spawned_process_are_both_watched(tmp_path):
    done = audit(write(tmp_path, SPAWNS))
    lines = sorted(place["line"] for each in done.document["findings"] for place in each["places"])
    assert (done.status, lines, None in unchecked(done)) == (1, [3, 5], False), done.out + done.err


@pytest.mark.extended
def test_a_release_that_cannot_be_watched_says_so(tmp_path):
    done = audit(write(tmp_path, "import torch\ntorch.ones(2) + 1"), env="torch-1.2.0")
    assert (done.status, "older than 1.12" in done.out) == (3, True), done.out


def test_a_fault_in_the_watcher_is_broken_and_the_program_goes_on(tmp_path):
    planting = "sys.modules['tensorcase_worker.recorder.agent.summaries'].of = None"
    source = f"import sys, torch\ntorch.ones(2) + 1\n{planting}\n"
    done = audit(write(tmp_path, source + "print(torch.ones(2) * 3)"))
    assert (done.status, done.out.splitlines()[0]) == (3, "tensor([3., 3.])")
    assert "tensorcase itself failed" in done.out
    assert "TypeError" in done.out


ENDLESS = f"""import os, pathlib, torch
try:
    while True:
        {MEDIAN}
        pathlib.Path("pid").write_text(str(os.getpid()))
finally:
    print("tidied up")
"""


def test_a_budget_stops_the_program_in_an_orderly_way(tmp_path):
    done = audit(write(tmp_path, ENDLESS), "--budget", "0.5", cwd=tmp_path)
    assert (done.status, done.document["stopped"]) == (1, True), done.out + done.err
    assert "tidied up" in done.out


def test_an_interrupt_ends_the_program_and_says_that_the_results_are_incomplete(tmp_path):
    command = [*COMMAND, "audit", write(tmp_path, ENDLESS), "--env", SMALL_TORCH]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        seen = []
        wait_until(lambda: (tmp_path / "pid").exists() and (seen.append((tmp_path / "pid").read_text()) or seen[-1]))
        process.send_signal(signal.SIGINT)
        assert "incomplete" in process.communicate()[0]
    assert (process.returncode, is_running(int(seen[-1]))) == (130, False)


def test_a_module_is_run_with_its_arguments(tmp_path):
    tests = write(tmp_path, f"import torch\ndef test_it():\n    {MEDIAN}\n", "test_mine.py")
    results = tmp_path / "results.json"
    done = tensorcase("audit", "-m", "pytest", "--env", SMALL_TORCH, "--json", results, "--", "-q", tests, cwd=tmp_path)
    (finding,) = json.loads(results.read_text())["findings"]
    assert (done.status, finding["file"], finding["line"]) == (1, str(tests), 3)


def test_a_notebook_is_told_by_its_cell(tmp_path):
    cells = [{"cell_type": "code", "source": [text]} for text in ("import torch", f"print(1)\n{MEDIAN}")]
    done = audit(write(tmp_path, json.dumps({"nbformat": 4, "cells": cells}), "a.ipynb"))
    assert (done.status, "a.ipynb, cell 2, line 2" in done.out) == (1, True), done.out


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--env", SMALL_TORCH], "name a script"),
        (["program.py"], "say where the program runs"),
        (["program.py", "--env", SMALL_TORCH, "--budget", "0"], "--budget is 0"),
        (["program.py", "--env", SMALL_TORCH, "--save", "program.py"], "cannot make it a folder"),
        (["missing.py", "--env", SMALL_TORCH], "missing.py"),
    ],
)
def test_bad_usage_is_refused_before_the_program_runs(tmp_path, arguments, told):
    write(tmp_path, "print('it ran')")
    done = tensorcase("audit", *arguments, cwd=tmp_path)
    assert (done.status, done.out, told in done.err) == (2, "", True), done.err
