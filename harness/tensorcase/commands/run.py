"""`tensorcase run`."""

from collections.abc import Sequence
from dataclasses import replace

from tensorcase.commands.choice import Choice, exit_status, progress
from tensorcase.commands.narrator import Narrator
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import observations
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.named_cases import Extracted, cases_named
from tensorcase.plugin.case_ledger import CASE_LEDGER
from tensorcase.plugin.items import ANCHOR
from tensorcase.plugin.launcher import launch


def run(
    arguments: Sequence[str],
    choice: Choice,
    *,
    processes: int,
    record: bool,
    verbose: bool = False,
    catalogue: Folders = (),
) -> int:
    with cases_named(arguments, catalogue, progress, record=record) as named:
        return _run(named, choice, processes=processes, record=record, verbose=verbose, by_name=bool(arguments))


def _run(named: Extracted, choice: Choice, *, processes: int, record: bool, verbose: bool, by_name: bool) -> int:
    cases = named.cases
    plan = choice.plan(record=record)
    frameworks = {target.framework for target in plan.targets}
    chosen = [case for case in cases if any(map(case.runs_on, frameworks))]
    idle = sorted({str(case.framework) for case in cases if not any(map(case.runs_on, frameworks))})
    if not chosen:
        raise UsageError(f"no environment of {' or '.join(idle)} was chosen. Add one, as in --env {idle[0]}-latest.")
    if by_name and idle:
        progress(
            f"Leaving out {len(cases) - len(chosen)} of the cases: no environment of {' or '.join(idle)} was chosen."
        )
    if record:
        for case in chosen:
            observations.check_writable(case)
    used = [target for target in plan.targets if any(case.runs_on(target.framework) for case in chosen)]
    plan = replace(plan, targets=used, cases=[str(case.path.absolute()) for case in chosen], verbose=verbose)

    due = {target.name: sum(case.runs_on(target.framework) for case in chosen) for target in used}
    narrator = Narrator(due, verbose=verbose)
    launched = launch(plan, [ANCHOR], narrator.tell, processes=processes, grouped=len(used) >= processes)
    ledger = launched.config.stash[CASE_LEDGER]
    print("\n" + named.with_real_paths(ledger.summary(brief=not verbose)))
    return exit_status(launched, ledger.status())
