"""Cases as pytest items, one for each environment."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import corpus, header, observations, reader, verdicts
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.result import SILENT
from tensorcase.plugin.payloads import PAYLOAD, CasePayload
from tensorcase.plugin.plan import plan_of, sessions_of
from tensorcase.report import terminal
from tensorcase.report.documents import CaseEntry
from tensorcase.runtime.environments import variables
from tensorcase.runtime.environments.targets import Target
from tensorcase.text import printable

ANCHOR = Path(__file__).resolve().with_name("anchor") / "pytest.ini"  # collected, it stands for the planned cases
TARGET = pytest.StashKey[Target]()  # on every item that runs in an environment


def is_ours(path: Path, session: pytest.Session) -> bool:
    """A case, anywhere; a plain script, if it is in the corpus or named on the command line."""
    if path.suffix not in corpus.SUFFIXES or path.name in ("conftest.py", "__init__.py"):
        return False
    if path.resolve().is_relative_to(corpus.ROOT):
        return not path.resolve().is_relative_to(corpus.ROOT / "properties")
    if session.isinitpath(path) and not any(path.match(glob) for glob in session.config.getini("python_files")):
        return True
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    tables = [line for line in lines if line.startswith("#") and header.OUR_TABLE.match(line)]
    has_table = any("operators" not in line for line in tables)  # a file that declares operators is not a case
    return has_table or reader.is_meant_as_case(path, lines)


class CaseFile(pytest.File):
    """The collector of a case's file, which gives an item for each environment."""

    def paths(self) -> list[Path]:
        return [self.path]

    def collect(self) -> Iterator[pytest.Item]:
        plan = plan_of(self.config)
        for path in self.paths():
            try:
                case = reader.read(path)
                if plan.record:
                    observations.check_writable(case)
            except UsageError as error:
                raise self.CollectError(str(error)) from None
            for target in plan.targets:
                if case.runs_on(target.framework):
                    name = f"{case.id}[{target.name}-{plan.device}]"
                    nodeid = f"{self.nodeid}::{name}"  # left to pytest, it would not equal the one that --lf reads back
                    yield CaseItem.from_parent(self, name=name, nodeid=nodeid, case=case, target=target)


class PlannedCases(CaseFile):
    """The collector of the cases that the plan lists."""

    def paths(self) -> list[Path]:
        return [Path(path) for path in plan_of(self.config).cases]


class CaseItem(pytest.Item):
    """The pytest item that runs one case in one environment."""

    def __init__(self, *, case: Case, target: Target, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case
        self.stash[TARGET] = target

    def runtest(self) -> None:
        plan = plan_of(self.config)
        session = sessions_of(self.config).get(self.stash[TARGET], self.case.extras, self.case.variables)
        result = verdicts.run(self.case, session, plan.timeout, repeat="unobserved" if plan.record else "unexpected")
        obstacle = observations.obstacle(self.case, result, session.facts) if plan.record else None
        result = replace(result, recorded=plan.record and not obstacle)
        facts = replace(session.facts, variables=variables.shown(self.stash[TARGET].variables))
        path = os.path.relpath(self.case.path, self.config.rootpath)
        self.stash[PAYLOAD] = CasePayload(result, facts, _entry_of(self.case), path, obstacle)
        self.user_properties.append(("verdict", result.verdict))
        if result.red:
            details = [f"--- {name}\n{text}" for name in ("traceback", "output") if (text := getattr(result, name))]
            pytest.fail(printable("\n".join([terminal.describe(result), *details])), pytrace=False)
        if result.verdict in SILENT:
            pytest.skip(printable(f"{result.verdict}: {result.message}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _entry_of(case: Case) -> CaseEntry:
    return CaseEntry(
        id=case.id,
        file=case.path.name,
        summary=case.summary,
        report=case.report,
        workaround=case.workaround,
        in_corpus=case.path.resolve().is_relative_to(corpus.ROOT) or case.path.parent.name == corpus.EXTRACTED,
        source=case.source,
    )
