import ast
import json
from pathlib import Path

import pytest

from helpers import (
    CHECKOUT,
    COMMAND,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    TORCH,
    call,
    extended,
    run,
    tensorcase,
    with_json,
)


def capture(script, *options, env=SMALL_TORCH, **variables):
    place = [] if "--python" in options else ["--env", env]
    return with_json(*COMMAND, "capture", script, *place, *options, **variables)


def in_its_tier(program, env, *more):
    return (pytest.param if env == SMALL_TORCH else extended)(program, env, *more)


def planted(script, mark="# planted"):
    (line,) = [number for number, text in enumerate(Path(script).read_text().splitlines(), 1) if mark in text]
    return {"file": str(script), "line": line}


def at_fault(done):
    return [(each["dtype"], each["shape"]) for each in done.document["operands"] if each["at_fault"]]


def write(folder, source):
    (folder / "script.py").write_text(source)
    return folder / "script.py"


# program: (its founding release, the operator, the operand at fault, the known case)
PROGRAMS = {
    "images_torch": ("torch-1.2.0", "sub", ("uint8", [16, 16]), "collagen-68-inplace-sub"),
    "table_torch": ("torch-1.12.1", "cross_entropy", ("int32", [8]), "autogluon-2777-int32-labels"),
    "segments_paddle": ("paddle-2.5.1", "conv2d", ("uint8", [8, 3, 24, 24]), "paddleseg-3471-uint8-conv"),
    "lattices_k2": ("k2-1.14", "get_arc_post", ("float32", [65]), "k2-969-arc-post"),
    "signals_jittor": ("jittor-1.3.8.5", "bitwise_and", ("float32", [8, 12]), None),
}
FIXED = "lattices_k2"  # its failure is a bug of k2's, which 1.16 mended


@pytest.mark.parametrize(
    ("program", "env", "op", "fault", "known"),
    [
        pytest.param("segments_paddle", SMALL_PADDLE, *PROGRAMS["segments_paddle"][1:]),
        *(in_its_tier(name, *rest) for name, rest in PROGRAMS.items()),
        *(
            extended(name, NEWEST[name.partition("_")[2]], *rest[1:])
            for name, rest in PROGRAMS.items()
            if name != FIXED
        ),
    ],
)
def test_a_training_program_becomes_a_short_case_with_its_mistake_named(tmp_path, program, env, op, fault, known):
    script = CHECKOUT / f"tests/commands/captured/{program}.py"
    done = capture(script, "--save", tmp_path / "case.py", env=env)
    assert (done.status, done.document["op"], at_fault(done)) == (0, op, [fault]), done.out
    assert done.document["origin"] == planted(script)
    assert done.document["matches"][:1] == [known] * bool(known)
    code = ast.unparse(ast.parse((tmp_path / "case.py").read_text()))
    assert len([line for line in code.splitlines() if line]) <= 30
    assert "label_smoothing" not in code  # a default, which older releases lack
    assert run(done.document["script"], "--env", env).result["verdict"] == "reproduced"


@pytest.mark.extended
def test_a_program_whose_bug_has_been_mended_succeeds_on_the_newest_release():
    done = capture(CHECKOUT / f"tests/commands/captured/{FIXED}.py", env=NEWEST["k2"])
    assert (done.status, "succeeded" in done.out) == (1, True), done.out


@pytest.mark.extended
@pytest.mark.parametrize(
    ("framework", "source", "op", "remedy"),
    [
        (
            "torch",
            "torch.nn.Embedding(5, 4, padding_idx=0)\n"
            "model = torch.nn.LazyLinear(2)\noptimizer = torch.optim.Adam(model.parameters())\n"
            "rows = np.ones((8, 4))  # planted\nmodel(torch.from_numpy(rows))",
            "linear",
            "Cast input to float32",
        ),
        (
            "torch",
            "x = torch.zeros(4, dtype=torch.uint8)  # planted\nx.masked_fill(x == 0, float('nan'))",
            "masked_fill",
            "Cast input to float32",
        ),
        (
            "paddle",
            "model = paddle.nn.Linear(4, 2)\nrows = np.arange(32).reshape(8, 4)  # planted\n"
            "model(paddle.to_tensor(rows))",
            "linear",
            "Cast x to float32",
        ),
        (
            "k2",
            "import torch\norder = np.array([1, 0])  # planted\n"
            "k2.index_select(torch.ones(3), torch.from_numpy(order))",
            "index_select",
            "Cast index to int32",
        ),
        (
            "torch",
            "rows = torch.ones(32, 8)  # planted\ntorch._int_mm(rows, torch.ones(8, 8, dtype=torch.int8))",
            "int_mm",
            "to int8",
        ),
    ],
    ids=["optimizer", "nan", "parameters", "indices", "private"],
)
def test_an_everyday_mistake_is_captured_on_the_newest_release(tmp_path, framework, source, op, remedy):
    script = write(tmp_path, f"import numpy as np\nimport {framework}\n{source}\n")
    done = capture(script, env=NEWEST[framework])
    assert (done.status, done.document["op"], done.document["origin"]) == (0, op, planted(script)), done.out
    assert remedy in done.out


