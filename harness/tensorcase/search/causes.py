"""What is unusual about a check, and which failures are one and the same."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import Any

from tensorcase.model import dtypes, layouts, modes
from tensorcase.model.judgement import Failure
from tensorcase.model.wording import MOST_TEXT, first_line, gist
from tensorcase.operators.choices import SMALL_SIZES, Question
from tensorcase.search import misuse
from tensorcase.search.checks import Check
from tensorcase.search.descriptions import VALUE_WORDS

USUAL = object()  # an answer that is never on offer, so that the usual one is taken
SLIGHT = "slight"
# Drawn strides are named by the first of these that they are in. An odd stride on an axis of size 1 counts as a gap.
DRAWN_FAMILIES = ("gapped", "repeated", "permuted", "flipped", "offset")


@dataclass
class Aspect:
    """One way in which a check is unusual."""

    phrases: list[str] = field(default_factory=list)
    repair: dict[str, Any] = field(default_factory=dict)  # the answers that undo it


def aspects(check: Check) -> dict[str, Aspect]:
    """By a coarse name, which the variants of one bug share. The likeliest causes come first."""
    found: dict[str, Aspect] = defaultdict(Aspect)
    order = ["misuse", "storage", "layout", "mix", "dtype", "values", "grad", "form", "variant", "number", "parameter"]
    order += ["size", "rank"]
    unusual = [
        each for each in check.questions.values() if each.kind in order and check.answers[each.name] != each.usual
    ]
    for question in sorted(unusual, key=lambda each: order.index(each.kind)):
        name, phrase = _aspect(check, question)
        found[name].repair[question.name] = USUAL
        if phrase not in found[name].phrases:
            found[name].phrases.append(phrase)
    return dict(found)


def _aspect(check: Check, question: Question) -> tuple[str, str]:
    answer, operands = check.answers[question.name], check.program.operands
    owner = question.name.rpartition(".")[0]
    match question.kind:
        case "misuse":
            cause, words = misuse.WAYS[answer[1]]
            return cause, f"{answer[0]} {words}"
        case "storage":
            return f"{owner} {layouts.SHARED}", f"{answer} and {owner} share memory"
        case "layout":
            return _layout_aspect(check, owner, answer)
        case "dtype":
            return dtypes.group(answer), f"the dtype is {answer}"
        case "mix" if owner == "out":
            return "wider out", "out has a wider dtype"
        case "mix" if operands[owner].usual:
            return f"{owner} dtype", f"{owner} is {answer}"
        case "mix":
            kinds = ", ".join(f"{name} is {each.dtype}" for name, each in check.program.data.items())
            return "scalar" if answer in dtypes.SCALARS else "mixed", kinds.replace("python-", "a Python ")
        case "values":
            return "zeros" if answer == "zeros" else "values", f"{owner} holds {VALUE_WORDS[answer]}"
        case "grad":
            return "no gradient", f"{owner} needs no gradient"
        case "variant":
            return answer, modes.VARIANTS[answer].words
        case "form":
            return answer, f"in the {answer} form"
        case "parameter" | "number" if question.name.rstrip("'") not in operands:
            name = question.name.rstrip("'")
            return f"parameter {name}", f"{name} is {check.program.parameters[name]!r}"
    shapes = ", ".join(f"{name} has shape {each.shape}" for name, each in operands.items())
    if question.kind == "size" and answer not in SMALL_SIZES:
        return "long" if answer else "empty", shapes
    return "shape", shapes


def _layout_aspect(check: Check, owner: str, layout: str) -> tuple[str, str]:
    """Drawn numbers are named by their family, since at another shape a named layout may have the very same."""
    if layout != layouts.STRIDED:
        spacing = check.questions.get(f"{owner}.spacing")
        by = f" by {check.answers[spacing.name]}" if spacing and check.answers[spacing.name] != spacing.usual else ""
        return f"{owner} {layouts.family(layout)}", f"{owner} is {layouts.plain_name(layout)}{by}"
    operand = check.program.operands[owner]
    family = next((each for each in DRAWN_FAMILIES if each in operand.families), "gapped")
    offset = f" and offset {operand.offset}" if operand.offset else ""
    return f"{owner} {family}", f"{owner} has strides {operand.strides}{offset}"


def families(check: Check, question: Question) -> set[str]:
    """Of the layout that answers this question."""
    operand = check.program.operands.get(question.name.rpartition(".")[0])
    return operand.families if operand else layouts.families(check.answers[question.name])


def plainer(check: Check, name: str) -> list[str]:
    """The layouts that would be named as the cause, before the one that answers this question."""
    if check.answers[name] in (layouts.CONTIGUOUS, "stepped"):
        return []
    return ["stepped", "transposed", "expanded"] if families(check, check.questions[name]) == {"unit"} else ["stepped"]


def features(check: Check, failure: Failure | None = None) -> frozenset[str]:
    """The names of a check's aspects, of every family that its layouts are in, and of how it failed."""
    names = {*aspects(check), *(degree(failure) if failure else ())}
    for name, question in check.questions.items():
        if question.kind == "layout" and check.answers[name] != question.usual:
            names.update(f"{name.partition('.')[0]} {each}" for each in families(check, question))
    return with_gaps(names)


