"""Asking the catalogue: by words and filters, or by id."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.known_bugs.bug import Bug, bare
from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.runtime.environments.names import MOVING, split_name
from tensorcase.runtime.environments.recipes import check_framework

PUNCTUATION = ".,:;'\"`()[]"
MOST_TEXT = 4000


@dataclass(frozen=True)
class Query:
    """Every word must appear. Of the environments, operators or outcomes, any one will do."""

    words: Sequence[str] = ()
    envs: Sequence[str] = ()
    framework: str | None = None
    ops: Sequence[str] = ()
    outcomes: Sequence[str] = ()


@dataclass(frozen=True)
class Selection:
    """The known bugs that match a query."""

    bugs: list[Bug]
    unknown: int  # others that match, but whose records say nothing of the chosen releases
    notes: Sequence[str] = ()  # one for each name that is no known operator's


def select(bugs: Sequence[Bug], query: Query) -> Selection:
    check_framework(query.framework)
    if wrong := [each for each in query.outcomes if each not in FAILURES]:
        raise UsageError(f"--outcome is {wrong[0]!r}, but should be one of {', '.join(FAILURES)}")
    phrase = " ".join(query.words)
    if len(phrase) > MOST_TEXT:
        raise UsageError(f"a search is at most {MOST_TEXT:,} characters. Give a whole log to `tensorcase triage`.")
    words = [word.strip(PUNCTUATION) or word for word in phrase.lower().split()]
    notes: list[str] = []
    of_operators = bugs
    if query.ops:
        from tensorcase.known_bugs import operator_filter  # late: no other search needs the sweep's operators

        of_operators, notes = operator_filter.select(bugs, query.ops)
    releases = [_release(env, bugs) for env in query.envs]
    chosen = [
        bug
        for bug in of_operators
        if query.framework in (None, bug.framework)
        and (not query.outcomes or bug.outcome in query.outcomes)
        and (not words or _mentions(bug, words, phrase))
    ]
    chosen.sort(key=lambda bug: bug.op.lower() not in words)
    if not releases:
        return Selection(chosen, 0, notes)
    verdicts = [_verdicts(bug, releases) for bug in chosen]
    present = [bug for bug, own in zip(chosen, verdicts, strict=True) if "reproduced" in own]
    return Selection(present, sum(None in own and "reproduced" not in own for own in verdicts), notes)


def error_of(bug: Bug) -> str:
    """Of a case's error, only what its patterns spell out is known. A finding's is in its summary."""
    patterns = " ".join(pattern for _, own in bug.clues.symptoms for pattern in own)
    return re.sub(r"\\[dwsS][+*]?|\.[*+]", " ", patterns).replace("\\", "") if patterns else ""


def _mentions(bug: Bug, words: Sequence[str], phrase: str) -> bool:
    text = f"{bug.id} {bug.framework} {bug.op} {bug.outcome} {bug.summary} {error_of(bug)} {bug.report or ''}".lower()
    if all(word in text for word in words):
        return True
    return len(words) > 2 and any(re.search(pattern, phrase) for _, own in bug.clues.symptoms for pattern in own)


def _release(env: str, bugs: Sequence[Bug]) -> tuple[str, str]:
    """`latest` is the newest that anything is recorded on, so that no index is asked."""
    framework, version = split_name(env)
    if version in MOVING:
        recorded = {
            each for bug in bugs if bug.framework == framework for seen in bug.observed.values() for each in seen
        }
        version = max(recorded, key=Version, default="0")
    return framework, version


def _verdicts(bug: Bug, releases: Sequence[tuple[str, str]]) -> list[str | None]:
    return [bug.expected(version) for framework, version in releases if framework == bug.framework]


def grouped(bugs: Iterable[Bug]) -> list[list[Bug]]:
    """In the order of their first members."""
    groups: dict[str, list[Bug]] = {}
    for bug in bugs:
        groups.setdefault(bug.group, []).append(bug)
    return list(groups.values())


def named(bugs: Sequence[Bug], name: str) -> list[Bug]:
    """Those with this id; or else the group's members; or else the cases whose ids start so."""
    wanted = name.strip().lower()
    for field in "id", "group":
        found = [bug for bug in bugs if getattr(bug, field).lower() == wanted] or [
            bug
            for bug in bugs
            if bug.kind == "finding"
            and wanted.removeprefix(f"{bug.framework}-") == bare(getattr(bug, field), bug.framework)
        ]
        if found:
            return found
    return [bug for bug in bugs if bug.kind == "case" and bug.id.lower().startswith(f"{wanted}-")]


def nearest(bugs: Sequence[Bug], name: str) -> str:
    close = difflib.get_close_matches(name[:100], [bug.id for bug in bugs], cutoff=0.6)
    return f" Nearest: {', '.join(close)}." if close else ""
