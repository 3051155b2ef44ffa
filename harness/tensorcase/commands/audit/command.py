"""The command `tensorcase audit`: its arguments, its output and its exit status."""

import hashlib
import re
import signal
import traceback
from pathlib import Path

from msgspec import UNSET

from tensorcase import signals
from tensorcase.commands.audit import output
from tensorcase.commands.audit.alarms import Affected
from tensorcase.commands.audit.runner import AuditRun
from tensorcase.commands.audit.subject import name_of
from tensorcase.commands.choice import INTERRUPTED, Choice, check_seconds, progress
from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.files import write_whole
from tensorcase.frameworks.adapter import FATAL_SIGNALS
from tensorcase.known_bugs.cases import writer
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.user_program import SAVING_SECONDS
from tensorcase.report import results_file
from tensorcase.text import printable

LEAST_SHARE = 0.5  # of the calls that compute


def audit(launch: Launch, choice: Choice, save: Path | None, budget: float | None, *, save_values: bool) -> int:
    """Run a program, check its calls, print what was found, and return the exit status."""
    check_seconds("--budget", budget)
    check_seconds("--timeout", choice.timeout)
    if save_values and not save:
        raise UsageError("--save-values needs --save DIR, where they are to go")
    if len(choice.envs) + len(choice.pythons) != 1:
        raise UsageError("say where the program runs: one --python PATH, as in .venv/bin/python, or one --env")
    if choice.json_file:
        results_file.check_writable(choice.json_file, inputs=[launch.script] if launch.script else [])
    run = AuditRun({each.framework: each for each in choice.targets(launch.extras)}, choice.timeout, progress)
    if save:
        results_file.check_folder(save, "--save")
    if choice.json_file and choice.json_file.exists():  # a new file would be one that the program does not expect
        results_file.begin(choice.json_file, output.results(run.auditor, {}))
    auditor, interrupted = run.auditor, False
    try:
        run.perform(launch, budget)
    except KeyboardInterrupt:
        interrupted = True
    except (Broken, NotRun) as error:
        auditor.ledger.faults.append(str(error))
    except Exception:  # what was found until then is still told
        auditor.ledger.faults.append(f"tensorcase itself failed:\n{traceback.format_exc()}")
    with signals.undisturbed():
        scripts: dict[int, str] = {}
        if save:
            save.mkdir(parents=True, exist_ok=True)
            able = [(n, each) for n, each in enumerate(auditor.affected) if each.shrunk]
            scripts = {n: _save(save, each) for n, each in able if save_values or not each.needs_real_values}
        status, remark = (INTERRUPTED, "Interrupted: the results are incomplete.") if interrupted else _ending(run)
        print(printable("\n".join(output.describe(auditor, launch, scripts, remark, saves=bool(save)))))
        if choice.json_file:
            results = output.results(auditor, scripts)
            results.complete = status in (0, 1)
            results.program = run.program.status if run.program else None
            results.fault = auditor.ledger.faults[0] if auditor.ledger.faults else UNSET
            results_file.write(choice.json_file, results)
    return status


def _ending(run: AuditRun) -> tuple[int, str]:
    """Return the exit status of an audit that was not interrupted, and its closing remark."""
    ledger = run.auditor.ledger
    if ledger.faults:
        return 3, f"error: {ledger.faults[0]}"
    if failure := _failure(run):
        return 3, failure
    if not ledger.checked:
        return 3, "Nothing could be checked."
    stopped = "The program was stopped at the end of --budget." if ledger.stopped else ""
    if run.auditor.affected:
        return 1, stopped
    if in_doubt := ledger.in_doubt():
        return 3, f"This is no pass, since {', '.join(in_doubt)} could not be judged."
    if ledger.share < LEAST_SHARE:
        return 3, "This is no pass, since under half of the calls that compute could be judged."
    return 0, stopped


def _failure(run: AuditRun) -> str | None:
    """Return how the program failed, or None.

    A program that the budget has stopped may exit with any status, but may not crash or fail as it saves.
    """
    assert run.program is not None
    status, advice = run.program.status or 0, "If a tensor is at fault, try `tensorcase capture`."
    if run.program.overran:
        return f"The program was still running {SAVING_SECONDS:g} s after the end of --budget, and was sent SIGTERM."
    if run.failures:
        return f"The program failed with {run.failures[0]}. {advice}"
    if status and (not run.auditor.ledger.stopped or status - 128 in (*FATAL_SIGNALS, signal.SIGKILL)):
        return f"The program failed with status {status}. {advice}"
    return None


def _save(folder: Path, affected: Affected) -> str:
    """Write a finding's script into the folder, with the values that it loads, and return its path."""
    assert affected.shrunk is not None
    op, script = re.sub(r"\W", "_", name_of(affected.call)), affected.script
    stem = f"audit-{affected.call.framework}-{op}-{affected.shrunk.id}"
    for private, contents in (affected.values or {}).items():
        path = (folder / f"{stem}-{hashlib.sha256(contents).hexdigest()[:8]}.npy").absolute()
        write_whole(path, contents)
        script = script.replace(ascii(private), ascii(str(path)))
    return str(writer.save_among(folder, stem, script).absolute())
