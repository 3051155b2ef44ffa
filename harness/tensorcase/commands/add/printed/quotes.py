"""The numbers that a report quotes, and whether it calls them right or wrong."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tensorcase.commands.add.printed import numbers
from tensorcase.commands.add.printed.numbers import Number, Numbers, Tolerance

Role = Literal["right", "wrong", "neither"]
NEITHER: Role = "neither"

NUMBER = r"[-+]?(?:nan|inf|\d{1,40}(?:\.\d{0,40})?(?:e[-+]?\d{1,3})?)|true|false"
MOST_TOKENS = 250  # numbers, brackets and gaps of one list
# A list may run over several lines, each in a comment. In a sentence, a number has no letter or digit beside it.
QUOTE = re.compile(
    rf"(?<!\[)\[(?:[\[\]]|[\s,#]++|(?>{NUMBER})){{0,{MOST_TOKENS}}}\]|(?<![\w.])(?>{NUMBER})(?!\w|\.\d)",
    re.I | re.ASCII,
)
# What a framework prints around a tensor's numbers, and the other numbers that are no value.
TRIMMINGS = re.compile(
    r"shape=\[[^\]\n]*\](?=, dtype)|\b(place|device|dtype|grad_fn|stop_gradient|requires_grad)=[^\s,]+,?"
    r"|https?://\S+|Out\[\d+\]:|In \[\d+\]:|#\d+"
)
RIGHT = (
    r"expect|\bshould\b|\bought\b|\bcorrect|\bright\b|\bwant|\bdesired|\breference"
    r"|numpy|scipy|\barray\(|预期|期待|期望|应该|应为|应当|正确"
)
WRONG = (
    r"\bactual|\bwrong|incorrect|unexpected|\bgot\b|\bbut\b|\byet\b|\binstead\b(?! of)|\bobserved|\bbug\b"
    r"|should(n't| not)|not (as )?(expected|correct|right)|不正确|不符合?预期|实际|错误|不对|却|但"
)
CONTRAST = r"instead of|rather than|\bnot(?= *$)|而不是|而非"  # what follows has the other role
CUE = re.compile(f"(?P<wrong>{WRONG})|(?P<right>{RIGHT})|{CONTRAST}", re.IGNORECASE)
OF_A_SHAPE = re.compile(r"(shape|size|dims?|dimensions?|strides?|形状|维度)\W*+((of|is|be|为|是)\W*+)?$", re.I)
OF_A_RANGE = re.compile(r"\b(range|between|interval|within|in)\W*+$|范围|区间", re.IGNORECASE)
WORDLESS = re.compile(r"\s*```\w*\s*|\W*+((torch\.)?(tensor|size))?\W*+", re.IGNORECASE)
NEAR = 90  # characters from a cue to a lone number
LINES_ABOVE = 12  # in which the words that introduce a block of output are looked for
MOST_READ, MOST_QUOTES = 5000, 400


class Quote(NamedTuple):
    """A number or a list of them, as a report gives it."""

    numbers: tuple[Number, ...]
    decimals: int  # the most that one of them is printed with
    role: Role
    is_a_list: bool
    is_a_shape: bool

    @property
    def precision(self) -> float:
        """How far from its numbers those may be that were rounded to them."""
        return float(f"6e-{self.decimals + 1}") if self.decimals else 0

    def matches(self, seen: Numbers) -> bool:
        """Whether these numbers could have been printed as it."""
        printing = Tolerance(1e-4, self.precision)
        return len(seen) == len(self.numbers) and not printing.misses(seen, self.numbers)


@functools.lru_cache(maxsize=1)
def of(text: str, code: str) -> Sequence[Quote]:
    """Return what a report's text quotes, less the numbers that are only its code's own."""
    written = Counter(_numbers(each[0]) for each in QUOTE.finditer(TRIMMINGS.sub("", code)))
    text, found = TRIMMINGS.sub("", text), list[Quote]()
    for match in itertools.islice(QUOTE.finditer(text), MOST_READ):
        values, is_a_list = _numbers(match[0]), match[0].startswith("[")
        before = text[max(0, match.start() - NEAR) : match.start()]
        if written[values] > 0 and _is_in_code(text, match):
            written[values] -= 1
        elif values and not (is_a_list and OF_A_RANGE.search(before)) and len(found) < MOST_QUOTES:
            decimals = max(map(len, re.findall(r"\.(\d+)(?![\de])", match[0])), default=0)
            roles = map(role_in, _surroundings(text, match, is_a_list=is_a_list))
            role = next((each for each in roles if each != "neither"), NEITHER)
            found.append(Quote(values, decimals, role, is_a_list, bool(OF_A_SHAPE.search(before))))
    return found


def role_in(words: str) -> Role:
    """Return what some words say of the value that follows them. The last that says anything counts."""
    role = NEITHER
    for cue in CUE.finditer(words):
        is_wrong = cue["wrong"] or (role == "right" and not cue["right"])
        role = "wrong" if is_wrong else "right"
    return role


def _numbers(text: str) -> tuple[Number, ...]:
    plain = text.lower().replace("true", "1").replace("false", "0")
    return tuple(_shared(numbers.read(each)) for each in re.findall(NUMBER, plain))


def _shared(number: Number, nan: float = float("nan")) -> Number:
    """Return one and the same NaN for each, so that tuples which hold some can be equal."""
    return number if number == number else nan


def _is_in_code(text: str, match: re.Match[str]) -> bool:
    """Whether a number stands in a call or an assignment, or on a line that goes on with one."""
    before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    return "#" not in before and "`" not in before and bool(re.search(r"=|\.\w+\(|\w\(.*,|^\s+[(\[]*$", before))


def _surroundings(text: str, match: re.Match[str], *, is_a_list: bool) -> Iterator[str]:
    """Yield the words that may say what a quote is, the closest first."""
    *above, line = text[max(0, match.start() - 2000) : match.start()].split("\n")
    before = re.split(r"#|\. |。", line)[-1]
    yield (before if is_a_list else before[-NEAR:]).rstrip("`* ")
    if not WORDLESS.fullmatch(QUOTE.sub("", before)):
        return
    yield QUOTE.split(text[match.end() : match.end() + NEAR].partition("\n")[0])[0]
    if not line.partition("#")[0].strip() or "#" not in line:  # or else it is a comment on that line's code
        worded = [each for each in above[-LINES_ABOVE:] if not WORDLESS.fullmatch(QUOTE.sub("", each))]
        yield from (each for each in worded[-1:] if not re.search(r"^\s*>>>|\w\(|\w = ", each))
