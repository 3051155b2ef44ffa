"""A sweep of one environment as plain text."""

import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from tensorcase.known_bugs.bug import elsewhere
from tensorcase.known_bugs.differences import Difference
from tensorcase.report import porting, reach
from tensorcase.report.terminal import grid, settings
from tensorcase.search.sweep.outcome import SweepOutcome
from tensorcase.search.sweep.records import Counts
from tensorcase.text import WIDTH, counted, excerpt

MOST_ROWS = 20  # of the table of operators; the results file has them all
# By the option that stopped a search: why it ended, and how to make it go further.
ENDINGS = {
    None: ("the budget ended", "Raise --budget."),
    "checks": ("--checks was reached", "Raise --checks."),
    "first-finding": ("a finding was new", "Leave out --first-finding."),
}


def describe(outcome: SweepOutcome, scripts: Mapping[tuple[str, str], str], *, is_replay: bool = False) -> str:
    """Return the findings and the totals of a sweep. `scripts` has the saved ones, by environment and id."""
    name = outcome.facts.name
    lines = []
    is_short = len(outcome.entries if is_replay else outcome.coverage) <= MOST_ROWS
    for each in outcome.listed(("new", "gone", "known") if is_short else ("new", "gone"), scripts):
        lines.append(f"{each.status}: {each.op} ({each.property}, {each.outcome})")
        lines += textwrap.wrap(each.message, WIDTH, initial_indent="    ", subsequent_indent="    ")
        if each.others:
            lines.append(f"    {elsewhere(each.others)}")
        if each.script:
            lines.append(f"    {each.script}")
    if outcome.coverage:
        lines += ["", *_table(outcome), *_totals(outcome)]
    elif is_replay and not (outcome.broken or outcome.not_run):
        lines += ["", *_replayed(outcome)]
    elif outcome.lacking_modes:
        lines.append(f"{name} has no mode {' or '.join(outcome.lacking_modes)} on this device.")
    for verdict, reason in ("broken", outcome.broken), ("not-run", outcome.not_run):
        if reason:
            lines += [f"{name}: {verdict}", *excerpt(reason, 40)]
    return "\n".join(lines).strip("\n")


def describe_differences(differences: Sequence[Difference]) -> str:
    """Return where two frameworks differ though neither is blamed. Many are only named."""
    if len(differences) > MOST_ROWS:
        undecided = sorted({each.op for each in differences if each.kind == "undecided"})
        harmless = sorted({each.op for each in differences if each.kind != "undecided"})
        listed = [
            *_listing("They differ, and one side may be wrong, in", undecided),
            *_listing("They differ with no bug in", harmless),
        ]
        return "\n".join([*listed, "--json has a call that shows each difference."])
    lines = []
    for each in differences:
        heading = "differs, and one side may be wrong" if each.kind == "undecided" else "differs, and is no bug"
        lines.append(f"{heading}: {each.op} ({each.kind})")
        told = [porting.reason(each), *(f"{side.framework}: {each.target} is {side.answer}" for side in each.sides)]
        for line in told:
            lines += textwrap.wrap(line, WIDTH, initial_indent="    ", subsequent_indent="    ", break_long_words=False)
    return "\n".join(lines)


def describe_conventions(signatures: Sequence[str], frameworks: Collection[str]) -> str:
    """Return what two frameworks document to differ in these signatures, whether or not a check has shown it."""
    stated = porting.conventions(signatures, frameworks)
    if len({op for op, _ in stated}) > MOST_ROWS:
        return ""
    return "\n".join(line for op, words in stated for line in _wrap(f"convention of {op} in {words}"))


def _table(outcome: SweepOutcome) -> list[str]:
    """Return the lines of a table with a row for each operator, unless there are too many."""
    if len(outcome.coverage) > MOST_ROWS:
        return []

    def worked(table: Mapping[str, Counts]) -> int:
        return sum("passed" in counts or "failed" in counts for counts in table.values())

    rows = [["operator", "ran", "refused", "failed", "excused", "backward", "dtypes", "layouts"]]
    for op, each in sorted(outcome.coverage.items()):
        checks = each.ran, each.refused, each.failed, sum(each.excused.values()), each.backward
        rows.append([op, *(f"{count:,}" for count in (*checks, worked(each.dtypes), worked(each.layouts)))])
    return [*grid(list(zip(*rows, strict=True))), ""]


