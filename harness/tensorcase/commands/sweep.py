"""`tensorcase sweep`."""

import os
from dataclasses import replace

from tensorcase.commands.choice import Choice, exit_status, progress
from tensorcase.plugin import properties
from tensorcase.plugin.launcher import launch
from tensorcase.plugin.plan import with_sweep
from tensorcase.plugin.sweep_ledger import SWEEP_LEDGER
from tensorcase.runtime.environments import gpus
from tensorcase.search.sweep.settings import Settings

PROCESSES_A_GPU = 4  # each holds a context of up to a gigabyte


def sweep(settings: Settings, choice: Choice, *, against: str | None, processes: int | None, record: bool) -> int:
    plan = with_sweep(replace(choice.plan(record=record), check_limit=choice.timeout), settings, against, progress)
    most_operators = max(len(settings.operators(target.framework)) for target in plan.targets)
    processes = min(processes or _usual_processes(plan.device), most_operators)
    launched = launch(plan, [properties.FOLDER], lambda payload: None, processes=processes, grouped=True)
    ledger = launched.config.stash[SWEEP_LEDGER]
    if summary := ledger.summary():
        print(summary)
    if ledger.misuse:
        progress(f"error: {ledger.misuse}")
    return exit_status(launched, ledger.status())


def _usual_processes(device: str) -> int:
    cores = len(os.sched_getaffinity(0))
    return min(cores, PROCESSES_A_GPU * max(1, len(gpus.alike()))) if device == "cuda" else cores
