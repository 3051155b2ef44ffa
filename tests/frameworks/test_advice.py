"""triage on real errors: everyday mistakes, unrelated ones, and the catalogue's own."""

import re
from contextlib import closing

import pytest

import mistakes
from helpers import COMMAND, NEWEST, SMALL_TORCH, extended, tensorcase, with_json
from tensorcase.known_bugs import index, timeline
from tensorcase.known_bugs.bug import scripts_of
from tensorcase.known_bugs.cases import verdicts
from tensorcase.known_bugs.triage import assessment, paste
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Session

BUGS = index.load()
OTHERS = ["torch-1.2.0", "paddle-2.5.1", "jittor-1.3.8.5", *NEWEST.values()]


def triaged(text):
    return assessment.of(paste.read(text), BUGS)


def outputs(env, texts):
    """Of those cases whose control passes and whose trigger raises: what Python would print."""
    (target,) = select(print, envs=[env])
    with closing(Session(target, "cpu", print)) as session:
        results = {name: verdicts.of_text(text, session, 240) for name, text in texts.items()}
    raised = {
        name: each for name, each in results.items() if each.verdict in ("reproduced", "changed") and each.exception
    }
    return {name: each.output + each.traceback for name, each in raised.items()}


@pytest.mark.parametrize("env", [SMALL_TORCH, "k2-1.14", *map(extended, OTHERS)])
def test_an_everyday_mistake_gets_its_cause_and_a_fix_that_works_and_an_unrelated_error_gets_nothing(env):
    framework = env.partition("-")[0]
    own, unrelated = mistakes.MISTAKES[framework], mistakes.UNRELATED[framework]
    printed = outputs(env, {each: mistakes.as_case(framework, each) for each in (*own, *unrelated)})
    made = [each for each in own if each in printed and "AttributeError" not in printed[each]]
    assert (len(made) > 0.8 * len(own), sum(each in printed for each in unrelated) > 0.8 * len(unrelated)) == (
        True,
        True,
    )
    for mistake in made:
        found = triaged(printed[mistake])
        assert found.advice, printed[mistake]
        assert all(word in found.advice.cause for word in mistake.cause.split(",")), (mistake, found.advice)
        assert mistake.fix in found.advice.fix, (mistake, found.advice)
        assert all(bug.op in re.sub("[ _]-=", " sub", printed[mistake] + mistake.wrong) for bug in found.matches), (
            mistake,
            found.matches,
        )
    for error in (each for each in unrelated if each in printed):
        found = triaged(printed[error])
        assert (found.advice, found.matches) == (None, []), printed[error]


@pytest.mark.extended
@pytest.mark.parametrize("env", ["torch-2.16.0", "paddle-3.3.1", "k2-1.23.4"])
def test_the_real_output_of_a_finding_that_raises_finds_its_group(env):
    """One of each group. Those of a mode take seconds each."""
    framework, version = env.split("-")
    raising = [
        bug
        for bug in BUGS
        if (bug.kind, bug.framework, bug.outcome, bug.mode) == ("finding", framework, "exception", "eager")
    ]
    chosen = {
        bug.group: bug for bug in raising if timeline.last_seen(bug)[0] == version and not bug.varies_with
    }.values()
    texts = scripts_of(chosen)
    printed = outputs(env, texts)
    assert len(printed) == len(texts) > 3
    for bug in chosen:
        assert bug.group in [each.group for each in triaged(printed[bug.id]).matches[:3]], printed[bug.id]


def test_the_command_gives_advice_and_the_capture_that_finds_the_line(tmp_path):
    text = 'CPU only\nTraceback (most recent call last):\n  File "my train.py", line 9, in <module>\n    y.numpy()\n'
    (tmp_path / "log.txt").write_text(f"{text}TypeError: Got unsupported ScalarType BFloat16\n")
    done = with_json(*COMMAND, "triage", tmp_path / "log.txt")
    assert (done.status, done.document["framework"], done.document["device"], done.document["matches"]) == (
        0,
        "torch",
        "cpu",
        [],
    )
    assert (done.document["advice"].keys(), "tensorcase capture 'my train.py'" in done.out) == ({"cause", "fix"}, True)


def test_advice_comes_before_a_case_that_has_only_the_same_words(tmp_path):
    (tmp_path / "log.txt").write_text("RuntimeError: expected scalar type Half but found Float")
    out = " ".join(tensorcase("triage", tmp_path / "log.txt").out.split())
    assert out.index("most often a mistake") < out.index("torchjd-699") < out.index("only if the program calls")


