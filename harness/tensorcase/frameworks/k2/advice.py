"""k2's everyday errors: its native checks, and the assertions of its Python."""

from __future__ import annotations

from typing import Match

from ..advice import SOURCES, Advice, AdviceRule, PastedError, dtype, is_float, not_contiguous, saying, told
from ..torch.advice import SAY

MADE_INT64 = "torch makes int64 by default, as in `torch.tensor([0, 1])`, `arange`, `argsort` and `topk`."


def _scalar_type(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a native check of a tensor's dtype."""
    given, wanted = dtype(found[1]), dtype(found[2])
    if not (given and wanted):
        return None
    if wanted == "int32":
        cause = f"An index tensor is {given}, but k2 takes indexes, labels and row splits only as int32."
        return Advice(told(cause, MADE_INT64 if given == "int64" else None), f"Cast it: {SAY.line('indexes', wanted)}")
    return SAY.needs("A tensor that was passed to k2 is", wanted, given)


def _asserted(found: Match[str], error: PastedError) -> Advice | None:
    """Explain an assertion on a dtype in k2's Python."""
    name, wanted = found[1], dtype(found[2])
    if not wanted:
        return None
    floats = "It is float16 or bfloat16 under autocast, and float64 if it came from NumPy."
    source = {"int32": MADE_INT64, "int64": SOURCES["int32"]}.get(wanted, floats)
    return Advice(f"k2 needs {name} to be {wanted}, and it is not. {source}", f"Cast it: {SAY.line(name, wanted)}")


def _strided(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a check that a tensor is contiguous, unless backward made that tensor."""
    return None if error.backward else not_contiguous("k2 reads packed memory, but a tensor that it was given")


RULES: list[AdviceRule] = [
    (r"Check failed: \w+\.scalar_type\(\) == [^()]{1,60}\((\w+) vs\. (\w+)\)", _scalar_type),
    (r"Check failed: \w+\.GetDtype\(\) == [^()]{1,60}\((\w+) vs\. (\w+)\)", lambda m, e: SAY.mismatch(m[1], m[2], e)),
    (
        r"Dtype (\w+) not covered in switch statement|Unsupported scalar_type: (\w+)",
        lambda m, e: SAY.needs(
            "A tensor that was passed to k2 is",
            "float32" if is_float(dtype(m[1] or m[2]) or "float") else "int32",
            m[1] or m[2],
        ),
    ),
    (r"assert (\w+)\.dtype (?:==|in \() ?(torch\.\w+)", _asserted),
    (r"Check failed: \w+\.(?:strides\(\)\[\d\] == 1|is_contiguous\(\))|assert \w+\.is_contiguous\(\)", _strided),
    (
        r"Check failed: is_decreasing|must be in sorted order from greatest to least",
        saying(
            "The supervision segments are not sorted by decreasing length, as k2 needs them to be.",
            "Sort them, and the texts in the same order: segments = segments[segments[:, 2].argsort(descending=True)]",
        ),
    ),
]
