"""Call a user's function on its example, to learn what it does by design. A sweep must not hold that against it."""

from __future__ import annotations

import importlib
import mmap
import pickle
import random
import sys
import time
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ..frameworks import Adapter
from ..model import dtypes
from ..model.behaviour import Behaviour, Widening
from ..model.engine_messages import ObserveExample
from ..model.judgement import Failure, Trial
from ..model.messages import Error, Limits
from ..model.program import Program
from ..runtime.worker import child, private_texts
from ..runtime.worker.pipes import Reporter
from ..runtime.worker.step_limit import StepLimit
from . import assertions, batches, clock, facts, module_state, overflow
from .examination import Examination
from .executor import Executor, Run

REPEATS_IF_IT_DRAWS = 16
CLOSE = 1e-4  # of an answer's size: sums may round otherwise where memory is aligned otherwise
# Code with one of these names may keep part of the gradient out on purpose.
CUTS = {
    "detach",
    "detach_",
    "data",
    "item",
    "no_grad",
    "inference_mode",
    "set_grad_enabled",
    "stop_gradient",
    "stop_grad",
}
WITHOUT_GRADIENTS = ("decorate_context", "_decorate_function")  # the callers of what @no_grad() decorates
COPY_OF = "copy_of"  # our function that copies a module for each call
STATE_OF = "state_of"  # and the one that reads what the call wrote to that copy


def run(adapter: Adapter, request: ObserveExample, limits: Limits) -> Behaviour | Error:
    """Observe the example in a child, and return its behaviour."""
    adapter.prepare_for_sweep(0)
    stage = clock.stage_flag(limits.scratch)
    ending = child.run(observe, adapter, request, limits, step=StepLimit(limits.scratch))
    if ending.reports:
        return ending.reports[0]
    last, hung = clock.STAGES[stage[0]], ending.code is None
    if last in ("start", "import"):
        return ending.error("the process {} before the call", limits)
    outcome, text = ("timeout", "does not finish") if hung else ("crash", ending.describe(request.limit))
    return Behaviour(death=Failure("survives", "backward" if last == "backward" else "forward", outcome, None, text))


def observe(adapter: Adapter, request: ObserveExample, limits: Limits, reporter: Reporter[Behaviour | Error]) -> None:
    """The child's task."""
    timer = clock.Clock(limits.scratch)
    try:
        executor = batches.start(adapter, request.operators, timer.announce)
        timer.limit = max(request.limit, executor.emitter.least_seconds)
        reporter.finish(_behaviour(executor, request, limits))
    except Exception as error:
        reporter.finish(Error("".join(private_texts.traceback_of(error))))


def _behaviour(executor: Executor, request: ObserveExample, limits: Limits) -> Behaviour:
    given = request.program
    started = time.monotonic()
    exam = Examination(executor, Trial(given.with_grads([])))
    first_seconds = time.monotonic() - started
    if exam.subject.raised and given.needing_grad:
        exam = Examination(executor, Trial(given))
    first = exam.subject
    if first.raised and not first.accepted:
        return Behaviour(f"raises {first.raised.type} on the example: {first.raised.text}")
    written = [claim.target for claim in facts.inputs(exam) if claim.problem]
    if first.results and not any(np.isfinite(first.values[name]).any() for name in first.results):
        return Behaviour("gives no finite number for the example, so there is nothing to compare")
    found = _repeated(executor, first, request.random_state)._replace(
        first_seconds=first_seconds,
        results=first.results,
        unread=first.unread,
        written=written,
        discrete=[name for name in first.results if first.values[name].dtype.kind in "biu"],
    )
    if found.varying:
        return found
    users = _UsersCode(executor, clock.stage_flag(limits.scratch))
    found = _with_gradients(found, executor, first.program, users)
    state = module_state.written(executor, first.program.with_grads([]), request.modules)
    return found._replace(widening=_widening(executor, first, users), state=state)


def _widening(executor: Executor, first: Run, users: _UsersCode) -> Widening | None:
    found = overflow.widening(executor, first, lambda one, other: bool(_differing(one, other)))
    if found is None or found.outcome != "wraps":
        return found
    given = {first.program.operands[name].dtype for name in found.operands}
    return found._replace(outcome="by-dtype") if users.asks_for(given) else found


