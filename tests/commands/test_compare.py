"""`tensorcase compare` with one program: what is a difference, what is none, and what it leaves behind."""

import os
import re
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest

import tensorcase as api
from comparing import compare, places
from helpers import (
    CHECKOUT,
    COMMAND,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    TORCH,
    call,
    is_running,
    run,
    tensorcase,
    wait_until,
)
from systems import WITHOUT_EITHER
from tensorcase.runtime.environments.home import cache_folder

MASKED_ROW = CHECKOUT / "tests/commands/compared/masked_row.py"
RELEASES = "--env", SMALL_TORCH, "--env", "torch-2.4.1"
START = """\
import os, random, time
import numpy as np, torch, torch.nn.functional as F
from torch import nn
IS_SECOND = os.environ.get("SIDE") == "second"
"""
TRAINING = """
model = nn.Sequential(nn.Linear(6, 16), nn.BatchNorm1d(16), Middle(), nn.Dropout(0.2), nn.Linear(16, 3))
optimizer = torch.optim.Adam(model.parameters(), 1e-2)
for step in range(STEPS):
    loss = F.cross_entropy(model(torch.randn(8, 6)), torch.randint(3, (8,)))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
"""


def trained(forward="x.tanh()", backward="gradient * (1 - context.y**2)", steps=6):
    """A training whose middle layer is a kernel of our own, so that a side can have a planted fault."""
    return f"""
STEPS = {steps}
class Kernel(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.y = x.tanh()
        return {forward}
    @staticmethod
    def backward(context, gradient):
        return {backward}
class Middle(nn.Module):
    def forward(self, x):
        return Kernel.apply(x)  # middle
{TRAINING}"""


@pytest.fixture(scope="module")
def sides(tmp_path_factory, launcher):
    """One release twice, as two interpreters that a program can tell apart."""
    options = []
    for name in "first", "second":
        python = tmp_path_factory.mktemp("sides") / name
        python.write_text(f'#!/bin/sh\nSIDE={name} exec {launcher(SMALL_TORCH)} "$@"\n')
        python.chmod(0o755)
        options += ["--python", python]
    return options


@pytest.fixture
def on_both(tmp_path, sides):
    def compared(source, *options, on=None):
        (tmp_path / "train.py").write_text(START + textwrap.dedent(source))
        return compare("train.py", *(on or sides), *options, cwd=tmp_path)

    return compared


def test_a_right_training_agrees_in_every_stage(on_both):
    done = on_both(trained())
    assert done.status == 0, done.out
    assert re.search(r"\d+ calls \(100%\), \d+ gradients \(100%\), 36 updates \(100%\): 0 differences", done.out)
    assert (done.document["differences"], done.document["complete"]) == ([], True)


@pytest.mark.extended
def test_rounding_is_no_difference_however_a_run_magnifies_it(on_both):
    done = on_both("""
        class Rounded(torch.autograd.Function):
            forward = staticmethod(lambda context, x: x * (1 + IS_SECOND * 2.0**-22))
        x = torch.rand(50)
        for _ in range(200):
            x = Rounded.apply(3.9 * x * (1 - x))
    """)
    assert done.status == 0, done.out


@pytest.mark.extended
def test_other_seeds_are_no_difference(on_both):
    drawn = "x = torch.tensor(np.random.default_rng().normal(size=3)) * random.random() + np.random.rand()"
    done = on_both(f"torch.manual_seed(os.getpid())\n{drawn}\n{trained()}")
    assert done.status == 0, done.out


def test_a_wrong_result_in_one_late_step_is_named_with_its_layer(on_both, tmp_path):
    done = on_both(trained("x.tanh() * (1.001 if IS_SECOND and step == 37 else 1)", steps=40))
    (found,) = done.document["differences"]
    assert done.status == 1
    assert (found["op"], found["stage"], found["layer"], found["step"]) == ("Kernel", "forward", "2 (Middle)", 37)
    assert places(found) == ["return Kernel.apply(x)  # middle"] * 2
    assert found["error"] == pytest.approx(1e-3, rel=0.01)


