"""The dtypes and the operator in an error, read by the form of its sentence. So no wording needs a rule of its own."""

from __future__ import annotations

import re
from typing import NamedTuple

from .advice import Advice, AdviceRule, Adviser, PastedError, calling, dtype, loosely

MOST_MESSAGE = 400
WORDS = re.compile(
    r"(?:(?:struct|unsigned|signed|long|short) (?=(?:int|char|long|unsigned|c10)\b))*[A-Za-z_][\w.:]*(?:<\w+>)?",
    re.ASCII,
)
ABOUT_DTYPES = r"(?i)type|not (?:yet )?(?:implemented|supported|registered)|(?:not |un)support"
# A dtype is the one that was wanted, or the one that was given, as the last of these words before it says.
WANTS = re.compile(r"expect(ed|s)?|desire[ds]?|must|should|requires?|required|needs?|wants?|only|retrieve")
HAS = re.compile(r"got|gets?|found|holds?|received?|receives|given|but|passed|actual|instead")
LACKS = re.compile(
    r"not (?:yet |been )?(?:implemented|supported|registered)|not support|[Uu]nsupported(?! operand)|[Nn]o kernel"
)
OPERATOR = re.compile(
    r"^\W*([a-z_][\w.]*)\(\)|[`\"]([A-Za-z_]\w*)[`\"]|\b(?:op|operator|kernel|call to) [<(\[ ]*(?!with|for|is|has)(\w+)"
    r"|\) of (\w+?)(?:Op)?\b|^([a-z_][\w.]*):"
)
USUAL = ("float32", "int64", "int32", "bool")


class Reading(NamedTuple):
    """What an error says of dtypes."""

    wanted: list[str]
    given: list[str]  # also those whose part the words do not tell
    operator: str | None


def read(message: str) -> Reading:
    message = re.sub(r"\S*/\S*", " ", message[:MOST_MESSAGE])
    wanted: list[str] = []
    given: list[str] = []
    side = given
    for word in WORDS.findall(message):
        name = dtype(word)
        if name:
            side.append(name)
        elif WANTS.fullmatch(word.lower()):
            side = wanted
        elif HAS.fullmatch(word.lower()):
            side = given
    named = (name for found in OPERATOR.finditer(message) for name in found.groups() if name and not dtype(name))
    return Reading(list(dict.fromkeys(wanted)), list(dict.fromkeys(given)), next(named, None))


def rule(say: Adviser) -> AdviceRule:
    """Return the rule for any wording, which comes after a framework's own."""
    return ABOUT_DTYPES, loosely(lambda found, error: _advice(say, error))


def _advice(say: Adviser, error: PastedError) -> Advice | None:
    wanted, given, operator = read(error.message)
    if error.backward or not given or set(given) & set(wanted):
        return None
    usual = next((each for each in USUAL if each in wanted), None)
    if len(given) == 1 and usual:
        if usual == "int64" and calling(error) == "classes":
            return say.labels(given[0])
        return say.needs(f"An operand of {operator} is" if operator else "An operand is", usual, given[0])
    if len(given) == 1 and not wanted and LACKS.search(error.message[:MOST_MESSAGE]):
        return say.no_kernel(operator or "such", given[0], error)
    both = [*wanted, *given]
    is_compared = wanted or re.search(r"same|match|differ|equal|consistent", error.message[:MOST_MESSAGE])
    return say.mismatch(both[0], both[1], error) if len(both) == 2 and is_compared else None
