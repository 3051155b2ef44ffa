"""The grounds for taking a printed value to be a report's bug: its own words, and what other releases print."""

import ast
import itertools
import math
import re
from collections.abc import Iterator, Mapping

from tensorcase.commands.add import meaning
from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.printed import claims, origins, quotes, values
from tensorcase.commands.add.printed.claims import Claim
from tensorcase.commands.add.printed.quotes import Quote, Role
from tensorcase.commands.add.printed.values import Value
from tensorcase.commands.add.trials import Release
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.runtime.worker.trial_log import MOST_TURNS

SHOULD_AGREE = re.compile(
    r"inconsisten|differ|mismatch|discrepan|disagree|\bsame\b|\bmatch|not equal|不一致|不同|不一样|一致|一样", re.I
)
SHOULD_AGREE_IN_PROSE = re.compile(
    r"(should|must|expect)[^.\n]{0,60}\b(same|equal|identical|match|agree|consistent)|not the same"
)
NAMES_A_NAN = re.compile(r"(?<![a-z])(nan|inf|infinit[ey]|overflow)s?(?![a-z])", re.IGNORECASE)
# The NaN is what is wanted, or is an operand.
NAN_IS_NO_FAULT = re.compile(
    r"(instead of|rather than|not|should \w+|propagat\w+|而不是|应该\w*"
    r"|\b(contains?|with|given|for|on|input has)( an?)?)"
    r" *`?[-+]?(nan|inf)|(nan|inf)`? (input|operand)",
    re.IGNORECASE,
)
OF_TYPES = re.compile(r"type|promot|类型", re.IGNORECASE)
RANDOM = re.compile(r"rand|normal|uniform|[dD]ropout|empty|sample|\bnn\.[A-Z]")
MOST_VALUES = 40  # of a run, the last ones


