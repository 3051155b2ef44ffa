"""Hypothesis answers the same questions as the grid does, in the combinations and numbers that nobody listed."""

from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from tensorcase.model.layouts import STRIDED
from tensorcase.model.program import VERY_LONG
from tensorcase.operators.choices import SMALL_SIZES, Answerer, Question
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import Check, make

# How often, in tenths, a choice is other than the usual one. With every choice unusual, nearly every call is refused.
UNUSUAL = {"form": 3, "rank": 5, "size": 6, "parameter": 7, "dtype": 6, "mix": 1, "layout": 5, "values": 2, "grad": 3}
UNUSUAL |= {"storage": 2, "order": 3, "stride": 7, "offset": 6, "seed": 9, "variant": 4, "number": 5}
# Every range stays below 100: wider ones also draw constants from whichever modules happen to be imported.
BELOW = [st.integers(0, max(0, count - 1)) for count in range(100)]
REACH = (8, 8, 8, 24, 24, 98)  # how far from its usual value a stride or an offset may be


def drawing(draw: st.DrawFn) -> Answerer:
    """Smaller draws give plainer answers, which is the way that Hypothesis shrinks."""

    def answer(question: Question) -> Any:
        if question.kind == "misuse":  # the grid has every one, and no other choice adds to a refusal
            return question.usual
        oddity, options = draw(BELOW[10]) + UNUSUAL[question.kind] - 10, question.options
        if oddity < 0:
            return question.usual
        if question.kind == "stride" and oddity == 6:  # 0, if the operand may repeat its elements
            return options[0]
        if question.kind == "stride" and oddity == 2:  # an overlap, or whole rows left out
            return max(options[0], question.usual * draw(BELOW[9]) // 2)
        if question.kind in ("stride", "offset"):
            least = question.usual + 1 if question.kind == "stride" else options[0]
            return min(options[-1], least + draw(BELOW[REACH[oddity]]))
        if question.kind == "layout" and oddity > 1 and options[-1] == STRIDED:
            return STRIDED
        if question.kind == "size":  # most sizes stay small, so that most checks stay quick
            allowed = SMALL_SIZES if oddity < 5 else range(VERY_LONG)
            options = [size for size in options if size in allowed] or options
        return options[draw(BELOW[min(99, len(options))])]

    return answer


@st.composite
def checks(draw: st.DrawFn, bound: BoundOperator) -> Check:
    return make(bound, drawing(draw)) or reject()
