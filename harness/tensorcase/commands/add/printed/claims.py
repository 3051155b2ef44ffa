"""What a report claims of a printed value, as a script that asserts it."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tensorcase.commands.add.printed import values
from tensorcase.commands.add.printed.numbers import EXACT, Numbers, Tolerance
from tensorcase.commands.add.printed.values import Place, Value
from tensorcase.known_bugs.posted import edits, names, scripts
from tensorcase.known_bugs.posted.scripts import Script

MOST_WRITTEN = 64  # numbers that an assertion may spell out


@dataclass(frozen=True)
class Claim:
    """An assertion about one or two printed values."""

    assertion: str  # its source, with {0} for the value that is wrong and {1} for the other
    about: tuple[Value, ...]
    ground: str  # why the report is taken to mean it
    wrong_elements: tuple[int, ...] = ()  # if some others are right


def holds(wrong: Value, right: Numbers, ground: str, precision: float = 0) -> Claim:
    """Return the claim that a value should be these numbers, which may have been rounded."""
    nested = np.array(right, dtype=object).reshape(wrong.shape).tolist()
    if any(isinstance(each, complex) for each in right):
        literal = re.sub(r"\(?[-+\w.]*(nan|inf)[-+\w.]*\)?", r"complex('\g<0>')", repr(nested))
    else:
        literal = re.sub(r"nan|inf", r"np.\g<0>", repr(nested))
    usual = wrong.tolerance(right)
    tolerance = Tolerance(usual.rtol, max(usual.atol, precision))
    return Claim(_comparison(wrong, literal, tolerance), (wrong,), ground, _wrong_elements(wrong, right))


def agrees(wrong: Value, right: Value, ground: str) -> Claim:
    """Return the claim that two values should be the same."""
    if wrong.shape != right.shape:
        return Claim(f"assert {_shape(wrong, 0)} == {_shape(right, 1)}", (wrong, right), ground)
    assertion = _comparison(wrong, _listed(right, 1), wrong.tolerance(right.numbers, right.dtype))
    return Claim(assertion, (wrong, right), ground, _wrong_elements(wrong, right.numbers))


def has_shape(wrong: Value, shape: Sequence[int], ground: str) -> Claim:
    return Claim(f"assert {_shape(wrong, 0)} == {tuple(shape)}", (wrong,), ground)


def has_dtype(wrong: Value, dtype: str, ground: str) -> Claim:
    return Claim(f"assert str({{0}}.dtype) == {dtype!r}", (wrong,), ground)


def is_finite(wrong: Value, ground: str) -> Claim:
    return Claim(f"assert np.isfinite({_listed(wrong, 0)}).all()", (wrong,), ground)


def _wrong_elements(wrong: Value, right: Numbers) -> tuple[int, ...]:
    missed = wrong.misses(right)
    return missed if wrong.is_whole and len(missed) < len(right) <= MOST_WRITTEN else ()


def _comparison(wrong: Value, expected: str, tolerance: Tolerance) -> str:
    if tolerance == EXACT:
        return f"np.testing.assert_array_equal({_listed(wrong, 0)}, {expected})"
    return f"np.testing.assert_allclose({_listed(wrong, 0)}, {expected}, rtol={tolerance.rtol}, atol={tolerance.atol})"


def _listed(value: Value, number: int) -> str:
    """Return the source of a value as plain lists, which any release gives for any dtype."""
    return f"{{{number}}}.tolist()" if value.dtype else f"{{{number}}}"


def _shape(value: Value, number: int) -> str:
    return f"tuple({{{number}}}.shape)" if value.dtype else f"np.shape({{{number}}})"


def asserted(claim: Claim, script: Script) -> Script:
    """Return a script that ends with a claim's assertion."""
    tree = ast.parse(script.source)
    places = values.places(tree)
    involved = [places[each.place] for each in claim.about]
    if all(each.statement in tree.body for each in involved):
        sources = _kept_in_variables(tree, claim, involved)
    else:
        sources = _kept_in_lists(tree, claim, involved)
    members = ["" if each.index is None else f"[{each.index}]" for each in claim.about]
    assertion = claim.assertion.format(*(f"({one}){member}" for one, member in zip(sources, members, strict=True)))
    tree.body += ast.parse(assertion).body
    if "np." in assertion and "np" not in names.imported(tree):
        tree.body.insert(len(scripts.split(tree.body)[0]), ast.Import([ast.alias("numpy", "np")]))
    return Script(ast.unparse(tree) + "\n", ", ".join(filter(None, [script.change, claim.ground])))


def _kept_in_variables(tree: ast.Module, claim: Claim, involved: list[Place]) -> list[str]:
    """End a script at the last of these places. Return the source of each one's value from there."""
    end = max(tree.body.index(each.statement) for each in involved)
    later, sources = tree.body[end], []
    del tree.body[end:]
    for name, place, value in zip(("actual", "expected"), involved, claim.about, strict=False):
        if place.statement is later or _stays_as_it_is(place, tree):
            sources.append(ast.unparse(place.node))
        else:
            sources.append(names.unused(name, tree))
            kept = edits.assignment(ast.Name(sources[-1], ast.Store()), _copy(place, value))
            tree.body[tree.body.index(place.statement)] = kept
    return sources


def _stays_as_it_is(place: Place, tree: ast.Module) -> bool:
    """Whether a place prints a variable, and all that follows is prints."""
    after = tree.body[tree.body.index(place.statement) + 1 :]
    return isinstance(place.node, ast.Name) and all(ast.unparse(each).startswith("print(") for each in after)


def _kept_in_lists(tree: ast.Module, claim: Claim, involved: list[Place]) -> list[str]:
    """Have the places of a loop or a function collect what they print. Return the source of each value from there."""
    lists: dict[Place, str] = {}
    collecting: dict[ast.stmt, list[ast.stmt]] = {}
    for name, place, value in zip(("actual", "expected"), involved, claim.about, strict=False):
        if place not in lists:
            lists[place] = names.unused(name, tree)
            tree.body.insert(len(scripts.split(tree.body)[0]), ast.parse(f"{lists[place]} = []").body[0])
            call = edits.call(f"{lists[place]}.append", _copy(place, value))
            collecting.setdefault(place.statement, []).append(ast.Expr(call))
    edits.apply(tree, collecting)
    return [f"{lists[place]}[{value.turn}]" for place, value in zip(involved, claim.about, strict=True)]


def _copy(place: Place, value: Value) -> ast.expr:
    """Return a place's expression, copied if it is a tensor, which a later step may change in place."""
    if value.index is None and value.dtype:
        method = "clone" if "." in value.dtype else "copy"  # NumPy's dtypes have no prefix
        return ast.Call(ast.Attribute(place.node, method, ast.Load()), [], [])
    return place.node
