"""What a pytest run has been asked to do. It is settled once, in the controller, and handed to xdist's workers."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import pytest

from tensorcase import streams
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import corpus
from tensorcase.known_bugs.cases.case import DEVICES
from tensorcase.known_bugs.findings import store
from tensorcase.report.results_file import check_folder, check_writable
from tensorcase.runtime.environments import variables
from tensorcase.runtime.environments.targets import Target, effort
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Sessions
from tensorcase.search.sweep.settings import DEFAULT_BUDGET, Settings
from tensorcase.streams import Progress

DEFAULT_TIMEOUT = 120.0
DEFAULT_CHECK_LIMIT = 5.0


@dataclass(frozen=True)
class Plan:
    """What one pytest session is to do: which cases to run or what to sweep, and in which environments."""

    targets: Sequence[Target]
    device: str = "cpu"
    timeout: float = DEFAULT_TIMEOUT
    record: bool = False
    json: str | None = None
    cases: Sequence[str] = ()  # paths, from `tensorcase run`; pytest collects its own
    order: Sequence[str] = ()  # the targets' names, quickest first
    sweep: Settings | None = None
    against: Target | None = None
    check_limit: float = DEFAULT_CHECK_LIMIT
    verbose: bool = True

    def other_than(self, target: Target) -> Target | None:
        """Return the environment that this one is compared with. That of --against has the first of the others."""
        return self.targets[0] if self.sweep and self.sweep.peers and target == self.against else self.against

    def dumps(self) -> str:
        """Return the plan as JSON, for xdist's workers."""
        return json.dumps(msgspec.to_builtins(self))

    @staticmethod
    def loads(text: str) -> "Plan":
        return msgspec.convert(json.loads(text), Plan)


PLAN = pytest.StashKey[Plan]()
SESSIONS = pytest.StashKey[Sessions]()


def make_plan(targets: Sequence[Target], *, device: str, timeout: float, record: bool, json_file: Path | None) -> Plan:
    if device not in DEVICES:
        raise UsageError(f"--device is {device!r}, but should be one of {', '.join(DEVICES)}")
    if not 0 < timeout < math.inf:
        raise UsageError(f"the timeout is {timeout:g}, but should be a positive number of seconds")
    if record and any(target.variables for target in targets):
        raise UsageError("--record cannot be combined with --variable: the record would not say that it was set")
    if json_file:
        check_writable(json_file)
    order = [target.name for target in sorted(targets, key=effort)]
    return Plan(targets, device, timeout, record, str(json_file.absolute()) if json_file else None, order=order)


def with_sweep(plan: Plan, settings: Settings, against: str | None, progress: Progress) -> Plan:
    """Return the plan of a sweep. Against another framework, that is swept too, since either side may be wrong."""
    settings.check({target.framework for target in plan.targets})
    plan = _with_other(plan, against, progress) if against else plan
    frameworks = {target.framework for target in plan.targets}
    if plan.against and len(frameworks) > 1:
        settings = settings.between(plan.against.framework, plan.targets[0].framework)
    for framework in frameworks:
        path = store.path_for(framework, settings.operators_file)
        store.load(path)
        if plan.record and corpus.is_installed(path):
            raise UsageError("--record does not write into the installed findings. Run it in a checkout.")
    if settings.save:
        check_folder(Path(settings.save), "--save")
        Path(settings.save).mkdir(parents=True, exist_ok=True)
    if plan.device == "cuda":
        targets = [_without_tf32(each) for each in plan.targets]
        plan = replace(plan, targets=targets, against=plan.against and _without_tf32(plan.against))
    return replace(plan, sweep=settings)


def _with_other(plan: Plan, against: str, progress: Progress) -> Plan:
    first = plan.targets[0]
    (other,) = select(progress, envs=[against], device=plan.device)
    other = replace(other, variables=first.variables)
    if all(each.framework == other.framework for each in plan.targets):
        return replace(plan, against=replace(other, extras=first.extras))
    if any(each.framework != first.framework for each in plan.targets):
        raise UsageError(f"--against {against}: the environments that it is compared with must be of one framework.")
    return replace(plan, against=other, targets=[*plan.targets, other], order=[*plan.order, other.name])


def _without_tf32(target: Target) -> Target:
    return replace(target, variables={**variables.WITHOUT_TF32, **target.variables})


def plan_of(config: pytest.Config) -> Plan:
    if PLAN not in config.stash:
        if handed := getattr(config, "workerinput", {}).get("tensorcase"):
            config.stash[PLAN] = Plan.loads(handed)
        else:
            with as_pytest_error():
                config.stash[PLAN] = _from_options(config)
    return config.stash[PLAN]


def _from_options(config: pytest.Config) -> Plan:
    options = config.option
    targets = select(
        lambda line: progress(config, line),
        envs=options.tc_env,
        matrix=options.tc_matrix,
        pythons=options.tc_python,
        extras=options.tc_with,
        framework=options.tc_framework,
        device=options.tc_device,
        variables=options.tc_variable,
    )
    plan = make_plan(
        targets,
        device=options.tc_device,
        timeout=options.tc_timeout,
        record=options.tc_record,
        json_file=options.tc_json,
    )
    if options.tc_budget is None and options.tc_checks is None:
        of_sweeps = "tc_operators", "tc_op", "tc_against", "tc_save", "tc_mode", "tc_first_finding"
        if any(getattr(options, name) for name in of_sweeps):
            progress(config, "tensorcase: nothing is swept without --budget SECONDS or --checks N")
        return plan
    settings = Settings(
        DEFAULT_BUDGET if options.tc_budget is None else options.tc_budget,
        options.tc_seed,
        options.tc_op,
        options.tc_operators,
        options.tc_save,
        options.tc_fresh,
        options.tc_mode,
        options.tc_replay,
        options.tc_checks,
        options.tc_first_finding,
    )
    return with_sweep(plan, settings, options.tc_against, lambda line: progress(config, line))


def sessions_of(config: pytest.Config) -> Sessions:
    if SESSIONS not in config.stash:
        config.stash[SESSIONS] = Sessions(plan_of(config).device, lambda line: progress(config, line), slot_of(config))
        config.add_cleanup(config.stash[SESSIONS].close)
    return config.stash[SESSIONS]


def slot_of(config: pytest.Config) -> int:
    """Which of xdist's workers this is, from 0."""
    return int(re.sub(r"\D", "", getattr(config, "workerinput", {}).get("workerid", "")) or 0)


def progress(config: pytest.Config, line: str) -> None:
    """To standard error, past pytest's capture. xdist's workers share the controller's."""
    capture = config.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        streams.tell(line, verbose=PLAN not in config.stash or config.stash[PLAN].verbose)


@contextmanager
def as_pytest_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
