"""Run a batch of checks. One child takes as many as it survives, and the next starts after the one that ended it."""

from __future__ import annotations

import functools
import gc
import importlib
import time
import warnings
from contextlib import suppress
from typing import Callable, Iterable, Mapping

import numpy as np

from ..frameworks import Adapter
from ..model import modes
from ..model.engine_messages import Judgements, JudgeTrials
from ..model.judgement import Failure, Judgement, Trial, is_backward
from ..model.messages import Error, Limits
from ..model.program import Description, Program
from ..runtime.worker import child, health, private_texts
from ..runtime.worker.pipes import Reporter
from ..runtime.worker.step_limit import StepLimit
from . import clock, rules, underflow, unwritten
from .claims import Claim
from .examination import Examination
from .executor import DeviceFailed, Executor, Raised, Run
from .packing import pack
from .results import Unusable
from .spelling import users_module
from .transcript import MOST_LITERAL_ELEMENTS

MOST_ELEMENTS_SHOWN = 20_000
HUGE_SECONDS = 0.5  # for a call with a huge argument, in which only a crash counts
SLOW_IMPORT = 0.3  # seconds, as for the compiler that torch's optimizers import
FIRST_CALL_SECONDS = 30  # more for an operator's first call on a GPU, which may load cuDNN or compile a kernel


def run(adapter: Adapter, request: JudgeTrials, limits: Limits) -> Judgements | Error:
    """Judge each trial, until `seconds` are up or, with `until_failure`, one fails."""
    if adapter.forkable:
        adapter.prepare_for_sweep(request.share)
        for part in "fft", "ma", "random", "testing":  # NumPy would import them again in each child
            importlib.import_module(f"numpy.{part}")
        gc.freeze()
    request = request._replace(deadline=time.monotonic() + request.seconds)
    done: list[Judgement] = []
    stage, resume = clock.stage_flag(limits.scratch), request.resume
    while len(done) < len(request.trials) and not (done and _may_stop(done[-1], request)):
        stage[0] = 0
        rest, step = request._replace(trials=request.trials[len(done) :]), StepLimit(limits.scratch)
        ending = child.run(examine, adapter, rest, limits, fresh=request.fresh, resume=resume, step=step)
        done += [_keep_imports(adapter, each, request) for each in ending.reports]
        last = clock.STAGES[stage[0]]
        if resume:  # an earlier request may have done the damage, so a death counts only in a new child
            resume = False
            continue
        if last == "import":
            return ending.error("a sweep's child {} during an import", limits)
        if last == "start" and not ending.reports:
            return ending.error("a sweep's child {}", limits)
        if last != "start" and len(done) < len(request.trials):
            done.append(_death(ending, last, request.limit, request.trials[len(done)].program))
    return Judgements(done)


def _keep_imports(adapter: Adapter, judgement: Judgement, request: JudgeTrials) -> Judgement:
    """Repeat a child's imports in this process, so that the next child has them.

    That is done for a slow import, and for all those of a user's module or an extension.
    """
    has_extension = any(each.policy.imports_an_extension for each in request.operators.values())
    if not (
        judgement.imported
        and (users_module.cache_info().currsize or has_extension or judgement.importing > SLOW_IMPORT)
    ):
        return judgement
    started = time.monotonic()
    if adapter.device == "cpu" or _leave_the_gpu_alone(adapter, tuple(judgement.imported)):
        _import(judgement.imported)
    return judgement._replace(importing=judgement.importing + time.monotonic() - started)


def _import(names: Iterable[str]) -> None:
    for name in names:
        with suppress(ImportError):  # the call had changed its path first, and will again
            importlib.import_module(name)


@functools.lru_cache(maxsize=None)
def _leave_the_gpu_alone(adapter: Adapter, names: tuple[str, ...]) -> bool:
    """Whether children could still use the GPU after these imports. Parts of torch's compiler start it."""

    def still_works() -> bool:
        _import(names)
        return health.computes_in_a_fork(adapter)

    return adapter.forkable and health.holds_in_a_fork(still_works)


