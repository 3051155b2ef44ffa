"""The counting of what a sweep really did with each operator."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tensorcase.model import dtypes, excuses, layouts
from tensorcase.model.judgement import Judgement
from tensorcase.model.program import Program
from tensorcase.search.bound import BoundOperator
from tensorcase.search.sweep import api_coverage
from tensorcase.search.sweep.records import Counts, Coverage, ran


def dtype_mix(program: Program) -> tuple[str, ...]:
    """Return the form and the dtypes of a program, which a framework accepts or refuses together."""
    return program.form, *(each.dtype for each in program.operands.values())


@dataclass
class Tally:
    """The running counts of one signature of an operator, in one mode."""

    bound: BoundOperator
    statuses: Counter[str] = field(default_factory=Counter)
    by_dtype: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_layout: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_form: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    excused: Counter[str] = field(default_factory=Counter)  # checks, by the name of their first excuse
    compared: int = 0  # with NumPy
    uncompared: int = 0
    obstacles: dict[str, str] = field(default_factory=dict)  # the first reason why a form, or "numpy", did not run
    backward: int = 0
    misuses: int = 0
    refusal: str | None = None
    grid_finished: bool = False
    drawn_rounds: int = 0
    _by_mix: dict[tuple[str, ...], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def absent(self) -> bool:
        """Whether the release seems to lack the operator altogether."""
        return set(self.statuses) == {"refused"} and str(self.refusal).startswith("AttributeError")

    def never_ran(self) -> dict[str, str]:
        """Return each declared form or reference that was tried in vain though the plain call ran, and why."""
        if self.bound.mode != "eager":
            return {}
        operator, reasons = self.bound.operator, {}
        working = {form for form, counts in self.by_form.items() if ran(counts)}
        for form in operator.forms.keys() - working:
            reasons[form] = self.obstacles.get(form)
        if operator.numpy and not self.compared:
            reasons["numpy"] = self.obstacles.get("numpy", "no check could be compared" if self.grid_finished else None)
        elif self.uncompared > 3 * self.compared + 10:
            reasons["numpy"] = f"(but for {self.compared} of its checks) {self.obstacles['numpy']}"
        return {f"{operator.name}.{name}": why for name, why in sorted(reasons.items()) if why and "call" in working}

    def functions(self) -> dict[str, str]:
        """Return the framework's functions that the plain call is made of, and how far each came."""
        counts, operator = self.by_form.get("call", Counter()), self.bound.operator
        state = "ran" if ran(counts) else "refused" if self.statuses else "unreached"
        usual = next(iter(operator.steps), "None")
        return dict.fromkeys(api_coverage.functions_called([self.bound.description.forms["call"], usual]), state)

    def refused_mixes(self) -> set[tuple[str, ...]]:
        """Return the mixes of dtypes that have been refused more than once, and never accepted."""
        return {each for each, counts in self._by_mix.items() if counts["refused"] == counts.total() > 1}

    def count(self, program: Program, judgement: Judgement) -> None:
        """Count one judged check."""
        status = judgement.status
        if program.misused:  # whether it is refused says nothing of the operator's dtypes, or of how much it takes
            self.misuses += 1
            return
        self.statuses[status] += 1
        if status == "excused":
            self.excused[judgement.excuses[0]] += 1
        self._by_mix[dtype_mix(program)][status] += 1
        self.backward += judgement.backward
        if status == "refused":
            self.obstacles.setdefault(program.form, " ".join(str(judgement.text).split()))
            self.refusal = self.refusal or self.obstacles[program.form]
        if status in ("passed", "excused") and any(0 in each.shape for each in program.operands.values()):
            return  # with nothing to compute, a kernel that does not exist is never looked for
        self.by_form[program.form][status] += 1
        self.compared += judgement.reference == ""
        if judgement.reference:
            self.uncompared += 1
            self.obstacles.setdefault("numpy", " ".join(judgement.reference.split()))
        kinds, strided = program.dtypes, program.strided
        # A mix says nothing of any one dtype, nor does a refused layout; and the reverse.
        if len(kinds) == 1 and not strided and kinds.isdisjoint(dtypes.SCALARS):
            self.by_dtype[kinds.pop()][status] += 1
        elif len(kinds) > 1 or not strided:
            return
        for layout in judgement.reached if strided else [layouts.CONTIGUOUS]:
            self.by_layout[layouts.plain_name(layout)][status] += 1


def total(parts: Sequence[Tally]) -> Coverage:
    """Add up the tallies of an operator's signatures and modes."""

    def merged(tables: Iterable[dict[str, Counter[str]]]) -> dict[str, Counts]:
        sums: dict[str, Counter[str]] = defaultdict(Counter)
        for table in tables:
            for name, counts in table.items():
                sums[name] += counts
        return {name: dict(counts) for name, counts in sums.items()}

    statuses = sum((part.statuses for part in parts), Counter[str]())
    excused = sum((part.excused for part in parts), Counter[str]())
    unjudged = excused.total() - excused[excuses.NO_DERIVATIVE]  # that one leaves all that the call gave judged
    states = sorted((state, name) for part in parts for name, state in part.functions().items())
    return Coverage(
        checks=statuses.total(),
        ran=ran(statuses),
        refused=statuses["refused"],
        failed=statuses["failed"],
        excused=dict(excused.most_common()),
        backward=sum(part.backward for part in parts),
        misuses=sum(part.misuses for part in parts),
        untested=2 * unjudged > ran(statuses) or not ran(statuses),
        refusal=next((part.refusal for part in parts if part.refusal), None),
        grid_finished=all(part.grid_finished for part in parts),
        drawn_rounds=max(part.drawn_rounds for part in parts),
        compared={part.bound.name: part.compared for part in parts if part.compared},
        never_ran={name: why for part in parts for name, why in part.never_ran().items()},
        functions={name: state for state, name in reversed(states)},  # "ran" sorts first, and so stands
        modes=merged({part.bound.mode: part.statuses} for part in parts),
        forms=merged(part.by_form for part in parts),
        dtypes=merged(part.by_dtype for part in parts),
        layouts=merged(part.by_layout for part in parts),
    )
