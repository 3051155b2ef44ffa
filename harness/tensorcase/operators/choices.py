"""A check is made by a series of named choices. The grid, Hypothesis and the shrinker all answer them."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from tensorcase.model.program import LONGEST, VERY_LONG, Value

Kind = Literal[
    "form", "rank", "size", "parameter", "dtype", "mix", "values", "grad", "seed",
    "storage", "layout", "order", "stride", "offset", "variant", "number", "misuse",
]  # fmt: skip

# Lengths around the widths of vector registers, and long enough for a half-precision sum to stall.
SMALL_SIZES = (1, 2, 3, 4, 5)
LONG_SIZES = (8, 17, 33, 67, 130, 515, 4099)
USUAL_SIZES = (3, 4, 5, 2)
MOST_ELEMENTS = 60_000
MOST_BEFORE_VERY_LONG = 16  # elements. The two longest sizes are on offer to the grid, and are never drawn


@dataclass(slots=True)  # not frozen, which would triple the cost of making each check's dozen
class Question:
    """One choice to make, such as an operand's dtype."""

    name: str
    kind: Kind
    options: Sequence[Any]  # simplest first
    usual: Any  # the ordinary answer, which is not always the simplest: a size of 1 would test little


Answerer = Callable[[Question], Any]
Answers = Mapping[str, Value]  # by the question's name
USUAL = "the usual one"  # no question offers this answer, so each takes its usual one instead


class Choices:
    """The questions that have been asked while one check is made, and their answers."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self.questions: dict[str, Question] = {}
        self.answers: dict[str, Value] = {}
        self._sizes = 0
        self._elements = 1

    def pick(self, name: str, kind: Kind, options: Sequence[Any], usual: int = 0) -> Any:
        if len(options) == 1:
            return options[0]
        if name not in self.answers:
            self.questions[name] = question = Question(name, kind, options, options[usual])
            self.answers[name] = self._answerer(question)
        return self.answers[name]

    def size(self, name: str) -> int:
        if name not in self.answers:
            self._elements *= self.pick(name, "size", *_sizes_on_offer(self._sizes, self._elements)) or 1
            self._sizes += 1
        return cast(int, self.answers[name])


@functools.lru_cache(maxsize=4096)
def _sizes_on_offer(earlier: int, elements: int) -> tuple[Sequence[int], int]:
    """After this many sizes with this product: the options for the next, and the position of the usual one."""
    long = [size for size in LONG_SIZES if size * elements * 4 <= MOST_ELEMENTS]
    long += [VERY_LONG, LONGEST] if elements <= MOST_BEFORE_VERY_LONG else []
    small = SMALL_SIZES if elements * 5 <= MOST_ELEMENTS else SMALL_SIZES[:2]
    return (*small, *long, 0), min(USUAL_SIZES[earlier % len(USUAL_SIZES)], len(small)) - 1


def answering(answers: Answers) -> Answerer:
    """These answers where they are still on offer, and the usual ones elsewhere."""

    def answer(question: Question) -> Any:
        name = question.name
        return answers[name] if name in answers and answers[name] in question.options else question.usual

    return answer
