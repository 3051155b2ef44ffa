"""From a captured call to a case: make it fail with synthetic operands, find the one at fault, and shrink the rest."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tensorcase import frameworks
from tensorcase.known_bugs.cases import verdicts, writer
from tensorcase.known_bugs.cases.result import Result
from tensorcase.model import dtypes
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.recorded_call import CallError, FailedCall, RecordedArray
from tensorcase.operators.choices import answering
from tensorcase.operators.specification import Operator
from tensorcase.runtime.session import Session
from tensorcase.search import calls
from tensorcase.search.bound import BoundOperator
from tensorcase.search.calls import Call
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check, produce
from tensorcase.search.shrinker import Shrinker, passes

MOST_ELEMENTS = 200_000_000
USUAL_DTYPES = ("float32", "int64", "bool")


@dataclass(frozen=True)
class Fault:
    operand: str
    aspect: str  # layout, dtype or shape
    remedy: str
    control: Call


@dataclass(frozen=True)
class Reduced:
    call: Call  # the captured one, or the part of it that fails
    fault: Fault
    script: str
    result: Result  # of that script, in a new interpreter


class NoCase(Exception):
    """Says why."""


class _Passes(NoCase):
    """This form of the call does not fail as the captured one did. Another may."""


def reduce(session: Session, failed: FailedCall, timeout: float) -> Reduced:
    """A call over lists of parameters is tried on one parameter at a time, and autocast is kept only if it matters."""
    lowered = failed.error and re.search("Half|BFloat16", failed.error.text)  # the message may be autocast's doing
    for part in [*failed.parts, failed.call]:
        call = calls.from_record(part)
        for autocast in dict.fromkeys([part.autocast if lowered else "", "", part.autocast]):
            with suppress(_Passes):
                return _Reducer(session, call, failed.error, autocast, timeout).reduce()
    raise NoCase("it does not fail in the same way on synthetic operands, so the cause may be in their values")


class _Reducer:
    def __init__(self, session: Session, call: Call, error: CallError | None, autocast: str, timeout: float) -> None:
        self._session, self._call, self._autocast, self._timeout = session, call, autocast, timeout
        self._error = error
        self._adapter = frameworks.create(session.target.framework, session.device)
        self._emitter = self._adapter.emitter_class()
        self._checker = Checker(session, None, timeout, {})

    def reduce(self) -> Reduced:
        self._declare()
        for integers in calls.INTEGERS:
            check = self._check(self._call, {"integers": integers})
            if failure := self._as_captured(self._judge(check)):
                break
        else:
            raise _Passes
        fault = next((each for each in _repairs(self._call) if self._mends(each, check, failure)), None)
        if fault is None:
            raise NoCase("no cast, copy or change of one size makes it pass")
        least = Shrinker(self._checker, check, failure, keeps=lambda each: self._mends(fault, each, failure)).minimum()
        return self._finish(*(least or (check, failure)), fault)

    def _declare(self) -> None:
        """The call becomes an operator, like those of a sweep."""
        call = self._call
        names = [name for name in call.operands if name != calls.GRADIENT]
        if call.opaque:
            raise NoCase(f"one of its arguments ({call.opaque[0]}) cannot be written into a script")
        if strange := [each.dtype for each in call.operands.values() if not (each.raw or each.dtype in dtypes.ALL)]:
            raise NoCase(f"a tensor of {strange[0]} cannot be made up")
        if sum(math.prod(each.shape) for each in call.operands.values()) > MOST_ELEMENTS:
            raise NoCase("its operands are too large to try")
        part = f"[{call.record.gradient.result}]" if call.record.gradient and call.record.several else ""
        traits = ["captured", "captured in backward"] if calls.GRADIENT in call.operands else ["captured"]
        spelling = calls.spelling(call, call.sizes) + part
        if self._autocast and call.op != "setitem":  # which is a statement, and which autocast leaves alone
            spelling = f"{self._autocast}(lambda: {spelling})()"
        operator = Operator(call.op, "x=real()", {self._adapter.name: spelling})
        bound = self._checker.operators[call.op] = BoundOperator(operator, self._adapter.name)
        bound.description = bound.description._replace(arguments=[*names, *call.sizes.values()], traits=traits)

    def _check(self, call: Call, answers: Mapping[str, Any]) -> Check:
        check = produce(partial(calls.program, call, self._emitter), answering(answers))
        assert check is not None
        return check

    def _judge(self, check: Check) -> Judgement:
        return self._checker.run([Trial(check.program, ["captured"])], seconds=0)[0]

    def _as_captured(self, judgement: Judgement) -> Failure | None:
        error = self._error
        for failure in judgement.failures:
            if error is None:
                return failure if failure.outcome == "crash" else None
            wanted = _gist(self._adapter.reason(error.text, ""))
            if failure.type == error.type and wanted in _gist(f"{failure.text} {judgement.original or ''}", None):
                return failure
        return None

    def _mends(self, fault: Fault, check: Check, failure: Failure) -> bool:
        return passes(self._judge(self._check(fault.control, check.answers)), failure)

    def _finish(self, check: Check, failure: Failure, fault: Fault) -> Reduced:
        facts, device = self._session.facts, self._session.device
        code = self._checker.code(
            check.program, self._check(fault.control, check.answers).program, failure, reseed=False
        )
        script = code and writer.script(
            dependencies=[self._emitter.distribution, "numpy"],
            fields={"op": self._call.op, "workaround": fault.remedy, "devices": [device]},
            symptom=writer.symptom(failure.outcome, failure.type, failure.text),
            summary=f"{self._call.op} fails because of the {fault.aspect} of {fault.operand}.",
            code=code.text,
            reproduced=(device, str(facts.version)) if facts.published else None,
        )
        result = verdicts.of_text(script, self._session, self._timeout, fresh=True) if script else None
        if not (script and result and result.verdict == "reproduced"):
            raise NoCase("its case does not fail in a new interpreter")
        return Reduced(self._call, fault, script, result)


def _gist(text: str, most: int | None = 12) -> str:
    """A message's first words, without the sizes in it. Dtypes stay."""
    return " ".join(re.findall(r"[A-Za-z_]\w*", re.sub(r"\b\d+(x\d+)*\b", "", text))[:most])


