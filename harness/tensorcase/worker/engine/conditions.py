"""When each rule applies to a call, and what excuses it."""

from __future__ import annotations

import re

import numpy as np

from . import dtypes, twins
from .claims import has_ties
from .examination import Examination
from .executor import Run
from .results import is_result

# A refusal that says why is an answer. Only forward may give this one: it accepted the layout that backward gets.
NAMES_THE_LAYOUT = re.compile(
    r"contiguous|stride|overlap|memory location|memory.format|conjugate|byte order|storage.offset|column.major", re.I
)
NO_SUCH_VIEW = "view size is not compatible"  # from within a user's code, this one is an oversight and no refusal
NO_DERIVATIVE = re.compile(
    r"derivative (for|of) .{0,200}not (implemented|supported)|not differentiable|modified by an inplace|inplace_version"
    r"|automatic differentiation|does not require grad|ill-defined|implemented only for|backward can only be called in",
    re.I | re.S,
)


def raised_in_the_call(exam: Examination) -> bool:
    """A user's own call was meant to work, so there no refusal is an answer."""
    return "captured" in exam.traits and exam.subject.raised is not None and exam.subject.raised.stage != "setup"


def refuses_only_the_layout(exam: Examination) -> bool:
    raised = exam.subject.raised
    if not raised or raised.stage != "forward" or exam.program.extreme or exam.internal_error:
        return False
    if exam.program.shared:  # any refusal of that is an answer
        return False
    swapped = any(each.layout == "byte-swapped" for each in exam.program.operands.values())  # another dtype, too
    return not (swapped or _is_a_stated_limit(exam, raised.text)) and exam.packed.accepted


def _is_a_stated_limit(exam: Examination, error: str) -> bool:
    """A framework states one in its documentation. A user, or the other side of an exchange, may in the error alone."""
    if "views" in exam.traits:
        return True
    if not NAMES_THE_LAYOUT.search(error):
        return False
    spelling, is_exchange = exam.subject.spelling, "leaves" in exam.traits
    if is_exchange or not (spelling.description.catalogued or NO_SUCH_VIEW in error):
        return True
    return "function" not in exam.traits and spelling.documents_a_layout(exam.program)


def backward_raises(exam: Examination) -> bool:
    raised = exam.subject.raised
    if not raised or raised.stage != "backward":
        return False
    if any(0 in each.shape for each in exam.program.data.values()) and exam.program.dtypes != {"float32"}:
        return False  # forward had nothing to compute, so it has not really accepted the dtype
    if exam.program.shared and exam.packed.raised:
        return False  # the shared memory is not to blame
    return not (exam.program.extreme or NO_DERIVATIVE.search(raised.text))


def has_a_wider_dtype(exam: Examination) -> bool:
    program = exam.program
    if all(each.dtype in (each.usual, "float64", "complex128", "python-float") for each in program.operands.values()):
        return False
    if "by-dtype" in exam.traits or (program.extreme and program.dtypes & {"int64", "uint64"}):  # no float is wider
        return False
    is_apt = not exam.is_held_to_plain and is_comparable(exam) and not exam.loses_by_convention
    return is_apt and not _widening_rounds(exam)


def _widening_rounds(exam: Examination) -> bool:
    """A call that answers float64 operands in float32 is no reference for a large integer."""
    if not (exam.program.extreme and exam.program.dtypes.isdisjoint(dtypes.INEXACT)):
        return False
    wide = widened(exam)
    return any(wide.dtypes.get(name) == "float32" for name in wide.results)


def widened(exam: Examination) -> Run:
    executor, program = exam.executor, exam.program
    return executor.reference(program.widened()) if program.extreme else executor.widened(program)


def has_one_float_dtype(exam: Examination) -> bool:
    kept = ({"float64"}, {"float16"}, {"bfloat16"}) if exam.executor.emitter.keeps_half else ({"float64"},)
    return exam.program.dtypes in kept and exam.program.form == "call" and "casts" not in exam.traits


def is_smooth(exam: Examination) -> bool:
    program = exam.program
    return bool(program.needing_grad) and program.kinds <= {"negative"} and "own-gradient" not in exam.traits


def has_slopes(exam: Examination) -> bool:
    if "audited" in exam.traits:  # no other check of a user's call will meet this rule in its place
        is_apt = exam.program.dtypes <= set(dtypes.FLOATS)
    else:
        is_apt = exam.program.dtypes in ({"float32"}, {"float64"}) and not exam.is_held_to_plain
    if is_apt and exam.program.kinds == {"zeros"} and "own-gradient" not in exam.traits:
        gradients = (each for name, each in exam.subject.values.items() if not is_result(name))
        return not all(np.isfinite(each).all() for each in gradients)  # a kink excuses any number, but no NaN
    if not (is_smooth(exam) and is_apt):
        return False
    return not ("selects" in exam.traits and has_ties(exam.subject, None))


def is_another_form(exam: Examination) -> bool:
    if not (exam.is_held_to_plain and exam.comparable) or exam.narrows:
        return False
    # A wider `out` may or may not widen the arithmetic, which shows once the narrow dtype overflows.
    return not (exam.program.out_wider and (exam.program.extreme or exam.program.dtypes & set(dtypes.INTEGERS)))


def numpy_agrees(exam: Examination) -> bool:
    """Nobody promises NumPy's way with NaN, or its side of a branch cut."""
    kinds, is_complex = exam.program.kinds, not exam.program.dtypes.isdisjoint(dtypes.COMPLEX)
    if not exam.subject.spelling.description.numpy or "nonfinite" in kinds or (is_complex and kinds):
        return False
    return not exam.is_held_to_plain and not exam.loses_by_convention and exam.comparable


def cpu_agrees(exam: Examination) -> bool:
    if exam.executor.adapter.device == "cpu" or "by-device" in exam.traits:
        return False
    return exam.comparable and not _casts_out_of_range(exam)


def _casts_out_of_range(exam: Examination) -> bool:
    """Whether a float is stored in an integer dtype that cannot hold it. C++ leaves the answer to each processor."""
    dtype = exam.subject.dtypes.get("result")
    if dtype is None or dtypes.rank(dtype) != 1 or not (exam.narrows or exam.traits & {"casts", "as-asked"}):
        return False
    limits = np.iinfo(dtype)
    floats = (exam.subject.inputs[name] for name, each in exam.program.operands.items() if dtypes.rank(each.dtype) > 1)
    return not all(((limits.min <= each.real) & (each.real <= limits.max)).all() for each in floats)


def releases_agree(exam: Examination) -> bool:
    """Promotion and the way with zeros and limits are conventions, which releases change on purpose."""
    given = exam.program.dtypes
    return bool(exam.elsewhere) and len(given) == 1 and given <= set(dtypes.INEXACT) and not exam.program.kinds


def has_a_twin(exam: Examination) -> bool:
    return exam.twin.accepted


def has_another_layout(exam: Examination) -> bool:
    return exam.program.strided and "by-layout" not in exam.traits


def is_comparable(exam: Examination) -> bool:
    return exam.comparable and (not exam.mode.derives or twins.has_slopes(exam))


def always(exam: Examination) -> bool:
    return True


def never(exam: Examination) -> bool:
    return False
