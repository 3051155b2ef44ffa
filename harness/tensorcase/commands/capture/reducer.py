"""From a captured call to a case: make it fail with synthetic operands, find the one at fault, and shrink the rest."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tensorcase import frameworks
from tensorcase.commands.capture import faults
from tensorcase.commands.capture.faults import Fault, OddValue
from tensorcase.known_bugs.cases import verdicts
from tensorcase.known_bugs.cases.result import Result
from tensorcase.model import dtypes, layouts, policy, real_layouts
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.program import Description, Program
from tensorcase.model.recorded_call import CallError, FailedCall
from tensorcase.operators.choices import Choices, answering
from tensorcase.runtime.session import Session
from tensorcase.search import calls, confirmation
from tensorcase.search.builder import Builder, OperandOptions, Sizes
from tensorcase.search.calls import NamedCall
from tensorcase.search.checkable import Checkable
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.shrinker import Shrinker, passes

MOST_ELEMENTS = 200_000_000
SMALLER_SIZES = (2, 3, 4, 8, 16, 64)
FLOATS = "[0.25, 0.5]"
INTEGERS = ("[0, 1]", "[0]", "[1]")  # the values of integer operands, which may be indices or divisors
FIRST = "np.arange(np.prod({shape})).reshape({shape}) == 0"  # the element that is given an odd value
# The program's call was meant to work, and only whether it raises is judged.
POLICY = policy.USERS._replace(returns=policy.TENSORS, may_refuse=False)


@dataclass(frozen=True)
class Reduced:
    """A minimal case, with the call that it came from."""

    call: NamedCall  # the captured one, or the part of it that fails
    fault: Fault
    script: str
    result: Result  # of that script, in a new interpreter


class NoCase(Exception):
    """A call gives no case. The message says why."""


class _Passes(NoCase):
    """This form of the call does not fail as the captured one did. Another may."""


def reduce(session: Session, failed: FailedCall, timeout: float) -> Reduced:
    """Return the minimal case of a failed call. Raises NoCase.

    A call over lists of parameters is tried on one parameter at a time, and autocast is kept only if it matters.
    """
    lowered = failed.error and re.search("Half|BFloat16", failed.error.text)  # the message may be autocast's doing
    for part in [*failed.parts, failed.call]:
        call = calls.from_record(part)
        with_autocast = [True, False] if lowered else [False, True]
        for autocast in with_autocast if part.autocast else [False]:
            with suppress(_Passes):
                return _Reducer(session, call, failed.error, autocast, timeout).reduce()
    raise NoCase("it does not fail in the same way on made-up operands, even with the extremes of the real values")


class _Reducer:
    """One form of a call, on its way to a case. `error` is what it raised, or None if the process died."""

    def __init__(
        self, session: Session, call: NamedCall, error: CallError | None, autocast: bool, timeout: float
    ) -> None:
        _require_reproducible(call)
        self._call = call
        self._error = error
        self._timeout = timeout
        self._integers = INTEGERS[0]
        self._fillings: dict[str, str] = {}  # the formula of each operand that has other values than the usual
        self._adapter = frameworks.create(session.target.framework, session.device)
        self._emitter = self._adapter.emitter_class()
        checkable = Checkable(call.op, _description(call, autocast), self._emitter)
        self._checker = Checker(session, None, timeout, {call.op: checkable})

    def reduce(self) -> Reduced:
        """Find the fault, shrink the call, and return its case. Raises NoCase."""
        if reproduced := self._reproduce():
            candidates = list(faults.candidates(self._call))
        else:
            reproduced, odd = self._reproduce_by_a_value()
            candidates = [faults.of_a_value(self._call, odd)]
        check, failure = reproduced
        fault = next((each for each in candidates if self._mends(each, check, failure)), None)
        if fault is None:
            raise NoCase("no cast, copy or change of one size makes it pass")
        least = Shrinker(self._checker, check, failure, keeps=lambda each: self._mends(fault, each, failure)).minimum()
        return self._finish(*(least or (check, failure)), fault)

    def _reproduce(self) -> tuple[Check, Failure] | None:
        """Return the call at its real size, with the first integers that make it fail as it did."""
        for integers in INTEGERS:
            self._integers = integers
            check = self._builder(self._call, self._fillings).as_made()
            if check and (failure := self._as_captured(self._judge(check.program))):
                return check, failure
        return None

    def _reproduce_by_a_value(self) -> tuple[tuple[Check, Failure], OddValue]:
        """Find the real value that makes the call fail, and reproduce it with a round number. Raises _Passes."""

        def filled(name: str, value: str) -> tuple[Check, Failure] | None:
            usual = self._usual(self._call.operands[name].dtype)
            self._fillings = {name: f"np.where({FIRST}, {value}, {usual})"}
            return self._reproduce()

        for odd in faults.odd_values(self._call):
            for value in odd.stand_ins if filled(odd.operand, odd.real) else ():
                if reproduced := filled(odd.operand, value):
                    return reproduced, odd
        raise _Passes

    def _builder(self, call: NamedCall, fillings: Mapping[str, str]) -> Builder:
        """Return the builder of a call's programs, in which only sizes and layouts vary."""
        gradient = call.operands.get(calls.GRADIENT)
        operands = {
            name: OperandOptions(
                generated=partial(_filled, fillings.get(name) or self._usual(each.dtype)),
                dtypes=[each.dtype],
                grads=[each.grad and gradient is not None],
                families=layouts.NUMPY_FAMILIES if each.raw else self._emitter.layout_families,
            )
            for name, each in call.operands.items()
            if name != calls.GRADIENT
        }
        gradients = [real_layouts.name_of(gradient) if gradient else layouts.CONTIGUOUS]
        return Builder(
            call.op,
            call.operands,
            operands,
            largest={size: size for size in call.sizes},
            smaller=SMALLER_SIZES,
            gradients=gradients,
            sizes_in_source=call.sizes_in_source,
        )

    def _usual(self, dtype: str) -> str:
        return f"np.resize({FLOATS if dtype in dtypes.INEXACT else self._integers}, {{shape}})"

    def _control(self, fault: Fault, check: Check) -> Program:
        """Return the check's program, with the fault repaired."""
        return self._builder(fault.control, {fault.operand: fault.filling}).program(Choices(answering(check.answers)))

    def _judge(self, program: Program) -> Judgement:
        return self._checker.run([Trial(program, ["accepts"])], seconds=0)[0]

    def _as_captured(self, judgement: Judgement) -> Failure | None:
        """Return the judgement's failure, if it is the one that the program had."""
        error = self._error
        for failure in judgement.failures:
            if error is None:
                return failure if failure.outcome == "crash" else None
            wanted = _gist(self._adapter.reason(error.text, ""))
            if failure.type == error.type and wanted in _gist(f"{failure.text} {judgement.original or ''}", None):
                return failure
        return None

    def _mends(self, fault: Fault, check: Check, failure: Failure) -> bool:
        """Whether the check passes once the fault is repaired."""
        return passes(self._judge(self._control(fault, check)), failure)

    def _finish(self, check: Check, failure: Failure, fault: Fault) -> Reduced:
        """Write the case, and confirm it in a new interpreter."""
        op = self._call.op
        if code := self._checker.code(check.program, self._control(fault, check), failure, reseed=False):
            summary = f"{op} fails because of the {fault.aspect} of {fault.operand}."
            script = confirmation.as_case(self._checker, op, code, failure, summary=summary, workaround=fault.remedy)
            result = verdicts.of_text(script, self._checker.session, self._timeout, fresh=True)
            if result.verdict == "reproduced":
                return Reduced(self._call, fault, script, result)
        raise NoCase("its case does not fail in a new interpreter")


