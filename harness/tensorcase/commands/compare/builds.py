"""`tensorcase compare` without a program: the known bugs on which two builds have different verdicts."""

import subprocess
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

import msgspec

from tensorcase.commands.choice import INTERRUPTED, Choice, progress
from tensorcase.commands.compare import sides
from tensorcase.commands.compare.ledger import LEAST_SHARE
from tensorcase.commands.compare.sides import Named
from tensorcase.errors import Broken, UsageError
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases.result import Result
from tensorcase.known_bugs.index import Folders
from tensorcase.report import results_file
from tensorcase.report.documents import CaseDifference, CompareResults, RunResults
from tensorcase.runtime.environments import cache
from tensorcase.text import counted, printable

NO_VERDICT = ("not-run", "broken", "flaky")
HEADINGS = {"reproduced": "Broken", "ok": "Fixed"}  # by the second side's verdict, if the first's is the other
MOST_NAMED, LONGEST_SUMMARY = 10, 120

Results = Mapping[str, Result]  # of one side, by case


def compare(pair: Sequence[Named], shared: Choice, catalogue: Folders) -> int:
    """Run the cases and the known findings on both sides, print what has changed, and return the exit status."""
    labels = sides.labels(pair)
    shared = replace(shared, framework=_framework(pair, shared))
    bugs = {each.id: each for each in index.load(catalogue) if each.framework == shared.framework}
    steady = [name for name, bug in bugs.items() if bug.kind == "case" or "\n# observed." in (bug.script or "")]
    results = CompareResults(sides=labels, compared=0, differences=[])
    if shared.json_file:
        results_file.begin(shared.json_file, results)
    try:
        before, after = _run(steady, pair, shared, catalogue)
        judged = [name for name in before if name in after and _have_verdicts(before[name], after[name])]
        changed = [name for name in judged if before[name].verdict != after[name].verdict]
        if changed:
            progress(f"compare: running the {len(changed)} that differ again")
        again = _run(changed, pair, shared, catalogue) if changed else ({}, {})
    except KeyboardInterrupt:
        progress("Interrupted: the results are incomplete.")
        return INTERRUPTED
    verdicts = {name: (before[name].verdict, after[name].verdict) for name in changed}
    unsteady = {name for name in changed if verdicts[name] != tuple(each[name].verdict for each in again)}
    differences = [CaseDifference(name, *verdicts[name]) for name in changed if name not in unsteady]
    results.differences, results.compared = differences, len(judged) - len(unsteady)
    results.share_compared = results.compared / max(1, len(bugs))
    broken = next((each for side in (before, after) for each in side.values() if each.verdict == "broken"), None)
    too_few = results.share_compared < LEAST_SHARE
    status = 3 if too_few or (broken and not differences) else int(bool(differences))
    lines = list(_describe(differences, bugs, labels))
    if left_out := sorted(bugs.keys() - set(judged) | unsteady):
        more = f" and {len(left_out) - MOST_NAMED} more" if len(left_out) > MOST_NAMED else ""
        lines += ["", f"Without a steady verdict on both sides: {', '.join(left_out[:MOST_NAMED])}{more}."]
    reason = broken or next(
        (each for side in (before, after) for each in side.values() if each.verdict == "not-run"), None
    )
    if reason and (broken or too_few):
        lines += ["", f"{reason.case} is {reason.verdict} on {reason.env}: {reason.message}"]
    known, found = counted(len(bugs), "known bug"), counted(len(differences), "difference")
    total = f"Compared {results.compared:,} of {known}: {found}."
    print(printable("\n".join([*lines, "", total])))
    results.complete = status != 3
    if shared.json_file:
        results_file.write(shared.json_file, results)
    return status


def _framework(pair: Sequence[Named], shared: Choice) -> str:
    """Return the framework that both sides have."""
    first, second = ([target.framework for target in each.choice(shared).targets()] for each in pair)
    common = [each for each in first if each in second]
    if not common:
        raise UsageError(
            f"one side has {first[0]} and the other {second[0]}, so no case runs on both. Name two scripts."
        )
    return common[0]


def _have_verdicts(*results: Result) -> bool:
    return all(each.verdict not in NO_VERDICT for each in results)


def _run(names: Sequence[str], pair: Sequence[Named], shared: Choice, catalogue: Folders) -> tuple[Results, Results]:
    """Run these bugs' scripts on both sides at once. Each gets a `run` of its own, since it may have its own device."""
    options = [f"--framework={shared.framework}", f"--timeout={shared.timeout}"]
    options += [f"--catalogue={each}" for each in catalogue]
    with cache.scratch() as folder, ExitStack() as stack:
        paths, processes = [folder / "first.json", folder / "second.json"], []
        for side, path in zip(pair, paths, strict=True):
            command = [
                sys.executable,
                "-P",
                "-m",
                "tensorcase",
                "run",
                *side.words(shared),
                *options,
                f"--json={path}",
                "--",
                *names,
            ]
            processes.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)))
            stack.callback(processes[-1].terminate)
        if 2 in [each.wait() for each in processes]:
            raise UsageError("a side could not be run, for the reason above")
        documents = [msgspec.json.decode(each.read_bytes(), type=RunResults) for each in paths if each.exists()]
    if len(documents) < 2 or not all(each.complete for each in documents):
        raise Broken("a side's run did not finish")
    first, second = ({each.case: each for each in document.results} for document in documents)
    return first, second


def _describe(differences: Sequence[CaseDifference], bugs: Mapping[str, Bug], labels: Sequence[str]) -> Iterator[str]:
    def heading(each: CaseDifference) -> str:
        return HEADINGS[each.after] if {each.before, each.after} == HEADINGS.keys() else "Otherwise changed"

    for title in *HEADINGS.values(), "Otherwise changed":
        if own := [each for each in differences if heading(each) == title]:
            yield from ["", f"{title} on {labels[1]}, beside {labels[0]} ({len(own)}):"]
        for each in own:
            verdicts = "" if title in HEADINGS.values() else f" ({each.before}, then {each.after})"
            yield f"  {each.case}{verdicts}: {textwrap.shorten(bugs[each.case].summary, LONGEST_SUMMARY)}"
