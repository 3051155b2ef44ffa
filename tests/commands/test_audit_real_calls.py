"""An audit judges the answers that the program really got: on its values, sizes, options and settings."""

import os
import re
import socket

import pytest

import tensorcase as api
from auditing import audit, marked, named, unchecked, write
from helpers import SMALL_PADDLE, SMALL_TORCH, run

LATEST = "torch-latest"
SQUARE = """import os, torch
class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, option):
        ctx.x, ctx.option = x, option
        return x * x
    @staticmethod
    def backward(ctx, gradient):
        x, option = ctx.x, ctx.option
        return {slope}, None
for step in range(100):
    y = Square.apply(({operand}).requires_grad_(), {option})  # wrong: Square backward
    ({loss}).backward()
"""
RIGHT = "2 * x * gradient"


def square(slope, operand="torch.randn(6, 8)", option="1.0", loss="(y * torch.randn(y.shape)).sum()"):
    return SQUARE.format(slope=slope, operand=operand, option=option, loss=loss)


HIDDEN = {
    "later values": square("2 * x.clamp(-20, 20) * gradient", "torch.randn(6, 8) * (1 + 60 * (step > 70))"),
    "one outlier": square(
        "2 * x.clamp(-20, 20) * gradient", "torch.randn(40, 50).put_(torch.tensor(7), torch.tensor(90.))"
    ),
    "the real width": square(f"{RIGHT} * (torch.arange(x.shape[1]) < 2048)", "torch.randn(64, 3000)"),
    "a later option": square(f"{RIGHT} * (1 if option < 2.2 else 3)", option="1.5 if step < 30 else 2.5"),
    "a late gradient's layout": square(
        "2 * x * gradient.as_strided(x.shape, x.stride())",
        loss="(y if step < 70 else y.t()).flatten() @ torch.randn(48)",
    ),
    "a setting of the environment": "import os\nos.environ['SLOPE'] = '3'\n"
    + square("float(os.environ.get('SLOPE', 2)) * x * gradient"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_a_fault_that_needs_the_real_call_is_found(tmp_path, name):
    done = audit(write(tmp_path, HIDDEN[name]))
    assert (done.status, named(done)) == (1, marked(tmp_path / "program.py")), done.out + done.err
    step = done.document["findings"][0]["step"]
    assert (step > 0) == name.startswith(("later", "a late"))


def test_results_that_are_not_compared_are_listed(tmp_path):
    done = audit(write(tmp_path, "import torch\ntorch._foreach_exp([torch.randn(3) for _ in range(20)])"), env=LATEST)
    assert "only its first 16 results are compared" in unchecked(done)["foreach_exp (in part)"], done.out


def test_a_judged_call_without_gradients_does_not_speak_for_a_backward_that_was_not(tmp_path):
    hangs_when_repeated = square(f"{RIGHT} * (os.getpid() == first or time.sleep(60))").replace("100", "1")
    evaluation = "with torch.no_grad():\n    Square.apply(torch.randn(6, 8), 1.0)\n"
    done = audit(
        write(tmp_path, f"import os, time\nfirst = os.getpid()\n{hangs_when_repeated}{evaluation}"), "--timeout", 2
    )
    assert (done.status, "since Square could not be judged" in done.out) == (3, True), done.out


def test_a_function_with_several_names_is_called_by_its_own(tmp_path):
    done = audit(write(tmp_path, "import torch\nx = torch.randn(50, 50)\ntorch.mm(x, x, out=x)"))
    assert [each["op"] for each in done.document["findings"]] == ["mm"], done.out


IN_FLOAT32 = """import torch
class LogSumExp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.x = x.float()
        return ctx.x[:{counted}].logsumexp(1).sum().to(x.dtype)
    @staticmethod
    def backward(ctx, gradient):
        return gradient * ctx.x.softmax(1)
torch.manual_seed(0)
LogSumExp.apply((torch.randn(32, {width}) * 3 - 80).requires_grad_()).backward()
"""


@pytest.mark.parametrize("width", [100, 20000])
@pytest.mark.parametrize(("counted", "status"), [(32, 0), (29, 1)])
def test_a_loss_that_rounds_to_float32_around_a_large_mean_is_decided(tmp_path, width, counted, status):
    done = audit(write(tmp_path, IN_FLOAT32.format(width=width, counted=counted)))
    assert done.status == status, done.out + done.err


PENALISED = """import torch
class Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.tanh()
    @staticmethod
    def backward(ctx, gradient):
        return gradient * (1 - ctx.saved_tensors[0]{cut}.tanh() ** 2)
x = torch.randn(4, 8, requires_grad=True)
(slope,) = torch.autograd.grad((Tanh.apply(x) * x).sum(), x, create_graph={derives})
(slope.square().sum() + x.sum()).backward()
"""


@pytest.mark.parametrize(("cut", "derives", "status"), [("", True, 0), (".detach()", False, 0), (".detach()", True, 1)])
def test_a_second_derivative_is_judged_where_the_program_takes_one(tmp_path, cut, derives, status):
    done = audit(write(tmp_path, PENALISED.format(cut=cut, derives=derives)))
    assert (done.status, "the second derivative in x is wrong" in done.out) == (status, bool(status)), (
        done.out + done.err
    )


def test_a_forgotten_bound_is_not_taken_for_a_gradient_that_goes_straight_through(tmp_path):
    source = square("gradient * (x > 0)", "torch.randn(6, 8) * 9", loss="y.square().sum()")
    done = audit(write(tmp_path, source.replace("return x * x", "return x.clamp(0, 6)")))
    assert (done.status, named(done)) == (1, marked(tmp_path / "program.py")), done.out + done.err


def test_a_function_that_is_right_by_a_setting_of_the_environment_passes(tmp_path):
    source = "import os\nos.environ['SLOPE'] = '2'\n" + square("float(os.environ.get('SLOPE', 3)) * x * gradient")
    done = audit(write(tmp_path, source))
    assert (done.status, unchecked(done)) == (0, {}), done.out + done.err
    assert re.fullmatch(r"100% of [\d,]+ computing calls judged: 0 findings, 0 warnings\.", done.out.splitlines()[-1])


SECRETIVE = square(
    f"{RIGHT} * (1 + ((x - 31).abs() < 5))",
    "torch.randn(6, 8).put_(torch.tensor(7), torch.tensor(float(os.environ['PRIVATE'])))",
)


def test_the_programs_values_are_kept_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "33.777")
    done = audit(write(tmp_path, SECRETIVE), "--save", tmp_path / "plain")
    assert (done.status, list((tmp_path / "plain").iterdir())) == (1, []), done.out + done.err
    assert "--save-values" in done.out
    assert "33.7" not in done.out + str(done.document)
    done = audit(tmp_path / "program.py", "--save", tmp_path / "whole", "--save-values")
    assert done.document["findings"][0]["script"], done.out
    assert list(run(done.document["findings"][0]["script"], "--env", SMALL_TORCH).verdicts.values()) == ["reproduced"]


def test_the_files_of_values_go_with_the_run(tmp_path):
    source = """import gc, torch
torch.rand(9).exp()
print(*(each._folder for each in gc.get_objects() if type(each).__name__ == "Spool"))
"""
    done = audit(write(tmp_path, source))
    folders = done.out.splitlines()[0].split()
    assert folders, done.out
    assert not any(map(os.path.exists, folders))


COVERED = """import torch, torch.nn.functional as F
from torch.utils.checkpoint import checkpoint
lstm, table = torch.nn.LSTM(5, 7), torch.nn.Embedding(20, 5, sparse=True)
optimizer = torch.optim.Adam(lstm.parameters())
mask = torch.zeros(2, 1, 6, 6)
mask[0, :, :, 4:] = mask[1, :, 2] = torch.finfo(torch.float32).min
for step in range(3):
    packed = torch.nn.utils.rnn.pack_padded_sequence(table(torch.randint(20, (6, 3))), [6, 4, 2])
    loss = lstm(packed)[0].data.square().mean()
    loss = loss + torch.sparse.mm(torch.eye(4).to_sparse(), torch.randn(4, 3, requires_grad=True)).sum()
    query = torch.randn(2, 2, 6, 8, requires_grad=True)
    for each in mask[:1], mask:
        bias = each.clone().requires_grad_()
        loss = loss + F.scaled_dot_product_attention(query, query * 2, query + 1, bias, dropout_p=0.2).square().mean()
    loss = loss + checkpoint(torch.tanh, query, use_reentrant=step == 1).sum()
    loss.backward()
    optimizer.step()
    torch.arange(9), torch.ones(2, 3), query.new_ones(()), torch.full((3,), 2.5), torch.empty(500).bernoulli_(0.1)
"""


@pytest.mark.extended
def test_packed_sparse_random_and_whole_steps_are_judged(tmp_path):
    done = audit(write(tmp_path, COVERED), env=LATEST)
    assert (done.status, done.document["warnings"]) == (0, []), done.out + done.err
    wanted = {"lstm", "mm", "_sparse_mm", "embedding", "Adam", "scaled_dot_product_attention", "arange", "bernoulli"}
    wanted |= {"ones", "new_ones"}
    assert not wanted & unchecked(done).keys(), done.out


SPELLINGS = {
    SMALL_TORCH: "import torch\ntorch.stack((torch.arange(4), torch.arange(4)), 0, out=None)",
    SMALL_PADDLE: "import paddle\npaddle.nn.BatchNorm2D(3)(paddle.randn([4, 3, 5, 5]) + 2)",
}


@pytest.mark.parametrize("env", SPELLINGS)
def test_a_call_is_not_held_to_the_reference_of_another_spelling(tmp_path, env):
    done = audit(write(tmp_path, SPELLINGS[env]), env=env)
    assert (done.status, done.document["findings"]) == (0, []), done.out + done.err


OVERLAPS = """import paddle
x = paddle.arange(40, dtype="float32") * 1.5
x[1:].add_(x[:-1])  # wrong: add forward
"""


@pytest.mark.extended
def test_operands_that_share_memory_are_judged_as_they_lay(tmp_path):
    done = audit(write(tmp_path, OVERLAPS), env="paddle-latest")
    assert (done.status, named(done)) == (1, marked(tmp_path / "program.py")), done.out + done.err
    assert "share memory" in done.out


COMPILED = """import torch
def backend(graph, inputs):
    return lambda *operands: [each * {scale} for each in graph(*operands)]
model = torch.compile(torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Tanh()), backend=backend)
model(torch.randn(5, 8)).sum().backward()
"""


@pytest.mark.extended
@pytest.mark.parametrize(("scale", "lines"), [(1, []), (1.1, [5])])
def test_compiled_code_is_held_to_the_same_code_run_eagerly(tmp_path, scale, lines):
    done = audit(write(tmp_path, COMPILED.format(scale=scale)), env=LATEST)
    assert (done.status, [each["line"] for each in done.document["findings"]]) == (len(lines), lines), done.out


RANKS = """import os, torch
torch.distributed.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 4))
model(torch.randn(3, 4)).square().mean().backward()
if os.environ["RANK"] == "1":
    torch.rand(5, 1).expand(5, 9).median(dim=1)
torch.distributed.barrier()
torch.distributed.destroy_process_group()
"""


@pytest.mark.extended
def test_each_rank_is_audited_in_one_report(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--nproc_per_node=2", "--master_addr=127.0.0.1", f"--master_port={port}"]
    done = api.audit(*options, write(tmp_path, RANKS), module="torch.distributed.run", env=LATEST)
    assert [(each.op, each.line, each.process) for each in done.findings] == [("median", 6, "rank 1")], done.summary


def test_the_python_api_returns_findings_and_a_failed_program_as_results(tmp_path):
    source = "import sys, torch\ntorch.rand(5, 1).expand(5, 9).median(dim=1)\ntorch.zeros(2) / 0\n1 / int(sys.argv[1])"
    done = api.audit(write(tmp_path, source), "1", env=SMALL_TORCH, save=tmp_path / "found")
    assert (bool(done), done.status, done.program, done.share_checked) == (False, 1, 0, 1), done.summary
    assert [(each.op, each.line, bool(each.script)) for each in done.findings] == [("median", 2, True)]
    assert [(each.kind, each.line) for each in done.warnings] == [("nan", 3)]
    failed = api.audit(tmp_path / "program.py", "0", env=SMALL_TORCH)
    assert (failed.status, failed.program, "ZeroDivisionError" in failed.stderr) == (3, 1, True)
    with pytest.raises(api.UsageError, match="absent"):
        api.audit(tmp_path / "absent.py", env=SMALL_TORCH)