def test_a_wrong_gradient_is_put_down_to_its_call_alone(on_both):
    done = on_both(trained(backward="gradient * (1 - context.y ** (3 if IS_SECOND else 2))"))
    (found,) = done.document["differences"]
    assert (found["op"], found["stage"], found["step"], found["repeats"]) == ("Kernel", "backward", 0, 5)


@pytest.mark.extended
def test_a_step_that_differs_names_the_setting(on_both):
    done = on_both(trained().replace("1e-2)", "1e-2, weight_decay=0.1 * IS_SECOND)"))
    (found,) = done.document["differences"]
    assert (found["op"], found["stage"]) == ("Adam", "step")
    assert re.search(r"weight_decay is 0 on \S+, and 0.1 on", found["message"])


@pytest.mark.extended
def test_independent_differences_are_all_listed_and_their_consequences_are_not(on_both):
    done = on_both("""
        x = torch.randn(4, 5)
        x = x.softmax(IS_SECOND + 0).exp().cumsum(0)
        x = x.to(torch.float64 if IS_SECOND else torch.float32).sqrt()
        x = x.sum(IS_SECOND + 0).sin()
    """)
    found = done.document["differences"]
    assert [each["op"] for each in found] == ["softmax", "to", "sum"], done.out
    assert "float32 on" in found[1]["message"]
    assert "the shape [5] on" in found[2]["message"]


@pytest.mark.extended
def test_another_path_is_a_difference_only_if_other_values_come_of_it(on_both):
    source = """
        x = torch.randn(20)
        if IS_SECOND:
            y = {}
        else:
            y = x.relu()
        print((y * 2).sum())
    """
    same, other = on_both(source.format("x.clamp(min=0)")), on_both(source.format("x.abs()"))
    assert (same.status, other.status) == (0, 1), same.out + other.out
    assert "The runs take different paths from here." in same.out
    assert places(other.document["differences"][0]) == ["y = x.relu()", "y = x.abs()"]


@pytest.mark.extended
def test_a_side_that_trains_for_longer_differs(on_both):
    done = on_both(trained(steps="3 + IS_SECOND"))
    assert done.status == 1
    assert "makes a backward pass here" in done.document["differences"][0]["message"]


@pytest.mark.extended
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print(1)", "Nothing could be compared"),
        ("torch.tensor([time.time() % 1 + IS_SECOND]).exp()", "other data"),
        ("assert not IS_SECOND, 'no such file'\n" + trained(), "AssertionError: no such file"),
        (trained() + "    assert IS_SECOND or step < 3, 'too late'", "AssertionError: too late"),
        (trained() + "    IS_SECOND or step < 3 or os.abort()", "signal 6"),
        (
            "import threading\ntorch.ones(2).exp()\n"
            "threading.Thread(target=nn.Linear(2, 2), args=[torch.ones(2)]).start()",
            "another thread",
        ),
        (
            "def train(rank):\n    nn.Linear(2, 2)(torch.ones(2))\n"
            "if __name__ == '__main__':\n    torch.ones(2).exp()\n    torch.multiprocessing.spawn(train)",
            "another thread or process",
        ),
        ("torch.ones(2).exp()\n" + trained() + "IS_SECOND or os._exit(0)", "exit handlers"),
    ],
    ids=[
        "no calls",
        "other data",
        "the second fails",
        "the first fails",
        "the first crashes",
        "in a thread",
        "in a child",
        "no exit handlers",
    ],
)
def test_what_could_not_be_compared_is_no_pass(on_both, source, words):
    done = on_both(source)
    assert (done.status, done.document["complete"], done.document["differences"]) == (3, False, [])
    assert words in " ".join(done.out.split())