def _repairs(call: Call) -> Iterator[Fault]:
    """Copies; casts to the usual dtypes, which tell the odd operand from its neighbours; other casts; then sizes."""
    operands = call.operands
    for name, operand in operands.items():
        if operand.strided:
            copied = call.changed(name, operand._replace(strided=False))
            yield Fault(
                name, "layout", f"Use a contiguous copy of {'the incoming ' * (name == calls.GRADIENT)}{name}.", copied
            )
    present = [each.dtype for each in operands.values()]
    if call.has_float:  # a Python float asks for a float operand
        present.insert(0, "float32")
    narrower = ["int32"] if "int64" in present else []  # some operators take no other indices
    for dtype in dict.fromkeys([*sorted(USUAL_DTYPES, key=lambda each: each not in present), *present, *narrower]):
        for name, operand in sorted(operands.items(), key=lambda pair: pair[1].dtype in USUAL_DTYPES):
            if operand.dtype != dtype and name != calls.GRADIENT:
                yield Fault(
                    name, "dtype", f"Cast {name} to {dtype}.", call.changed(name, operand._replace(dtype=dtype))
                )
    for dtype in dict.fromkeys(present):  # a layer's weight and bias, or all the operands, may be wrong together
        alike = [name for name, each in operands.items() if each.dtype == dtype != "float32"]
        if len(alike) > 1:
            cast = {name: each._replace(dtype="float32") if name in alike else each for name, each in operands.items()}
            yield Fault(alike[0], "dtype", f"Cast {' and '.join(alike)} to float32.", replace(call, operands=cast))
    sizes = sorted({size for each in operands.values() for size in each.shape})
    for name, operand in operands.items():
        for axis, old in enumerate(operand.shape if name != calls.GRADIENT else ()):
            for size in (each for each in sizes if each != old):
                shape = [*operand.shape[:axis], size, *operand.shape[axis + 1 :]]
                yield Fault(
                    name, "shape", f"Make axis {axis} of {name} match.", call.changed(name, _reshaped(operand, shape))
                )


def _reshaped(operand: RecordedArray, shape: list[int]) -> RecordedArray:
    return operand._replace(
        shape=shape, strides=calls.placement_like(operand, shape).strides if operand.strided else None
    )
