"""The claims about which dtype a call takes, gives and computes in."""

from __future__ import annotations

from typing import Iterator

from ..model import dtypes
from ..model.program import Program, Value
from .claims import Claim
from .examination import Examination
from .facts import fact
from .spelling import PROMOTED

PARTS = {"complex64": "float32", "complex128": "float64"}


def keeps_dtype(exam: Examination) -> Iterator[Claim]:
    """The claims that operands of one dtype give results of its width."""
    run, (name, operand) = exam.packed, next(iter(exam.program.data.items()))
    for result in run.results:
        got = run.dtypes.get(result)
        want = got and _expected(exam, operand.dtype, result, got)
        if want:
            problem = None if got == want else f"is {got}, but should be {want}"
            same = f"{result}.dtype == {run.spelling.variable(name)}.dtype"
            condition = same if want == operand.dtype else f'form_of({result})[0] == "{want}"'
            yield fact(result, problem, run, f"{condition}, {result}.dtype")


def _expected(exam: Examination, given: str, result: str, got: str) -> str | None:
    """The dtype that a result of this kind should have. None if that is the framework's choice."""
    if got in dtypes.INEXACT:
        if given not in dtypes.INEXACT:
            return None
        real = PARTS.get(given, given)
        return real if got in dtypes.FLOATS else next((each for each in PARTS if PARTS[each] == real), None)
    if got == given:
        return given
    if given == "bool" or "by-dtype" in exam.traits:
        return None
    other = exam.executor.reference(exam.program.widened("float32" if given == "float64" else "float64"))
    in_floats = other.dtypes.get(result)
    takes_only_integers = in_floats is None and "elementwise" in exam.traits and got != "bool"
    if given in dtypes.INEXACT or not (in_floats in dtypes.INEXACT or takes_only_integers):
        return in_floats if in_floats in dtypes.INTEGERS else None  # an index, a count or a truth
    return got if got in ("int64", "uint64") else given  # a sum may widen integers


def is_promoted(exam: Examination) -> bool:
    program = exam.program
    if not ("elementwise" in exam.traits and len(program.data) == 2 and exam.executor.emitter.promotes):
        return False
    is_free = not (exam.target or program.form == "out") and exam.traits.isdisjoint(("casts", "by-dtype", "stores"))
    return is_free and (len(program.dtypes) > 1 or exam.is_singled_out)


def promoted(exam: Examination) -> Iterator[Claim]:
    """The claim that mixed operands give the dtype of their sum.

    It is made only among floats, or among complex dtypes, since a quotient of integers is no integer.
    """
    run, got = exam.packed, exam.packed.dtypes.get("result")
    sums = exam.executor.reference(run.program.with_grads([])._replace(form=PROMOTED))
    names = list(map(run.spelling.variable, run.program.data))
    for name, order in zip(sums.results, (names, names[::-1])):
        want, total = sums.dtypes.get(name), " + ".join(order)
        if got and want and dtypes.rank(got) == dtypes.rank(want) > 1:
            problem = None if got == want else f"is {got}, but should be {want}, as {total} is"
            yield fact("result", problem, run, f"result.dtype == ({total}).dtype, result.dtype")
            if problem:
                return


def asked_for(program: Program) -> Value:
    """The dtype that a call names, if it names one."""
    return program.parameters.get("dtype", program.parameters.get("dtype_"))


def as_asked(exam: Examination) -> Iterator[Claim]:
    """The claim that the result has the dtype that the call names."""
    run = exam.packed
    got, want = run.dtypes.get("result"), asked_for(exam.program)
    if got and want:
        problem = None if got == want else f"is {got}, but {want} was asked for"
        yield fact("result", problem, run, f'form_of(result)[0] == "{want}", result.dtype')


def refuses_only_the_mix(exam: Examination) -> bool:
    """Whether a call refuses a mix of dtypes, each of which it takes alone."""
    raised, program = exam.subject.raised, exam.program
    if not (raised and raised.stage == "forward" and "independent" in exam.traits and len(program.dtypes) > 1):
        return False
    plain = program.packed()
    alike = ({name: each.cast(dtype) for name, each in plain.data.items()} for dtype in sorted(program.dtypes))
    runs = (exam.executor.reference(plain._replace(operands={**plain.operands, **each})) for each in alike)
    return not exam.packed.accepted and all(run.accepted for run in runs)
