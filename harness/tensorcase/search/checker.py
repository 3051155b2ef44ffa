"""The checker is the controller's end of the engine. It has programs judged and scripts run, within a budget."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tensorcase.known_bugs.cases import verdicts
from tensorcase.model import modes, wording
from tensorcase.model.code_copy import Uncopyable
from tensorcase.model.engine_messages import (
    CopyOperators,
    JudgeTrials,
    ListFunctions,
    PrepareMode,
    WriteScript,
)
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.program import Program
from tensorcase.recorder.publisher import scripts
from tensorcase.recorder.publisher.scripts import SCRIPT_SECONDS
from tensorcase.runtime.connection import START_SECONDS
from tensorcase.runtime.session import JobFailed, Session
from tensorcase.search import causes
from tensorcase.search.checkable import Checkable
from tensorcase.search.descriptions import describe

GPU_BATCH_SECONDS = 30.0


class Code(NamedTuple):
    """A script without its header."""

    text: str
    control: Program | None
    same_numbers: bool  # the very same wrong answer came up while it was written


class ScriptEnding(NamedTuple):
    """What came of running a script."""

    words: str  # its verdict and message
    is_unloadable: bool
    has_raised: bool


@dataclass
class Checker:
    """The client of a session's worker, which has it judge the programs of these operators and run their scripts."""

    session: Session
    other: Session | None  # the release of --against
    limit: float  # seconds for one call
    operators: dict[str, Checkable]
    share: int = 0  # which of a sweep's processes this is
    deadline: float = math.inf
    mode: str = "eager"  # of every finding that it confirms
    scripts_need_a_fork: bool = False  # they use the caller's live objects, which a new interpreter lacks
    last_script: ScriptEnding | None = None  # of the last one that was run

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def batch_seconds(self) -> float:
        """How long one child is given. On a GPU each starts a context, which must be a small part of that."""
        return max(self.limit, GPU_BATCH_SECONDS) if self.session.device == "cuda" else self.limit

    def public_functions(self) -> dict[str, list[str]]:
        """The release's public functions, each with all its names."""
        return self.session.ask(
            ListFunctions(),
            timeout=START_SECONDS,
            explain=lambda error: f"cannot list the framework's functions:\n{error[-2000:]}",
        ).names

    def has_mode(self, mode: str) -> bool:
        """Whether the release has this mode. If so, the worker is now ready for it."""
        if not all(mode in each.emitter.modes for each in self.operators.values()):
            return mode == "eager"
        return self.session.ask(
            PrepareMode(mode, self.share),
            timeout=START_SECONDS,
            explain=lambda error: f"nothing can run in the mode {mode}:\n{error[-2000:]}",
        ).present

    def first_replay_without(
        self,
        program: Program,
        failure: Failure,
        times: int,
        *,
        limit: float | None = None,
        fresh: bool = False,
        resume: bool = False,
    ) -> Judgement | None:
        """Run a program alone this many times, and return the first judgement that lacks the failure, if any does."""
        trials = [Trial(program, causes.rules_for(failure))]
        if times > 1 and not fresh and failure.rule != "survives":  # a fork costs as much as dozens of repeats
            repeats = self.run(trials * 2 * times, seconds=self.limit, limit=limit, resume=resume)
            if len(repeats) >= times and all(causes.same(each.failures, failure) for each in repeats):
                return None
        judgements = (self.run(trials, seconds=0, limit=limit, fresh=fresh)[0] for _ in range(times))
        return next((each for each in judgements if not causes.same(each.failures, failure)), None)

    def reads_stray_memory(self, program: Program, failure: Failure) -> bool:
        """Whether what goes wrong changes with what the heap holds."""
        trials = [Trial(program, causes.rules_for(failure))] * 4
        judgements = [each for dirty in (False, True) for each in self.run(trials, seconds=self.limit, dirty=dirty)]
        return len({causes.same(each.failures, failure) for each in judgements}) > 1

    def run(self, trials: Sequence[Trial], *, seconds: float, **options: Any) -> list[Judgement]:
        """A judgement of each trial that there was time for, and always of the first. `options` are those of `_ask`."""
        if any(trial.rules is None or "release" in trial.rules for trial in trials):
            trials = self._with_other_answers(trials, seconds / 2)
        return self._ask(self.session, trials, seconds, **options) if trials else []

    def _with_other_answers(self, trials: Sequence[Trial], seconds: float) -> Sequence[Trial]:
        """The trials that there was time for, each with the answers of the release of --against."""
        if self.other is None:
            return trials
        shown = self._ask(self.other, [trial._replace(rules=[]) for trial in trials], seconds, show=True)
        return [trial._replace(elsewhere=each.values) for trial, each in zip(trials, shown, strict=False)]

    def _ask(
        self,
        session: Session,
        trials: Sequence[Trial],
        seconds: float,
        *,
        limit: float | None = None,
        until_failure: bool = False,
        dirty: bool = False,
        fresh: bool = False,
        show: bool = False,
        resume: bool = False,
    ) -> list[Judgement]:
        """One batch's judgements. `JudgeTrials` explains the options."""
        request = JudgeTrials(
            operators={op: self.operators[op].description for op in {trial.program.op for trial in trials}},
            trials=[self.operators[trial.program.op].completed(trial) for trial in trials],
            seconds=seconds,
            limit=limit or self.limit,
            until_failure=until_failure,
            dirty=dirty,
            fresh=fresh,
            show=show,
            resume=resume,
            share=self.share,
        )
        timeout = max(0, seconds) + request.limit + SCRIPT_SECONDS * 2
        judgements = list(session.ask(request, timeout=timeout).judgements)
        for trial, judgement in zip(trials, judgements, strict=False):
            self.deadline += judgement.importing
            if judgement.status == "error":
                program = trial.program
                told = f"cannot check {program.op}:\n{judgement.text}\nThe check was {describe(program)}"
                raise JobFailed(told, str(judgement.text))
        return judgements

    def code(self, program: Program, neighbour: Program | None, failure: Failure, *, reseed: bool) -> Code | None:
        """The code of a failure's script. None if its claim did not come up, or its process died."""
        operator = self.operators[program.op]
        trials = [operator.completed(Trial(each)) for each in (program, neighbour) if each]
        if failure.rule == "release":
            trials = [self._with_other_answers([trial], 0)[0] for trial in trials]
        script = self.session.ask(
            WriteScript(
                {operator.name: operator.description}, trials[0], failure, trials[1] if neighbour else None, reseed
            ),
            timeout=SCRIPT_SECONDS,
            explain=lambda error: (
                f"cannot write a script for {program.op}:\n{error}\nThe check was {describe(program)}"
            ),
        )
        if not script.functions:
            return None
        importer = operator.description.importer if operator.file else ""
        text = operator.emitter.module_source(
            list(script.functions), self.session.device, operator.description.setup, importer
        )
        return Code(text, script.control, script.problem == failure.text)

    def reproduces(self, op: str, script: str, *, hangs: bool, fresh: bool) -> bool:
        """Whether a script shows its symptom. `fresh` asks for a new interpreter, if the script can run in one."""
        return self.verdict(op, script, hangs=hangs, fresh=fresh and not self.scripts_need_a_fork) == "reproduced"

    def with_copy(self, op: str, script: str, *, hangs: bool) -> str | None:
        """A script that imports a user's file, with a copy in place of that. None unless it then still fails."""
        started = time.monotonic()
        importer = self.operators[op].description.importer
        template = scripts.Template(script, importer, self.session, self.hang_seconds(op) if hangs else None)
        paths = [
            each.split(".") for each in re.findall(r"(?<![\w.])operators\.([\w.]+)", script.partition(importer)[2])
        ]
        copy = self.session.ask(
            CopyOperators(importer, paths),
            timeout=START_SECONDS,
            explain=lambda error: f"cannot copy the code of {op}:\n{error}",
        ).copy
        try:
            public = scripts.publish(template, copy) if copy else None
        except Uncopyable:
            public = None
        self.deadline += time.monotonic() - started  # nearly all of that time is imports
        return public.script if public and not public.lack else None

    def hang_seconds(self, op: str) -> float:
        """After how long the trigger of a script counts as hanging."""
        return max(self._least_seconds(op), self.limit)

    def _least_seconds(self, op: str) -> float:
        return max(self.operators[op].emitter.least_seconds, modes.MODES[self.mode].seconds)

    def verdict(self, op: str, script: str, *, hangs: bool, fresh: bool) -> str:
        """Run a script of this operator as a case. With `fresh`, it gets a new interpreter and not a fork."""
        operator = self.operators[op]
        limit = self.hang_seconds(op) if hangs else None
        timeout = SCRIPT_SECONDS + (limit or self._least_seconds(op))
        result, is_unloadable = verdicts.run_text(script, self.session, timeout, fresh=fresh, trigger_seconds=limit)
        if operator.file:  # nearly all of that time is imports
            self.deadline += result.seconds
        told = wording.first_line(result.message)
        if operator.description.policy.has_private_errors and result.exception:
            told = f"{told.partition(result.exception)[0]}{result.exception}"
        self.last_script = ScriptEnding(
            f"{result.verdict}: {told}".removesuffix(": "), is_unloadable, bool(result.exception)
        )
        return result.verdict