def test_neither_side_sees_the_others_files_or_changes_the_users(on_both, tmp_path):
    (tmp_path / "best.pt").write_text("mine")
    done = on_both("""
        assert open("best.pt").read() == "mine" and not os.path.exists("log.txt")
        open("best.pt", "w").write("lost"), open("log.txt", "w").write("1")
        time.sleep(0.5)
        assert open("log.txt").read() == "1"
        torch.ones(3).exp()
    """)
    assert done.status == 0, done.out
    assert sorted(each.name for each in tmp_path.iterdir()) == ["best.pt", "train.py"]
    assert (tmp_path / "best.pt").read_text() == "mine"


@pytest.mark.extended
def test_without_confinement_nothing_is_run(tmp_path, sides):
    (tmp_path / "train.py").write_text("import torch\nopen('written', 'w')")
    done = call(*WITHOUT_EITHER, *COMMAND, "compare", "train.py", *sides, cwd=tmp_path)
    assert (done.status, "were not run" in done.out) == (3, True), done.out
    assert not (tmp_path / "written").exists()


@pytest.mark.extended
def test_tensors_larger_than_the_ring_pass_through_it(on_both):
    done = on_both("""
        x = torch.rand(12_000_000)
        for number in range(4):
            x = x.flip(0)
        x[7_654_321] += IS_SECOND
    """)
    assert [each["op"] for each in done.document["differences"]] == ["add"], done.out


