"""When each rule applies to a call, and what excuses it."""

from __future__ import annotations

import re

import numpy as np

from ..frameworks import phrases
from ..model import dtypes, excuses
from ..model.value_kinds import KINKED, SMOOTH
from . import promotion, twins
from .examination import Examination
from .executor import Run
from .freedoms import has_ties
from .results import is_result

# A refusal that says why is an answer. Only forward may give this one: it accepted the layout that backward gets.
NAMES_THE_LAYOUT = re.compile(
    r"contiguous|stride|overlap|memory location|memory.format|conjugate|byte order|storage.offset|column.major", re.I
)
NO_SUCH_VIEW = "view size is not compatible"  # from within a user's code, this one is an oversight and no refusal
OVERWRITTEN = re.compile(phrases.pooled().overwritten)
NO_DERIVATIVE = re.compile(
    r"derivative (for|of) .{0,200}not (implemented|supported)|not differentiable|automatic differentiation"
    f"|{phrases.pooled().overwritten}|{phrases.pooled().no_derivative}",
    re.I | re.S,
)
DIFFERENTIABLE = ({"float32"}, {"float64"}, {"complex64"}, {"complex128"})  # the dtypes that meet finite differences


def must_not_raise(exam: Examination) -> bool:
    """Whether a call has raised whose policy takes no refusal for an answer."""
    raised = exam.subject.raised
    return not exam.policy.may_refuse and raised is not None and raised.stage != "setup"


def refuses_only_the_layout(exam: Examination) -> bool:
    """Whether a call raises that works on contiguous operands, and the layout is no stated limit."""
    raised = exam.subject.raised
    if not raised or raised.stage != "forward" or exam.program.extreme or exam.internal_error:
        return False
    if exam.program.shared:  # any refusal of that is an answer
        return False
    swapped = any(each.layout == "byte-swapped" for each in exam.program.operands.values())  # another dtype, too
    return not (swapped or _is_a_stated_limit(exam, raised.text)) and exam.packed.accepted


def _is_a_stated_limit(exam: Examination, error: str) -> bool:
    """Whether this refusal of a layout is announced.

    A framework states a limit in its documentation. A user, or the other side of an exchange, may do so in the error
    alone.
    """
    if "views" in exam.traits:
        return True
    if not NAMES_THE_LAYOUT.search(error):
        return False
    is_exchange = "leaves" in exam.traits
    if is_exchange or (exam.policy.error_states_limits and NO_SUCH_VIEW not in error):
        return True
    return exam.policy.docs_state_limits and exam.subject.spelling.documents_a_layout(exam.program)


def backward_raises(exam: Examination) -> bool:
    raised = exam.subject.raised
    if not raised or raised.stage != "backward":
        return False
    if any(0 in each.shape for each in exam.program.data.values()) and exam.program.dtypes != {"float32"}:
        return False  # forward had nothing to compute, so it has not really accepted the dtype
    return not (exam.program.shared and exam.packed.raised)  # the shared memory is not to blame


def lacks_a_derivative(exam: Examination) -> str | None:
    """The excuse for a backward pass that raises, if it says that the derivative does not exist."""
    assert exam.subject.raised is not None
    if exam.program.extreme:
        return excuses.DTYPE_LIMITS
    if not (exam.policy.may_spoil_backward or exam.target) and OVERWRITTEN.search(exam.subject.raised.text):
        return None  # it was not asked to write to anything
    return excuses.NO_DERIVATIVE if NO_DERIVATIVE.search(exam.subject.raised.text) else None


def has_a_wider_dtype(exam: Examination) -> bool:
    program = exam.program
    if all(each.dtype in (each.usual, "float64", "complex128", "python-float") for each in program.operands.values()):
        return False
    if "by-dtype" in exam.traits or (program.extreme and program.dtypes & {"int64", "uint64"}):  # no float is wider
        return False
    return not exam.is_held_to_plain and is_comparable(exam) and not _widening_rounds(exam)


def _widening_rounds(exam: Examination) -> bool:
    """Whether the call answers float64 operands in float32, which makes it no reference for a large integer."""
    if not (exam.program.extreme and exam.program.dtypes.isdisjoint(dtypes.INEXACT)) or exam.freedom:
        return False
    wide = widened(exam)
    return any(wide.dtypes.get(name) == "float32" for name in wide.results)


def widened(exam: Examination) -> Run:
    """The run of the same values in the widest dtype that the call takes."""
    executor, program = exam.executor, exam.program
    return executor.reference(program.widened()) if program.extreme else executor.widened(program)


