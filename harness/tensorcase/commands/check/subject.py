"""A call as the engine's operator, in a worker, with what its example has shown of it."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorcase.commands.check import modules, notes, programs
from tensorcase.commands.check.arguments import ExampleCall
from tensorcase.commands.check.call_objects import CallObjects
from tensorcase.commands.check.processes import CallersSession
from tensorcase.commands.check.programs import Programs
from tensorcase.engine import rules
from tensorcase.model import policy
from tensorcase.model.behaviour import Behaviour
from tensorcase.model.engine_messages import CallModules, LoadOperators, ObserveExample
from tensorcase.model.judgement import Trial
from tensorcase.model.messages import Reply
from tensorcase.model.program import Description, Program, Stored
from tensorcase.recorder.publisher import source
from tensorcase.runtime import confinement
from tensorcase.runtime.connection import START_SECONDS, Request
from tensorcase.runtime.environments import cache
from tensorcase.search.checkable import Checkable
from tensorcase.search.checker import Checker

LIVE: dict[int, dict[str, Any]] = {}  # the objects of each check in progress, where a fork finds them
EXAMPLE_SECONDS = 10.0
LEAST_SECONDS, TIMES_A_CALL, TIMES_THE_FIRST = 3.0, 100, 3  # the longest of these is a hang
# A function may give anything, assert what it likes, and call operators whose documentation is not its own.
POLICY = policy.USERS._replace(
    returns=policy.ANYTHING,
    has_assertions=True,
    docs_state_limits=False,
    checks_last_digits=False,
    may_resample=True,
    grid_has_operand_dtype=True,
)
CONFINED = (
    "\nIt is called hundreds of times, so it has no network, and may be unable to write outside its temporary folder. "
    "If that may happen for real, pass sweep_confined=False."
)


@dataclass(frozen=True)
class Options:
    """The `sweep_` arguments of `check`, which explains them."""

    dtypes: Sequence[str] | None
    traits: Sequence[str]
    budget: float
    timeout: float | None
    confined: bool


class CheckSubject:
    """The call that is being checked, with its worker, its programs and its behaviour on the example."""

    def __init__(self, call: ExampleCall, options: Options, session: CallersSession, folder: Path) -> None:
        """Make the call an operator. Raises Uncopyable if the session is no fork and cannot have its objects."""
        self.call, self.options, self.session = call, options, session
        self.call_objects = CallObjects(call, folder)
        self.checker = Checker(session, None, options.timeout or EXAMPLE_SECONDS, {}, scripts_need_a_fork=True)
        self.behaviour = Behaviour()
        self.notes: list[str] = []
        self.dropout = True
        self._written: Sequence[str] = ()  # these two are among the call's results
        self._state: Mapping[str, Sequence[str]] = {}
        copy = None if session.forked else self.call_objects.copy(self.call_objects.homes[-1])
        self._imports = source.written(copy.imports, []) if copy else ""
        live = f"globals().update(__import__('sys').modules['{__name__}'].LIVE[{id(call)}])"
        # What gives a program the call's objects.
        self.objects = "\n".join([source.private(copy) if copy else live, f"__import__('os').chdir({os.getcwd()!a})"])
        stored = {
            name: _store(folder / f"{n}.npy", each.values) for n, (name, each) in enumerate(call.examples.items())
        }
        others = programs.usual_dtypes(call) if options.dtypes is None else options.dtypes
        dtypes = list(dict.fromkeys([call.dtype, *others])) if call.dtype else []
        self.programs = Programs(
            call, stored, dtypes, [name for name, each in call.examples.items() if each.needs_grad]
        )
        self._own_traits: Sequence[str] = ()
        self._bind()

    def _bind(self) -> None:
        """Make the call an operator, beside two variants that answer questions about it.

        What the call writes to is among its results, so it too must be the same in each layout and dtype.
        """
        call, framework = self.call, self.call.framework
        written = [*self._written, *(modules.reading(copy, paths) for copy, paths in self._state.items())]
        answer = f"({', '.join([call.expression, *written])})" if written else call.expression
        setup = [self.objects]
        if call.modules:
            setup.append(modules.helper(call.modules.values(), call.dtype, framework, dropout=self.dropout))
        if self._state:
            setup.append(modules.STATE_READER)
        default_dtype = framework.support.default_dtype.format(f"{call.carrier}.dtype")
        draws = f"hash(draws_of(lambda: {call.expression}))"
        self._define(call.title, [*call.copying, answer], setup)
        self._define(f"{call.title}/default", [default_dtype, *call.copying, answer], setup)
        self._define(f"{call.title}/draws", [*call.copying, draws], [*setup, framework.support.draws])

    def _define(self, name: str, statements: Sequence[str], setup: Sequence[str]) -> None:
        description = Description(
            list(self.call.examples),
            {"call": "; ".join(statements)},
            setup="\n\n\n".join(setup),
            importer=self._imports and f"{self._imports}\nimport types\noperators = types.ModuleType('operators')",
            traits=[*self._own_traits, *self.options.traits],
            policy=POLICY,
        )
        self.checker.operators[name] = Checkable(name, description, self.call.framework.adapter.emitter_class())

    def observe(self) -> None:
        """Call it on the example. Raises ValueError if it cannot be checked."""
        if self._imports:  # once, and not in each child
            self._ask(LoadOperators(self._descriptions()), START_SECONDS)
        self._look()
        if self.call.modules and (self.behaviour.draws or self.behaviour.varying):
            self.dropout = False
            self.notes.append("it is random as given, so all its layers but the norms were checked in eval mode")
            self._look()
        if self.behaviour.written or self.behaviour.state:
            self._follow_writes()
        seen = self.behaviour
        if seen.death:
            return
        self._require_an_answer()
        usual = max(LEAST_SECONDS, TIMES_A_CALL * seen.seconds, TIMES_THE_FIRST * seen.first_seconds)
        self.checker.limit = self.options.timeout or usual
        widening = seen.widening
        if widening and widening.outcome == "wraps" and {"by-dtype", "compound"} & {*self.options.traits}:
            widening = widening._replace(outcome="by-dtype")
        wrapping = widening.operands if widening and widening.outcome == "wraps" else ()
        self.programs = replace(self.programs, graded=self._graded(), written=seen.written, wrapping=wrapping)
        self.notes += [*notes.of_unread(seen.unread), *notes.of_widening(widening, self.call)]

    def _look(self) -> None:
        """Learn the call's behaviour, as it is now spelt."""
        self._bind()
        framework = self.call.framework
        limit = max(self.checker.limit, framework.adapter.emitter_class.least_seconds)
        request = ObserveExample(
            self._descriptions(),
            self.programs.example.program,
            limit,
            framework.support.random_state,
            CallModules(self.call.copies, framework.support.named_layers, framework.support.equal),
        )
        self.behaviour = self._ask(request, 100 * limit)
        if self.behaviour.resamples:
            self._own_traits = ["resamples"]
            self._bind()

    def _follow_writes(self) -> None:
        """Add what the call writes to its results, less any state that equal calls leave different, such as a timer."""
        self._written, self._state = self.behaviour.written, self.behaviour.state
        self._look()
        varying = self.behaviour.varying
        paths = [path for each in self._state.values() for path in each]
        unsteady = [path for path in paths if any(name.endswith(f"[{json.dumps(path)}]") for name in varying)]
        if unsteady:
            steady = {copy: [path for path in each if path not in unsteady] for copy, each in self._state.items()}
            self._state = {copy: each for copy, each in steady.items() if each}
            self._look()
        self.notes += [f"it writes to {name}, which was compared as a result" for name in self._written]
        self.notes += notes.of_state(self._state, unsteady)

    def _require_an_answer(self) -> None:
        """Raise ValueError unless the example has an answer, and the same one each time."""
        seen, title = self.behaviour, self.call.title
        if seen.problem:
            raise ValueError(f"{title} {seen.problem}{CONFINED if confinement.BLOCKED.search(seen.problem) else ''}")
        if not seen.results:
            given = ", ".join(seen.unread.values()) or "an empty result"
            raise ValueError(f"{title} cannot be checked: it gives {given}, which holds no tensor or number to check")
        if seen.varying or (seen.draws and not (seen.seeded or self.call.modules)):
            how = "gives different answers to equal calls" if seen.varying else "draws random numbers"
            raise ValueError(
                f"{title} {how}, so its answers cannot be compared. If it is random, set the seed inside it, or pass "
                "the random tensors in as arguments. If it uses a module with dropout, pass that in, or call eval() "
                "on it."
            )

    def _descriptions(self) -> dict[str, Description]:
        return {self.call.title: self.checker.operators[self.call.title].description}

    def _ask(self, request: Request[Reply], timeout: float) -> Reply:
        return self.session.ask(
            request, timeout=timeout, explain=lambda error: f"cannot check {self.call.title}:\n{error}"
        )

    def _graded(self) -> list[str]:
        """Return the operands that are to need a gradient.

        They are those that get one, and those that need one in the example unless it may be left out on purpose.
        """
        seen = self.behaviour
        insists = not (seen.cuts and seen.receiving)
        wanted = {name for name, each in self.call.examples.items() if each.needs_grad and insists}
        graded = {*seen.receiving, *wanted} - {*seen.written}
        if seen.backward_error:  # a finding in the user's own backward pass; elsewhere there may just be none
            data = {name for name, each in self.call.examples.items() if each.is_data and seen.own_backward}
            graded = data - {*seen.written}
        frozen = [name for name, each in self.call.examples.items() if each.is_parameter and not each.needs_grad]
        return [name for name in self.call.examples if name in graded and name not in frozen]

    def rules(self) -> list[str]:
        """Return the rules that hold of this function, if it is right."""
        left_out = {"inputs"} if self.behaviour.written else set()
        if (why := self._why_no_differences()) is not None:
            left_out.add("differences")
            if why:
                self.notes.append(f"its gradient was not held to finite differences, since {why}")
        return [name for name in rules.RULES if name not in left_out]

    def _why_no_differences(self) -> str | None:
        """Return why its gradient is not held to finite differences, or None if it is.

        The reason is empty where they would test only the framework's own formulas, some of which differ from them by
        design.
        """
        seen, call = self.behaviour, self.call
        inputs = [each for each in call.examples.values() if each.is_data and not each.is_parameter]
        if not (seen.own_backward or (any(each.needs_grad for each in inputs) and not call.modules)):
            return ""
        if seen.cuts:
            return f"it uses `{seen.cuts}`"
        if modules.has_padding(call.modules.values(), call.framework):
            return "it has an embedding with a padding index"
        if any(each.is_symmetric and len(np.unique(each.values)) > 1 for each in inputs):
            return "an example is symmetric, and a moved one would not be"
        return None

    def casts_on_purpose(self, program: Program) -> bool:
        """Whether it means to give another dtype than the program's.

        It does not if it keeps that dtype once it is the default: then it made a tensor without saying which.
        """
        trial = Trial(program.with_grads([])._replace(op=f"{program.op}/default"), ["keeps-dtype"])
        return self.checker.run([trial], seconds=0)[0].status != "passed"

    def draws_alike(self, *compared: Program) -> bool:
        """Whether these programs draw the same random numbers, or none. One seed gives others in another dtype."""
        trials = [Trial(each.with_grads([])._replace(op=f"{each.op}/draws"), []) for each in compared]
        judgements = [self.checker.run([each], seconds=0, show=True)[0] for each in trials]
        return len({repr(each.values) for each in judgements if each.status == "passed"}) <= 1


def _store(path: Path, values: Any) -> Stored:
    np.save(path, values)
    return Stored(str(path), values.shape)


@contextmanager
def started(call: ExampleCall, options: Options, *, forked: bool) -> Iterator[CheckSubject]:
    """Yield a call's subject in a fork, or with a copy in a new interpreter. Raises ValueError if it cannot be
    confined.
    """
    LIVE[id(call)] = call.objects
    try:
        session = CallersSession(call.framework, forked=forked, confined=options.confined)
        with cache.scratch() as folder, closing(session):
            if session.confinement is None and options.confined:
                raise ValueError(
                    f"{call.title} was not checked, since {confinement.UNAVAILABLE}. It would be called hundreds of "
                    "times. If it changes no file, or may, pass sweep_confined=False."
                )
            yield CheckSubject(call, options, session, folder)
    finally:
        del LIVE[id(call)]