def _repeated(executor: Executor, first: Run, random_state: str) -> Behaviour:
    """What repeats of a call show. Each starts from new seeds, so only a seeded function ends in the same state."""

    def states() -> list[bytes]:
        theirs = eval(random_state, first.spelling.namespace)
        return list(map(pickle.dumps, (theirs, random.getstate(), importlib.import_module("numpy.random").get_state())))

    def reseed() -> None:
        executor.adapter.reseed()
        random.seed()

    reseed()
    before, started = states(), time.monotonic()
    second = executor.run(first.program)
    seconds, after = time.monotonic() - started, states()
    moved = [number for number, each in enumerate(before) if each != after[number]]
    varying, seeded = _differing(first, second), bool(moved)
    for _ in range(0 if varying else REPEATS_IF_IT_DRAWS if moved else 1):
        reseed()
        varying = varying or _differing(first, executor.run(first.program))
        seeded = seeded and all(states()[number] == after[number] for number in moved)
    return Behaviour(seconds=seconds, draws=bool(moved), seeded=seeded and not varying, varying=varying)


def _differing(first: Run, again: Run) -> list[str]:
    """The results that only one run has, or that differ by more than rounding."""

    def same(a: Any, b: Any) -> bool:
        slack = CLOSE * np.abs(a[np.isfinite(a)]).max(initial=0) if a.dtype.kind in "fc" else 0
        return a.shape == b.shape and np.allclose(a, b, 0, slack, equal_nan=True)

    shared = [name for name in first.results if name in again.results]
    agreed = [name for name in shared if same(first.values[name], again.values[name])]
    return sorted({*first.results, *again.results} - {*agreed})


def _with_gradients(found: Behaviour, executor: Executor, program: Program, users: _UsersCode) -> Behaviour:
    able = [name for name, each in program.data.items() if each.dtype in dtypes.INEXACT and name not in found.written]
    if not executor.run(program.with_grads(able), role="subject").accepted:  # some operand may not have one
        least = program.needing_grad
        able = [name for name in able if executor.run(program.with_grads([*least, name]), role="subject").accepted]
    sys.setprofile(users.see)
    try:
        run = executor.run(program.with_grads(able), role="subject")
    finally:
        sys.setprofile(None)
    return found._replace(
        receiving=[name for name in able if f"{name}.grad" in run.values],
        flowing=list(run.gradients),
        backward_error=run.raised and f"{run.raised.type}: {run.raised.text}",
        own_backward=users.in_backward,
        cuts=min(users.cuts, default=None),
        resamples=users.names("grid_sample"),
    )


class _UsersCode:
    """Watches one call for what runs that is neither ours, Python's nor the framework's."""

    def __init__(self, executor: Executor, stage: mmap.mmap) -> None:
        self._framework, self._stage = executor.adapter.name, stage
        self._functions: set[CodeType] = set()
        self._records = getattr(executor.adapter.module, "is_grad_enabled", lambda: True)  # false in a custom forward
        self.in_backward = False
        self.cuts: set[str] = set()

    def see(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "call" or not assertions.is_users_code(frame, self._framework):
            return
        stage, caller = clock.STAGES[self._stage[0]], frame.f_back.f_code.co_name if frame.f_back else ""
        if {COPY_OF, STATE_OF} & {caller, frame.f_code.co_name}:
            return
        self._functions.add(frame.f_code)
        self.in_backward |= stage == "backward"
        if stage == "forward" and caller in WITHOUT_GRADIENTS:
            self.cuts.add("no_grad")
        elif stage == "forward" and self._records():
            self.cuts |= CUTS.intersection(frame.f_code.co_names)

    def names(self, name: str) -> bool:
        """Whether a function that ran has this name in its code."""
        return any(name in code.co_names for code in self._functions)

    def asks_for(self, given: set[str]) -> bool:
        """Whether a function that ran may have asked if a tensor has one of these dtypes: `x.dtype == torch.uint8`."""
        for code in self._functions:
            words = {*code.co_names, *(each for each in code.co_consts if isinstance(each, str))}
            if "ByteTensor" in words or ("dtype" in words and not given.isdisjoint(words)):
                return True
        return False