class Evidence:
    """What one form of a report's code has printed on one release, beside the other releases and the report's words."""

    def __init__(self, question: Question, script: Script, printed: Mapping[Release, list[Value]], release: Release):
        self._question, self._release = question, release
        tree = ast.parse(script.source)
        self._origins = [origins.of(each, tree) for each in values.places(tree)]
        self._is_random = bool(RANDOM.search(script.source))
        self._is_given_a_nan = bool(re.search(r"\b(nan|inf)\b", script.source, re.IGNORECASE))
        self._quotes = quotes.of(question.text, script.source)
        self._values = printed[release][-MOST_VALUES:]
        newest_first = sorted((each for each in printed if printed[each]), key=lambda each: each.version, reverse=True)
        self._elsewhere = {
            each: {one.key: one for one in printed[each]} for each in newest_first if each is not release
        }

    def strong(self) -> Iterator[Claim]:
        """Yield the claims for which the report or a release says what is right."""
        yield from self._against_a_reference()
        yield from self._against_a_quote()
        yield from self._agreeing_elsewhere()
        yield from self._changed_before()
        yield from self._changed_since()
        yield from self._of_another_dtype_since()

    def weak(self) -> Iterator[Claim]:
        """Yield the claims that rest on the report's wording alone."""
        yield from self._meant_to_agree()
        yield from self._meant_to_be_finite()

    def _against_a_reference(self) -> Iterator[Claim]:
        """A value differs from the one beside it, which is labelled as right or comes from NumPy."""
        for reference in filter(self._is_a_reference, self._values):
            others = [each for each in self._values if each is reference or each.shape == reference.shape]
            others = [each for each in others if each is reference or self._may_be_held_to(each, reference)]
            position = others.index(reference)
            beside = [*others[max(0, position - 1) : position], *others[position + 1 : position + 2]]
            is_cut_off = any(each.turn == MOST_TURNS - 1 for each in beside)  # so other turns lie between them
            if beside and not (is_cut_off or any(each.agrees_with(reference) for each in beside)):
                wrong = min(beside, key=lambda each: len(each.misses(reference.numbers)))
                yield claims.agrees(wrong, reference, "asserting that it prints what its reference does")
                if reference.is_finite and not wrong.is_finite:  # ordinary operands can then be its control
                    yield claims.is_finite(wrong, "asserting that it is finite, as its reference is")

    def _against_a_quote(self) -> Iterator[Claim]:
        """A value differs from what the report says that it should be."""
        for quote in (each for each in self._quotes if each.role == "right"):
            if wrong := self._meant_by(quote):
                yield claims.holds(wrong, quote.numbers, "asserting the value that the report expects", quote.precision)

    def _meant_by(self, quote: Quote) -> Value | None:
        """Return the value that should be these numbers, and is not."""
        alike = [each for each in self._values if each.is_whole and len(each.numbers) == len(quote.numbers)]
        if quote.is_a_shape:
            alike = [each for each in alike if not each.dtype]
        if any(quote.matches(each.numbers) for each in filter(self._is_called_right, alike)):
            return None
        differing = [each for each in reversed(alike) if each.misses(quote.numbers) and not quote.matches(each.numbers)]
        suspects = [each for each in differing if not self._is_a_reference(each)]
        for each in suspects:
            if any(quote.matches(one.numbers) for one in self._others(each)):
                return each
        if quote.is_a_list and len(alike) == 1 and not self._is_random:
            return next(iter(suspects), None)
        if quote.is_a_list or len(alike) == 1:
            return next((each for each in suspects if self._is_quoted(each, "wrong", "neither")), None)
        return None

    def _agreeing_elsewhere(self) -> Iterator[Claim]:
        """Two values differ, which agree on another release."""
        for first, second in itertools.combinations(self._values, 2):
            are_floats = "float" in first.dtype and "float" in second.dtype  # which do not agree by chance
            if first.agrees_with(second) or not (are_floats or self._are_twins(first, second)):
                continue
            for release, theirs in self._elsewhere.items():
                pair = [theirs[each.key] for each in (first, second) if each.key in theirs]
                if len(pair) == 2 and pair[0].agrees_with(pair[1]) and self._may_be_right(release):
                    wrong, right = (second, first) if first.agrees_with(pair[0]) else (first, second)
                    yield claims.agrees(wrong, right, f"asserting that two values agree, as on {release.name}")
                    break

    def _changed_before(self) -> Iterator[Claim]:
        """The report is of a regression, and quotes both a value and what an earlier release prints for it."""
        earlier = [each for each in self._elsewhere if each.version < self._release.version]
        quoted = [each for each in reversed(self._values) if self._is_quoted(each, "wrong", "neither")]
        for wrong, release in itertools.product(quoted, earlier):
            right = self._elsewhere[release].get(wrong.key, wrong)
            has_changed = right.shape == wrong.shape and not right.agrees_with(wrong)
            if has_changed and self._may_be_right(release) and self._is_quoted(right, "right", "neither"):
                yield claims.holds(wrong, right.numbers, f"asserting what {release.name} prints")

    def _changed_since(self) -> Iterator[Claim]:
        """A value is what the report shows, or this is the reported release, and the newest prints another."""
        for wrong in reversed(self._values):
            is_shown = self._is_quoted(wrong, "wrong", "neither")
            release = self._newest_with(wrong)
            if release is None or self._is_a_reference(wrong):
                continue
            is_a_result = wrong.dtype or wrong.shape  # a lone Python number may be a time or an address
            if not (is_shown or (is_a_result and self._release.series == self._question.series)):
                continue
            right, ground = self._elsewhere[release][wrong.key], f"asserting what {release.name} prints"
            if self._is_quoted(right, "wrong", "neither") and not right.agrees_with(wrong):
                continue  # the report shows both, so the later may be the one that it complains of
            is_written = right.is_whole and 0 < len(right.numbers) <= claims.MOST_WRITTEN
            if wrong.shape != right.shape and {wrong.shape, right.shape} != {(), (1,)}:
                yield claims.has_shape(wrong, right.shape, ground)
            elif is_written and wrong.misses(right.numbers) and (is_shown or not self._is_random):
                yield claims.holds(wrong, right.numbers, ground)
            elif wrong.shape != right.shape and re.search(r"shape|dim|维", self._question.title, re.IGNORECASE):
                yield claims.has_shape(wrong, right.shape, ground)

    def _of_another_dtype_since(self) -> Iterator[Claim]:
        """The title speaks of types, and a tensor has another dtype on the newest release."""
        for wrong in reversed(self._values) if OF_TYPES.search(self._question.title) else ():
            release = self._newest_with(wrong)
            if release and wrong.dtype and self._elsewhere[release][wrong.key].dtype not in ("", wrong.dtype):
                dtype = self._elsewhere[release][wrong.key].dtype
                yield claims.has_dtype(wrong, dtype, f"asserting the dtype that {release.name} gives")

    def _meant_to_agree(self) -> Iterator[Claim]:
        """Two values that are computed alike differ, and the report says that some should not."""
        if SHOULD_AGREE.search(self._question.title) or SHOULD_AGREE_IN_PROSE.search(self._question.text):
            for first, second in itertools.combinations(self._values, 2):
                has_one_size = math.prod(first.shape) == math.prod(second.shape)
                has_one_input = self._origins[first.place].lists == self._origins[second.place].lists
                if has_one_size and has_one_input and self._are_twins(first, second) and not first.agrees_with(second):
                    yield claims.agrees(first, second, "asserting that two values agree")

    def _meant_to_be_finite(self) -> Iterator[Claim]:
        """The last result with a NaN or an infinity, if the title complains of one or the report quotes it."""
        title = self._question.title
        results = [each for each in self._values if not any(self._feeds(each, one) for one in self._values)]
        spoilt = [each for each in results if self._is_computed(each) and not each.is_finite]
        for wrong in [each for each in spoilt if not self._is_a_reference(each)][-1:]:
            is_meant = NAMES_A_NAN.search(title) or self._is_quoted(wrong, "wrong", "neither")
            is_passed_on = self._is_given_a_nan and "grad" not in self._origins[wrong.place].operators
            if is_meant and not (is_passed_on or NAN_IS_NO_FAULT.search(title)):
                yield claims.is_finite(wrong, "asserting that what it prints is finite")

    def _others(self, value: Value) -> list[Value]:
        return [theirs[value.key] for theirs in self._elsewhere.values() if value.key in theirs]

    def _newest_with(self, value: Value) -> Release | None:
        """Return the newest release that gets as far as a value, if that is later than this one."""
        later = [each for each in self._elsewhere if each.version > self._release.version]
        return next((each for each in later if value.key in self._elsewhere[each]), None)

    def _may_be_right(self, release: Release) -> bool:
        """Whether a release may be free of the bug: it is later, or the report is of a regression."""
        return release.version > self._release.version or meaning.speaks_of_a_regression(self._question)

    def _is_quoted(self, value: Value, *roles: Role) -> bool:
        """Whether the report quotes a value. A lone 0 or 1 is in any text, so it counts only where it has a role."""
        quoted = [each for each in self._quotes if value.is_whole and each.matches(value.numbers)]
        telling = [
            each for each in quoted if each.is_a_list or each.decimals or each.role != "neither" or not value.is_finite
        ]
        return any(each.role in roles for each in telling)

    def _is_a_reference(self, value: Value) -> bool:
        """Whether a value is there to show what is right, by the code's words on it or the report's."""
        return self._origins[value.place].is_a_reference or self._is_called_right(value)

    def _is_called_right(self, value: Value) -> bool:
        return self._is_quoted(value, "right") and not self._is_quoted(value, "wrong", "neither")

    def _may_be_held_to(self, value: Value, reference: Value) -> bool:
        """Whether a reference may be this value's. If only the prose calls it right, they must be computed alike."""
        is_meant = self._origins[reference.place].is_a_reference or self._are_twins(value, reference)
        is_apart = not (self._feeds(value, reference) or self._feeds(reference, value))
        return is_meant and is_apart and not self._is_a_reference(value)

    def _feeds(self, value: Value, other: Value) -> bool:
        return self._origins[value.place].feeds(self._origins[other.place])

    def _is_computed(self, value: Value) -> bool:
        return bool(self._origins[value.place].operators)

    def _are_twins(self, first: Value, second: Value) -> bool:
        """Whether two values come from the same operators, as those of a bug and its control do."""
        is_alike = self._origins[first.place].operators == self._origins[second.place].operators
        return is_alike and self._is_computed(first) and first.index == second.index
