"""Strides and offsets are drawn as numbers, in a sweep and in a user's own test."""

import re

import pytest

from declarations import declare
from helpers import CHECKOUT, NEWEST, SMALL_PADDLE, SMALL_TORCH, TORCH, at_most, call, extended, sweep, tensorcase
from tensorcase.model import dtypes

MATRIX = "x=real(m, n, grad=False)"
# operator: (its arguments, when it is wrong, what the shrunk operand must have)
PLANTED = {
    "step": ("x=real(n, grad=False)", "x.stride(0) == 7", {"shape": [1], "strides": [7]}),
    "offset": ("x=real(n, grad=False)", "x.storage_offset() == 13", {"shape": [1], "strides": [1], "offset": 13}),
    "rows": (MATRIX, "x.stride(0) == 19", {"shape": [1, 1], "strides": [19, 1]}),
    "second": (f"{MATRIX}, y=real(m, n, grad=False)", "x.is_contiguous() and y.stride(1) == 14", {"strides": [1, 14]}),
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    fields = {
        name: {"arguments": arguments, "call": f"x + 5 * ({when})"} for name, (arguments, when, _) in PLANTED.items()
    }
    file = declare(tmp_path_factory.mktemp("planted") / "planted.py", "", **fields)
    return sweep("--env", NEWEST["torch"], "--operators", file, *at_most(10_000))


@pytest.mark.extended
@pytest.mark.parametrize("op", PLANTED)
def test_a_bug_at_one_stride_or_offset_is_found_and_keeps_that_number(swept, op):
    (finding,) = [each for each in swept.document["findings"] if each["op"] == op]
    last = list(finding["check"]["operands"].values())[-1]
    assert PLANTED[op][2].items() <= last.items(), finding
    assert (finding["mode"], "as_strided" in finding["source"]) == ("eager", False)


def test_a_bug_that_needs_one_dtype_a_stride_of_0_and_a_large_one_beside_it_is_found(tmp_path):
    when = "x.dtype == torch.int16 and x.ndim > 1 and x.stride(-2) == 0 and x.stride(-1) > 50"
    file = declare(
        tmp_path / "rare.py",
        "",
        rare={"arguments": "x=real(*S, grad=False)", "call": f"x + 1 if {when} else x", "dtypes": list(dtypes.ALL)},
    )
    (finding,) = sweep("--env", SMALL_TORCH, "--operators", file, *at_most(400)).document["findings"]
    operand = finding["check"]["operands"]["x"]
    assert (operand["dtype"], operand["strides"][-2], operand["strides"][-1] > 50) == ("int16", 0, True)


@pytest.mark.parametrize(
    "env", [SMALL_PADDLE, *map(extended, [TORCH, NEWEST["torch"], NEWEST["paddle"], NEWEST["jittor"]])]
)
def test_every_view_holds_the_values_that_were_meant(tmp_path, env):
    framework = env.partition("-")[0]
    fields = {"arguments": "x=real(*S, grad=False)", "call": "x", "traits": ["exact"]}
    done = sweep("--env", env, "--operators", declare(tmp_path / "same.py", "", framework, same=fields), *at_most(600))
    (coverage,) = done.document["coverage"]
    assert (done.status, done.document["findings"]) == (0, []), done.out
    assert {"stepped", "transposed+padded", "expanded", "offset", "strided"} <= coverage["layouts"].keys()


@pytest.mark.extended
def test_the_documented_test_finds_its_bug_and_passes_once_that_is_mended(tmp_path):
    page = (CHECKOUT / "docs/strategies.md").read_text()
    source, shown = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "text"))
    built = tensorcase("env", "build", NEWEST["torch"], "--with", f"tensorcase @ {CHECKOUT.as_uri()}")
    assert built.status == 0, built.err
    command = [built.out.splitlines()[-1].strip(), "-m", "pytest", "--hypothesis-seed=0", "test_mine.py"]
    (tmp_path / "test_mine.py").write_text(source)
    done = call(*command, cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "harness"))
    assert (done.status, shown.splitlines()[0].partition("(")[0] in done.out) == (1, True), done.out
    (tmp_path / "test_mine.py").write_text(source.replace(".view(", ".reshape("))
    assert call(*command, cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "harness")).status == 0