# program: (the releases, the operator, its stage, the operand at fault)
MISTAKES = {
    "custom_backward": ([TORCH, NEWEST["torch"]], "view", "backward", "input"),
    "compiled": ([NEWEST["torch"]], "conv1d", "forward", "input"),
    "autocast_result": ([NEWEST["torch"]], "numpy", "forward", "input"),
    "under_autocast": ([SMALL_TORCH], "linear", "forward", "input"),
    "step_after_cast": ([NEWEST["torch"]], "foreach_lerp", "forward", "tensors1"),
    "step_channels_last": ([SMALL_TORCH], "view", "forward", "input"),
    "step_paddle": ([NEWEST["paddle"]], "adam", "forward", "param"),
    "custom_backward_paddle": ([NEWEST["paddle"]], "matmul", "backward", "x"),
    "late_branch": ([TORCH], "linear", "forward", "input"),
}


@pytest.mark.parametrize(
    ("program", "env"), [in_its_tier(name, env) for name, (envs, *_) in MISTAKES.items() for env in envs]
)
def test_a_mistake_is_followed_through_the_frameworks_machinery(program, env):
    script, (_, op, stage, operand) = CHECKOUT / f"tests/commands/captured/{program}.py", MISTAKES[program]
    done = capture(script, env=env)
    found = done.document
    assert (done.status, found["op"], found["stage"], found["origin"]) == (0, op, stage, planted(script)), done.out
    assert [each["name"] for each in found["operands"] if each["at_fault"]] == [operand]
    assert (found["call"], found["matches"]) == (planted(script, "# fails"), [])
    assert ("from autocast" in done.out) == (program == "autocast_result")


def test_an_array_from_a_statement_that_was_passed_over_is_blamed_on_no_other(tmp_path):
    source = (
        "import numpy as np, torch\n"
        "for make in [torch.ones] * 50 + [np.ones]:\n"
        "    rows = make((2, 2))\n"
        "    if make is np.ones:\n"
        "        rows = torch.from_numpy(rows + 1)\n"
        "    torch.ones(2, 2) @ rows\n"
    )
    done = capture(write(tmp_path, source))
    assert (done.status, done.document["origin"], "cannot be told" in done.out) == (0, None, True), done.out


def test_the_second_run_shows_progress_and_watches_only_what_the_failure_needs(tmp_path):
    source = (
        "import sys, time, torch\n"
        "def step(x):\n"
        "    return x * 2, sys._getframe().f_trace\n"
        "for _ in range(100):\n"
        "    y, tracer = step(torch.ones(2, requires_grad=True))\n"
        "assert tracer is None and not y._backward_hooks\n"
        "time.sleep(5 if sys.gettrace() else 0)\n"
        "y + torch.ones(3)\n"
    )
    done = capture(write(tmp_path, source))
    assert (done.status, done.document["op"], " s: " in done.err) == (0, "add", True), done.out + done.err


@pytest.mark.extended
@pytest.mark.parametrize(
    ("source", "known"),
    [
        ("torch.ones(2, 3).byte().mul_(torch.ones(2, 3))", []),
        ("x = torch.ones(2, 3).byte()\nx -= torch.ones(2, 3)", ["collagen-68-inplace-sub"]),
        ("x = torch.ones(2, 3, 4, requires_grad=True)\nx.permute(2, 0, 1).view(-1).sum().backward()", []),
    ],
    ids=["another operator", "another spelling", "a misuse with a bug's message"],
)
def test_a_known_case_is_named_only_if_it_fails_in_the_same_call(tmp_path, source, known):
    done = capture(write(tmp_path, f"import torch\n{source}\n"), env=TORCH)
    assert (done.status, done.document["matches"], "Known case" in done.out) == (0, known, bool(known)), done.out


