"""What a report claims of the values that its code prints. NumPy stands for the framework, and no release runs."""

import contextlib
import io
import json
import sys
from collections import namedtuple
from types import SimpleNamespace

import pytest
from packaging.version import Version

from tensorcase.commands.add.printed import claims, quotes, values
from tensorcase.commands.add.printed.evidence import Evidence
from tensorcase.commands.add.trials import PROBE
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.runtime.worker.trial_log import TrialLog

Release = namedtuple("Release", "name version series")
OLD, NEW = Release("old", Version("1.0"), (1, 0)), Release("new", Version("2.0"), (2, 0))
START = "import numpy as np\nimport planted\nx = np.array([1.0, 2.0, 3.0])\n"


def doubled(x):
    return x * 2


def wrong_at_the_end(x):
    return x * [2, 2, 0]


def wrong_if_strided(x):
    return x * 2 if x.flags.c_contiguous else x * 0


@pytest.fixture
def run(monkeypatch, tmp_path):
    """A function that runs a script with a given `planted.double`, and returns what it has printed."""
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])
    monkeypatch.setattr("faulthandler.enable", lambda: None)

    def run(script, double):
        monkeypatch.setitem(sys.modules, "planted", SimpleNamespace(twice=double))
        (tmp_path / "log").write_text("")
        with contextlib.redirect_stdout(io.StringIO()):
            exec(script.source, {PROBE: TrialLog(str(tmp_path / "log"))})
        entries = map(json.loads, (tmp_path / "log").read_text().splitlines())
        return values.of(SimpleNamespace(probed={"printed": [text for key, text in entries if key == "printed"]}))

    return run


def asserted(run, code, prose, old, new=None, title="It is odd", is_reported=False):
    """The scripts that assert each claim of a report, whose code meets `old` on one release and `new` on the next."""
    script = values.printing(Script(START + code + "\n"))
    question = SimpleNamespace(
        title=title, text=f"{title}\n```\n{script.source}```\n{prose}", series=(1, 0) if is_reported else ()
    )
    printed = {OLD: run(values.watched(script), old), NEW: run(values.watched(script), new or old)}
    evidence = Evidence(question, script, printed, OLD)
    return [claims.asserted(each, script) for each in (*evidence.strong(), *evidence.weak())]


SHOWN = "print(planted.twice(x))"
MEANT = {
    "a labelled reference": (f"{SHOWN}\nprint('expected:', x + x)", ""),
    "a named reference": ("want = x + x\ngot = planted.twice(x)\nprint(x)\nprint(f'{want} {got}')", ""),
    "NumPy's answer": (f"{SHOWN}\nprint(np.add(x, x))", ""),
    "a sentence": (SHOWN, "It gives [2., 4., 0.], but should give [2., 4., 6.]."),
    "a section": (SHOWN, "## Expected behavior\n\n```\ntensor([2., 4.,\n        6.], dtype=torch.float64)\n```"),
    "Chinese": (SHOWN, "实际输出 [2, 4, 0], 正确的结果应为 [2, 4, 6]"),
    "a lone number": ("print(planted.twice(x).sum())", "I get 6.0 instead of 12.0"),
    "a rounded quote": ("print(planted.twice(x) / 6)", "It should be [0.33, 0.67, 1.00]."),
    "a changed view": ("y = planted.twice(x)\nprint(y[1:])\ny += 1\nprint('expected', (x + x)[1:])", ""),
    "nothing printed": ("y = planted.twice(x)", "It should be [2, 4, 6]"),
    "a tuple": ("print((x[:1], planted.twice(x)))", "Expected: [2, 4, 6]"),
    "a function": (f"def show():\n    {SHOWN}\n    print('reference', x + x)\nshow()", ""),
    "a later change": ("y = planted.twice(x)\nprint(y)\ny += 1\nprint('expected', x + x)", ""),
}


@pytest.mark.parametrize("name", MEANT)
def test_the_assertion_fails_with_the_bug_and_passes_without(run, name):
    script = asserted(run, *MEANT[name], wrong_at_the_end)[0]
    run(script, doubled)
    with pytest.raises(AssertionError):
        run(script, wrong_at_the_end)


@pytest.mark.parametrize("name", MEANT)
def test_nothing_is_claimed_of_a_release_that_is_right(run, name):
    assert asserted(run, *MEANT[name], doubled) == []