def _require_reproducible(call: NamedCall) -> None:
    """Raise NoCase unless a script can make all of a call's arguments."""
    if call.opaque:
        raise NoCase(f"one of its arguments ({call.opaque[0]}) cannot be written into a script")
    if strange := [each.dtype for each in call.operands.values() if not (each.raw or each.dtype in dtypes.ALL)]:
        raise NoCase(f"a tensor of {strange[0]} cannot be made up")
    if sum(math.prod(each.shape) for each in call.operands.values()) > MOST_ELEMENTS:
        raise NoCase("its operands are too large to try")


def _description(call: NamedCall, autocast: bool) -> Description:
    gradient = call.record.gradient
    source = calls.spelling(call, call.sizes)
    if gradient and call.record.several:
        source += f"[{gradient.result}]"
    if autocast and call.op != "setitem":  # which is a statement, and which autocast leaves alone
        source = calls.under_autocast(call.record, source)
    return Description(call.variables, {"call": source}, policy=POLICY._replace(always_runs_backward=bool(gradient)))


def _filled(formula: str, shape: tuple[int, ...], sizes: Sizes) -> str:
    return formula.format(shape=shape)


def _gist(text: str, most: int | None = 12) -> str:
    """Return a message's first words, without the sizes in it. Dtypes stay."""
    return " ".join(re.findall(r"[A-Za-z_]\w*", re.sub(r"\b\d+(x\d+)*\b", "", text))[:most])
