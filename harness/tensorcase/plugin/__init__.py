"""The pytest plugin. The checkout's conftest.py loads it; elsewhere, pass `-p tensorcase.plugin`."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from tensorcase.known_bugs.cases import corpus
from tensorcase.plugin import options, payloads, properties
from tensorcase.plugin.case_ledger import CASE_LEDGER, CaseLedger
from tensorcase.plugin.interrupts import Interrupts
from tensorcase.plugin.items import ANCHOR, TARGET, CaseFile, CaseItem, PlannedCases, is_ours
from tensorcase.plugin.payloads import PAYLOAD
from tensorcase.plugin.plan import as_pytest_error, plan_of, progress, slot_of
from tensorcase.plugin.sweep_ledger import SWEEP_LEDGER, SweepLedger
from tensorcase.runtime import background_builds
from tensorcase.runtime.environments import variables
from tensorcase.system import require_linux


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    options.add(parser, pluginmanager)


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.stash[CASE_LEDGER] = CaseLedger()
        config.stash[SWEEP_LEDGER] = SweepLedger()
        config.pluginmanager.register(config.stash[CASE_LEDGER])
        config.pluginmanager.register(config.stash[SWEEP_LEDGER])
    config.pluginmanager.register(properties)
    config.pluginmanager.register(Interrupts(config))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return (plan_of(config).sweep is None and collection_path.resolve() == properties.FOLDER) or None


def pytest_sessionstart(session: pytest.Session) -> None:
    plan_of(session.config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["tensorcase"] = plan_of(node.config).dumps()


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    collectors = yield
    if file_path == ANCHOR:
        return [PlannedCases.from_parent(parent, path=file_path)]
    # In place of pytest's own collectors, which would import the file here, in the controller.
    return [CaseFile.from_parent(parent, path=file_path)] if is_ours(file_path, parent.session) else collectors


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> Generator[None, None, None]:
    """Environment by environment, so that each is started once."""
    order = list(plan_of(config).order)
    if plan_of(config).sweep and not any(map(properties.share_of, items)):
        items += properties.collect(session)
    with as_pytest_error():
        corpus.refuse_duplicates([item.case for item in items if isinstance(item, CaseItem)])
    for item in items:
        share = properties.share_of(item)
        if share:
            item.stash[TARGET] = share.target
        if TARGET in item.stash and config.getoption("loadgroup", False):
            item.add_marker(pytest.mark.xdist_group(f"share{share.number}" if share else item.stash[TARGET].name))

    def position(item: pytest.Item) -> tuple[int, list[str]]:
        extras = [*item.case.extras, *item.case.variables] if isinstance(item, CaseItem) else []
        return order.index(item.stash[TARGET].name) if TARGET in item.stash else -1, extras

    items.sort(key=position)
    yield
    if any(TARGET in item.stash for item in items) and not config.option.collectonly:
        with as_pytest_error():
            require_linux("running a case or a sweep")
        for line in [*options.given_to_others(config), *_unheeded(config)] if slot_of(config) == 0 else ():
            progress(config, line)


def _unheeded(config: pytest.Config) -> list[str]:
    names = variables.left_behind(plan_of(config).targets[0].variables)
    return [f"tensorcase: your {name} does not reach the framework. To set it, give --variable." for name in names]


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, object, object]:
    """A sweep is left alone, since its budget and its limits are in seconds. So are xdist's other hosts."""
    config, plan = session.config, plan_of(session.config)
    if plan.sweep or config.option.collectonly or session.testsfailed or hasattr(config, "workerinput"):
        return (yield)
    used = {item.stash[TARGET].name for item in session.items if TARGET in item.stash}
    chosen = [target for target in plan.targets if plan.cases or target.name in used]
    chosen.sort(key=lambda target: plan.order.index(target.name))
    with background_builds.building(chosen, plan.device, verbose=plan.verbose):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Move an item's payload to its report, which is what reaches the controller."""
    report = yield
    if report.when == "call" and PAYLOAD in item.stash:
        setattr(report, payloads.ATTRIBUTE, item.stash[PAYLOAD])
        del item.stash[PAYLOAD]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_report_to_serializable(report: pytest.TestReport) -> Generator[None, Any, Any]:
    """Send a report's payload as text, since xdist carries only built-in types."""
    fields = yield
    if payload := payloads.of(report):
        fields[payloads.ATTRIBUTE] = payloads.dumps(payload)
    return fields


@pytest.hookimpl(wrapper=True)
def pytest_report_from_serializable() -> Generator[None, Any, Any]:
    report = yield
    if text := getattr(report, payloads.ATTRIBUTE, None):
        setattr(report, payloads.ATTRIBUTE, payloads.loads(text))
    return report