SUITE = """import unittest
import numpy as np
import torch


class TestModel(unittest.TestCase):
    def test_a_plain_failure(self):
        assert 1 == 2

    def test_an_expected_refusal(self):
        self.assertRaises(RuntimeError, lambda: torch.ones(2) + torch.ones(3))

    def test_rows(self):
        rows = np.ones((3, 4))  # planted
        torch.nn.Linear(4, 2)(torch.from_numpy(rows))
"""


@pytest.mark.parametrize(("runner", "env"), [("pytest", SMALL_TORCH), extended("unittest", TORCH)])
def test_a_failure_that_a_test_runner_catches_is_captured(tmp_path, runner, env):
    (script := tmp_path / "test_model.py").write_text(SUITE)
    done = with_json(*COMMAND, "capture", "-m", runner, "--env", env, cwd=tmp_path)
    assert (done.status, done.document["op"], done.document["origin"]) == (0, "linear", planted(script)), done.out
    assert done.document["test"].endswith("test_rows")


def test_an_installed_module_that_catches_the_failure_and_exits_is_captured(tmp_path, launcher):
    (script := tmp_path / "site-packages/trainer/__main__.py").parent.mkdir(parents=True)
    script.write_text(
        "import sys, numpy, torch\nrows = numpy.ones((3, 4))  # planted\n"
        "try:\n    torch.ones(2, 3) @ torch.from_numpy(rows)\nexcept RuntimeError:\n    sys.exit(2)\n"
    )
    done = capture("-m", "trainer", "--python", launcher(SMALL_TORCH), PYTHONPATH=str(script.parents[1]))
    assert (done.status, done.document["op"], done.document["origin"]) == (0, "matmul", planted(script)), done.out


def test_a_place_in_a_notebook_is_named_by_its_cell(tmp_path):
    sources = ["import numpy as np, torch", "n = 4\nrows = np.ones((3, n))", "torch.ones(2, 3) @ torch.tensor(rows)"]
    script = tmp_path / "model.ipynb"
    script.write_text(json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]}))
    done = capture(script)
    assert done.document["origin"] == {"file": str(script), "cell": 2, "line": 2}, done.out
    assert f"called at {script}, cell 3, line 1" in done.out
    assert "cell 2, line 2\n    rows = np.ones((3, n))" in done.out


@pytest.mark.parametrize(
    ("planting", "told"),
    [
        ("torch.Tensor.shape = property(lambda self: 1 / 0)", "tensorcase itself failed"),
        ("assert sys.gettrace() is None", "fails in another way"),
    ],
)
def test_a_fault_of_the_watcher_is_no_answer(tmp_path, planting, told):
    source = f"import sys, torch\nx = torch.ones(2)\n{planting}\nx + torch.ones(3)\n"
    done = capture(write(tmp_path, source))
    assert (done.status, told in done.err, done.document["complete"]) == (3, True, False), done.out + done.err


def test_a_file_of_which_python_would_run_nothing_is_refused(tmp_path):
    done = tensorcase("capture", write(tmp_path, "def test_it():\n    1 / 0"), "--env", SMALL_TORCH)
    assert (done.status, "would run nothing" in done.err) == (2, True), done.err


def test_a_native_backward_failure_names_its_operator_and_where_the_layout_came_from(tmp_path):
    script = write(
        tmp_path,
        "import torch\n"
        "scores = torch.full((2, 40, 50, 3), 0.123456, requires_grad=True)\n"
        "scores = scores.permute(0, 3, 1, 2)  # planted\n"
        "loss = torch.nn.NLLLoss()(scores - 1, torch.tensor([[[torch.tensor(1)] * 50] * 40] * 2))\n"
        "(2 * loss).backward()\n",
    )
    done = capture(script)
    assert (done.document["op"], done.document["stage"], done.document["origin"]) == (
        "nll_loss",
        "backward",
        planted(script),
    )
    assert done.document["operands"][0]["strides"] == [6000, 1, 150, 3]
    assert "0.123" not in done.document["source"]


