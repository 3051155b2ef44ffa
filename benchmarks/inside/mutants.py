"""Inside an environment: `mutants.py WORKER FRAMEWORK` judges the mutants of one operator for each line that it reads.

A mutant's fault is in every call that meets its trigger, references included, as a kernel's would be. It is killed by a
check that fails with the fault and not without it.
"""

import importlib
import json
import mmap
import os
import signal
import sys

import numpy as np

from faults import FAULTS, OTHER_DTYPE, in_float32

LONG = 64
HANG_SECONDS = 5
UNCHANGED, SURVIVED, KILLED = range(3)

worker, framework = sys.argv[1:]
sys.path.append(os.path.dirname(worker))
adapters, batches, executors, wire = (
    importlib.import_module(f"tensorcase.{name}")
    for name in ("frameworks", "engine.batches", "engine.executor", "model.wire")
)


def fires(trigger, program):
    """A trigger is a dtype, "long", or the first operand's layout."""
    if program.mode == "numpy":
        return False
    if trigger == "long":
        return any(size >= LONG for each in program.operands.values() for size in each.shape)
    return program.dtypes == {trigger} or next(iter(program.operands.values())).layout == trigger


def meets(program, stage, trigger):
    """Whether a check meets the fault. One in float32 does so if its reference does."""
    is_reference = trigger == "float64" and program.dtypes == {"float32"} and not program.strided
    return (fires(trigger, program) or is_reference) and (stage == "forward" or bool(program.needing_grad))


class Faulty:
    """An executor with one fault in it."""

    def __init__(self, executor, kind, stage, trigger):
        self._executor, self._kind, self._stage, self._trigger = executor, kind, stage, trigger
        self._has_changed = False

    def verdict(self, trial):
        self._has_changed = False
        is_found = self._fails(trial, self._run)
        if not self._has_changed or self._fails(trial, self._right):
            return UNCHANGED
        return KILLED if is_found else SURVIVED

    def _fails(self, trial, run):
        self._executor.run = run
        self._executor.forget()
        try:
            return bool(batches.judge(self._executor, trial).failures)
        except ValueError:  # the judge tripped over the wrong answer's shape, which is no finding
            return False

    def _right(self, program, moves=executors.UNMOVED, **options):
        return executors.Executor.run(self._executor, program, moves, **options)

    def _run(self, program, moves=executors.UNMOVED, **options):
        run = self._right(program, moves, **options)
        if run.raised or not fires(self._trigger, program):
            return run
        source = self._of_rounded_operands(run, moves) if FAULTS[self._kind] is in_float32 else run
        for name in [name for name in run.dtypes if name.endswith(".grad") == (self._stage == "backward")]:
            right, dtype = run.values[name], run.dtypes[name]
            if right.size:
                wrong = np.asarray(FAULTS[self._kind](source.values.get(name, right), dtype, self._terms(run, name)))
                run.values[name] = wrong
                if self._kind == "wrong dtype":
                    run.dtypes[name] = OTHER_DTYPE.get(dtype, dtype)
                differs = wrong.shape != right.shape or np.any((wrong != right) & (right == right))
                self._has_changed |= moves is executors.UNMOVED and bool(differs or run.dtypes[name] != dtype)
        return run

    def _of_rounded_operands(self, run, moves):
        def rounding(name):
            return lambda values: in_float32(moves.get(name, np.asarray)(values), "float64", 1)

        wide = [name for name, each in run.program.operands.items() if each.dtype == "float64" and not each.storage]
        return self._right(run.program, {**moves, **{name: rounding(name) for name in wide}})

    def _terms(self, run, name):
        """An operator that only moves values has no sum in forward."""
        if name.endswith(".grad"):
            return sum(each.size for each in run.gradients.values()) // run.values[name].size
        largest = max(each.size for each in run.inputs.values())
        return 1 if "exact" in run.spelling.traits else largest // run.values[name].size


def try_from(progress, operators, mutants, trials):
    """In a child. Each row of `progress` holds a mutant's next trial and its verdict so far, and outlasts a crash."""
    executor = batches.start(adapter, operators, lambda stage: None)
    for number, mutant in enumerate(mutants):
        state, faulty = progress[number], Faulty(executor, *mutant)
        while state[0] < len(trials) and state[1] != KILLED:
            trial = trials[state[0]]
            state[0] += 1
            if meets(trial.program, *mutant[1:]):
                signal.alarm(HANG_SECONDS)
                state[1] = max(state[1], faulty.verdict(trial))


def verdicts(operators, mutants, trials):
    """A check that ends its process meets a bug of the framework's own, and is passed over."""
    progress = np.frombuffer(mmap.mmap(-1, 16 * len(mutants)), "int64").reshape(-1, 2)
    while any(tried < len(trials) and verdict != KILLED for tried, verdict in progress):
        child = os.fork()
        if not child:
            try:
                try_from(progress, operators, mutants, trials)
            except Exception as error:
                print(json.dumps({"error": f"a mutant of {list(operators)}: {error!r}"}), file=answers, flush=True)
            os._exit(0)
        os.waitpid(child, 0)
    return [("unchanged", "survived", "killed")[verdict] for _, verdict in progress]


answers = os.fdopen(os.dup(1), "w")  # the executor takes standard output
adapter = adapters.create(framework, "cpu")
adapter.load()
adapter.prepare_for_sweep(0)
importlib.import_module("numpy.random")
for line in sys.stdin:
    found = verdicts(*wire.loads(line))
    print(json.dumps({"verdicts": found}), file=answers, flush=True)
