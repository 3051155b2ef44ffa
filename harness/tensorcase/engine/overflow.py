"""Whether an example's integers wrap around: its answer is compared with that of the same values in int64."""

from __future__ import annotations

from typing import Callable, Sequence

from ..model import dtypes
from ..model.behaviour import Widening
from .executor import Executor, Run

WIDEST = "int64"
NARROWER = tuple(each for each in dtypes.INTEGERS if each not in (WIDEST, "uint64", "bool"))
WITNESSES = ("int32", "float64")  # a function that scales by its dtype's range agrees with int64 in neither


def widening(executor: Executor, example: Run, differ: Callable[[Run, Run], bool]) -> Widening | None:
    """What the example gives when its narrow integers are widened, or None if it has none.

    If they are not accepted together, as where one is a mask, each is tried alone.
    """
    program = example.program.with_grads([])
    narrow = [name for name, each in program.operands.items() if each.dtype in NARROWER]

    def run(names: Sequence[str], dtype: str) -> Run:
        cast = {name: program.operands[name].cast(dtype) for name in names}
        return executor.run(program._replace(operands={**program.operands, **cast}))

    for names in [narrow, *([name] for name in narrow if len(narrow) > 1)] if narrow else ():
        wide = run(names, WIDEST)
        if wide.raised or _shapes(wide) != _shapes(example):
            continue
        if not differ(wide, example):
            return Widening(names, "same")
        witnesses = (run(names, dtype) for dtype in WITNESSES)
        is_steady = any(not (each.raised or differ(wide, each)) for each in witnesses)
        return Widening(names, "wraps" if is_steady else "by-dtype")
    return Widening(narrow, "refused") if narrow else None


def _shapes(run: Run) -> dict[str, tuple[int, ...]]:
    return {name: run.values[name].shape for name in run.results}