def test_a_notebooks_frames_tell_which_operand_is_which():
    text = """RuntimeError      Traceback (most recent call last)
Cell In[4], line 2
      1 loss = F.cross_entropy(before, labels)
----> 2 model(batch)

File ~/linear/site-packages/torch/nn/modules/conv.py:543, in Conv2d._conv_forward(self, input, weight, bias)
--> 543 return F.conv2d(input, weight, bias)

RuntimeError: expected scalar type Byte but found Float"""
    assert triaged(text).advice.cause.startswith("The input is uint8, but the layer's weights are float32.")


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "RuntimeError: [f 0101 10:00:00.1 52 executor.cc:682]\nExecute fused operator(1/2) failed.\n"
            "[JIT Source]: a_op.cc\n[Reason]: [f 0101 10:00:00.1 52 a_op.cc:33] Check failed: a->dtype().is_float()",
            ("jittor", None, "RuntimeError: Check failed: a->dtype().is_float()"),
        ),
        (
            "terminate called after throwing an instance of 'c10::Error'\n  what():  it is odd\n"
            "frame #0: f()\nAborted (core dumped)",
            ("torch", None, "c10::Error: it is odd"),
        ),
        (
            "KeyError: 3\nterminate called after throwing an instance of 'std::system_error'\n  what():  Broken pipe",
            (None, None, "KeyError: 3"),
        ),
        (
            "{'k2-version': '1.24.4', 'torch-version': '2.0.1'}\n"
            "[F] a.h:1:k2::f() Check failed: n == 2\nAborted (core dumped)",
            ("k2", "1.24.4", "Check failed: n == 2"),
        ),
        ("ValueError: odd\n  [operator < conv2d > error]", ("paddle", None, "ValueError: odd")),
    ],
)
def test_native_logs_give_their_real_error(text, facts):
    found = triaged(text)
    assert (found.framework, found.version, found.error) == facts


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("paddle 1.8\nValueError: The tensor holds type int, and desires to be float.", "is int32", '"float32"'),
        (
            "torch 9.0\nRuntimeError: zorp(): needs a tensor of dtype Long, and was given Half",
            "of zorp is float16",
            "long",
        ),
        (
            "torch 9.0\nRuntimeError: operator zorp does not support Byte tensors",
            "uint8, and this release has no zorp",
            "float",
        ),
        ("paddle 9.0\nValueError: the tensor types differ: float64 and float32", "one is float64", '"float32"'),
    ],
)
def test_a_wording_that_no_rule_knows_is_read_by_its_form(text, cause, fix):
    advice = triaged(text).advice
    assert (cause in advice.cause, fix in advice.fix) == (True, True), advice


def test_a_half_precision_kernel_that_a_models_forward_lacks_is_put_down_to_the_model():
    text = """Traceback (most recent call last):
  File "net.py", line 8, in forward
    return h * self.gain
RuntimeError: (NotFound) The kernel with key (CPU, NCHW, float16) of kernel `multiply` is not registered."""
    assert 'model.to(dtype="float32")' in triaged(text).advice.fix


def test_the_operator_that_paddle_names_stands_in_for_a_traceback():
    error = "ValueError: The type of data we are trying to retrieve (float32) does not match the type of data (int64)"
    assert "layer" not in triaged(error).advice.cause
    assert triaged(f"{error}\n  [operator < linear > error]").advice.cause.startswith("The input is int64")


@pytest.mark.parametrize(("kernel", "ops"), [("Cummax", {"cummax"}), ("Unheard", set())])
def test_a_crash_matches_only_the_operator_in_its_stack(kernel, ops):
    stack = f"C++ Traceback (most recent call last):\n0   egr::Backward()\n1   void phi::{kernel}GradKernel<float>()\n"
    assert {bug.op for bug in triaged(f"{stack}FatalError: `Segmentation fault` is detected").matches} == ops


@pytest.mark.parametrize(
    "text",
    [
        "ValueError: ndarray is not contiguous",
        "ValueError: not enough values to unpack (expected 4, got 3)",
        "ZeroDivisionError: integer division or modulo by zero",
        "torch 2.1.0\nTypeError: unsupported operand type(s) for *: 'NoneType' and 'bool'",
        "RecursionError: maximum recursion depth exceeded",
        "torch 2.1.0\nValueError: Input arrays must have the same dtype",
        "TypeError: lax.add requires arguments to have the same dtypes, got float32, int32.",
        "RuntimeError: Input type (torch.cuda.FloatTensor) and weight type (torch.FloatTensor) should be the same",
        'RuntimeError: false INTERNAL ASSERT FAILED at "../c10/Other.h":73, please report a bug to PyTorch. It is odd',
    ],
)
def test_the_same_words_from_another_library_or_for_another_reason_get_nothing(text):
    found = triaged(text)
    assert (found.advice, found.matches) == (None, [])
