"""A user's tests. test_check.py runs them in an interpreter that has both tensorcase and torch."""

import collections
import copy
import ctypes
import dataclasses
import os
import random
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch
from torch import nn

import tensorcase

SEVERAL_THREADS = 4


@pytest.fixture(autouse=True)
def _after_threads_and_a_backward_pass():
    torch.manual_seed(0)
    torch.set_num_threads(SEVERAL_THREADS)
    large = torch.randn(300, 300, requires_grad=True)
    (large @ large).exp().sum().backward()


def check(*arguments, **keywords):
    """Only the essential checks."""
    return tensorcase.check(*arguments, **{"sweep_budget": 0.001, **keywords})


def failure(*arguments, **keywords):
    """Its first line, and its script. That has failed in a new interpreter, unless it says otherwise."""
    with pytest.raises(AssertionError) as raised:
        check(*arguments, **keywords)
    assert str(raised.value).endswith(raised.value.script)
    return str(raised.value).splitlines()[0], raised.value.script


def stands_alone(script):
    return "does not show the failure" not in script


class Square(torch.autograd.Function):
    @staticmethod
    def forward(context, x, weight, slip):
        context.save_for_backward(x, weight)
        context.slip = slip
        return (weight * x**2).mean()

    @staticmethod
    def backward(context, gradient):
        x, weight = context.saved_tensors
        return gradient * 2 * weight * x / x.numel(), context.slip * gradient * (x**2).sum(0) / x.numel(), None


class Scaled(nn.Module):
    def __init__(self, slip):
        super().__init__()
        self.weight, self.slip, self.lock = nn.Parameter(torch.rand(500)), slip, threading.Lock()

    def loss(self, x):
        return {"loss": Square.apply(x, self.weight, self.slip), "count": len(x)}


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.head = nn.Embedding(20, 8, padding_idx=0), nn.Linear(8, 20)
        self.layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, ids, *, mask):
        logits = self.head(self.layer(self.embedding(ids), src_key_padding_mask=mask))
        return {"logits": logits.float(), "best": logits.argmax(-1)}


def test_a_module_with_dropout_and_batch_norm_passes_and_nothing_of_the_callers_changes():
    net = nn.Sequential(nn.ReLU(inplace=True), nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.Dropout(), nn.MaxPool2d(2))
    image = torch.randn(4, 3, 24, 24).share_memory_()  # large enough for OpenMP
    net.share_memory()

    def state():
        return image.clone(), copy.deepcopy(net.state_dict()), torch.get_rng_state(), np.random.get_state()[1].copy()

    before, pythons = state(), random.getstate()
    result = check(net, image)
    torch.testing.assert_close(state()[:3], before[:3], rtol=0, atol=0)
    assert (random.getstate(), list(state()[3])) == (pythons, list(before[3]))
    assert (net[3].training, net[1].weight.grad, torch.get_num_threads()) == (True, None, SEVERAL_THREADS)
    assert result.dtypes == ("float32", "float64", "float16", "bfloat16")
    assert {"channels_last", "stepped"} <= set(result.layouts)
    assert not any("new interpreter" in note for note in result.notes)


def test_a_shared_module_in_a_closure_is_unchanged():
    norm = nn.BatchNorm1d(4).share_memory()
    assert check(lambda x: norm(x), torch.randn(3, 4)).checks
    assert (norm.num_batches_tracked.item(), norm.running_mean.tolist()) == (0, [0] * 4)


def test_parameters_follow_the_dtype_where_the_inputs_are_indices_and_a_mask():
    result = check(Tagger(), torch.randint(20, (2, 5)), mask=torch.arange(5) >= torch.tensor([[5], [3]]))
    assert (result.operands[:2], "bfloat16" in result.dtypes, len(result.gradients)) == (("ids", "mask"), True, 6)


Pair = collections.namedtuple("Pair", "values scale")


