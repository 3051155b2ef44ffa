"""A plain script that a release cannot run, or that we killed, has shown no bug. One that fails otherwise has."""

from dataclasses import replace
from pathlib import Path

import pytest

from helpers import NEWEST, SMALL_PADDLE, SMALL_TORCH, TORCH, case_text, extended, run, write_case
from tensorcase.known_bugs.cases import verdicts
from tensorcase.known_bugs.cases.bisection import Bisection
from tensorcase.known_bugs.cases.case import Case, Symptom
from tensorcase.known_bugs.cases.result import Result
from tensorcase.runtime import selection
from tensorcase.runtime.session import Session

NET = "class Net(torch.nn.Module):\n    def __init__(self):\n        super().__init__()\n"
# A function as the framework's own source would define it.
INSIDE = "exec(compile({!r}, torch.__file__, 'exec'), vars(torch))\n"
LACKING = {
    "layer": "torch.nn.Novel(4)",
    "function": "torch.novel(x)",
    "method": "x.novel()",
    "property": "x.novel",
    "method-of-a-class": "torch.Tensor.novel(x)",
    "method-of-a-layer": "torch.nn.ReLU().novel()",
    "property-of-a-dtype": "x.dtype.novel",
    "module": "import torch.novel",
    "module-by-name": "import importlib\nimportlib.import_module('torch.nn.novel')",
    "imported-name": "from torch.nn import Novel",
    "keyword": "torch.nn.functional.relu(x, novel=True)",
    "keyword-of-a-native-function": "torch.sin(x, novel=True)",
    "keyword-of-an-overloaded-function": "torch.sum(x, 0, novel=True)",
    "keyword-of-a-method": "(x + x).sum(\n    0,\n    novel=True,\n)",
    "keyword-of-a-method-without-any": "x.sin(novel=True)",
    "keyword-of-a-constructor": f"{NET}        self.layer = torch.nn.Linear(2, 2, novel=True)\nNet()",
    "keyword-of-forward": "torch.nn.ReLU()(x, novel=True)",
    "unpacked-keyword": "options = {'novel': 1}\ntorch.nn.Linear(2, 2, **options)",
    "in-a-test": "def test_it():\n    torch.novel(x)",
    "in-a-thread": "import threading\nthreading.Thread(target=lambda: torch.novel(x)).start()",
}
FAILING = {
    "own-name": "novel(x)",
    "own-attribute": f"{NET}Net().novel(x)",
    "own-class-named-as-the-frameworks": "class Tensor:\n    pass\nTensor().novel()",
    "own-keyword": "def scale(x):\n    return x\nscale(torch.sin(x), novel=True)",
    "own-constructor": f"{NET}Net(novel=True)",
    "own-forward": f"{NET}    def forward(self, x):\n        return x\nNet()(torch.sin(x), novel=True)",
    "numpy-attribute": "import numpy\nnumpy.novel(2)",
    "numpy-keyword": "import numpy\nnumpy.ones(2).sum(novel=True)",
    "no-gradient": "x.grad.sum()",
    "lost-weight": "layer = torch.nn.Linear(2, 2)\ndel layer.weight\nlayer.weight.sum()",
    "lost-attribute": "x.tag = 1\nx.clone().tag",
    "wrong-type": "torch.sum(x, dim=1.5)",
    "attribute-inside": INSIDE.format("def planted(x): return x.novel()") + "torch.planted(x)",
    "import-inside": INSIDE.format("def planted(): import torch.novel") + "torch.planted()",
    "keyword-inside": INSIDE.format("def planted(x, novel): return sin(x, novel=novel)") + "torch.planted(x, novel=1)",
    "generated-code": "exec(compile('torch.novel(x)', '<generated>', 'exec'))",
}
PADDLE = {
    "paddle.novel(x)": "unsupported",
    "x.novel()": "unsupported",
    "paddle.sum(x, novel=True)": "unsupported",
    "x.sum(novel=True)": "unsupported",
    "paddle.no_grad()(paddle.sum)(x, novel=True)": "unsupported",
    "paddle.nn.ReLU().novel()": "unsupported",
    "paddle.nn.ReLU().weight": "reproduced",
    "x.grad.sum()": "reproduced",
}