def _totals(outcome: SweepOutcome) -> Iterator[str]:
    """Yield the lines that say how much was tested, and what was not."""
    coverage = outcome.coverage
    reached = reach.of(coverage)
    ran = sum(counts.ran for counts in coverage.values())
    refused = sum(counts.refused for counts in coverage.values())
    statuses = Counter(entry.status for entry in outcome.entries)
    yield from _wrap(
        f"{outcome.facts.name}{settings(outcome.facts.variables)}: {ran:,} checks ran on {reached}, "
        f"and {refused:,} were refused. "
        f"Findings: {statuses['new']} new, {statuses['known']} known, {statuses['gone']} gone."
    )
    for mode, each in reached.modes.items():
        short = ", too few to call it green" if mode in reached.thin_modes else ""
        yield f"    {mode}: {each.ran:,} on {counted(each.tested, 'operator')}, and {each.refused:,} refused{short}."
    yield from _listing("Modes that this release lacks on this device", outcome.lacking_modes)
    if (compared := outcome.compared) is not None:
        yield f"The other framework answered {counted(sum(compared.values()), 'call')} too."
        yield from _listing("Not compared with it here", [op for op in sorted(outcome.tested) if not compared.get(op)])
    if reached.tested and reached.under_half:
        yield "That is under half of the operators, too few to call it green."
    if api := outcome.api:
        yield f"Public functions swept: {api.swept} of {api.functions} ({api.swept / api.functions:.1%})."
        for why in dict.fromkeys(api.left_out.values()):
            left_out = [name for name, each in api.left_out.items() if each == why]
            yield from _listing(f"Left out, since {why}", left_out, 20)
    layouts = {layout for counts in coverage.values() for layout in counts.layouts}
    yield from _listing("Layouts that reached the framework", sorted(layouts), 99)
    excused = sum((Counter(counts.excused) for counts in coverage.values()), Counter[str]())
    by_name = [f"{name} {count:,}" for name, count in excused.most_common()]
    yield from _listing(f"{counted(excused.total(), 'check')} did not pass, but had an excuse", by_name)
    yield from _listing("Untested, since most checks were excused", reach.mostly_excused(coverage))
    untested = sorted(op for op, counts in coverage.items() if counts.checks and not counts.ran)
    yield from _listing("Untested, since every check was refused", untested)
    for op in untested if len(untested) <= 3 else ():
        yield f"    {op}.call: {coverage[op].refusal}"
    for op in outcome.tested if len(coverage) <= MOST_ROWS else ():
        never = [dtype for dtype, counts in coverage[op].dtypes.items() if counts.keys() == {"refused"}]
        yield from _listing(f"{op} refused every check in", never)
    ending, remedy = ENDINGS[outcome.stopped_by]
    if outcome.stopped_by:
        yield f"The search ended early, since {ending}."
    yield from _listing(f"Untested, since {ending}", reached.unreached)
    for name, why in reached.never_ran.items():
        yield from _wrap(f"{name} never ran: {why}")
    unfinished = sum(not counts.grid_finished for counts in coverage.values())
    if unfinished:
        yield from _wrap(f"The grid is unfinished for {unfinished} of {len(coverage)} operators. {remedy}")
    yield from _left_open(outcome)


def _replayed(outcome: SweepOutcome) -> Iterator[str]:
    """Yield the lines that sum up `--replay`."""
    counts = Counter(entry.status for entry in outcome.entries)
    yield from _wrap(
        f"{outcome.facts.name}{settings(outcome.facts.variables)}: of "
        f"{counted(counts.total() + len(outcome.undecided) + outcome.unreplayed, 'known finding')}, "
        f"it has {counts['new'] + counts['known']} ({counts['new']} new), "
        f"is free of {counts['gone'] + counts['absent']} ({counts['gone']} gone), "
        f"and cannot run {counts['unsupported']}."
    )
    yield from _listing("Modes that this release lacks on this device", outcome.lacking_modes)
    yield from _listing("No verdict, since they vary or fail in another way here", sorted(outcome.undecided))
    yield from _left_open(outcome)


def _left_open(outcome: SweepOutcome) -> Iterator[str]:
    """Yield the lines about failures that did not become findings, and findings that were not replayed."""
    yield from _listing("Failures that did not recur alone, and are not findings", sorted(outcome.unconfirmed))
    yield from _listing(reach.UNEXAMINED, sorted(outcome.unexamined))
    if outcome.unexplained:
        yield f"{reach.UNEXPLAINED}:"
        yield from (line for told in outcome.unexplained for line in excerpt(told, 1))
    if outcome.unreplayed:
        yield f"The budget left no time to replay {outcome.unreplayed} known findings."


def _listing(title: str, names: Sequence[str], most: int = 40) -> list[str]:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return _wrap(f"{title}: {', '.join(names[:most])}{more}.") if names else []


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
