"""A user's file of operators. The sweep is green only if it looked, and understood what it saw."""

import re
import shutil

import pytest

from declarations import WRONG, declare
from helpers import (
    BUGGY,
    MINE,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    at_most,
    call,
    extended,
    pytest_command,
    run,
    sweep,
    tensorcase,
    with_json,
)

BODY = '''\
from __future__ import annotations

import dataclasses

import torch
from sibling import FACTOR

F = np = "not the usual ones"


def compute(x: torch.Tensor) -> torch.Tensor:
    """Wrong, like the others that share its code."""
    return x * FACTOR


result = trigger = control = to_numpy = out = device = spread = compute


@dataclasses.dataclass
class Output:
    value: torch.Tensor
    note: str = "a string"


class Forgets(torch.autograd.Function):
    @staticmethod
    def forward(context, x, y):
        return x * y

    @staticmethod
    def backward(context, gradient):
        return None, None


def unless_contiguous(x, change):
    return x * 2 if x.is_contiguous() else change(x * 2)


def shifted(x):
    return unless_contiguous(x, lambda y: y + 1)
'''
# operator: (its fields, the property of its one finding)
OPERATORS = {
    "named-compute": ({"call": "compute(x)", "arguments": "x=real(n, grad=False)", "numpy": "x + x"}, "agreement"),
    "named-like-ours": ({"call": "result(trigger(control(to_numpy(out(device(spread(x)))))))", **WRONG}, "agreement"),
    "operands-like-ours": (
        {
            "arguments": "result=real(n), gradient=real(n, grad=False), out=real(n, grad=False), dtype=pick(1, 2)",
            "call": "compute(result) + gradient + out + dtype",
            "numpy": "2 * result + gradient + out + dtype",
        },
        "agreement",
    ),
    "no-gradient": ({"call": "Forgets.apply(x, 2)"}, "gradient"),
    "nan-gradient": ({"call": "x + (x * 0).sqrt()"}, "gradient"),
    "detaches": ({"call": "x.detach() * 2"}, "gradient"),
    "detaches-one": ({"arguments": "x=real(n), y=real(n)", "call": "x * y.detach()"}, "gradient"),
    "rank-by-layout": ({"call": "unless_contiguous(x, lambda y: y[None])"}, "layout"),
    "dtype-by-layout": ({"call": "unless_contiguous(x, lambda y: y.double())"}, "layout"),
    "parts-by-layout": ({"call": "unless_contiguous(x, lambda y: (y, y))"}, "layout"),
    "gives-dict": ({"call": "dict(value=shifted(x), nothing=None)"}, "layout"),
    "gives-nested": ({"call": "x + 0, [dict(inner=shifted(x))]"}, "layout"),
    "gives-object": ({"call": "Output(shifted(x))"}, "layout"),
    "gives-sparse": ({"arguments": "x=real(n, grad=False)", "call": "shifted(x).to_sparse()"}, "layout"),
    "flat-and-detached": ({"call": "x.detach().floor()"}, None),
    "sound-dict": ({"call": "dict(a=x * 2, kind=x.dtype)", "numpy": "dict(a=x + x)"}, None),
}


