"""The conditions that a check meets, of which a cause is made, and which failures are one and the same."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tensorcase.model import cause, dtypes, layouts, modes, value_kinds
from tensorcase.model.cause import Cause, Condition
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Operand, Value
from tensorcase.model.values import DOMAINS
from tensorcase.operators.choices import SMALL_SIZES, USUAL, Question
from tensorcase.operators.signature import GIVEN
from tensorcase.search import misuse
from tensorcase.search.checks import Check
from tensorcase.search.descriptions import OUT_SHAPES

# The kinds of question whose answers can be a cause, the likeliest first.
SUSPECTS = (
    "misuse", "storage", "layout", "mix", "dtype", "values", "grad", "form", "variant", "number", "parameter", "size",
    "rank",
)  # fmt: skip
# Drawn strides are named by the first of these that they are in. An odd stride on an axis of size 1 counts as a gap.
DRAWN_FAMILIES = ("gapped", "repeated", "permuted", "flipped", "offset")

IN_WORDS = {
    "gapped": "has gaps, as a slice does",
    "permuted": "has its axes in another order in memory",
    "repeated": "is expanded",
    "offset": "starts inside its storage",
    "unit": "has an unusual stride on an axis of size 1",
    "flipped": "has a negative stride",
    "conjugate": "is a lazy conjugate",
}


@dataclass
class Aspect:
    """How one check meets a condition."""

    phrases: list[str] = field(default_factory=list)  # in words, such as "x is transposed"
    repair: dict[str, Value] = field(default_factory=dict)  # by question, the answers that undo it


def aspects(check: Check) -> dict[Condition, Aspect]:
    """Each way in which a check is unusual. The likeliest causes come first."""
    found: dict[Condition, Aspect] = defaultdict(Aspect)
    unusual = [
        each for each in check.questions.values() if each.kind in SUSPECTS and check.answer(each.name) != each.usual
    ]
    for question in sorted(unusual, key=lambda each: SUSPECTS.index(each.kind)):
        condition, phrase = _condition(check, question)
        found[condition].repair[question.name] = USUAL
        if phrase not in found[condition].phrases:
            found[condition].phrases.append(phrase)
    return dict(found)


def _condition(check: Check, question: Question) -> tuple[Condition, str]:
    """The condition that an unusual answer meets, and that answer in words."""
    answer, operands, owner = check.answer(question.name), check.program.operands, _owner(question)
    match question.kind:
        case "misuse":
            return misuse.described(check.program, *answer)
        case "storage":
            return Condition("shared", owner), f"{answer} and {owner} share memory"
        case "layout":
            return _layout_condition(check, owner, answer)
        case "dtype":
            condition = cause.SCALAR if answer in dtypes.SCALARS else cause.of_dtype(dtypes.group(answer))
            return condition, f"the dtype is {answer}"
        case "mix" if question.name == "out.shape":
            return cause.RESIZED_OUT, OUT_SHAPES[answer]
        case "mix" if owner == "out":
            return cause.WIDER_OUT, "out has a wider dtype"
        case "mix" if operands[owner].usual:
            return Condition("index-dtype", owner), f"{owner} is {answer}"
        case "mix":
            kinds = ", ".join(f"{name} is {each.dtype}" for name, each in check.program.data.items())
            return cause.SCALAR if answer in dtypes.SCALARS else cause.MIXED, kinds.replace("python-", "a Python ")
        case "values":
            kind = value_kinds.KINDS[answer]
            return kind.condition, f"{owner} holds {kind.words}"
        case "grad":
            return cause.NO_GRADIENT, f"{owner} needs no gradient"
        case "variant":
            return Condition("variant", detail=answer), modes.VARIANTS[answer].words
        case "form":
            return cause.of_form(answer), f"in the {answer} form"
        case "parameter" if question.name.endswith(GIVEN):
            return Condition("parameter", owner), f"{owner} is given"
        case "parameter" | "number" if _argument(question) not in operands:
            name = _argument(question)
            return Condition("parameter", name), f"{name} is {check.program.parameters.get(name, answer)!r}"
    shapes = ", ".join(f"{name} has shape {each.shape}" for name, each in operands.items())
    if question.kind == "size" and answer not in SMALL_SIZES:
        return cause.LONG if answer else cause.EMPTY, shapes
    if question.kind == "parameter" and isinstance(answer, str) and _changes_a_formula(check, question):
        return cause.SHAPE, f"{_argument(question)} is of the kind {answer!r}"
    return cause.SHAPE, shapes


def _changes_a_formula(check: Check, question: Question) -> bool:
    """Whether an answer gives an operand other values in the same shape, as "a line of zeros" does."""
    name = _argument(question)
    ours = check.program.operands[name]
    usual = None if ours.domain in DOMAINS else check.revised({question.name: USUAL})
    theirs = usual and usual.program.operands.get(name)
    return bool(theirs and ours.shape == theirs.shape and ours.domain != theirs.domain)


def _argument(question: Question) -> str:
    """The argument that a question of its domain is about. Its second question is `x'`."""
    return question.name.rstrip("'")


def _layout_condition(check: Check, owner: str, layout: str) -> tuple[Condition, str]:
    """The same for a layout. Drawn strides count by their family: at another shape, a named layout may have them."""
    if layout != layouts.STRIDED and check.in_strides:
        operand = check.program.operands.get(owner)
        words = _strides_of(owner, operand) if operand else f"the incoming gradient {IN_WORDS[layouts.family(layout)]}"
        return cause.of_layout(owner, layouts.family(layout)), words
    if layout != layouts.STRIDED:
        spacing = check.questions.get(f"{owner}.spacing")
        by = f" by {check.answer(spacing.name)}" if spacing and check.answer(spacing.name) != spacing.usual else ""
        return cause.of_layout(owner, layouts.family(layout)), f"{owner} is {layouts.plain_name(layout)}{by}"
    operand = check.program.operands[owner]
    family = next((each for each in DRAWN_FAMILIES if each in operand.families), "gapped")
    return cause.of_layout(owner, family), _strides_of(owner, operand, with_shape=check.in_strides)


def _strides_of(name: str, operand: Operand, *, with_shape: bool = True) -> str:
    if operand.layout in layouts.UNSTRIDED:
        return f"{name} is {operand.layout}"
    strides, offset = operand.where
    shape = f"shape {operand.shape} and " if with_shape else ""
    return f"{name} has {shape}strides {strides}" + (f" and offset {offset}" if offset else "")


def _owner(question: Question) -> str:
    """The operand that a question such as "x.layout" is about."""
    return question.name.rpartition(".")[0]


def families(check: Check, question: Question) -> set[str]:
    """The families of the layout that answers this question."""
    operand = check.program.operands.get(_owner(question))
    return operand.families if operand else layouts.families(check.answer(question.name))


def plainer(check: Check, name: str) -> list[str]:
    """The layouts that would be named as the cause, before the one that answers this question."""
    if check.answer(name) in (layouts.CONTIGUOUS, "stepped"):
        return []
    return ["stepped", "transposed", "expanded"] if families(check, check.questions[name]) == {"unit"} else ["stepped"]


def features(check: Check, failure: Failure | None = None) -> Cause:
    """Every condition that a check meets: its aspects, each family that its layouts are in, and how far it is off."""
    conditions = set(aspects(check))
    if failure:
        conditions |= degree(failure)
    for name, question in check.questions.items():
        if question.kind == "layout" and check.answer(name) != question.usual:
            conditions.update(cause.of_layout(_owner(question), each) for each in families(check, question))
    return cause.with_gaps(conditions)


def degree(failure: Failure) -> Cause:
    """The condition that keeps a slight error from standing for a gross one, if the failure needs it.

    The rule "float64" finds no gross errors, so its signature already keeps them apart.
    """
    return frozenset([cause.SLIGHT] if failure.slight and failure.rule != "float64" else [])


def essence(conditions: Iterable[Condition]) -> Cause:
    """The cause that these conditions make, without those that only say which variant of it was met first."""
    given = set(conditions)
    kinds = {each.kind for each in given}
    dropped = set()
    if kinds & {"mixed", "scalar"}:
        dropped.add("dtype")
    if kinds & {"empty", "long", "rank", "number", "layout", "shared"}:
        dropped.add("shape")
    if "shared" in kinds:  # any of several layouts makes two views overlap
        dropped.add("layout")
    return frozenset(each for each in given if each.kind not in dropped)


def rules_for(failure: Failure) -> list[str]:
    """The rules that can show a failure with this signature."""
    return ["surroundings", "contiguous"] if failure.rule in ("surroundings", "contiguous") else [failure.rule]


def same(failures: Iterable[Failure], failure: Failure) -> Failure | None:
    """The worst of the failures that have this one's signature.

    A wrong result says more than the stray write that caused it.
    """
    wanted = failure.signature
    alike = (each for each in failures if each.signature == wanted)
    return min(alike, key=lambda each: (each.slight, each.rule == "surroundings"), default=None)