def _may_stop(last: Judgement, request: JudgeTrials, delay: float = 0.0) -> bool:
    return time.monotonic() > request.deadline + delay or bool(request.until_failure and last.failures)


def _death(ending: child.Ending[Judgement], stage: str, limit: float, program: Program) -> Judgement:
    """The judgement of a trial during which its child died or hung."""
    if stage == "other":  # in a reference, which is a check of its own; or of damage done by an earlier check
        return Judgement("inconclusive")
    if program.asks_for_much and (ending.code is None or ending.exceeded):
        return Judgement("inconclusive")
    outcome, text = ("timeout", "does not finish") if ending.code is None else ("crash", ending.describe(limit))
    return Judgement("failed", [Failure("survives", stage, outcome, None, text)])


def start(adapter: Adapter, operators: Mapping[str, Description], announce: Callable[[str], None]) -> Executor:
    """Load the framework, and return an executor for it."""
    adapter.load()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    if adapter.device != "cpu":  # a context takes seconds to start, which are no call's
        adapter.product_and_gradient(np.array(health.X, "float32"), np.array(health.W, "float32"))
    return Executor(adapter, operators, announce)


def examine(adapter: Adapter, request: JudgeTrials, limits: Limits, reporter: Reporter[Judgement]) -> None:
    """The child's task: judge the trials of this batch and of the following ones, and report each judgement."""
    timer = clock.Clock(limits.scratch)
    began, on_gpu = time.monotonic(), adapter.device != "cpu"
    executor = start(adapter, request.operators, timer.announce)
    delay = time.monotonic() - began if on_gpu else 0
    tried: set[str] = set()
    has_judged = False
    if request.dirty:
        unwritten.make_dirty()
    for batch, batch_limits in child.requests(request, limits, reporter):
        timer.report_to(batch_limits.scratch)
        executor.forget()
        for trial in batch.trials:
            limit = min(batch.limit, HUGE_SECONDS) if trial.program.has_a_huge_argument else batch.limit
            timer.limit = max(limit, executor.emitter.least_seconds, modes.EVERY[trial.program.mode].seconds)
            if on_gpu and trial.program.op not in tried:
                timer.limit += FIRST_CALL_SECONDS
                tried.add(trial.program.op)
            judgement = _judge_or_error(executor, trial, batch.show)
            if judgement.status == "error" and has_judged:  # an earlier call may have damaged the heap, so try anew
                timer.stop()
                return
            has_judged = True
            reporter.send(timer.with_imports(judgement))
            if trial.program.is_large:
                executor.forget()
            timer.stop()
            if judgement.device_failed:
                return
            if _may_stop(judgement, batch, delay):
                break
        delay = 0


def _judge_or_error(executor: Executor, trial: Trial, show: bool) -> Judgement:
    try:
        return judge(executor, trial, show=show)
    except Exception as error:  # our own fault, or the declaration's: it must not look like the framework's
        text = (
            f"{trial.program.form}: {error}"
            if isinstance(error, Unusable)
            else "".join(private_texts.traceback_of(error))
        )
        return Judgement("error", text=text)


