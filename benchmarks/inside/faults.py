"""Inside an environment: the small faults that a mutant puts into an operator's answers.

Each takes an answer, the name of its dtype and the number of terms that fall to each of its elements. It gives the
wrong answer, or the same one if the fault has no meaning there.
"""

import numpy as np

EPS = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float32": 2.0**-23, "float64": 2.0**-52}
EPS.update(complex64=EPS["float32"], complex128=EPS["float64"])
HALVES = "float16", "bfloat16"
OTHER_DTYPE = {"float32": "float64", "float64": "float32", "float16": "float32", "bfloat16": "float32"}
OTHER_DTYPE.update(complex64="complex128", complex128="complex64", int64="int32", int32="int64")


def rounded(values, dtype):
    """To the nearest that the dtype holds. NumPy carries bfloat16 in float32."""
    if dtype != "bfloat16":
        return np.asarray(values).astype(dtype)
    bits = np.array(values, "float32").view("uint32")
    return np.array((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000, "uint32").view("float32")


def zeros(answer, dtype, terms):
    return np.zeros_like(answer)


def sign(answer, dtype, terms):
    return np.asarray(-answer) if answer.dtype.kind in "ifc" else answer


def scale(answer, dtype, terms):
    if dtype not in EPS:
        return answer
    roundings = 8 if dtype in HALVES else 200
    return rounded(answer.astype(np.result_type(answer, "float64")) * (1 + roundings * EPS[dtype]), dtype)


def element(answer, dtype, terms):
    """The middle one is half as large again, or the next integer."""
    wrong, middle = answer.copy(), answer.size // 2
    right = answer.flat[middle]
    wrong.flat[middle] = rounded(1.5 * right, dtype) if dtype in EPS else not right if dtype == "bool" else right + 1
    return wrong


def tail(answer, dtype, terms):
    """The last eighth repeats the first, as when a vectorised loop's remainder starts from the wrong place."""
    wrong, length = answer.copy(), max(1, answer.size // 8)
    wrong.flat[answer.size - length :] = answer.flat[:length]
    return wrong


def nan(answer, dtype, terms):
    wrong = answer.copy()
    if dtype in EPS:
        wrong.flat[answer.size // 3] = np.nan
    return wrong


def axis_added(answer, dtype, terms):
    return answer[None]


def axis_lost(answer, dtype, terms):
    return answer.squeeze(answer.shape.index(1)) if 1 in answer.shape else answer


def wrong_dtype(answer, dtype, terms):
    return answer.astype(OTHER_DTYPE[dtype]) if dtype in OTHER_DTYPE else answer


def in_float32(answer, dtype, terms):
    """The mutant rounds its operands in the same way."""
    return np.asarray(answer).astype("float32").astype("float64") if dtype == "float64" else answer


def half_sum(answer, dtype, terms):
    """Added up from equal parts, and rounded after each."""
    if dtype not in HALVES or terms < 2:
        return answer
    part, total = answer.astype("float32") / terms, np.zeros_like(answer)
    for _ in range(terms):
        total, before = rounded(total + part, dtype), total
        if np.array_equal(total, before):
            break
    return total


FAULTS = {
    "zeros": zeros,
    "wrong sign": sign,
    "scale": scale,
    "one element": element,
    "tail": tail,
    "stray NaN": nan,
    "axis added": axis_added,
    "axis lost": axis_lost,
    "wrong dtype": wrong_dtype,
    "float64 in float32": in_float32,
    "sum in half": half_sum,
}
