"""Hypothesis strategies for your own tests: real tensors, with drawn dtypes, strides and offsets."""

import sys
from collections.abc import Sequence
from typing import Any

from hypothesis import note, reject
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from tensorcase import frameworks
from tensorcase.engine import operand_lines, spelling
from tensorcase.engine.transcript import Transcript
from tensorcase.model import values
from tensorcase.model.program import Operand
from tensorcase.operators.choices import Choices
from tensorcase.operators.signature import Impossible, Scope
from tensorcase.search.checks import SEEDS, laid_out
from tensorcase.search.strategies import drawing

__all__ = ["tensors"]

FRAMEWORKS = [each.name for each in frameworks.adapter_classes() if each.has_strategies]


def tensors(
    framework: str,
    *,
    shape: Sequence[int] | None = None,
    dtypes: Sequence[str] = ("float32", "float64", "float16", "bfloat16"),
    overlapping: bool = True,
    device: str = "cpu",
) -> st.SearchStrategy[Any]:
    """Return a strategy for views of every kind, which shrink towards a small contiguous tensor.

    A failing test shows how each was made.
    Without `overlapping`, no two elements share a place in memory, as a tensor that is written to needs.
    """
    if framework not in FRAMEWORKS:
        raise InvalidArgument(f"framework={framework!r}, but should be one of {', '.join(FRAMEWORKS)}")
    emitter_class = frameworks.adapter_class(framework).emitter_class
    offered = emitter_class.dtypes
    if isinstance(dtypes, str) or not dtypes or not set(dtypes) <= set(offered):
        raise InvalidArgument(f"dtypes={dtypes!r}, but should list some of {', '.join(offered)}")
    if shape is not None and not all(isinstance(size, int) and size >= 0 for size in shape):
        raise InvalidArgument(f"shape={shape!r}, but should be a sequence of sizes")
    names = spelling.namespace(emitter_class())
    emitter = emitter_class(sys.modules[framework])
    families = emitter.layout_families if overlapping else emitter.layout_families - {"repeated"}

    @st.composite
    def drawn(draw: st.DrawFn) -> Any:
        choices = Choices(drawing(draw))
        sizes = Scope(choices, least_rank=0)["S"] if shape is None else shape
        try:
            operand = laid_out(choices, "x", Operand(tuple(sizes), choices.pick("dtype", "dtype", dtypes)), families)
        except Impossible:
            reject()
        script = Transcript(names)
        operand_lines.place(
            script, emitter, "x", operand, values.of(operand, choices.pick("seed", "seed", SEEDS)), device
        )
        note("\n".join(line.filled() for line in script.lines))
        return script.names["x"]

    return drawn()
