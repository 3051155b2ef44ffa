"""One program's run, with what the rules need to know of it."""

from __future__ import annotations

import re

from ..model import dtypes, excuses, modes, views
from ..model.judgement import Expected, Trial
from ..model.program import Program
from ..model.value_kinds import ACROSS_THE_RANGE, SOME_NONFINITE
from .claims import Claim
from .executor import Executor, Raised, Role, Run
from .packing import unpack
from .results import Unusable
from .transcript import Transcript

NO_KERNEL = re.compile(r"not (yet )?(implemented|registered|support)|unsupported|only support|not have a", re.I)
NAMES_THE_OPERANDS = re.compile(r"type|bool|float|complex|integ|contiguous|stride", re.I)
SLIP = re.compile(r"UnboundLocalError|AttributeError: 'NoneType' object")
MANY_UPDATES = 200


class Examination:
    """A program that has been run, with the other runs and the facts that the rules ask for."""

    program: Program
    eager: Examination  # only in a mode

    def __init__(self, executor: Executor, trial: Trial, *, thorough: bool = False, role: Role = "subject") -> None:
        """With `thorough`, no claim is left out for being likely to hold."""
        self.executor, self.elsewhere, self._expected = executor, trial.elsewhere, trial.expected
        self.is_singled_out = thorough or len(trial.rules or ()) == 1  # a rule that picks its checks takes this one
        self.numpy_obstacle: str | None = None  # once NumPy has been asked: why it could not be compared with, or ""
        self.against_numpy: list[Claim] | None = None  # two rules share these
        self.peer = trial.peer
        self.differing: dict[str, bool] = {}  # the answers that differ from the peer's, and whether each was judged
        self._packed: Run | None = None
        self.mode = modes.EVERY[trial.program.mode]
        if self.mode.twin:  # first, so that a crash that needs no mode is not blamed on one
            self.eager = Examination(executor, Trial(trial.program.eager(), expected=trial.expected), role="twin")
            self.program = trial.program.with_grads(self.eager.program.needing_grad)
            self.subject = self._in_mode(self.program)
        elif trial.observed:
            self.subject = executor.observed(trial.program, trial.observed)
        else:
            self.subject = executor.run(trial.program, role=role)
            if trial.program.needing_grad and self._is_refused():
                self._packed = None  # it may be only the gradient that is refused
                self.subject = executor.run(trial.program.with_grads([]), role=role)
        self.program = self.subject.program
        self.traits = self.subject.spelling.traits
        self.policy = self.subject.spelling.policy
        self.target = self.subject.spelling.target(self.program)

    def _is_refused(self) -> bool:
        return not (self.subject.accepted or self.packed.accepted or self.internal_error)

    def _in_mode(self, program: Program) -> Run:
        raised = self.eager.subject.raised
        if not modes.tensors(program) or any(each.raw for each in program.operands.values()):
            return self.executor.refused(program, Raised("setup", "TypeError", "its operands are not tensors"))
        if "leaves" in self.eager.traits or not (raised or self.eager.subject.dtypes):
            return self.executor.refused(program, Raised("setup", "TypeError", "it takes values out of the framework"))
        if "builds" in self.eager.traits and self.mode.rounds_to and program.dtypes != {"float32"}:
            return self.executor.refused(program, Raised("setup", "TypeError", "autocast is for a float32 module"))
        if raised and not (program.mode in modes.CHECKS_ARGUMENTS and self.eager.refuses_the_operands):
            return self.executor.refused(program, raised)
        if self.mode.derives and not self.eager.subject.gradients:
            return self.executor.refused(program, Raised("setup", "ValueError", "it has no derivative"))
        if self.mode.twin != "eager" and self.twin.raised:
            return self.executor.refused(program, self.twin.raised)
        return self.executor.run(program, role="subject")

    @property
    def twin(self) -> Run:
        """The run that a program in a mode must agree with."""
        if self.mode.twin == "eager":
            return self.eager.subject
        return self.executor.reference(modes.twin(self.program))

    @property
    def refuses_the_operands(self) -> bool:
        """Whether the call rejects its dtypes or layouts on purpose, and not for lack of a kernel."""
        raised, program = self.subject.raised, self.program
        if not raised or raised.stage != "forward" or program.kinds or program.shared or NO_KERNEL.search(raised.text):
            return False
        if any(0 in each.shape for each in program.operands.values()) or not NAMES_THE_OPERANDS.search(raised.text):
            return False
        return self.executor.reference(program.widened("float32")).accepted

    @property
    def packed(self) -> Run:
        """The run of the same values, each in a contiguous tensor of its own."""
        if self._packed is None:
            program = self.subject.program
            self._packed = self.executor.reference(program.packed()) if program.strided else self.subject
        return self._packed

    @property
    def plain(self) -> Run:
        """The contiguous run of the plain call, whatever the program's form is."""
        return self.packed if self.program.form == "call" else self.executor.reference(self.program.plain())

    @property
    def is_held_to_plain(self) -> bool:
        """Whether this form is only compared with the plain call, which meets the costlier rules by itself."""
        return self.program.form != "call" and self.plain.accepted

    @property
    def internal_error(self) -> bool:
        """Whether forward raised what nobody means to: a framework's internal assert, or a slip in an ordinary call."""
        raised, program, pattern = self.subject.raised, self.subject.program, self.executor.emitter.internal_error
        if not raised or raised.stage != "forward":
            return False
        is_ordinary = (
            program.dtypes == {"float32"} and not program.misused and self.subject.spelling.policy.slips_are_bugs
        )
        has_slipped = is_ordinary and SLIP.match(f"{raised.type}: {raised.text}")
        return bool(has_slipped or (pattern and re.search(pattern, raised.text)))

    @property
    def freedom(self) -> str | None:
        """The excuse for any answer, at values where the operator has more than one that is right."""
        given = self.program.dtypes
        if "zeros" in self.program.kinds and not given.isdisjoint(dtypes.COMPLEX):
            return None if "exact" in self.traits else excuses.BRANCH_CUT  # a rounding decides the side
        return excuses.DTYPE_LIMITS if self.program.extreme and not self._promises_the_range() else None

    def _promises_the_range(self) -> bool:
        given, kinds = self.program.dtypes, self.program.kinds
        if not given.isdisjoint(dtypes.COMPLEX):
            return "whole-plane" in self.traits and len(given) == 1 and kinds <= {"infinite", *ACROSS_THE_RANGE}
        if "outside" in kinds and "elementwise" not in self.traits:
            return False
        if not kinds.isdisjoint(SOME_NONFINITE):
            return "non-finite" in self.traits and kinds.issubset(SOME_NONFINITE)
        if "averages" in self.traits:
            return given == {"float16"} and kinds == {"large"}
        tensors = given - set(dtypes.SCALARS)
        alike = len(tensors) == 1 and (given == tensors or tensors <= set(dtypes.FLOATS))
        has_floats = "float-range" in self.traits and tensors <= set(dtypes.FLOATS)
        return alike and (has_floats or not self.traits.isdisjoint(("exact", "full-range")))

    @property
    def narrows(self) -> bool:
        """Whether the answer is stored in a target that cannot hold it. What happens then is a convention."""
        if not (self.target or "stores" in self.traits):
            return False
        target, plain = next(iter(self.program.operands.values())), self.plain
        is_in_place = self.program.form == "in-place"
        if is_in_place and "result" in plain.values and plain.values["result"].shape != target.shape:
            return True
        sources = [*self.program.dtypes, plain.dtypes.get("result", "bool")]
        return max(map(dtypes.rank, sources)) > dtypes.rank(target.dtype)

    @property
    def lossy_convention(self) -> str | None:
        """The excuse for an answer that differs from that of a wider dtype."""
        if self.narrows:
            return excuses.NARROWED
        if "compound" in self.traits and not self.program.dtypes.isdisjoint(dtypes.NARROW):
            return excuses.INTEGER_WRAP  # its answer does not show where a small or unsigned integer wrapped
        halves = [views.count(each.shape) for each in self.program.data.values() if dtypes.group(each.dtype) == "half"]
        if max(halves, default=0) > MANY_UPDATES and "stores" in self.traits and "exact" not in self.traits:
            return excuses.HALF_UPDATES  # each update of one element is rounded to the target's dtype
        return None

    def in_numpy(self) -> Run | None:
        """The run of the operator's NumPy reference, or None if that refuses the call."""
        if self.subject.spelling.description.needs_expected and not self._expected:
            return None
        wide = self.program.widened("longdouble" if self.program.extreme else "float64")  # which holds every int64
        program = self.program.packed() if "by-dtype" in self.traits else wide
        program = program.with_grads([])._replace(mode="numpy")
        try:
            run = self._as_run(program, self._expected) if self._expected else self.executor.run(program)
        except Unusable as error:
            self.numpy_obstacle = str(error)
            return None
        if run.raised:
            self.numpy_obstacle = f"{run.raised.type}: {run.raised.text}"[:200]
            return None
        given, results = run.results, self.packed.results
        if len(given) == 1 and results:
            alike = run.values[given[0]].squeeze().shape == self.packed.values[results[0]].squeeze().shape
            if results == ["result"] or (given == ["result"] and (alike or run.spelling.description.indices)):
                run.values[results[0]] = run.values.pop(given[0])  # a lone answer is that of the first result
                run.readings[results[0]] = run.readings.pop(given[0])
        return run

    def _as_run(self, program: Program, expected: Expected) -> Run:
        """The controller's answers, as a run that has no lines. Raises Unusable if it had none."""
        if expected.obstacle:
            raise Unusable(expected.obstacle)
        answers = unpack(expected.values)
        return Run(program, self.subject.spelling, Transcript({}), values=answers, readings=dict.fromkeys(answers, ""))
