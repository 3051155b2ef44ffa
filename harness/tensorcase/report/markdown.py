"""Markdown: a night's summary, and a bisection to paste upstream."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from tensorcase.known_bugs.cases.bisection import Bisection, VerdictChange
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report import comparison, reach
from tensorcase.report.changes import GROUPS, Item, compared_nothing
from tensorcase.report.night import Night
from tensorcase.text import command_line, excerpt, printable

MOST_ITEMS = 30  # of one group, so that the summary stays within what GitHub shows
NOTHING_COMPARED = "nothing was compared: no environment or case in common with the earlier results"
COUNTED = {
    "regression": ("regression", "regressions"),
    "fix": ("upstream fix", "upstream fixes"),
    "new": ("new finding", "new findings"),
    "gone": ("vanished finding", "vanished findings"),
    "other": ("other changed verdict", "other changed verdicts"),
    "broken": ("broken", "broken"),
    "missing": ("missing", "missing"),
    "stale": ("stale nightly build", "stale nightly builds"),
    "standing": ("unlike the record", "unlike the record"),
    "behind": ("release that may not be the newest", "releases that may not be the newest"),
    "partial": ("gap in a sweep", "gaps in the sweeps"),
}
WORDS = {
    ("bug", "ok"): "Fixed",
    ("bug", "reproduced"): "Broke",
    ("misuse", "ok"): "Became accepted",
    ("misuse", "reproduced"): "Became refused",
    ("script", "ok"): "Began to pass",
    ("script", "reproduced"): "Began to fail",
}


def fenced(text: str, language: str = "text") -> str:
    """In a fence longer than any that the text holds, so that it stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#!@$]", r"\\\g<0>", " ".join(printable(text).split()))


def prose(text: str) -> str:
    """As `escaped`, but easier to read unrendered: an underscore inside a word means nothing to Markdown."""
    return re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", escaped(text))


def headline(night: Night, items: Sequence[Item], *, compared: bool) -> str:
    counts = Counter(item.group for item in items if item.group in COUNTED)
    counted = ", ".join(f"{count} {COUNTED[group][count > 1]}" for group, count in counts.items())
    if compared_nothing(night, items):
        return f"{counted}; {NOTHING_COMPARED}" if counted else NOTHING_COMPARED.capitalize()
    if counted:
        return counted
    if not night.environments:
        return "Nothing was tested"
    if alone := sum(item.group == "uncompared" for item in items):
        return f"No change in what was compared, but {alone} of {len(comparison.tested(night))} runs could not be"
    return "Nothing changed" if compared else "Nothing unexpected, and no earlier night to compare with"


def nightly(night: Night, items: Sequence[Item], *, compared: bool) -> str:
    blocks = [f"# tensorcase: {headline(night, items, compared=compared)}"]
    for group, (heading, _) in GROUPS.items():
        if members := [item for item in items if item.group == group]:
            blocks += [f"## {heading}", *map(_item, members[:MOST_ITEMS])]
            if len(members) > MOST_ITEMS:
                blocks.append(f"And {len(members) - MOST_ITEMS} more, in the site.")
    rows = ["| environment | release | tonight |", "| --- | --- | --- |"]
    counts: dict[tuple[str, str], Counter[str]] = {shard[:2]: Counter() for shard in night.environments}
    for result in night.results.values():
        counts[result.env, result.device][result.verdict] += 1
    for shard in sorted(night.environments):
        told = ", ".join(f"{count} {verdict}" for verdict, count in counts[shard[:2]].most_common())
        if swept := night.sweeps.get(shard):
            told = f"{len(swept.findings)} findings" + (f" in {reach.of(swept.coverage)}" if swept.coverage else "")
        release = escaped(night.version(shard) or "") + (f", built {night.built(shard)}" if night.built(shard) else "")
        rows.append(f"| {escaped(str(shard))} | {release} | {told} |")
    return "\n\n".join([*blocks, "## Environments", "\n".join(rows)]) + "\n"


def _item(item: Item) -> str:
    subject = f"**{escaped(item.subject)}** {'in' if item.finding else 'on'} " if item.subject else ""
    detail = "\n".join(line[4:] for line in excerpt(item.detail, 3))
    block = "\n\n" + textwrap.indent(fenced(detail), "  ") if detail else ""
    return f"- {subject}{escaped(str(item.shard))}: {escaped(item.text)}{block}"


def bisection(found: Bisection, framework: str, command: Sequence[str]) -> str:
    """`command` runs the case, less its environments."""
    blocks = [f"### {escaped(found.case.id)}"]
    for change in found.changes():
        ends = change.before, change.after
        blocks += [_sentence(change, framework), fenced("\n".join(map(_output, ends)))]
        repeat = [*command, *(word for end in ends for word in ("--env", end.env))]
        blocks.append(fenced(command_line(repeat), "sh"))
    return "\n\n".join([*blocks, *_open_ends(found, framework)])


def _sentence(change: VerdictChange, framework: str) -> str:
    before, after = (end.env.partition("-")[2] for end in (change.before, change.after))
    sentence = f"{WORDS[change.after.kind, change.after.verdict]} between {framework} **{before}** and **{after}**."
    if change.between:
        sentence += f" This is a range: {', '.join(change.between)} gave no verdict on it."
    return sentence


def _output(result: Result) -> str:
    return "\n".join([f"{result.env} ({result.device}): {result.verdict}", *excerpt(result.message)])


def _open_ends(found: Bisection, framework: str) -> list[str]:
    """What is known beyond the boundaries."""
    failing = found.reproducing()
    if not failing:
        tried = ", ".join(f"{found.versions[n]} {found.verdicts[n]}" for n in sorted(found.verdicts))
        return [f"It did not reproduce on any release of {framework} that was tried: {tried}."]
    decided = [found.versions[n] for n in sorted(found.verdicts) if found.verdicts[n] in ("ok", "reproduced")]
    sentences = []
    for end, edge, age, adverb in (0, "oldest", "older", "already"), (-1, "newest", "newer", "still"):
        if decided[end] == failing[end]:
            at_edge = failing[end] == found.versions[end]
            beyond = (
                f"the {edge} release in range" if at_edge else f"and no {age} one that was tried gave a verdict on it"
            )
            sentences.append(f"It {adverb} reproduces on {framework} {failing[end]}, {beyond}.")
    return [" ".join(sentences)] if sentences else []
