import ast
from pathlib import Path

import pytest

from helpers import CHECKOUT, COMMAND, TORCH, call, run, tensorcase, with_json


def capture(script, *options, env=TORCH, **variables):
    place = [] if "--python" in options else ["--env", env]
    return with_json(*COMMAND, "capture", script, *place, *options, **variables)


def planted(script):
    (line,) = [number for number, text in enumerate(Path(script).read_text().splitlines(), 1) if "# planted" in text]
    return {"file": str(script), "line": line}


def at_fault(done):
    return [(each["dtype"], each["shape"]) for each in done.document["operands"] if each["at_fault"]]


def write(folder, source):
    (folder / "script.py").write_text(source)
    return folder / "script.py"


@pytest.mark.parametrize(
    ("program", "env", "op", "fault", "known"),
    [
        ("images_torch", "torch-1.2.0", "sub", ("uint8", [16, 16]), "collagen-68-inplace-sub"),
        ("table_torch", "torch-1.12.1", "cross_entropy", ("int32", [8]), "autogluon-2777-int32-labels"),
        ("segments_paddle", "paddle-2.5.1", "conv2d", ("uint8", [8, 3, 24, 24]), "paddleseg-3471-uint8-conv"),
        ("lattices_k2", "k2-1.14", "get_arc_post", ("float32", [65]), "k2-969-arc-post"),
        pytest.param(
            "signals_jittor", "jittor-1.3.8.5", "bitwise_and", ("float32", [8, 12]), None, marks=pytest.mark.long
        ),
    ],
)
def test_a_training_program_becomes_a_short_case_with_its_mistake_named(tmp_path, program, env, op, fault, known):
    script = CHECKOUT / f"tests/programs/{program}.py"
    done = capture(script, "--save", tmp_path / "case.py", env=env)
    assert (done.status, done.document["op"], at_fault(done)) == (0, op, [fault]), done.out
    assert done.document["origin"] == (None if env.startswith("k2") else planted(script))
    assert done.document["matches"][:1] == [known] * bool(known)
    code = ast.unparse(ast.parse((tmp_path / "case.py").read_text()))
    assert len([line for line in code.splitlines() if line]) <= 30
    assert "label_smoothing" not in code  # a default, which older releases lack
    assert run(done.document["script"], "--env", env).result["verdict"] == "reproduced"


def test_a_native_backward_failure_names_its_operator_and_where_the_layout_came_from(tmp_path):
    script = write(
        tmp_path,
        "import torch\n"
        "scores = torch.full((2, 40, 50, 3), 0.123456, requires_grad=True)\n"
        "scores = scores.permute(0, 3, 1, 2)  # planted\n"
        "loss = torch.nn.NLLLoss()(scores - 1, torch.tensor([[[torch.tensor(1)] * 50] * 40] * 2))\n"
        "(2 * loss).backward()\n",
    )
    done = capture(script, env="torch-1.12.1")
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
    done = capture(script, "--python", launcher(), PYTHONPATH=str(library.parent))
    assert (at_fault(done), done.document["origin"]) == ([("float64", [4, 4])], planted(library)), done.out


def test_the_last_call_before_a_crash_is_named(tmp_path):
    done = capture(write(tmp_path, "import torch\nx = torch.ones(5).long()\nx.div_(0.25)\n"))
    assert (done.status, done.document["op"]) == (0, "div")
    assert "died of SIGFPE" in done.out


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("import torch\ntry:\n    torch.ones(2) + torch.ones(3)\nexcept RuntimeError:\n    pass", "succeeded"),
        ("import torch\nopen('absent.csv')", "FileNotFoundError, which is not a tensor's"),
        ("import torch, sys\nsys.exit(4)", "exit with status 4"),
        ("import torch\ntry:\n    torch.ones(2) + torch.ones(3)\nexcept RuntimeError:\n    int('x')", "not in a call"),
        ("import torch\ntorch.ones(3)[torch.tensor([7])]", "the cause may be in their values"),
    ],
)
def test_any_other_ending_gets_a_plain_answer_and_no_case(tmp_path, source, told):
    done = capture(write(tmp_path, source), "--save", tmp_path / "case.py")
    assert (done.status, told in done.out, done.document["script"]) == (1, True, None), done.out
    assert not (tmp_path / "case.py").exists()


def test_the_script_keeps_its_folder_arguments_and_variables(tmp_path):
    write(tmp_path, "import os, sys\nprint(os.getcwd(), sys.argv[1:], os.environ['MINE'], os.environ['HOME'])")
    done = call(*COMMAND, "capture", "script.py", "--env", TORCH, "--", "--epochs", "$1", cwd=tmp_path, MINE="a b")
    assert f"{tmp_path} ['--epochs', '$1'] a b {Path.home()}" in done.err


def test_save_never_overwrites(tmp_path):
    script = write(tmp_path, "pass")
    done = tensorcase("capture", script, "--env", TORCH, "--save", script)
    assert (done.status, "would be overwritten" in done.err) == (2, True)