def has_one_dtype(exam: Examination) -> bool:
    given = exam.program.dtypes
    if len(given) != 1 or not given.isdisjoint(dtypes.SCALARS) or exam.program.form != "call":
        return False
    is_kept = exam.executor.emitter.keeps_half or given.isdisjoint(("float16", "bfloat16"))
    is_asked = "as-asked" in exam.traits and promotion.asked_for(exam.program) is not None
    return is_kept and "casts" not in exam.traits and not is_asked


def is_smooth(exam: Examination) -> bool:
    program = exam.program
    return bool(program.needing_grad) and program.kinds <= SMOOTH and "own-gradient" not in exam.traits


def has_slopes(exam: Examination) -> bool:
    """Whether the call's gradients can be held to finite differences."""
    if exam.policy.differences_in_any_float:
        is_apt = exam.program.dtypes <= set(dtypes.FLOATS)
    else:
        is_apt = exam.program.dtypes in DIFFERENTIABLE and not exam.is_held_to_plain
    is_kinked = bool(exam.program.kinds) and exam.program.kinds <= KINKED
    if is_apt and is_kinked and "own-gradient" not in exam.traits and not exam.freedom:
        gradients = (each for name, each in exam.subject.values.items() if not is_result(name))
        return not all(np.isfinite(each).all() for each in gradients)  # a kink excuses any number, but no NaN
    return is_apt and is_smooth(exam)


def ties(exam: Examination) -> str | None:
    """The excuse for a gradient at equal values, among which the operator selects."""
    is_smooth = exam.program.kinds.isdisjoint(KINKED)
    return excuses.TIES if is_smooth and has_ties(exam.subject) else None


def is_another_form(exam: Examination) -> bool:
    return exam.is_held_to_plain and exam.packed.accepted


def freedom_of_a_form(exam: Examination) -> str | None:
    """The excuse for a form that differs from the plain call.

    A wider `out` may or may not widen the arithmetic, which shows once the narrow dtype overflows.
    """
    program = exam.program
    if program.out_wider and (program.extreme or program.dtypes & set(dtypes.INTEGERS)):
        return excuses.DTYPE_LIMITS if program.extreme else excuses.INTEGER_WRAP
    return exam.freedom or (excuses.NARROWED if exam.narrows else None)


def numpy_agrees(exam: Examination) -> bool:
    """Whether the call must agree with NumPy. Few promise NumPy's way where most values are NaN or infinite."""
    if not exam.subject.spelling.description.numpy or "nonfinite" in exam.program.kinds:
        return False
    return not exam.is_held_to_plain and exam.packed.accepted


def is_in_float64(exam: Examination) -> bool:
    given = exam.program.dtypes
    is_wide = given <= {"float64", "complex128", "python-float"} and given != {"python-float"}
    return is_wide and exam.packed.accepted


def cpu_agrees(exam: Examination) -> bool:
    return exam.executor.adapter.device != "cpu" and "by-device" not in exam.traits and exam.packed.accepted


def freedom_of_a_device(exam: Examination) -> str | None:
    return exam.freedom or (excuses.OVERFLOW if _casts_out_of_range(exam) else None)


def _casts_out_of_range(exam: Examination) -> bool:
    """Whether a float is stored in an integer dtype that cannot hold it. C++ leaves the answer to each processor."""
    dtype = exam.subject.dtypes.get("result")
    if dtype is None or dtypes.rank(dtype) != 1 or not (exam.narrows or exam.traits & {"casts", "as-asked"}):
        return False
    limits = np.iinfo(dtype)
    floats = (exam.subject.inputs[name] for name, each in exam.program.operands.items() if dtypes.rank(each.dtype) > 1)
    return not all(((limits.min <= each.real) & (each.real <= limits.max)).all() for each in floats)


def releases_agree(exam: Examination) -> bool:
    """Whether the call must agree with another release.

    Promotion and the way with zeros and limits are conventions, which releases change on purpose.
    """
    given = exam.program.dtypes
    is_ordinary = len(given) == 1 and given <= set(dtypes.INEXACT) and not exam.program.kinds
    return bool(exam.elsewhere) and (is_ordinary or exam.policy.compares_anything)


def has_a_twin(exam: Examination) -> bool:
    return exam.twin.accepted


def has_another_layout(exam: Examination) -> bool:
    return exam.program.strided and "by-layout" not in exam.traits


def is_comparable(exam: Examination) -> bool:
    return exam.packed.accepted and (not exam.mode.derives or twins.has_slopes(exam))


def freedom(exam: Examination) -> str | None:
    """The excuse for an answer that differs from that of the same call, made in another way."""
    return exam.freedom or (twins.lacks_slopes(exam) if exam.mode.derives else None)


def freedom_of_a_dtype(exam: Examination) -> str | None:
    return freedom(exam) or exam.lossy_convention


def always(exam: Examination) -> bool:
    return True


def never(exam: Examination) -> bool:
    return False