def rotated(x):
    turn = torch.tensor([[0.9, -0.4, 0], [0.4, 0.9, 0]], dtype=x.dtype).expand(len(x), 2, 3)
    grid = torch.nn.functional.affine_grid(turn, x.shape, align_corners=False)
    return torch.nn.functional.grid_sample(x, grid, align_corners=False)


RIGHT = {
    "a straight-through gradient": (lambda x: x + (x.round() - x).detach(), torch.randn(3, 4, requires_grad=True)),
    "a structured example": (torch.linalg.cholesky, (torch.eye(3) + 1).requires_grad_()),
    "choices that rounding decides": (lambda x, w: (x @ w).argmax(1), torch.randn(2000, 8), torch.randn(8, 30)),
    "containers": (
        lambda a, b: a.values[b["at"]] * a.scale,
        Pair(torch.randn(4, 3), 2.5),
        {"at": torch.tensor([3, 0])},
    ),
    "its own backward": (Scaled(1).loss, torch.randn(2, 500)),
    "a grid in half precision": (rotated, torch.rand(2, 3, 12, 12)),
}


@pytest.mark.parametrize("name", RIGHT)
def test_what_is_right_passes(name):
    result = check(*RIGHT[name])
    assert ("float64" in result.dtypes, "stepped" in result.layouts) == (True, True)


def test_it_works_in_inference_mode():
    with torch.inference_mode():
        assert check(torch.sin, torch.randn(3)).gradients == ("x",)


def test_a_deliberate_refusal_is_reported_and_passes():
    def kernel(x):
        assert x.dtype != torch.float16
        if x.stride(-1) != 1:
            raise AssertionError
        return x * 2

    assert check(kernel, torch.randn(3, 4)).refused.keys() == {"transposed", "stepped", "expanded", "float16"}
    assert "transposed" in check(lambda x: x.view(-1), torch.randn(3, 4), sweep_traits=["refuses-layouts"]).refused


def doubled_as_if_contiguous(x):
    return x.as_strided(x.shape, (x.shape[1], 1)) * 2


def test_a_failed_assertion_about_values_is_a_failure_though_it_speaks_of_strides():
    def against_reference(x):
        y = doubled_as_if_contiguous(x)
        torch.testing.assert_close(y, x.contiguous().to(y.dtype) * 2, msg="the strided kernel differs")
        return y

    message, script = failure(against_reference, torch.randn(3, 4))
    assert ("raises AssertionError: the strided kernel differs" in message, stands_alone(script)) == (True, True)


def test_an_assertion_that_fails_in_one_dtype_is_a_failure():
    def exponential(x):
        y = x.exp()
        assert y.isfinite().all()
        return y

    message, script = failure(exponential, torch.tensor([12.0, 14.0]))
    assert ("float16: forward raises AssertionError" in message, stands_alone(script)) == (True, True), script


def test_an_assertion_about_the_operands_values_refuses_others():
    def entropy(p):
        assert abs(p.sum().item() - 1) < 1e-4
        return -(p * p.log()).sum()

    notes = check(entropy, torch.full((4,), 0.25)).notes
    assert any("takes no values but its example's" in each for each in notes), notes


@dataclasses.dataclass(slots=True)
class Slotted:
    grad: object
    shape: tuple = ()


class Derived(Slotted):
    __slots__ = ("__dict__", "itself")


def test_a_wrong_field_in_a_slot_is_found():
    def fields(x):
        held = Derived(doubled_as_if_contiguous(x.detach()))
        held.itself = held
        return x.sum(), held

    message, script = failure(fields, torch.randn(3, 4))
    assert ('getattr(result[1], "grad") holds' in message, stands_alone(script)) == (True, True)


def test_a_result_that_cannot_be_read_is_named():
    notes = check(lambda x: (x * 2, iter(x), None, "text"), torch.randn(3)).notes
    assert [each.rpartition(": ")[2] for each in notes] == ["result[1] is a tuple_iterator"]


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda x: x * 2 if x.is_contiguous() else None, "result is None"),
        (lambda x: (x, None if x.dtype == torch.float16 else x * 2), "float16: result[1] is None"),
    ],
    ids=["layout", "dtype"],
)
def test_a_result_that_is_sometimes_none_is_a_failure(function, told):
    message, script = failure(function, torch.randn(3, 4))
    assert (told in message, stands_alone(script), "No neighbouring" in script) == (True, True, False), script


