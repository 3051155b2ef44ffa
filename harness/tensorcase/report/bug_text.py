"""The catalogue as plain text: the rows of `list`, and what `show` and `triage` tell of one bug."""

import textwrap
from collections.abc import Iterator, Sequence

from tensorcase.known_bugs import timeline
from tensorcase.known_bugs.bug import Bug, elsewhere
from tensorcase.text import WIDTH, printable

HEADINGS = "outcome", "seen on", "upstream", "id", "alike", "what happens"
WIDEST_ID = 15  # a longer one, as a case has, pushes the rest of its own row aside
LABELS = {"reproduced": "Reproduces on", "ok": "Does not on", "unsupported": "Cannot run on"}


def rows(groups: Sequence[Sequence[Bug]], width: int | None) -> list[str]:
    """One for each group, about its first member. Without a `width`, none is cut."""
    cells = list(map(_cells, groups))
    widths = [max(len(row[column]) for row in (HEADINGS, *cells)) for column in range(len(HEADINGS) - 1)]
    widths[HEADINGS.index("id")] = min(widths[HEADINGS.index("id")], WIDEST_ID)
    lines = [printable("  ".join([*map(str.ljust, row, widths), row[-1]])) for row in (HEADINGS, *cells)]
    return [line if width is None or len(line) <= width else f"{line[: width - 3]}..." for line in lines]


def _cells(group: Sequence[Bug]) -> tuple[str, ...]:
    first, *rest = group
    upstream = "reported" if any(bug.report for bug in group) else "not found" if first.searched else "?"
    others = f"+{len(rest)}" if rest else ""
    return first.outcome, _seen_on(first), upstream, first.id, others, " ".join(first.summary.split())


def _seen_on(bug: Bug) -> str:
    if not (seen := timeline.last_seen(bug)):
        return f"{bug.framework}, not seen"
    release, device = seen
    place = " (CUDA)" if device == "cuda" else ""
    return f"{bug.framework} {release}{place}{', fixed' if timeline.is_fixed(bug.observed) else ''}"


def describe(bug: Bug, notes: Sequence[str] = ()) -> str:
    lines = [f"Cause: {bug.summary}", f"Workaround: {bug.workaround or 'none is known.'}", *_releases(bug), *notes]
    if bug.others:
        lines.append(f"Elsewhere: {elsewhere(bug.others)}")
    if bug.searched:
        lines.append(f"A search of the tracker on {bug.searched} found no report of it.")
    wrapped = [
        part
        for line in lines
        for part in textwrap.wrap(line, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
    ]
    return printable("\n".join([bug.id, *wrapped, *([f"  {bug.report}"] if bug.report else [])]))


def _releases(bug: Bug) -> Iterator[str]:
    for device, seen in bug.observed.items():
        for verdict, label in LABELS.items():
            if releases := [each for each in seen if seen[each] == verdict]:
                yield f"{label} {bug.framework} {', '.join(releases)} ({device})"
    if not bug.observed:
        yield "It has not been run on any release."
    if bug.varies_with:
        yield f"It comes and goes with {bug.varies_with}."


def against_report(bug: Bug, version: str | None, device: str | None) -> list[str]:
    """What a user whose failure looks like it should know."""
    if version and bug.expected(version, device or "cpu") == "ok":
        return [f"It is not expected on {version}, so this may be another bug with the same message."]
    return []


def alike(bug: Bug, group: Sequence[Bug]) -> list[str]:
    others = [f"{each.op} ({each.id})" for each in group if each.id != bug.id]
    return [f"The same cause is in {', '.join(others)}."] if others else []
