"""A few calls in which each value of each option meets each value of every other. That is a covering array."""

import itertools
from collections.abc import Iterator, Mapping

from tensorcase.model.program import Value
from tensorcase.operators.choices import Answers, Question, answering
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import Check, make

Level = tuple[str, int]  # a question, and the position of one of its options
Pair = tuple[Level, Level]


def of_options(bound: BoundOperator) -> Iterator[Answers]:
    """Yield the answers of such calls. Each starts from a pair that has not met, and takes in as many as it can."""
    questions = _questions(bound)
    unmet = dict.fromkeys(_pairs_of_unusual(questions))
    while unmet:
        first = next(iter(unmet))
        row = dict(first)
        if _is_valid(bound, questions, row):
            row = _extended(bound, questions, row, unmet)
            yield _answers(questions, row)
        for pair in itertools.combinations(sorted(row.items()), 2):
            unmet.pop(pair, None)


def _questions(bound: BoundOperator) -> dict[str, Question]:
    """Return the questions about options: those of the usual call, and those that one other answer brings up."""

    def about_options(check: Check | None) -> dict[str, Question]:
        return {name: each for name, each in check.questions.items() if each.kind == "parameter"} if check else {}

    usual = about_options(make(bound, answering({})))
    questions = dict(usual)
    for name, question in usual.items():
        for option in question.options:
            questions = about_options(make(bound, answering({name: option}))) | questions
    return questions


def _unusual(question: Question) -> list[Level]:
    return [(question.name, number) for number, each in enumerate(question.options) if each != question.usual]


def _pairs_of_unusual(questions: Mapping[str, Question]) -> Iterator[Pair]:
    """Yield each pair of unusual answers. The grid has every one alone, which meets the usual answers."""
    for one, other in itertools.combinations(sorted(questions), 2):
        yield from itertools.product(_unusual(questions[one]), _unusual(questions[other]))


def _extended(
    bound: BoundOperator, questions: Mapping[str, Question], row: dict[str, int], unmet: Mapping[Pair, None]
) -> dict[str, int]:
    """Return the row with an answer to each other question that lets more pairs meet, and keeps the call valid."""

    def gain(level: Level) -> int:
        return sum((min(level, other), max(level, other)) in unmet for other in row.items())

    for name in sorted(questions.keys() - row.keys()):
        for level in sorted(filter(gain, _unusual(questions[name])), key=gain, reverse=True):
            if _is_valid(bound, questions, wider := {**row, name: level[1]}):
                row = wider
                break
    return row


def _answers(questions: Mapping[str, Question], row: Mapping[str, int]) -> dict[str, Value]:
    return {name: questions[name].options[number] for name, number in row.items()}


def _is_valid(bound: BoundOperator, questions: Mapping[str, Question], row: Mapping[str, int]) -> bool:
    """Whether these answers make a call, and one that has them all."""
    answers = _answers(questions, row)
    check = make(bound, answering(answers))
    return check is not None and all(check.answers.get(name) == each for name, each in answers.items())