class Observer(nn.Module):
    def __init__(self, double):
        super().__init__()
        self.double_of = double
        self.register_buffer("mean", torch.zeros(4))

    def forward(self, x):
        self.mean.copy_(self.double_of(x).detach().mean(0))
        self.peak, self.time = x.max(), torch.tensor(time.perf_counter_ns() % 9973)


def test_a_wrong_buffer_is_found_though_it_holds_the_examples_answer_already():
    net, x = nn.Sequential(Observer(doubled_as_if_contiguous)), torch.randn(3, 4)
    net(x)
    message, script = failure(net, x)
    assert ('result[1]["0.mean"] holds' in message, stands_alone(script)) == (True, True), script


def test_the_state_that_a_module_writes_is_named():
    assert check(Observer(lambda x: x * 2), torch.randn(3, 4)).notes[:2] == (
        "it writes to its module's mean, peak, which was compared as a result",
        "equal calls write other values to its module's time, which was not compared",
    )


def pixels():
    return torch.randint(256, (3, 4), dtype=torch.uint8)


def test_an_example_that_wraps_around_on_the_way_is_a_failure():
    message, script = failure(lambda a, b: ((a - b) ** 2).float().mean(), pixels(), pixels())
    assert ("as in a wider dtype" in message, "Cast a and b to int64" in script) == (True, True), script


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda x: x + x, "where the true one does not fit"),
        (lambda x: x / 255 if x.dtype == torch.uint8 else x.float(), "by design"),
        (lambda x: x / torch.iinfo(x.dtype).max, "by design"),
        (lambda x: x.reshape(-1).clone().view(torch.int8).reshape(3, 4), "not checked for integers that wrap"),
    ],
    ids=["does not fit", "asks for the dtype", "scales by the range", "takes only bytes"],
)
def test_an_example_that_may_differ_from_int64_passes_with_a_note(function, told):
    notes = check(function, pixels()).notes
    assert any(told in each for each in notes), notes


def seeded(function):
    def with_seed(x):
        torch.manual_seed(0)
        return function(x)

    return with_seed


def test_a_seeded_function_is_checked():
    result = check(seeded(lambda x: x * torch.rand(x.shape).to(x.dtype)), torch.randn(5, 6))
    assert (len(result.dtypes), result.refused, result.notes) == (4, {}, ())


def test_a_seeded_function_is_not_held_to_other_random_numbers():
    result = check(seeded(lambda x: x + torch.rand_like(x)), torch.randn(5, 6))
    assert ("stepped" in result.layouts, result.refused["transposed"]) == (True, "it draws other random numbers")


def test_a_seeded_function_that_is_wrong_fails():
    noisy = seeded(lambda x: doubled_as_if_contiguous(x) + torch.rand_like(x))
    assert "as with contiguous operands" in failure(noisy, torch.randn(3, 4))[0]


def test_a_closures_script_is_minimal_and_fails_as_it_is(tmp_path):
    offset, np = torch.tensor(0.5), 2  # the script has another `np`

    def reads_storage(x, *, scale=offset):
        return x.as_strided((x.numel(),), (1,)) * np + scale

    message, script = failure(reads_storage, torch.ones(30, 40))  # whose own values would hide a transpose
    assert ("as with contiguous operands" in message, len(script.splitlines()) < 60) == (True, True), script
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "in trigger" in done.stderr, "Not equal to tolerance" in done.stderr) == (1, True, True)


def test_a_wrong_gradient_of_a_large_parameter_is_found_through_a_method():
    message, script = failure(Scaled(1.5).loss, torch.randn(2, 500))
    assert ("weight.grad" in message, "finite differences" in message, stands_alone(script)) == (True, True, True)
    assert check(Scaled(1.5).loss, torch.randn(2, 500), sweep_traits=["own-gradient"]).checks


