"""The judging of a custom function's sample, in a twin, which has the function with its settings and closures."""

from __future__ import annotations

import os
import random
import tempfile
from collections import defaultdict, deque
from typing import Any, Mapping

import numpy as np

from ....engine import batches
from ....engine.executor import Executor
from ....frameworks.hooks import Hooks
from ....frameworks.wrappers import Callee, Keywords
from ....model import dtypes, excuses, policy, samples
from ....model.judgement import Failure, Judgement, Trial
from ....model.program import Description, Program
from ....model.samples import SampleClosed, Sampled

NAME, FUNCTION = "custom", "the_custom_function"  # of its operator, and of what that calls
OF_ANSWERS = ("contiguous", "wider", "gradient-form")


class LiveCall:
    """A call of a custom function that can be made again on other operands. Its other arguments are the real ones."""

    def __init__(self, hooks: Hooks, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> None:
        self._hooks, self._function, self._arguments, self._keywords = hooks, callee.function, arguments, keywords
        self.operands: Mapping[str, Any] = {}  # the real ones by name, which are known once the call is recorded
        self._seed = 0

    def judge(self, question: tuple[Sampled, SampleClosed]) -> Judgement:
        """Return the judgement of a sample, given its two events."""
        sample, closed = question
        indices = [name for name, each in sample.call.operands.items() if dtypes.rank(each.dtype) < 2]
        program = samples.program_of(NAME, sample, closed, indices)
        executor = self._executor(sample, program)
        rules = [*OF_ANSWERS, "has-gradient"] if program.needing_grad else OF_ANSWERS
        judgement = batches.judge(executor, Trial(program, rules, observed={**sample.results, **closed.produced}))
        executor.forget()
        if not (judgement.judged or judgement.failures or judgement.text):  # a plain repeat may tell why
            judgement = judgement._replace(text=batches.judge(executor, Trial(program, OF_ANSWERS)).text)
        if judgement.failures and self._varies(executor, program, seed=1):  # another dtype may draw other numbers
            judgement = Judgement("excused", excuses=[excuses.RANDOM])
        if closed.incoming and not judgement.failures:
            slopes = batches.judge(executor, Trial(program._replace(thinned=False), ["differences"]))
            judged = [*judgement.judged, *slopes.judged]
            judgement = judgement._replace(
                failures=slopes.failures,
                errors=slopes.errors,
                judged=judged,
                excuses=[*judgement.excuses, *slopes.excuses],
                text=judgement.text or slopes.text,
            )
        if closed.is_derived and not judgement.failures:
            judgement = judgement._replace(failures=_of_second_derivatives(executor, program))
        if judgement.failures and self._varies(executor, program, seed=0):
            return Judgement("excused", excuses=[excuses.RANDOM])
        return judgement

    def _executor(self, sample: Sampled, program: Program) -> Executor:
        names = list(self.operands)
        description = Description(
            names,
            {"call": f"{FUNCTION}({', '.join(names)})"},
            traits=["selects"] if any(dtypes.rank(each.dtype) < 2 for each in sample.results.values()) else [],
            indices=[each.number for each in sample.call.results if dtypes.rank(each.dtype) < 2],
            policy=samples.CUSTOM_POLICY._replace(returns=policy.ANYTHING, blames_the_whole=True),
            rounds_to="bfloat16" if sample.call.autocast else "",  # which is still in force here
            setup="# the user's own code",  # whose errors may hold a secret
        )
        here = os.getcwd()
        os.chdir(tempfile.gettempdir())  # where an executor keeps what is printed
        executor = Executor(self._hooks.adapter, {NAME: description}, lambda stage: None)
        os.chdir(here)
        executor.spelling(program).namespace[FUNCTION] = self._call
        return executor

    def _call(self, *operands: Any) -> Any:
        """Make the call on these operands, with the same random numbers each time."""
        for seed in self._hooks.adapter.seed, np.random.seed, random.seed:
            seed(self._seed)
        by_identity: dict[int, deque[Any]] = defaultdict(deque)
        for real, given in zip(self.operands.values(), operands):
            by_identity[id(real)].append(self._writable(given))

        def replaced(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(map(replaced, value))
            return by_identity[id(value)].popleft() if by_identity.get(id(value)) else value

        arguments = replaced(self._arguments)
        return self._function(*arguments, **{key: replaced(each) for key, each in self._keywords.items()})

    def _writable(self, operand: Any) -> Any:
        """Return a contiguous leaf as a copy of itself, to which the function may write."""
        is_leaf = self._hooks.is_parameter(operand) and operand.is_contiguous()
        return operand.clone() if is_leaf else operand

    def _varies(self, executor: Executor, program: Program, seed: int) -> bool:
        """Whether a run with this seed gives other results than one with the usual seed."""
        program = program.with_grads([])
        usual = executor.run(program).values
        self._seed = seed
        other = executor.run(program).values
        self._seed = 0
        return any(name not in other or each.tobytes() != other[name].tobytes() for name, each in usual.items())


def _of_second_derivatives(executor: Executor, program: Program) -> list[Failure]:
    """Return the wrong gradients of a call's gradient, by finite differences."""
    derived = program._replace(mode="double-backward", incoming=None, thinned=False)
    executor.spelling(derived).namespace[FUNCTION] = executor.spelling(program).namespace[FUNCTION]
    failures = batches.judge(executor, Trial(derived, ["differences"])).failures
    return [each._replace(target=samples.SECOND + each.target) for each in failures if each.rule == "differences"]
