"""The run of a check: its programs are judged until one fails, and that one is investigated."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NoReturn

from tensorcase.commands.check import result, scripts
from tensorcase.commands.check.processes import Unfit
from tensorcase.commands.check.programs import has_drawn_values, jittered
from tensorcase.commands.check.result import Checked
from tensorcase.commands.check.subject import CheckSubject
from tensorcase.model import dtypes, excuses, wording
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.program import Program
from tensorcase.operators.choices import Answers
from tensorcase.search import causes, confirmation, findings
from tensorcase.search.checks import Check
from tensorcase.search.grid import LAYOUT_RULES
from tensorcase.search.investigation import investigate, is_steady
from tensorcase.search.shrinker import MOST_HANGING_ELEMENTS, Shrunk, passes

JITTERS = (1, 2)  # seeds
SHRINKING_SECONDS = 15
BATCH_SECONDS = 60
ESSENTIAL_SECONDS = 15  # however small the budget
OTHER_DRAWS = "its seed gives other random numbers in some layouts or dtypes, whose answers were not compared"
# What a backward pass may raise in a function that is right: it lacks a kernel, or a graph from outside is used up.
NO_BACKWARD = re.compile(r"not ?(implemented|support)|kernel.{0,200}not (found|registered)|retain_graph", re.I | re.S)


class CheckRun:
    """One run through a subject's programs, with the judgements so far."""

    def __init__(self, subject: CheckSubject) -> None:
        self._subject, self._checker, self._title = subject, subject.checker, subject.call.title
        self._judged: list[tuple[Program, Judgement]] = []
        self._of_drawn_values: list[Judgement] = []
        self._open: list[str] = []  # failures that no script shows
        self._died = False  # one of those ended a process
        self._seen: set[str] = set()
        self._casts: dict[str, bool] = {}
        self._slow: set[str] = set()
        self._rules: list[str] = []

    def run(self) -> Checked:
        """Run the programs, and return what they covered. Raises Failed for the first failure."""
        subject = self._subject
        subject.observe()
        if subject.behaviour.death:
            self._report_death(subject.behaviour.death)
        self._rules, programs = subject.rules(), subject.programs
        least = ESSENTIAL_SECONDS + subject.call.framework.adapter.emitter_class.least_seconds  # to compile
        started, budget = time.monotonic(), subject.options.budget
        complete = self._run(programs.essential(), started + max(budget, least))
        self._require_example()
        complete = complete and self._run(programs.further(), started + budget)
        if self._open:
            self._give_up(self._open[0])
        self._note_drawn_values()
        checked = result.summed(self._title, self._judged, dict.fromkeys(subject.notes), complete=complete)
        if not (checked.layouts or len(checked.dtypes) > 1):
            reason = " Raise sweep_budget."
            if complete:
                reason = next((f" It raised {each.text}" for _, each in self._judged if each.text), "")
            raise ValueError(f"{self._title} could be compared in no other layout or dtype than its example's.{reason}")
        return checked

    def _note_drawn_values(self) -> None:
        """Add a note if no values but the example's were accepted, since those may show little."""
        refusals = [each.text for each in self._of_drawn_values if each.status == "refused"]
        if refusals and len(refusals) == len(self._of_drawn_values):
            self._subject.notes.append(f"it takes no values but its example's: {wording.first_line(refusals[0] or '')}")

    def _run(self, plan: Iterable[Answers], deadline: float) -> bool:
        """Judge each new variation in the plan, and return whether there was time for all."""
        pending = [check for check in map(self._subject.programs.check, plan) if check and self._is_new(check)]
        while pending := [each for each in pending if self._slow.isdisjoint(each.program.dtypes)]:
            seconds = min(BATCH_SECONDS, deadline - time.monotonic())
            if seconds <= 0:
                return False
            judgements = self._checker.run(list(map(self._trial, pending)), seconds=seconds, until_failure=True)
            for check, judgement in zip(pending, judgements, strict=False):
                self._examine(check, self._excused(check.program, judgement))
            pending = pending[len(judgements) :]
        return True

    def _is_new(self, check: Check) -> bool:
        """Whether a check's program is met for the first time. It is remembered."""
        program = repr(check.program)
        if program in self._seen:
            return False
        self._seen.add(program)
        return True

    def _trial(self, check: Check) -> Trial:
        """Return a check's program with the rules that are worth their cost for it.

        As in the grid, a layout meets only the cheap rules. Finite differences are taken in float64 whatever the dtype,
        so few programs need them.
        """
        program, usual = check.program, self._subject.programs.example.program
        if program.strided:
            return Trial(program, [name for name in self._rules if name in LAYOUT_RULES])
        in_float32 = program.dtypes == {"float32"} and program.needing_grad == usual.needing_grad
        left_out = {"differences"} if not (in_float32 or has_drawn_values(check) or program == usual) else set()
        return Trial(program, [name for name in self._rules if name not in left_out])

    def _excused(self, program: Program, judgement: Judgement) -> Judgement:
        """Return a judgement less the failures that would be bugs in an operator, but not in a user's function."""
        failures, excused = [], list(judgement.excuses)
        for failure in judgement.failures:
            told = f"{failure.type}: {failure.text}"
            if self._says_what_it_takes(program, failure):
                return Judgement("refused", text=told.removesuffix(": "))
            if self._draws_otherwise(program, failure):
                self._subject.notes.append(OTHER_DRAWS)
                if program != self._subject.programs.example.program:
                    return Judgement("refused", text="it draws other random numbers")
                continue
            if failure.outcome == "timeout" and (halves := self._may_be_slow(program)):
                self._slow |= halves
                return Judgement("refused", text=f"a call takes over {self._checker.limit:.0f} s on this processor")
            if failure.rule == "backward" and NO_BACKWARD.search(told):
                excused.append(excuses.NO_DERIVATIVE)
            elif self._is_near_a_jump(program, failure):
                excused.append(excuses.ILL_CONDITIONED)
            elif not (failure.rule == "keeps-dtype" and self._is_meant(program, failure)):
                failures.append(failure)
        if failures or not judgement.failures:
            return judgement._replace(failures=failures)
        wrong = [[each.rule, each.target] for each in judgement.failures]
        judged = [each for each in judgement.judged if list(each) not in wrong]
        return judgement._replace(
            status="excused" if excused else "passed", failures=(), judged=judged, excuses=excused
        )

    def _says_what_it_takes(self, program: Program, failure: Failure) -> bool:
        """Whether it refuses a layout on purpose. An assertion that is no guard breaks a rule of its own."""
        if "refuses-layouts" in self._subject.options.traits:
            return program.strided and failure.rule in ("accepts-layout", "assertion")
        return failure.rule == "accepts-layout" and failure.type == "AssertionError"

    def _draws_otherwise(self, program: Program, failure: Failure) -> bool:
        """Whether a seeded function drew other random numbers than in the run that it was compared with."""
        if failure.rule in ("contiguous", "layout-form"):
            return not self._subject.draws_alike(program, program.packed())
        return failure.rule in ("wider", "differences") and not self._subject.draws_alike(program, program.widened())

    def _is_near_a_jump(self, program: Program, failure: Failure) -> bool:
        """Whether a rounding decided a comparison, as in top-k. A bug stays when the values move a little."""
        is_half = any(dtypes.group(each) == "half" for each in program.dtypes)
        if not (program.data and (failure.rule == "wider" or (is_half and failure.rule == "contiguous"))):
            return False
        is_a_choice = failure.shapes_differ or failure.target in self._subject.behaviour.discrete
        if is_half and failure.rule == "wider" and is_a_choice:
            return True  # among many choices, half precision nearly always changes one
        trials = [Trial(jittered(program, seed), [failure.rule]) for seed in JITTERS]
        return any(passes(each, failure) for each in self._checker.run(trials, seconds=BATCH_SECONDS))

    def _may_be_slow(self, program: Program) -> set[str]:
        """Return the half-precision dtypes that may be why a program ran out of time.

        Where a processor lacks one, a large call in it can take a thousand times as long.
        """
        elements = program.elements
        is_large = self._subject.call.modules or elements > MOST_HANGING_ELEMENTS
        others = program.dtypes - self._subject.programs.example.program.dtypes
        return {each for each in others if dtypes.group(each) == "half" and is_large}

    def _is_meant(self, program: Program, failure: Failure) -> bool:
        """Whether a result is meant to have another dtype than the operands.

        Besides a cast on purpose, that holds of a result without a gradient, such as a count or a constant.
        """
        (dtype,) = program.dtypes
        if dtype not in self._casts:
            self._casts[dtype] = self._subject.casts_on_purpose(program)
        if self._casts[dtype]:
            self._subject.notes.append(f"with {dtype} operands, {failure.target} {failure.text.partition(',')[0]}")
        return self._casts[dtype] or failure.target not in self._subject.behaviour.flowing

    def _examine(self, check: Check, judgement: Judgement) -> None:
        """Keep a judgement, and investigate its failures."""
        self._judged.append((check.program, judgement))
        if has_drawn_values(check):
            self._of_drawn_values.append(judgement)
        if judgement.status == "inconclusive":
            self._died = True
            self._open.append(f"the process died or hung in a call that was a reference for {_told(check)}")
        for failure in judgement.failures:
            self._explain(check, causes.same(judgement.failures, failure) or failure)

    def _explain(self, check: Check, failure: Failure) -> None:
        """Investigate a failure, and raise Failed if a script shows it. Otherwise it is left open."""
        hangs = failure.outcome == "timeout"  # waiting again is left to the script
        self._checker.deadline = time.monotonic() + SHRINKING_SECONDS + 2 * self._checker.limit
        if hangs or is_steady(self._checker, check.program, failure):
            _, finding, script = investigate(self._checker, check, failure)
            if finding and script:
                raise scripts.error(self._subject, finding, script)
        if hangs and (
            again := self._checker.first_replay_without(check.program, failure, 1)
        ):  # the machine had stalled
            self._judged.pop()
            self._examine(check, self._excused(check.program, again))
        else:
            self._died |= failure.rule == "survives"
            self._open.append(f"for {_told(check)}, {failure.target} {wording.first_line(failure.text)}")

    def _report_death(self, failure: Failure) -> None:
        """Raise for a crash or a hang of the example itself, which leaves nothing to shrink towards."""
        programs = self._subject.programs
        data = [name for name, each in self._subject.call.examples.items() if each.is_data]
        if failure.is_backward:
            programs = replace(programs, graded=data)
        finding = findings.from_shrunk(Shrunk(programs.example, failure, cause=frozenset(), phrases=[], neighbour=None))
        if confirmed := confirmation.confirm(self._checker, finding, ()):
            raise scripts.error(self._subject, *confirmed)
        self._died = True
        self._give_up(f"for the example, {failure.target} {failure.text}")

    def _give_up(self, told: str) -> NoReturn:
        """Raise for a failure that no script shows: Unfit if a new interpreter may do better, and otherwise Failed."""
        if self._died and self._subject.session.forked:  # which may be the fork's doing
            raise Unfit(told)
        raise scripts.Failed(f"{self._title} failed, but no script shows it steadily: {told}")

    def _require_example(self) -> None:
        """Raise ValueError unless the example works as given: in its own strides, and backward if it asks to."""
        subject = self._subject
        given = subject.programs.check(subject.programs.as_given())
        examples: Sequence[Program] = [subject.programs.example.program, *([given.program] if given else [])]
        for program, judgement in self._judged:
            if program in examples and judgement.status == "refused":
                raise ValueError(f"{self._title} raises on the example: {judgement.text}")
        if error := subject.behaviour.backward_error:
            if any(each.needs_grad and not each.is_parameter for each in subject.call.examples.values()):
                raise ValueError(f"the backward pass of {self._title} raises on the example: {error}")
            subject.notes.append(f"its backward pass raises {wording.first_line(error)}")


def _told(check: Check) -> str:
    """Return in words how a check differs from the usual one."""
    return ", ".join(phrase for each in causes.aspects(check).values() for phrase in each.phrases) or "the example"