def test_a_mistake_inside_an_installed_library_is_named(tmp_path, launcher):
    library = tmp_path / "site-packages/imaging.py"
    library.parent.mkdir()
    library.write_text("import numpy as np\n\n\ndef blur(image):\n    return image @ np.eye(len(image))  # planted\n")
    source = "import imaging, numpy, torch\nx = imaging.blur(numpy.ones((4, 4), 'float32'))\n"
    script = write(tmp_path, source + "torch.nn.Linear(4, 2)(torch.from_numpy(x)[None][0])\n")
    done = capture(script, "--python", launcher(SMALL_TORCH), PYTHONPATH=str(library.parent))
    assert (at_fault(done), done.document["origin"]) == ([("float64", [4, 4])], planted(library)), done.out


@pytest.mark.extended
def test_the_last_call_before_a_crash_is_named(tmp_path):
    done = capture(write(tmp_path, "import torch\nx = torch.ones(5).long()\nx.div_(0.25)\n"), env=TORCH)
    assert (done.status, done.document["op"]) == (0, "div")
    assert "died of SIGFPE" in done.out


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("import torch\ntry:\n    torch.ones(2) + torch.ones(3)\nexcept RuntimeError:\n    pass", "succeeded"),
        ("import torch\nopen('absent.csv')", "FileNotFoundError, which is not a tensor's"),
        ("import torch, sys\nsys.exit(4)", "exit with status 4"),
        ("import torch\ntry:\n    torch.ones(2) + torch.ones(3)\nexcept RuntimeError:\n    int('x')", "not in a call"),
        ("import torch\nassert torch.ones(2).sum() == 3", "not in a call"),
        ("import torch\ntorch.ones(5).repeat_interleave(torch.arange(5), output_size=99)", "There is no case"),
    ],
)
def test_any_other_ending_gets_a_plain_answer_and_no_case(tmp_path, source, told):
    done = capture(write(tmp_path, source), "--save", tmp_path / "case.py")
    assert (done.status, told in done.out, done.document["script"]) == (1, True, None), done.out
    assert not (tmp_path / "case.py").exists()


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("torch.ones(30)[torch.tensor([4, 737, 2])]", "index: it holds a value that is too large"),
        ("F.nll_loss(torch.rand(3, 9), torch.tensor([4, -737, 2]))", "target: it holds a negative value"),
        ("F.nll_loss(torch.rand(3, 9), torch.tensor([-100, 737, 2]))", "target: it holds a value that is too large"),
        ("F.binary_cross_entropy(torch.tensor([0.5, torch.nan]), torch.ones(2))", "input: it holds NaN"),
        ("torch.linalg.cholesky(torch.ones(4, 4))", "the call takes an identity matrix"),
        ("torch.view_as_complex(torch.ones(4, 3)[:, :2])", "contiguous copy"),
    ],
)
def test_a_failure_that_needs_values_or_exact_strides_gets_a_case_without_them(tmp_path, line, told):
    done = capture(write(tmp_path, f"import torch, torch.nn.functional as F\n{line}\n"))
    assert (done.status, told in done.out) == (0, True), done.out + done.err
    assert "737" not in done.document["source"]


def test_a_known_case_is_recognised_in_other_dtypes(tmp_path):
    done = capture(write(tmp_path, "import torch\ntorch.ones(1, 5).t().contiguous().view(torch.int16)\n"))
    assert done.document["matches"] == ["pytorch-159932-view-dtype-single-column"], done.out


def test_the_script_keeps_its_folder_arguments_and_variables(tmp_path):
    write(tmp_path, "import os, sys\nprint(os.getcwd(), sys.argv[1:], os.environ['MINE'], os.environ['HOME'])")
    done = call(
        *COMMAND, "capture", "script.py", "--env", SMALL_TORCH, "--", "--epochs", "$1", cwd=tmp_path, MINE="a b"
    )
    assert f"{tmp_path} ['--epochs', '$1'] a b {Path.home()}" in done.out


def test_save_never_overwrites(tmp_path):
    script = write(tmp_path, "pass")
    done = tensorcase("capture", script, "--env", SMALL_TORCH, "--save", script)
    assert (done.status, "would be overwritten" in done.err) == (2, True)