@pytest.mark.extended
def test_an_interrupt_ends_both_programs_and_leaves_no_values(tmp_path, sides):
    (tmp_path / "train.py").write_text(
        START + "while True:\n    torch.ones(3).mul(1 + IS_SECOND)\n    time.sleep(0.01)"
    )
    before = set(cache_folder("tmp").glob("*/values/*"))
    with subprocess.Popen([*COMMAND, "compare", "train.py", *sides], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        programs = wait_for_values(process.pid)
        process.send_signal(signal.SIGINT)
        printed = process.communicate()[0].decode()
    assert (process.returncode, "1. mul, forward" in printed) == (130, True)
    assert not any(map(is_running, programs))
    assert not [each for each in programs.values() if each.exists() and each not in before]


def wait_for_values(controller):
    """Return the folder of each of a controller's programs, once one of them has put values there."""

    def folders():
        children = Path(f"/proc/{controller}/task/{controller}/children").read_text().split()
        found = {
            int(pid): re.search(rb"RECORDED_FOLDER=([^\0]+)", Path(f"/proc/{pid}/environ").read_bytes())
            for pid in children
        }
        return {pid: Path(os.fsdecode(each[1])) for pid, each in found.items() if each}

    wait_until(lambda: any(list(each.glob("values/*.npy")) for each in folders().values()))
    return folders()


@pytest.mark.extended
def test_the_page_keeps_a_layers_name_as_text_and_replaces_no_file_of_the_users(on_both, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/compare.html").write_text("mine")
    done = on_both(
        "from collections import OrderedDict\n"
        "nn.Sequential(OrderedDict({'<b>': nn.Softmax(IS_SECOND + 0)}))(9 * torch.rand(3, 3))",
        "--save",
        "out",
    )
    page = Path(done.document["page"]).read_text()
    assert done.status == 1
    assert "&lt;b&gt; (Softmax)" in page
    assert 'class="s7" title="step 0' in page
    assert (tmp_path / "out/compare.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["a.py", "--env", TORCH], "give two sides"),
        (["a.py", *["--env", TORCH] * 3], "give two sides"),
        (["a.py", "--env", TORCH, "--device", "cpu", "--device", "tpu"], "should be cpu or cuda"),
        (["a.py", "a.py", "a.py", *RELEASES], "one script, two"),
        (["a.py", "--python", "a", "--python", "b", "--with", "six"], "--with needs a side of --env"),
        (["absent.py", *RELEASES], "absent.py"),
        ([*RELEASES, "--save", "out"], "--save is for a program"),
        (["--env", SMALL_TORCH, "--env", SMALL_PADDLE], "no case runs on both"),
    ],
)
def test_bad_usage_is_refused(tmp_path, words, error):
    (tmp_path / "a.py").write_text("import torch")
    done = tensorcase("compare", *words, cwd=tmp_path)
    assert (done.status, error in done.err) == (2, True), done.err


def test_the_api_passes_arguments_and_gives_typed_differences(tmp_path, sides):
    (tmp_path / "train.py").write_text(START + "import sys\ntorch.rand(2, 3).softmax(IS_SECOND * int(sys.argv[2]))")
    same, other = (api.compare(tmp_path / "train.py", python=sides[1::2], args=["--env", each]) for each in "01")
    assert same.ok, same.summary
    assert (other.status, [(each.op, each.line) for each in other.differences]) == (1, [("softmax", 6)])


@pytest.mark.extended
def test_one_side_with_two_devices_tells_the_program_its_device(on_both):
    source = "assert os.environ['TENSORCASE_DEVICE'] == 'cpu' and not torch.cuda.is_available()\n" + trained()
    done = on_both(source, on=["--env", SMALL_TORCH, "--device", "cpu", "--device", "cpu"])
    assert done.status == 0, done.out


@pytest.mark.extended
def test_a_fixed_bug_gets_a_verdict_and_a_script_that_tells_the_releases_apart(tmp_path):
    releases = "--env", "torch-2.4.1", "--env", NEWEST["torch"]
    done = compare(MASKED_ROW, *releases, "--save", tmp_path)
    (found,) = done.document["differences"]
    assert (found["op"], found["line"], found["other_line"]) == ("scaled_dot_product_attention", 11, 11)
    assert "torch-2.4.1 is wrong" in found["message"]
    assert [each["verdict"] for each in run(found["script"], *releases).results] == ["reproduced", "ok"]


@pytest.mark.extended
def test_a_real_wrong_gradient_is_named_and_the_reference_says_which_side_is_right(on_both):
    source = """
        layer = nn.Linear(6, 6)
        F.gelu(layer(torch.randn(6, 6))).t().contiguous().square().mul(torch.rand(6, 6)).sum().backward()
        x = torch.randn(4, 5, requires_grad=True)
        F.gelu(x.t()).backward(torch.randn(5, 4))
    """
    found = on_both(source, on=RELEASES).document["differences"][-1]
    assert (found["op"], found["stage"]) == ("gelu", "backward")
    assert f"{SMALL_TORCH} is wrong" in found["message"]
    assert "torch-2.4.1 is right" in found["message"]


@pytest.mark.extended
@pytest.mark.parametrize("old", [TORCH, SMALL_TORCH])
def test_distant_releases_agree_on_layers_that_they_write_differently(on_both, old):
    source = """
        encoder = nn.TransformerEncoderLayer(8, 2, 16, 0.0)
        model = nn.ModuleList([nn.Embedding(20, 8), encoder, nn.LSTM(8, 8), nn.Linear(8, 20)])
        optimizer = torch.optim.SGD(model.parameters(), 0.1, 0.9)
        for _ in range(5):
            tokens = torch.randint(20, (7, 3))
            logits = model[3](F.dropout(model[2](model[1](model[0](tokens)))[0], 0.1))
            optimizer.zero_grad()
            F.cross_entropy(logits.flatten(0, 1), tokens.flatten()).backward()
            optimizer.step()
    """
    done = on_both(source, on=["--env", old, "--env", NEWEST["torch"]])
    assert done.status == 0, done.out


def test_without_a_program_a_release_agrees_with_itself():
    done = compare("--env", "k2-1.14", "--env", "k2-1.14")
    assert (done.status, done.document["differences"]) == (0, []), done.out
    assert done.document["compared"] > 5


@pytest.mark.extended
def test_without_a_program_the_verdicts_are_those_on_record():
    done = compare("--env", "k2-1.14", "--env", "k2-1.23.4")
    bugs = {each.id: each for each in api.bugs(framework="k2")}
    assert done.status == 1
    assert "Fixed on k2-1.23.4" in done.out
    changed = {each["case"]: (each["before"], each["after"]) for each in done.document["differences"]}
    on_record = {
        name: (bug.expected("1.14"), bug.expected("1.23.4")) for name, bug in bugs.items() if bug.kind == "case"
    }
    differing = {name: each for name, each in on_record.items() if len(set(each)) == 2 and None not in each}
    assert len(differing) > 3
    assert {name: changed.get(name) for name in differing} == differing


@pytest.mark.extended
def test_a_nan_at_a_singular_point_is_not_put_down_to_rounding(on_both):
    done = on_both("""
        class Distance(torch.autograd.Function):
            @staticmethod
            def forward(context, x, y):
                context.gap = x - y
                return context.gap.abs()
            @staticmethod
            def backward(context, gradient):
                slope = context.gap / context.gap.abs() if IS_SECOND else context.gap.sign()
                return gradient * slope, None
        weight = nn.Parameter(torch.rand(5))
        Distance.apply(weight, weight.detach().clone()).sum().backward()
    """)
    assert [(each["op"], each["stage"]) for each in done.document["differences"]] == [("Distance", "backward")]


@pytest.mark.extended
def test_a_tie_excuses_its_own_row_and_no_other(on_both):
    source = """
        class Last(torch.autograd.Function):
            @staticmethod
            def forward(context, x):
                found = x.shape[1] - 1 - x.flip(1).argmax(1) if IS_SECOND else x.argmax(1)
                found[5] += IS_SECOND * {}
                return found
        x = torch.rand(20, 6)
        x[0, 1] = x[0, 4] = 2
        Last.apply(x)
    """
    assert [on_both(source.format(slip)).status for slip in (0, 1)] == [0, 1]


@pytest.mark.extended
def test_a_call_whose_error_is_caught_leaves_its_layer_to_be_compared(on_both):
    done = on_both("""
        layer = nn.Linear(4, 4)
        try:
            layer(torch.ones(3))
        except RuntimeError:
            layer(torch.ones(4)).sum().backward()
    """)
    assert (done.status, done.document["share_compared"]) == (0, 1), done.out


@pytest.mark.extended
@pytest.mark.parametrize("reentrant", [True, False])
def test_checkpointed_code_is_compared_in_full(on_both, reentrant):
    done = on_both(f"""
        from torch.utils.checkpoint import checkpoint
        first, block = nn.Linear(8, 8), nn.TransformerEncoderLayer(8, 2, 16)
        checkpoint(block, first(torch.randn(5, 3, 8)), use_reentrant={reentrant}).square().sum().backward()
    """)
    assert (done.status, done.document["share_compared"]) == (0, 1), done.out


@pytest.mark.extended
def test_a_call_that_only_one_side_refuses_differs_even_if_the_program_goes_on(on_both):
    done = on_both("""
        class Picky(torch.autograd.Function):
            @staticmethod
            def forward(context, x):
                assert not IS_SECOND
                return x + 1
        try:
            Picky.apply(torch.ones(2))
        except AssertionError:
            pass
    """)
    (found,) = done.document["differences"]
    assert re.search(r"it returns on \S+, and raises AssertionError on", found["message"])


@pytest.mark.extended
def test_a_right_program_that_uses_much_of_torch_agrees(tmp_path):
    done = compare(
        MASKED_ROW.with_name("many_features.py"), "--env", "torch-2.4.1", "--env", NEWEST["torch"], cwd=tmp_path
    )
    assert done.status == 0, done.out
    assert done.document["share_compared"] > 0.9


@pytest.mark.extended
def test_a_program_of_k2_agrees_though_one_python_knows_it_by_a_relative_path(on_both):
    source = """
        import k2
        scores = torch.randn(1, 6, 4, requires_grad=True)
        frames = k2.DenseFsaVec(scores.log_softmax(-1), torch.tensor([[0, 0, 6]], dtype=torch.int32))
        k2.ctc_loss(k2.ctc_graph([[1, 2]]), frames).backward()
        print(scores.grad)
    """
    done = on_both(source, on=["--env", "k2-1.14", "--env", "k2-1.23.4"])
    assert (done.status, done.document["notes"]) == (0, []), done.out
