"""A comparison of two runs, for the terminal and for `--json`."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from tensorcase.commands.compare.differences import Difference
from tensorcase.commands.compare.ledger import Ledger
from tensorcase.commands.compare.sides import Side
from tensorcase.model import partings
from tensorcase.model.recorded_call import CallSite
from tensorcase.report.documents import CallDifference, CompareResults, LevelEntry, NoteEntry
from tensorcase.text import WIDTH, command_line, counted

MOST_PLACES = 3  # of one note
NOUNS = {partings.FORWARD: "call", partings.BACKWARD: "gradient", partings.STEP: "update"}


def describe(
    sides: Sequence[Side], ledger: Ledger, found: Sequence[Difference], scripts: Mapping[int, str], *, saves: bool
) -> Iterator[str]:
    """Yield the lines for the terminal. `scripts` has the path of each saved script, by its difference's position."""
    for number, difference in enumerate(found):
        parted = difference.parted
        layer = f", in {layer_of(difference)}" if layer_of(difference) else ""
        yield from ["", f"{number + 1}. {difference.op}, {parted.stage}, at step {parted.step}{layer}"]
        yield from _places(sides, parted.first.place, parted.second.place)
        yield from _wrap(difference.message)
        if difference.repeats:
            yield from _wrap(f"It differed {counted(difference.repeats, 'more time')} at these lines.")
        if number in scripts:
            yield f"    Its script fails on {sides[difference.failing].label}: {scripts[number]}"
            if sides[0].framework == sides[1].framework and sides[0].target != sides[1].target:
                bisect = command_line(["tensorcase", "bisect", scripts[number]])
                yield f"    To find the release that changed it: {bisect}"
    if not saves and any(each.script for each in found):
        yield from ["", "With --save DIR, each minimal script is written there, with a plot."]
    for text in dict.fromkeys(each.text for each in ledger.remarks):
        yield from ["", *_wrap(f"Note: {text}", "")]
        by_lines = {(each.first.line, each.second.line): each for each in ledger.remarks if each.text == text}
        for remark in list(by_lines.values())[:MOST_PLACES]:
            yield from _places(sides, remark.first, remark.second)


def totals(ledger: Ledger, found: Sequence[Difference]) -> str:
    parts = [
        f"{counted(ledger.compared[1][stage], NOUNS[stage])} ({math.floor(100 * share)}%)"
        for stage, share in ledger.shares().items()
    ]
    return f"Compared {', '.join(parts) or 'nothing'}: {counted(len(found), 'difference')}."


def layer_of(difference: Difference) -> str | None:
    first, second = difference.parted.first, difference.parted.second
    return (first.place.layer or second.place.layer) if first.op else (second.place.layer or first.place.layer)


def _places(sides: Sequence[Side], *places: CallSite) -> Iterator[str]:
    """Yield each side's line, or the one line of both."""
    is_shared = places[0].line == places[1].line
    for side, place in list(zip(sides, places, strict=True))[is_shared:]:
        if place.line:
            where, code = side.launch.quote(*place.line)
            yield f"    {where}{'' if is_shared else f' ({side.label})'}"
            yield from [f"        {textwrap.shorten(code, 2 * WIDTH)}"] if code else []


def _wrap(text: str, indent: str = "    ") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def results(
    sides: Sequence[Side], ledger: Ledger, found: Sequence[Difference], scripts: Mapping[int, str]
) -> CompareResults:
    def line_of(side: Side, place: CallSite) -> tuple[str | None, int | None]:
        location = side.launch.locate(*place.line) if place.line else None
        return (location.file, location.line) if location else (None, None)

    def located(first: CallSite, second: CallSite) -> tuple[str | None, int | None, str | None, int | None]:
        return *line_of(sides[0], first), *line_of(sides[1], second)

    differences = [
        CallDifference(
            each.op,
            each.parted.stage,
            layer_of(each),
            *located(each.parted.first.place, each.parted.second.place),
            message=each.message,
            script=scripts.get(number),
            step=each.parted.step,
            error=_error(each.parted.gap),
            repeats=each.repeats,
        )
        for number, each in enumerate(found)
    ]
    return CompareResults(
        sides=[each.label for each in sides],
        statuses=ledger.statuses,
        compared=ledger.count,
        share_compared=ledger.share,
        differences=differences,
        notes=[NoteEntry(each.text, *located(each.first, each.second)) for each in ledger.remarks],
    )


def _error(gap: partings.Gap | None) -> float | None:
    return gap.error if gap and gap.size and math.isfinite(gap.error) else None


def levels(ledger: Ledger) -> list[LevelEntry]:
    return [
        LevelEntry(stage, layer, tally.step, level)
        for tally in ledger.tallies
        for stage, by_layer in tally.levels.items()
        for layer, level in by_layer.items()
    ]