def test_a_large_example_is_compared_with_the_same_values_when_it_is_expanded():
    assert "expanded" in check(torch.nn.functional.relu, torch.randn(300, 400), sweep_dtypes=[]).layouts


def test_a_script_keeps_the_entries_of_a_dict_that_the_call_goes_through():
    scales = collections.ChainMap({"first": 1, "second": 2})
    _, script = failure(lambda x: x.view(-1) / sum(scales.values()) + 1 // len(scales), torch.randn(3, 4))
    assert stands_alone(script), script


def test_a_tensor_that_is_made_in_the_default_dtype_is_found():
    message, script = failure(lambda x: torch.zeros(x.shape).add_(x), torch.randn(3, 4))
    assert ("is float32, but should be float64" in message, stands_alone(script)) == (True, True)


def test_an_overflow_in_half_precision_is_found():
    message, script = failure(lambda x: x.exp() / x.exp().sum(), torch.tensor([12.0, 14.0, 15.0]))
    assert ("float16" in message, stands_alone(script)) == (True, True)


def test_a_crash_is_reported_and_a_function_without_source_says_so():
    crashes = eval("lambda x: x + 1 if x.is_contiguous() else ctypes.string_at(0)", {"ctypes": ctypes})
    message, script = failure(crashes, torch.randn(3, 4))
    assert ("killed by SIGSEGV" in message, stands_alone(script), "has no source" in script) == (True, False, True)


def test_a_hang_is_reported():
    def waits(x):
        while not x.is_contiguous():
            pass
        return x + 1

    message, script = failure(waits, torch.randn(2), sweep_timeout=1)
    assert ("does not finish" in message, stands_alone(script)) == (True, True)


def test_a_patch_is_seen_and_a_script_that_lacks_it_says_so(monkeypatch):
    monkeypatch.setattr(torch, "sin", lambda x: x * (1 + x.is_contiguous()))
    _, script = failure(lambda x: torch.sin(x), torch.randn(3))
    assert (stands_alone(script), "observed" in script) == (False, False)


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda x: x @ x, "raises RuntimeError on the example: .*mat1 and mat2"),
        (lambda x: x + torch.rand_like(x), "different answers"),
        (lambda x: x * random.random(), "different answers"),
        (lambda x: x + (random.random() > 1), "draws random numbers"),
        (lambda x: x + torch.rand(()) + 0 * torch.manual_seed(0).initial_seed(), "different answers"),
        (lambda x: None, "holds no tensor"),
        (lambda x: x * float("nan"), "no finite number"),
    ],
)
def test_what_cannot_be_checked_does_not_pass(function, told):
    with pytest.raises(ValueError, match=told):
        check(function, torch.randn(3, 4))


def test_a_function_that_accepts_nothing_else_does_not_pass():
    def narrow(x):
        assert (x.dtype, x.storage_offset()) == (torch.float32, 0)
        return x + 1

    with pytest.raises(ValueError, match="no other layout or dtype"):
        check(narrow, torch.tensor(1.0))


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="needs an example tensor"):
        check(abs, 3)
    with pytest.raises(TypeError, match="a function or a module first"):
        check(torch.ones(2), torch.ones(2))
    with pytest.raises(ValueError, match="runs on the CPU"):
        check(abs, torch.ones(2, device="meta"))
    with pytest.raises(ValueError, match="sweep_dtypes"):
        check(abs, torch.ones(2), sweep_dtypes=[torch.float16])


def test_a_new_interpreter_is_used_where_a_fork_cannot_go_backward(monkeypatch):
    def refuse(*arguments, **keywords):
        raise RuntimeError("Unable to handle autograd's threading in combination with fork-based multiprocessing")

    monkeypatch.setattr(torch.autograd, "backward", refuse)
    assert "finite differences" in failure(Scaled(1.5).loss, torch.randn(2, 500))[0]


def test_no_process_is_left():
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