def degree(failure: Failure) -> list[str]:
    """Being slight is part of a cause, so that it never stands for a gross error. "float64" finds no other."""
    return [SLIGHT] if failure.slight and failure.rule != "float64" else []


def with_gaps(names: Set[str]) -> frozenset[str]:
    """A bug that gaps in an operand bring out is taken to cover all its layouts."""
    return frozenset({*names, *(f"{name.partition(' ')[0]} gapped" for name in names if _is_family(name))})


def _is_family(aspect: str) -> bool:
    return aspect.partition(" ")[2] in layouts.FAMILIES.values()


def is_layout(aspect: str) -> bool:
    return _is_family(aspect) or aspect.partition(" ")[2] == layouts.SHARED


def essence(names: list[str]) -> list[str]:
    """A cause, without what only says which variant of it was met first."""
    dropped = set()
    if {"mixed", "scalar"} & set(names):
        dropped |= {dtypes.group(dtype) for dtype in dtypes.ALL}
    if {"empty", "long", "rank", "number"} & set(names) or any(map(is_layout, names)):
        dropped.add("shape")
    if any(name.endswith(f" {layouts.SHARED}") for name in names):  # any of several layouts makes two views overlap
        dropped |= set(filter(_is_family, names))
    return sorted(set(names) - dropped)


def rules_for(failure: Failure) -> list[str]:
    """The rules that can show a failure with this signature."""
    return ["surroundings", "contiguous"] if failure.rule in ("surroundings", "contiguous") else [failure.rule]


def brief(failure: Failure) -> Failure:
    """As it is stored."""
    error = failure.error and float(f"{failure.error:.2g}")
    return failure._replace(text=first_line(failure.text)[:MOST_TEXT], error=error)


def signature(failure: Failure) -> str:
    """Failures with different signatures are different bugs. Exceptions with the same one are the same bug."""
    # Ignoring a target's strides writes both the wrong elements and those around them.
    rule = "contiguous" if failure.rule == "surroundings" else failure.rule
    parts = [rule, "backward" if failure.is_backward else "forward", failure.outcome]
    if failure.outcome == "exception":
        parts += gist(failure.text)
    return " ".join(parts)


def same(failures: Iterable[Failure], failure: Failure) -> Failure | None:
    """The worst of that signature. A wrong result says more than the stray write that caused it."""
    wanted = signature(failure)
    alike = (each for each in failures if signature(each) == wanted)
    return min(alike, key=lambda each: (each.slight, each.rule == "surroundings"), default=None)