@pytest.fixture(scope="module", params=[SMALL_TORCH, extended(NEWEST["torch"])])
def swept(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("operators")
    file = declare(folder / "mine/my ops.py", BODY, **{name: fields for name, (fields, _) in OPERATORS.items()})
    (folder / "mine/sibling.py").write_text("FACTOR = 3")
    done = sweep("--env", request.param, "--operators", file, *at_most(3000), "--save", folder / "found")
    assert sorted(path.name for path in file.parent.iterdir()) == ["my ops.py", "sibling.py"]
    shutil.rmtree(file.parent)
    return request.param, folder / "found", done


@pytest.mark.parametrize("op", OPERATORS)
def test_a_wrong_operator_has_one_finding_and_a_right_one_none(swept, op):
    done = swept[2]
    found = [each["property"] for each in done.document["findings"] if each["op"] == op]
    assert (done.status, found) == (1, [OPERATORS[op][1]] if OPERATORS[op][1] else []), done.out


def test_the_saved_scripts_reproduce_without_the_users_files(swept):
    env, found, done = swept
    again = run(found, "--env", env)
    assert list(again.verdicts.values()) == ["reproduced"] * len(done.document["findings"]), again.out


@pytest.mark.parametrize(
    ("env", "framework"),
    [
        (SMALL_PADDLE, "paddlepaddle"),
        extended("paddle-2.5.1", "paddlepaddle"),
        extended(NEWEST["paddle"], "paddlepaddle"),
        extended(NEWEST["k2"], "k2"),
        extended(NEWEST["jittor"], "jittor"),
    ],
)
def test_a_missing_gradient_is_found_in_each_framework(tmp_path, env, framework):
    file = declare(tmp_path / "mine.py", "", framework, double={"call": "x.detach() * 2"})
    done = sweep("--env", env, "--operators", file, *at_most(100))
    assert {each["property"] for each in done.document["findings"]} == {"gradient"}, done.out


def test_torchscript_finds_the_source_of_a_file_in_a_package_that_reads_its_data(tmp_path):
    body = (
        "import pathlib, torch\nfrom .tools import read\nFACTOR = read(pathlib.Path(__file__).with_name('factor'))\n"
        "@torch.jit.script\ndef scale(x, factor: int):\n    return x * factor\n"
    )
    file = declare(tmp_path / "kernels/operator.py", body, double={"call": "scale(x, FACTOR)", **WRONG})
    for name, text in {
        "__init__.py": "",
        "tools.py": "read = lambda path: int(path.read_text())",
        "factor": "3",
    }.items():
        (file.parent / name).write_text(text)
    done = sweep("--env", SMALL_TORCH, "--operators", file, *at_most(100))
    assert [each["property"] for each in done.document["findings"]] == ["agreement"], done.out


@pytest.mark.parametrize(
    ("fields", "status", "told"),
    [
        (
            {"numpy": "np.multipy(x, 2)"},
            2,
            "operators.double.numpy: np.multipy is not defined. Did you mean np.multiply",
        ),
        ({"in-place": "dobule(x)"}, 2, "operators.double.in-place: dobule is not defined"),
        ({"out": "torch.mul(y, 2, out=out)"}, 2, "operators.double.out: y is not defined"),
        ({"call": "dubble(x)"}, 2, "operators.double.call: dubble is not defined"),
        ({"inplace": "x.mul_(2)"}, 2, "operators.double.inplace: no such field. Did you mean in-place"),
        (
            {"in-place": "x.mull_(2)"},
            3,
            "double.in-place never ran: AttributeError: 'Tensor' object has no attribute 'mull_'",
        ),
        ({"numpy": "np.multiply(x)"}, 3, "double.numpy never ran: "),
        ({"numpy": "dict(value=2 * x, other=x)"}, 3, 'double.numpy never ran: it gives result["value"]'),
        ({"call": "torch.mull(x, 2)"}, 3, "double.call: AttributeError: module 'torch' has no attribute 'mull'"),
        ({"call": "None if x.numel() == 1 else x"}, 3, "holds no tensor or number to check"),
        ({"call": "x + 0, x + 0", "numpy": "x, x, x"}, 3, "double.numpy never ran: it gives result[0]"),
        ({"numpy": "None"}, 3, "double.numpy never ran: it gives None"),
        ({"numpy": "2 * x.item()"}, 3, "double.numpy never ran: (but for"),
        ({"call": "None, None"}, 3, "call: it gives (None, None)"),
        ({"call": "iter([x])"}, 3, "result is a list_iterator"),
    ],
)
def test_what_cannot_be_compared_is_never_green_and_is_named(tmp_path, fields, status, told):
    body = "def double(x):\n    return x * 2\n"
    file = declare(tmp_path / "mine.py", body, double={"call": "double(x)", **fields}, sound={"call": "double(x)"})
    done = tensorcase("sweep", "--env", SMALL_TORCH, "--operators", file, *at_most(300))
    assert (done.status, told in " ".join((done.out + done.err).split())) == (status, True), done.out + done.err


def test_a_failure_that_recurs_but_has_no_script_is_not_green_in_the_sweep_or_its_report(tmp_path):
    body = "import sys\ndef mine(x):\n    return x + (not x.is_contiguous() and not sys.argv[0].endswith('trial.py'))\n"
    (tmp_path / "mine.py").write_text(MINE + body)
    options = ["--operators", "mine.py", *at_most(100), "--json", "out.json"]
    done = tensorcase("sweep", "--env", SMALL_TORCH, *options, cwd=tmp_path)
    assert (done.status, "Failures that recur, but that no script shows" in done.out) == (3, True), done.out
    assert tensorcase("report", "out.json", "--out", "site", cwd=tmp_path).status == 3


def test_failures_that_come_and_go_do_not_hide_a_steady_one(tmp_path):
    body = """
calls = []

def mine(x):
    calls.append(x)  # so a check fails after others, and never alone
    if not x.is_contiguous() and (len(calls) > 4 or x.dtype == torch.float64):
        return x + 1
    return x + 0
"""
    (tmp_path / "mine.py").write_text(MINE.replace('"float32"', '"float32", "float64"') + "import torch" + body)
    done = sweep("--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", *at_most(300))
    assert (done.status, [each["cause"] for each in done.document["findings"]]) == (1, [["float64", "x gapped"]]), (
        done.out
    )


def test_a_crash_waits_for_cheaper_findings_and_is_examined_in_the_end(tmp_path):
    body = "import os, time\ndef slowly(x):\n    time.sleep(0.02)\n    return 3 * x\n"  # so that few checks follow
    wrong = {"arguments": "x=real(n, grad=False)", "call": "slowly(x)", **WRONG}
    file = declare(tmp_path / "mine.py", body, first=wrong, dies={"call": "os.abort()"}, last=wrong)
    done = sweep("--env", SMALL_TORCH, "--operators", file, *at_most(30))
    assert re.findall(r": new: (\w+)", done.out + done.err) == ["first", "last", "dies"], done.out


@pytest.mark.parametrize("body", ["import slow\ndef mine(x):\n", "def mine(x):\n    import slow\n"])
def test_a_slow_import_is_no_hang_and_does_not_use_up_the_budget(tmp_path, body):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(4)")
    (tmp_path / "mine.py").write_text(f"{MINE}{body}    return x + 0\n")
    done = sweep(
        "--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", "--budget", "3", "--checks", "100", "--timeout", "2"
    )
    assert (done.status, done.document["findings"], done.document["checks"] > 10) == (0, [], True), done.out


@pytest.mark.parametrize("more", [[], ["-n", "2"]])
def test_pytest_sweeps_a_file_outside_the_checkout(tmp_path, more):
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    options = ["-p", "tensorcase.plugin", "--operators", "mine.py", "--checks", "100", "--env", SMALL_TORCH, *more]
    done = with_json(*pytest_command(*options), cwd=tmp_path)
    assert (done.status, [each["op"] for each in done.document["findings"]]) == (1, ["mine"]), done.out
    assert "without --budget" in call(*pytest_command(*options[:4]), cwd=tmp_path).err
