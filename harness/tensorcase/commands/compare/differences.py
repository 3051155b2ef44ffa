"""The differences of a comparison, in words. Each call that differs on identical operands is examined first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tensorcase.commands.compare import options
from tensorcase.commands.compare.examination import Examined, Examiner
from tensorcase.commands.compare.ledger import Ledger
from tensorcase.model import partings
from tensorcase.model.partings import Gap, Parted, Remark, Spot
from tensorcase.model.recorded_call import RecordedCall
from tensorcase.search import calls
from tensorcase.streams import Progress

MOST_EXAMINED = 8
DISMISSED = "This call differed slightly. A repeat of it on both sides stayed within what rounding explains."
SOME = Gap("", "")


@dataclass(frozen=True)
class Difference:
    """One place at which the runs part."""

    op: str
    parted: Parted
    message: str
    repeats: int  # at the same lines, later or in other layers
    script: str = ""
    failing: int = 1  # the side on which that fails


def of(ledger: Ledger, examiner: Examiner | None, labels: Sequence[str], progress: Progress) -> list[Difference]:
    """Return the differences in the order in which they happened, less those that a repeat shows to be rounding."""
    found: list[Difference] = []
    examined: dict[object, Examined] = {}
    repeated = 0
    for parted in sorted(ledger.partings, key=lambda each: (each.order, each.number)):
        key = parted.stage, parted.what, parted.first.call and _form(parted.first.call), _form(parted.second.call)
        is_of_a_result = parted.way in (partings.VALUES, partings.SHAPE) and not parted.what.startswith("running")
        outcome = examined.get(key)
        is_new = outcome is None or (parted.may_be_rounding and outcome.repeats is False)
        if examiner and is_of_a_result and parted.second.call and is_new and repeated < MOST_EXAMINED:
            progress(f"compare: repeating {op_of(parted)} on both sides")
            outcome = examined[key] = examiner.examine(parted)
            parted, repeated = _with_culprit(parted, outcome.spot), repeated + 1
            if outcome.repeats is False and parted.may_be_rounding:
                ledger.remarks.append(Remark(DISMISSED, parted.first.place, parted.second.place))
                continue
        message = " ".join(sentences(parted, outcome, labels))
        script, failing = (outcome.script, outcome.failing) if outcome else ("", 1)
        found.append(Difference(op_of(parted), parted, message, ledger.repeats[str(parted.number)], script, failing))
    return found


def _form(record: RecordedCall | None) -> object:
    """Return what a call has in common with the same call in another layer."""
    return record and calls.spelling(calls.from_record(record._replace(gradient=None)))


def _with_culprit(parted: Parted, spot: Spot) -> Parted:
    return parted if spot == parted.second else parted._replace(first=spot._replace(call=None), second=spot)


def op_of(parted: Parted) -> str:
    return name_of(parted.first if parted.first.op else parted.second) or "data"


def name_of(spot: Spot) -> str:
    return calls.op_of(RecordedCall("", "", spot.op))


def sentences(parted: Parted, examined: Examined | None, labels: Sequence[str]) -> Iterator[str]:
    """Yield what has happened, then the options behind it, and then which side is right."""
    yield _what_happened(parted, labels)
    first, second = parted.first, parted.second
    explained = []
    if first.call and second.call:
        explained = list(options.differing([first.call, second.call], labels, parted.what))
    elif first.options != second.options and parted.way in (partings.VALUES, partings.SHAPE) and first.options:
        explained = [f"Its arguments are {first.options} on {labels[0]}, and {second.options} on {labels[1]}."]
    yield from explained
    for name, value in first.settings.items():
        if second.settings.get(name, value) != value:
            yield f"{name} is {value} on {labels[0]}, and {second.settings[name]} on {labels[1]}."
            explained.append(name)
    if parted.way == partings.UPDATE and not explained:
        yield "Their settings are alike. Look at what is done to the gradients, such as clipping, and at the groups."
    if examined:
        yield from _who_is_right(examined, labels, has_other_options=bool(explained))


def _what_happened(parted: Parted, labels: Sequence[str]) -> str:
    gap, what, (one, other) = parted.gap or SOME, parted.what, labels
    ops = name_of(parted.first), name_of(parted.second)
    each = f"{gap.first} on {one}, and {gap.second} on {other}"
    subject = f"its {what}" if parted.stage == partings.FORWARD else what
    match parted.way:
        case partings.VALUES:
            return f"On identical operands, {subject} differs {_how_far(gap)}: one is {each}."
        case partings.OUTCOME:
            return f"On identical operands, it {gap.first} on {one}, and {gap.second} on {other}."
        case partings.SHAPE if parted.second.call or parted.same_options:
            return f"On identical operands, {subject} has the shape {each}."
        case partings.SHAPE:
            return f"{_other_calls(ops, labels)} What comes of that has the shape {each}."
        case partings.DTYPE:
            return f"The dtype of its {what} is {each}."
        case partings.OPTION:
            return f"{what} is {each}. On these values that changes little, but on others it may change more."
        case partings.CALLS if parted.stage == partings.BACKWARD:
            return f"By the time it has come back through this call, a gradient differs {_how_far(gap)}: one is {each}."
        case partings.CALLS:
            return f"{_other_calls(ops, labels)} What comes of that differs {_how_far(gap)}: one is {each}."
        case partings.UNTRANSPOSED:
            return (
                f"Its {what} needs transposing. Both sides store the same values in the same order, but one takes "
                "them as (out_features, in_features), and the other as (in_features, out_features)."
            )
        case partings.REARRANGED:
            return f"Its {what} has the same values on both sides, but in another order, as if transposed or reshaped."
        case partings.WEIGHT:
            return f"The programs load the same weights, but its {what} differs {_how_far(gap)}: one is {each}."
        case partings.DROPOUT:
            return f"The dropout differs: {one} {gap.first}, and {other} {gap.second}."
        case partings.NO_GRADIENT:
            lacking = other if gap.second == "none" else one
            return f"On {lacking}, {what} is zero or missing. Look for a frozen weight, or a detach after this call."
        case partings.KEPT_GRADIENT:
            keeping, clearing = labels if gap.first == "adds" else labels[::-1]
            return f"The gradients of an earlier pass are cleared on {clearing}, but added to on {keeping}."
        case partings.MOVED:
            return f"Since the last backward pass, a {what} has changed otherwise, {_how_far(gap)}: one is {each}."
        case partings.UPDATE:
            kinds = f" The optimizer is {ops[0]} on {one}, and {ops[1]} on {other}." if len(set(ops)) > 1 else ""
            return f"From identical gradients, the change of a {what} differs {_how_far(gap)}: one is {each}.{kinds}"
    taken = "takes a step" if parted.stage == partings.STEP else "makes a backward pass"
    return f"The runs take different paths: only {one if parted.first.op else other} {taken} here."


def _other_calls(ops: Sequence[str], labels: Sequence[str]) -> str:
    if not all(ops):
        return f"The runs take different paths: only {labels[bool(ops[1])]} calls {ops[0] or ops[1]} here."
    if ops[0] == ops[1]:
        return f"This call of {ops[0]} is the first whose result the other side does not have."
    return f"The runs take different paths: {labels[0]} calls {ops[0]}, and {labels[1]} calls {ops[1]}."


def _how_far(gap: Gap) -> str:
    where = f"in {gap.wrong:,} of {gap.size:,} elements" if gap.size > 1 else "in its only element"
    share = f"{gap.error:.0%}" if gap.error >= 0.1 else f"{100 * gap.error:.2g}%"
    return where if math.isinf(gap.error) else f"by {share}, {where}"


def _who_is_right(examined: Examined, labels: Sequence[str], *, has_other_options: bool) -> Iterator[str]:
    rulings = dict(zip(labels, examined.rulings, strict=True))
    right = [label for label, each in rulings.items() if each.is_right]
    if examined.repeats is False:
        yield "A repeat outside the programs does not differ, so it may depend on their settings or their state."
    for label, each in rulings.items():
        if each.is_right is False:
            yield f"{label} is wrong: in a repeat, {each.words}."
    if len(right) == 2:
        yield f"Each side is right{' for its own options' if has_other_options else ''}, {rulings[right[0]].words}."
    elif right:
        yield f"{right[0]} is right, {rulings[right[0]].words}."
    elif examined.repeats and all(each.is_right is None for each in examined.rulings):
        yield "No reference can say which side is right."
