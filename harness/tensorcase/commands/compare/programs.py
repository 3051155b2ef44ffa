"""`tensorcase compare` with a program: what is run and written, and its exit status."""

import hashlib
import re
import traceback
from collections.abc import Sequence
from pathlib import Path

from msgspec import UNSET

from tensorcase import signals
from tensorcase.commands.choice import INTERRUPTED, Choice, progress
from tensorcase.commands.compare import differences, output, runner, sides
from tensorcase.commands.compare.differences import Difference
from tensorcase.commands.compare.examination import Examiner
from tensorcase.commands.compare.ledger import LEAST_SHARE, Ledger
from tensorcase.commands.compare.output import NOUNS
from tensorcase.commands.compare.sides import Named, Side
from tensorcase.errors import Broken, NotRun
from tensorcase.known_bugs.cases import writer
from tensorcase.recorder.launch import Launch
from tensorcase.report import comparison_page, results_file
from tensorcase.runtime import confinement
from tensorcase.text import excerpt, printable

CONFINED = "It ran confined: it had no network, and what it wrote was thrown away or refused."


def compare(launches: Sequence[Launch], pair: Sequence[Named], shared: Choice, save: Path | None) -> int:
    """Run a program on each side, print where they part, and return the exit status."""
    both, ledger = sides.with_programs(pair, launches, shared), Ledger()
    labels = [each.label for each in both]
    if shared.json_file and shared.json_file.exists():  # a new file would be one that the program does not expect
        results_file.begin(shared.json_file, output.results(both, ledger, [], {}))
    found, is_interrupted = None, False
    try:
        with runner.compared(both, ledger, progress) as sessions:
            found = differences.of(ledger, Examiner(sessions, shared.timeout), labels, progress)
    except KeyboardInterrupt:
        is_interrupted = True
    except (Broken, NotRun) as error:
        ledger.faults.append(str(error))
    except Exception:  # what was found until then is still told
        ledger.faults.append(f"tensorcase itself failed:\n{traceback.format_exc()}")
    with signals.undisturbed():
        found = differences.of(ledger, None, labels, progress) if found is None else found
        status, ending = (
            (INTERRUPTED, "Interrupted: the results are incomplete.")
            if is_interrupted
            else _ending(both, ledger, found)
        )
        scripts = {number: _save(save, each) for number, each in enumerate(found) if save and each.script}
        results, totals = output.results(both, ledger, found, scripts), output.totals(ledger, found)
        results.complete, results.fault = status in (0, 1), ledger.faults[0] if ledger.faults else UNSET
        lines = [*output.describe(both, ledger, found, scripts, saves=bool(save)), ""]
        if save and ledger.tallies:
            results.page = str(comparison_page.write(save, results, output.levels(ledger), f"{ending} {totals}"))
            lines.append(f"The plot by layer and step: {results.page}")
        print(printable("\n".join([*lines, *filter(None, [ending]), totals])))
        if shared.json_file:
            results_file.write(shared.json_file, results)
    return status


def _ending(both: Sequence[Side], ledger: Ledger, found: Sequence[Difference]) -> tuple[int, str]:
    """Return the exit status of a comparison that was not interrupted, and its closing remark."""
    if ledger.faults:
        return 3, f"error: {ledger.faults[0]}"
    for side, status, printed in zip(both, ledger.statuses, ledger.outputs, strict=True):
        if status:
            how = f"status {status}" if status > 0 else f"signal {-status}"
            lines = [f"{side.launch} failed on {side.label}, with {how}. Its last output:", *excerpt(printed, 20)]
            return 3, "\n".join([*lines, *([CONFINED] if confinement.BLOCKED.search(printed) else [])])
    for side, imported in zip(both, ledger.frameworks, strict=True):
        if side.framework not in imported:
            return 3, f"{side.launch} did not import {side.framework} on {side.label}, so nothing could be compared."
    if found:
        return 1, ""
    if not ledger.count:
        return 3, "Nothing could be compared."
    for side, has_ended in zip(both, ledger.have_ended, strict=True):
        if not has_ended:
            return 3, f"This is no pass, since the program on {side.label} left without running its exit handlers."
    if any(each.is_obstacle for each in ledger.remarks):
        return 3, f"This is no pass. {next(each.text for each in ledger.remarks if each.is_obstacle)}"
    for stage, share in ledger.shares().items():
        if share < LEAST_SHARE:
            return 3, f"This is no pass, since under half of one side's {NOUNS[stage]}s could be compared."
    return 0, "The sides agree."


def _save(folder: Path, difference: Difference) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    op, digest = re.sub(r"\W", "_", difference.op), hashlib.sha256(difference.script.encode()).hexdigest()[:8]
    return str(writer.save_among(folder, f"compare-{op}-{digest}", difference.script).absolute())
