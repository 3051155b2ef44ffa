"""The `sweep` fixture of cases/properties/: one item for each environment and each process's share of its operators."""

import gc
import runpy
import traceback
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.known_bugs.cases import corpus
from tensorcase.known_bugs.findings import store
from tensorcase.plugin.payloads import PAYLOAD, SweepPayload
from tensorcase.plugin.plan import plan_of, progress, sessions_of
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.tools import shareable
from tensorcase.runtime.session import Session
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.sweep import operator_loader
from tensorcase.search.sweep.collector import Findings
from tensorcase.search.sweep.first_finding import FirstFinding
from tensorcase.search.sweep.outcome import PartialOutcome
from tensorcase.search.sweep.peer import Peer
from tensorcase.search.sweep.stages import Stages
from tensorcase.streams import Brief
from tensorcase.text import printable

FOLDER = corpus.ROOT / "properties"


@dataclass(frozen=True)
class Share:
    """One process's part of the sweep of an environment."""

    target: Target
    number: int
    count: int


def share_of(item: pytest.Item) -> Share | None:
    share = getattr(getattr(item, "callspec", None), "params", {}).get("sweep")
    return share if isinstance(share, Share) else None


class Properties(pytest.Module):
    """The properties, wherever pytest was started. As a path among its arguments, they would bring our conftest.py."""

    def _getobj(self) -> Any:
        return SimpleNamespace(**runpy.run_path(str(self.path), run_name="tensorcase_properties"))


def collect(session: pytest.Session) -> list[pytest.Item]:
    path = FOLDER / "test_properties.py"
    return list(session.genitems(Properties.from_parent(session, path=path, nodeid=f"properties/{path.name}")))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "sweep" not in metafunc.fixturenames or not metafunc.definition.path.resolve().is_relative_to(FOLDER):
        return
    plan = plan_of(metafunc.config)
    if plan.sweep is None:
        raise pytest.UsageError("the properties run only when --budget SECONDS or --checks N is given")
    processes = getattr(metafunc.config, "workerinput", {}).get("workercount", 1)
    counts = [(target, min(processes, len(plan.sweep.operators(target.framework)))) for target in plan.targets]
    shares = [Share(target, number, count) for target, count in counts for number in range(count)]
    ids = [f"{share.target.name}-{plan.device}-{share.number + 1}of{share.count}" for share in shares]
    metafunc.parametrize("sweep", shares, ids=ids, indirect=True)


class LazySweep:
    """What the fixture gives. The environment starts inside the test, so that its failure is the item's result."""

    def __init__(self, item: pytest.Item, share: Share, stack: ExitStack, first_finding: FirstFinding) -> None:
        self._first_finding = first_finding
        self._item, self._share, self._stack = item, share, stack
        plan = plan_of(item.config)
        assert plan.sweep is not None
        self._plan, self._settings = plan, plan.sweep.for_share(share.number, share.count)
        self._extras = plan.sweep.declarations().extras
        self.session = sessions_of(item.config).get(share.target, self._extras)
        self.stages: Stages | None = None

    def start(self) -> Stages:
        plan, settings, share = self._plan, self._settings, self._share
        self.session.start()
        other = None
        if against := plan.other_than(share.target):
            target = replace(against, extras=[*against.extras, *self._extras])
            other = self._stack.enter_context(closing(Session(target, plan.device, self._tell, self.session.slot)))
            other.start()
        framework = share.target.framework
        mine = list(settings.operators(framework).values())[share.number :: share.count]
        operators = {each.name: BoundOperator(each, framework) for signatures in mine for each in signatures}
        release = None if settings.peers else other
        checker = Checker(self.session, release, plan.check_limit, dict(operators), share.number)
        peer = Peer(checker, other, operators) if other and settings.peers else None
        operator_loader.load(checker)
        extras = [shareable(each) for each in (*share.target.extras, *self._extras)]
        findings = partial(
            Findings,
            extras=extras,
            progress=self._tell,
            needs_script=self._needs_script,
            on_new=self._first_finding.announce,
        )
        recorded = [] if settings.fresh else store.load(store.path_for(framework, settings.operators_file))
        self.stages = Stages(checker, operators, settings, recorded, findings, self._tell, self._first_finding, peer)
        return self.stages

    def _needs_script(self, recorded: store.Known) -> bool:
        return bool(self._settings.save) or (self._plan.record and not recorded.sound_script)

    def _tell(self, line: str) -> None:
        if isinstance(line, Brief):
            return
        share = self._share
        part = f" [{share.number + 1}/{share.count}]" if share.count > 1 else ""
        progress(self._item.config, printable(f"{share.target.name}{part}: {line}"))

    def payload(self, failure: PartialOutcome) -> SweepPayload:
        """Return what the share came to. `failure` says why it ended early, if it did."""
        outcome = self.stages.outcome() if self.stages else PartialOutcome(stops={None})
        outcome.add(failure)
        return SweepPayload(self.session.facts, outcome)


@pytest.fixture
def sweep(request: pytest.FixtureRequest) -> Iterator[LazySweep]:
    from hypothesis.configuration import set_hypothesis_home_dir  # a fifth of the start-up of a run with no sweep

    set_hypothesis_home_dir(cache_folder("hypothesis"))
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)  # queued checks hold no cycles, and walking them would take a third of our time
        yield LazySweep(request.node, request.param, stack, FirstFinding(_shared_file(request)))


def _shared_file(request: pytest.FixtureRequest) -> Path | None:
    """A path on which all the shares of this environment agree. xdist's workers have sibling temporary folders."""
    plan, share = plan_of(request.config), request.param
    if share.count == 1 or not (plan.sweep and plan.sweep.first_finding):
        return None
    folder: Path = request.getfixturevalue("tmp_path_factory").getbasetemp().parent
    return folder / f"finding-{request.getfixturevalue('testrun_uid')}-{plan.targets.index(share.target)}"


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    lazy = pyfuncitem.funcargs.get("sweep")
    if not isinstance(lazy, LazySweep):
        return (yield)
    failure = PartialOutcome()
    try:
        return (yield)
    except NotRun as reason:
        failure.not_run = str(reason)
        pytest.skip(f"not-run: {reason}")
    except UsageError as reason:
        failure.misuse = str(reason)
        pytest.fail(printable(f"error: {reason}"), pytrace=False)
    except Broken as reason:
        failure.broken = str(reason)
        pytest.fail(printable(f"broken: {reason}"), pytrace=False)
    except Exception as error:
        if not (isinstance(error, AssertionError) and lazy.stages and lazy.stages.news):
            failure.broken = f"tensorcase itself failed:\n{traceback.format_exc()}"
            raise
        if not plan_of(pyfuncitem.config).record:
            raise
        return True
    finally:
        pyfuncitem.stash[PAYLOAD] = lazy.payload(failure)
