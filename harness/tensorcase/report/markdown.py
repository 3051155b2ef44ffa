"""A bisection as a few lines of Markdown, to paste upstream."""

import re
import shlex
from collections.abc import Sequence

from tensorcase.cases.bisection import Bisection, Change
from tensorcase.cases.result import Result
from tensorcase.report.terminal import excerpt, printable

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


def bisection(found: Bisection, framework: str, command: Sequence[str]) -> str:
    """`command` runs the case, less its environments."""
    blocks = [f"### {escaped(found.case.id)}"]
    for change in found.changes():
        ends = change.before, change.after
        blocks += [_sentence(change, framework), fenced("\n".join(map(_output, ends)))]
        repeat = [*command, *(word for end in ends for word in ("--env", end.env))]
        blocks.append(fenced(printable(shlex.join(repeat)), "sh"))
    return "\n\n".join([*blocks, *_open_ends(found, framework)])


def _sentence(change: Change, framework: str) -> str:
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
