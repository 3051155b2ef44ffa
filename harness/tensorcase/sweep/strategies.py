"""Hypothesis draws the same choices that the grid makes, in the combinations that nobody listed."""

from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from tensorcase.sweep.checks import Draft, Subject, make
from tensorcase.sweep.choices import SMALL_SIZES, Question

# How often, in tenths, a choice is other than the usual one. With every choice unusual, nearly every call is refused.
UNUSUAL = {"form": 3, "rank": 5, "size": 6, "parameter": 7, "dtype": 6, "mix": 1, "layout": 5, "values": 2, "grad": 3}
# Every range stays below 100: wider ones also draw constants from whichever modules happen to be imported.
BELOW = [st.integers(0, max(0, count - 1)) for count in range(100)]


@st.composite
def checks(draw: st.DrawFn, subject: Subject) -> Draft:
    def answer(question: Question) -> Any:
        tenth = draw(BELOW[10])
        if tenth >= UNUSUAL.get(question.kind, 10):
            return question.usual
        options = question.options[:99]
        if question.kind == "size" and tenth:  # most sizes stay small, so that most checks stay quick
            options = [size for size in options if size in SMALL_SIZES]
        return options[draw(BELOW[len(options)])]

    return make(subject, answer) or reject()
