"""What a check that passed has covered."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tensorcase.model import excuses, layouts
from tensorcase.model.judgement import Judgement
from tensorcase.model.program import Program
from tensorcase.model.wording import first_line

COMPARISONS = ("contiguous", "wider", "differences")


@dataclass(frozen=True)
class Checked:
    """What a check that passed has covered. As a string, it is a summary of a few lines."""

    name: str
    checks: int  # that passed; a refused or excused one is not counted
    operands: tuple[str, ...]
    dtypes: tuple[str, ...]
    layouts: tuple[str, ...]  # that arrived, and were compared with the contiguous one
    gradients: tuple[str, ...]  # the operands whose gradients were compared
    refused: Mapping[str, str]  # a dtype or a layout, and what was raised
    notes: tuple[str, ...]  # what was left out or changed, and why
    complete: bool  # False if the budget ended first
    excused: Mapping[str, int]  # the checks that could not be judged in full, by the name of their excuse

    def __str__(self) -> str:
        listed = {"dtypes": self.dtypes, "layouts": self.layouts, "gradients": self.gradients}
        lines = [f"{what}: {', '.join(names) or 'none'}" for what, names in listed.items()]
        lines += [f"refuses {what}: {why}" for what, why in self.refused.items()]
        if self.excused:
            lines.append(f"excused: {', '.join(f'{name} {count}' for name, count in self.excused.items())}")
        ending = "" if self.complete else ", until the budget ended"
        return "\n  ".join([f"{self.name} passed {self.checks} checks{ending}", *lines, *self.notes])


def compared(judgement: Judgement, rules: Sequence[str] = COMPARISONS) -> list[str]:
    """Return the answers that these rules held to a reference."""
    return [target for rule, target in judgement.judged if rule in rules]


def summed(name: str, judged: Sequence[tuple[Program, Judgement]], notes: Iterable[str], *, complete: bool) -> Checked:
    """Sum up the judged programs of a check, of which the first is the example."""
    example, statuses = judged[0][0], Counter(each.status for _, each in judged)
    excused = Counter(each.excuses[0] for _, each in judged if each.status == "excused")
    passed = [pair for pair in judged if _has_a_right_answer(pair[1])]
    dtypes = _distinct(_dtype(program, example) for program, _ in passed if not program.strided)
    strided = [(program, each.reached) for program, each in passed if compared(each, COMPARISONS[:1])]
    arrived = [
        each.layout for program, reached in strided for each in program.operands.values() if each.layout in reached
    ]
    names = _distinct(map(layouts.plain_name, arrived))
    targets = [target for _, each in passed for target in compared(each)]
    refused: dict[str, str] = {}
    for program, judgement in judged:
        asked = {each.layout for each in program.operands.values()} - {layouts.CONTIGUOUS}
        for what in map(layouts.plain_name, sorted(asked)) if program.strided else [_dtype(program, example)]:
            if judgement.status == "refused" and what and what not in (*dtypes, *names):
                refused.setdefault(what, first_line(judgement.text or ""))
    gradients = tuple(each for each in example.operands if f"{each}.grad" in targets)
    return Checked(
        name=name,
        checks=statuses["passed"],
        operands=tuple(example.operands),
        dtypes=dtypes,
        layouts=names,
        gradients=gradients,
        refused=refused,
        notes=tuple(notes),
        complete=complete,
        excused=dict(excused.most_common()),
    )


def _has_a_right_answer(judgement: Judgement) -> bool:
    """Whether any answer was found right. An excuse for one, such as a gradient, leaves the others judged."""
    if judgement.status == "excused":
        return bool(compared(judgement)) or list(judgement.excuses) == [excuses.NO_DERIVATIVE]
    return judgement.status == "passed"


def _dtype(program: Program, example: Program) -> str:
    """Return the dtype of a program's data, or without any that of its indices. It is empty for a mix."""
    first = next(iter(example.data or example.operands))
    alike = [name for name, each in example.operands.items() if each.dtype == example.operands[first].dtype]
    found = {program.operands[name].dtype for name in alike}
    return found.pop() if len(found) == 1 else ""


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
