"""A case before it is finished, and its finishing: the link, and its verdict on each release."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.symptoms import on_each
from tensorcase.commands.add.trials import DEATHS, Release
from tensorcase.known_bugs.cases import observations, reader, verdicts, writer
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.model.finding import NO_WORKAROUND

MOST_LINES = 50  # of a case that counts as short
TRIGGER = re.compile(r"^(def trigger\(device\):\n)(.*?)\n+(?=^\S)", re.MULTILINE | re.DOTALL)
MAY_RAISE = """\
    except (RuntimeError, ValueError, TypeError, IndexError, OSError, MemoryError) as error:
        print(error)  # an error is a right answer
"""


@dataclass(frozen=True)
class Draft:
    """A case that fails on one release."""

    text: str
    op: str
    release: Release
    known: str | None = None  # the id of the case or the finding that has the same cause

    @property
    def is_good(self) -> bool:
        """Whether it is short, and has a workaround."""
        return len(self.text.splitlines()) <= MOST_LINES and NO_WORKAROUND not in self.text


@dataclass(frozen=True)
class Finished:
    """A case with its verdicts."""

    draft: Draft
    text: str
    results: Mapping[Release, Result]

    def verdict(self, release: Release) -> str:
        return self.results[release].verdict

    @property
    def reproduces(self) -> bool:
        """Whether it does on the release where it was found."""
        return self.verdict(self.draft.release) == "reproduced"

    @property
    def decided(self) -> dict[Release, Result]:
        """The results that say whether a release has the bug."""
        return {release: each for release, each in self.results.items() if each.verdict in ("ok", "reproduced")}


def finish(draft: Draft, releases: Sequence[Release], question: Question) -> Finished:
    """Run a case on each release, as `run --record` does, and write down what that would."""
    version = str(draft.release.version)
    text = writer.with_observations(draft.text, {question.device: {version: "reproduced"}})
    if question.link:
        text = writer.with_field(text, "report", question.link)
    if _read(text).symptoms[question.device].outcome in DEATHS:
        text = with_a_handler(text, MAY_RAISE)
    case = _read(text)

    def run(release: Release) -> Result:
        result = verdicts.run(case, release.session, question.timeout, repeat="always")
        return replace(result, expected=None, recorded=not observations.obstacle(case, result, release.session.facts))

    results = on_each(releases, run)
    in_order = sorted(releases, key=lambda each: each.version)
    seen = {str(each.version): results[each].verdict for each in in_order if results[each].recorded}
    text = writer.with_observations(text, {question.device: seen} if seen else {})
    right = [release for release, verdict in seen.items() if verdict == "ok"]
    if case.workaround == NO_WORKAROUND:
        workaround = f"Use {question.framework} {right[-1]}, on which it passes." if right else "None is known."
        text = writer.with_field(text, "workaround", workaround)
    return Finished(draft, text, results)


def with_a_handler(case: str, handler: str) -> str:
    """Return a case whose trigger is within a `try`, which these lines end."""
    return TRIGGER.sub(lambda found: f"{found[1]}    try:\n{textwrap.indent(found[2], '    ')}\n{handler}\n\n", case)


def _read(text: str) -> Case:
    path = Path("draft", "case.py").absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return reader.read(path)
