"""The passes that make a script flat leave what it computes as it was. No framework runs here."""

import ast

import pytest

from tensorcase.commands.add.reduction import controls, inlining, literals, passes
from tensorcase.commands.add.trials import PROBE
from tensorcase.known_bugs.posted import edits

PROGRAM = """
class Scale:
    def __init__(self, factor, **options):
        self.factor = factor + options["extra"]
    def __call__(self, x):
        y = x * self.factor
        return y
def shifted(x, y=1):
    x = x + y
    return x
x, y = (2, 10)
scale = Scale(3, extra=1)
result = [scale(shifted(each)) for each in [x]][0] + x + y
"""


def result_of(tree, **given):
    exec(ast.unparse(tree), given)
    return given["result"]


def methods(tree):
    nodes, seen = inlining.receivers(tree), {}

    def probe(key, value, describe):
        seen[nodes[int(key)]] = [describe(value)]
        return value

    with edits.applied(tree, literals.probes(nodes, inlining.CLASS_NAME)):
        result_of(tree, **{PROBE: probe})
    return inlining.methods(tree, seen)


def test_classes_and_functions_come_apart_and_each_step_keeps_the_result():
    tree = ast.parse(PROGRAM)
    for each in passes.structures, passes.structures, inlining.functions, methods, inlining.constructors:
        edits.apply(tree, next(each(tree), {}))
        assert result_of(tree) == 24, ast.unparse(tree)
    assert [word for word in ("class ", "def ", " for ") if word in ast.unparse(tree)] == []


@pytest.mark.parametrize(
    ("edits_of", "before", "after"),
    [
        (passes.structures, "f(*[a, b])", "f(a, b)"),
        (passes.structures, "f(**{'a': 1})", "f(a=1)"),
        (passes.structures, "getattr(a, 'b')", "a.b"),
        (passes.imports, "import a\nimport a.b as c\nc.f(a)", "import a\na.b.f(a)"),
        (passes.numbered_names, "x_2 = y_2 = y = 1", "x = y_2 = y = 1"),
        (passes.losses, "h = f(x)\ng(h, y).backward()", "h = f(x)\nh.sum().backward()"),
        (inlining.attributes, "m = M()\nm.a = A()\nm.eval()\nm.a(x)", "a = A()\na.eval()\na(x)"),
    ],
)
def test_the_first_edit_of_a_pass(edits_of, before, after):
    tree = ast.parse(before)
    edits.apply(tree, next(edits_of(tree)))
    assert ast.unparse(tree) == after


def test_a_function_that_returns_early_stays():
    tree = ast.parse("def f(x):\n    if x:\n        return 1\n    return 2\nf(0)")
    assert list(inlining.functions(tree)) == []


def test_every_edit_of_a_text_with_a_nested_format_is_python():
    tree = ast.parse("s = f'{x:.{n}f}'")
    sources = []
    for edit in list(passes.structures(tree)):
        with edits.applied(tree, edit):
            sources.append(ast.unparse(tree))
    assert sources == ["s = x"]


@pytest.mark.parametrize(
    "source", ["gold = tensor([7, 8])\nassert equal(f(2), gold)", "assert_allclose([7, 8], f(2), atol=0.7)"]
)
def test_no_control_changes_the_right_answer(source):
    tree = ast.parse(source)
    workarounds = [each.workaround for each in controls.candidates(tree, tree.body[-1])]
    assert "Use `f(3)` in place of `f(2)`." in workarounds
    assert [each for each in workarounds if "7" in each] == []
