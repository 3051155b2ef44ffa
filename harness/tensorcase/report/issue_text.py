"""A bug as a report for its framework's tracker."""

import textwrap
from collections.abc import Sequence

from tensorcase.errors import UsageError
from tensorcase.known_bugs import timeline
from tensorcase.known_bugs.bug import Bug, why_no_script
from tensorcase.report.markdown import fenced, prose
from tensorcase.runtime.environments.recipes import FRAMEWORKS

MOST_TITLE = 110
ENDINGS = {
    "wrong-result": "fails its assertion",
    "exception": "raises",
    "crash": "kills the interpreter",
    "timeout": "does not return",
}


def issue(bug: Bug, group: Sequence[Bug]) -> str:
    """Its first line is the title."""
    if (script := bug.script) is None:
        raise UsageError(f"a report needs a script, and {bug.id} has none. {why_no_script(bug)}")
    described, reproduced, versions = (f"### {each}" if each else "" for each in FRAMEWORKS[bug.framework].headings)
    others = sorted({each.op for each in group} - {bug.op})
    blocks = [
        f"# {prose(_title(bug))}",
        described,
        prose(bug.summary),
        others and f"The same happens in {prose(', '.join(others))}.",
        bug.workaround and f"Workaround: {prose(bug.workaround)}",
        bug.report and f"Related report: {bug.report}",
        reproduced,
        f"In this script `control` passes, and `trigger` {ENDINGS[bug.outcome]}.",
        fenced(_without_header(script), "python"),
        versions,
        _environment(bug),
        " ".join([*timeline.told(bug), *([f"It comes and goes with {bug.varies_with}."] if bug.varies_with else [])]),
        _table(bug),
    ]
    return "\n\n".join(block for block in blocks if block)


def advice(bug: Bug) -> list[str]:
    """For whoever is about to file it."""
    notes = [f"Search {FRAMEWORKS[bug.framework].tracker} before you file this."]
    if bug.report:
        notes.append(f"It has been reported already: {bug.report}")
    if timeline.is_fixed(bug.observed):
        notes.append("The newest release that it was run on is free of it.")
    if bug.misuse:
        notes.append("This is a misuse: the framework is right to refuse it.")
    return notes


def _title(bug: Bug) -> str:
    """A finding's numbers belong in the body."""
    title = bug.summary.partition(". ")[0].rstrip(".")
    if bug.kind == "finding" and bug.outcome == "wrong-result":
        title = f"{title.partition(': ')[0]}: wrong {'gradient' if bug.clues.backward else 'result'}"
    return textwrap.shorten(title, MOST_TITLE, placeholder=" ...")


def _without_header(script: str) -> str:
    before, opening, rest = script.partition("# /// script\n")
    return (before + rest.partition("# ///\n")[2] if opening else script).strip()


def _environment(bug: Bug) -> str:
    if not (seen := timeline.last_seen(bug)):
        return ""
    (version, device), framework = seen, FRAMEWORKS[bug.framework]
    recipe = framework.recipe(version)
    packages = " ".join(
        f'"{each}"' for each in (f"{framework.distributions[0]}=={version}", *recipe.pip, *recipe.conda)
    )
    where = "CUDA" if device == "cuda" else "the CPU"
    lines = [
        f"{bug.framework} {version}, on {where}, Linux x86-64",
        f"Python {recipe.python} or later, with {packages}",
    ]
    return fenced("\n".join(lines))


def _table(bug: Bug) -> str:
    words = {"reproduced": "fails", "ok": "passes", "unsupported": "lacks the API"}
    rows = [
        f"| {bug.framework} {version} | {device} | {words.get(verdict, verdict)} |"
        for device, seen in bug.observed.items()
        for version, verdict in seen.items()
    ]
    return "\n".join(["| release | device | result |", "| --- | --- | --- |", *rows]) if rows else ""