@pytest.mark.parametrize("name", MEANT)
def test_rounding_is_no_difference(run, name):
    assert asserted(run, *MEANT[name], lambda x: x * 2.000001) == []


UNMEANT = {
    "an operand from NumPy": ("x_np = np.linspace(1, 3, 3)\nprint(x_np)\nprint(planted.twice(x_np))", ""),
    "an operand beside a reference": ("print(x)\nprint('expected', x + x)", ""),
    "a label that ends with the wrong value": ("print(x)\nprint('Expected more, but got', planted.twice(x))", ""),
    "a shape": (SHOWN, "It should have shape [3, 1, 1]."),
    "a range": ("print(planted.twice(x)[:2])", "Expected behavior: values in the range [0, 1]"),
    "a long loop": ("for n in range(12):\n    print(planted.twice(x * n))\nprint('expected', x * 22)", ""),
    "odd numbers": ("import fractions\nprint(fractions.Fraction(1, 3), 10**400, 1.7e308 + 1.7e308j)", "It should be 1"),
}


@pytest.mark.parametrize("name", UNMEANT)
def test_nothing_is_claimed_that_the_report_does_not_mean(run, name):
    assert asserted(run, *UNMEANT[name], doubled) == []


def test_of_the_reported_release_a_tensor_that_has_changed_counts_but_not_a_lone_number(run):
    assert len(asserted(run, SHOWN, "", wrong_at_the_end, doubled, is_reported=True)) == 1
    assert (
        asserted(run, "print('took', float(planted.twice(x)[2]))", "", wrong_at_the_end, doubled, is_reported=True)
        == []
    )


def test_a_quoted_value_that_a_later_release_changes_is_held_to_that(run):
    (script,) = asserted(run, SHOWN, "```\n[2. 4. 0.]\n```", wrong_at_the_end, doubled)
    assert "[2.0, 4.0, 6.0]" in script.source


def test_of_a_regression_the_earlier_release_is_not_blamed(run):
    prose = "Before:\n\n[2. 4. 6.]\n\nNow:\n\n[2. 4. 0.]"
    assert asserted(run, SHOWN, prose, doubled, wrong_at_the_end, title="A regression") == []


def test_a_nan_that_is_passed_on_is_no_fault(run):
    assert asserted(run, "print(planted.twice(x * np.nan))", "", doubled, title="twice gives NaN") == []


def test_a_change_that_the_report_does_not_quote_is_not_its_bug(run):
    assert asserted(run, SHOWN, "Something else is wrong.", wrong_at_the_end, doubled) == []


TWICE = "for each in (x.repeat(2)[::2], x):\n    print(planted.twice(each))"


@pytest.mark.parametrize(("new", "title"), [(doubled, "It is odd"), (None, "Inconsistent results")])
def test_two_turns_must_agree_if_a_later_release_or_the_title_says_so(run, new, title):
    script = asserted(run, TWICE, "", wrong_if_strided, new, title)[0]
    run(script, doubled)
    with pytest.raises(AssertionError):
        run(script, wrong_if_strided)


def test_an_operand_and_its_result_need_not_agree(run):
    assert asserted(run, f"print(x)\n{SHOWN}", "", doubled, title="Inconsistent results") == []


@pytest.mark.parametrize(("title", "count"), [("twice gives NaN", 1), ("twice gives 0 instead of NaN", 0), ("Odd", 0)])
def test_a_nan_is_wrong_only_if_the_title_complains_of_one(run, title, count):
    assert len(asserted(run, SHOWN, "", lambda x: x * float("nan"), title=title)) == count


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("print(y)  # tensor([1., 2.]) WRONG", [((1, 2), "wrong")]),
        ("Tensor(shape=[2], dtype=int64, place=Place(gpu:0),\n   [7, 8])", [((7, 8), "neither")]),
        ("expected:\n# [[1, -2],\n#  [3e2, inf]]", [((1, -2, 300, float("inf")), "right")]),
        ("It should be 0.5 rather than 7", [((0.5,), "right"), ((7,), "wrong")]),
        ("It should not be [True, False]", [((1, 0), "wrong")]),
        ("x = torch.tensor([5, 6])", []),
    ],
)
def test_a_quote_has_its_numbers_and_its_role(text, wanted):
    assert [(each.numbers, each.role) for each in quotes.of(text, "x = torch.tensor([5, 6])")] == wanted