def judge(executor: Executor, trial: Trial, *, show: bool = False) -> Judgement:
    """Run one program, and apply the trial's rules to it."""
    try:
        exam = Examination(executor, trial)
        claims = list(rules.claims(exam, trial.rules))
        if exam.mode.twin and _any_fails(claims):
            claims = _of_the_mode_alone(exam, claims)
            if not _any_fails(claims):
                return Judgement("inconclusive")
    except DeviceFailed as failure:
        return _device_failure(executor, failure)
    subject = exam.subject
    failures = [
        _raising(rule.name, claim.raised)
        if claim.raised
        else Failure(
            rule.name, claim.target, "wrong-result", None, claim.problem, claim.error, claim.slight, claim.shapes_differ
        )
        for rule, claim in claims
        if claim.problem
    ]
    is_small = sum(values.size for values in subject.values.values()) <= MOST_ELEMENTS_SHOWN
    show = show and (is_small or exam.policy.compares_anything)
    excuses = list(dict.fromkeys(claim.excuse for _, claim in claims if claim.excuse))
    status = "failed" if failures else "refused" if not subject.accepted else "excused" if excuses else "passed"
    return Judgement(
        status,
        failures or (),
        sorted(subject.reached) or (),
        [(rule.name, claim.target) for rule, claim in claims if not claim.excuse] if trial.rules else (),
        bool(subject.gradients and not subject.raised),
        exam.numpy_obstacle,
        subject.raised and f"{subject.raised.type}: {subject.raised.text[:200]}",
        subject.raised.original if subject.raised and subject.raised.original != subject.raised.text else None,
        pack(subject.values) if show else None,
        errors={claim.target: claim.distance for _, claim in claims if claim.distance},
        excuses=excuses or (),
        differing=exam.differing,
        dtypes=[subject.dtypes.get(name, "") for name in subject.results] if trial.peer is not None else (),
        has_no_wider=bool(trial.observed) and any(_is_no_wider(exam, rule, claim) for rule, claim in claims),
        vanished=underflow.share(exam) if trial.observed else 0.0,
        source=_source(subject) if show and trial.rules is None else "",
    )


def _is_no_wider(exam: Examination, rule: rules.Rule, claim: Claim) -> bool:
    reference = claim.reference
    return bool(rule.name == "wider" and reference and reference.program.dtypes == exam.program.dtypes)


def _source(run: Run) -> str:
    """A run's lines, if its values are few enough to be written out."""
    is_small = all(each.size <= MOST_LITERAL_ELEMENTS for each in run.inputs.values())
    return "\n".join(line.filled() for line in run.script.lines) if is_small else ""


def _of_the_mode_alone(exam: Examination, claims: list[tuple[rules.Rule, Claim]]) -> list[tuple[rules.Rule, Claim]]:
    """The claims that are left once those are dropped that fail eagerly too, which are an eager sweep's to find.

    A wrong eager gradient says nothing of the results.
    """
    eager = [claim.target for _, claim in rules.claims(exam.eager, None) if claim.problem]
    if exam.program.needing_grad and exam.program.dtypes not in ({"float32"}, {"float64"}):  # which meet differences
        wide = Examination(exam.executor, Trial(exam.eager.program.widened()), role="twin")
        eager += [claim.target for _, claim in rules.claims(wide, ["differences"]) if claim.problem]
    if eager and (exam.mode.derives or not all(map(is_backward, eager))):
        return []
    return [each for each in claims if not (eager and is_backward(each[1].target))]


def _any_fails(claims: Iterable[tuple[rules.Rule, Claim]]) -> bool:
    return any(claim.problem for _, claim in claims)


def _device_failure(executor: Executor, failure: DeviceFailed) -> Judgement:
    """The judgement of a trial that spoilt the GPU. A kernel's assertion is a refusal, unless the CPU accepts."""
    raised, program = failure.run.raised, failure.run.program
    assert raised is not None
    if not failure.in_subject:  # a reference is a check of its own
        return Judgement("inconclusive", device_failed=True)
    judgement = Judgement("refused", text=f"{raised.type}: {raised.text[:200]}", device_failed=True)
    on_cpu = program.eager().packed()._replace(mode="cpu")
    if failure.deliberate and (program.extreme or not executor.run(on_cpu, before="backward").accepted):
        return judgement
    failures = [_raising("device-fault", raised)]
    return judgement._replace(status="failed", failures=failures, reached=sorted(failure.run.reached))


def _raising(rule: str, raised: Raised) -> Failure:
    return Failure(rule, raised.stage, "exception", raised.type, raised.text[:1000])