def started(env):
    (target,) = selection.select(print, envs=[env])
    return Session(target, "cpu", print)


@pytest.fixture(scope="module", params=[SMALL_TORCH, extended(TORCH), extended(NEWEST["torch"])])
def session(request):
    opened = started(request.param)
    yield opened
    opened.close()


def once(framework, source, session):
    """In a fork, which saves an import."""
    return verdicts.of_text(f"import {framework}\nx = {framework}.ones([2])\n{source}\n", session, 60)


@pytest.mark.parametrize("name", LACKING)
def test_a_name_that_the_framework_lacks_is_unsupported(session, name):
    result = once("torch", LACKING[name], session)
    assert (result.verdict, "lacks that API" in result.message) == ("unsupported", True), result


@pytest.mark.parametrize("name", FAILING)
def test_the_same_error_from_the_scripts_own_slip_or_a_bug_is_a_failure(session, name):
    result = once("torch", FAILING[name], session)
    assert (result.verdict, result.outcome) == ("reproduced", "exception"), result


def test_paddle_is_judged_alike():
    opened = started(SMALL_PADDLE)
    try:
        assert {source: once("paddle", source, opened).verdict for source in PADDLE} == PADDLE
    finally:
        opened.close()


def test_a_run_with_a_missing_api_is_not_green_though_another_script_passes(tmp_path):
    (tmp_path / "new.py").write_text("import torch\nassert torch.nn.RMSNorm(4)(torch.ones(2, 4)).isfinite().all()")
    (tmp_path / "old.py").write_text("assert sum(range(3)) == 3")
    done = run(tmp_path, "--env", SMALL_TORCH, "-n", 1)
    assert (done.status, done.verdicts) == (1, {"new": "unsupported", "old": "ok"})


def test_a_case_whose_symptom_is_such_an_error_reproduces(session):
    symptom = 'symptom = { outcome = "exception", type = "AttributeError", patterns = ["novel"] }'
    source = case_text(fields=symptom, top="import torch", trigger="torch.novel")
    assert verdicts.of_text(source, session, 60).verdict == "reproduced"


def test_our_memory_limit_breaks_a_script_but_is_the_symptom_of_a_case_that_says_so(tmp_path):
    (tmp_path / "large.py").write_text("import time\ndata = b'x' * 700_000_000\ntime.sleep(60)")
    symptom = 'symptom = { outcome = "crash", patterns = ["GB of memory"] }'
    write_case(tmp_path, "leak", fields=symptom, top="import time", trigger="data = b'x' * 700_000_000; time.sleep(60)")
    done = run(tmp_path, "--env", SMALL_TORCH, "-n", 1, TENSORCASE_MEMORY_GB="0.5")
    assert (done.status, done.verdicts) == (3, {"large": "broken", "leak": "reproduced"})
    assert all("over 0.5 GB of memory (TENSORCASE_MEMORY_GB)" in each["message"] for each in done.results)


@pytest.mark.parametrize(("pattern", "matches"), [("double free", False), ("GB of memory", True)])
def test_a_kill_is_a_cases_symptom_only_by_a_pattern_that_speaks_of_it(pattern, matches):
    killed = "killed by SIGKILL for using over 8 GB of memory"
    assert Symptom("crash", patterns=[pattern]).matches("crash", None, killed, "double free") == matches


@pytest.mark.parametrize(
    ("file", "verdict"), [("/v/site-packages/torch/optim/sgd.py", "reproduced"), ("/mine/torch/fit.py", "unsupported")]
)
def test_a_bisection_keeps_an_attribute_error_of_the_frameworks_own_code(file, verdict):
    message = "AttributeError: module 'numpy' has no attribute 'novel'"
    trace = f'  File "fit.py", line 1, in <module>\n  File "{file}", line 2, in step\n{message}'
    failure = Result("fit", "torch-1", "cpu", "exception", "reproduced", message=message, traceback=trace)
    found = Bisection(Case(Path("fit.py"), "torch", plain=True), "cpu", ["1"])
    found.search(["1"], lambda version: replace(failure, exception="AttributeError"), print)
    assert found.verdicts == {0: verdict}
