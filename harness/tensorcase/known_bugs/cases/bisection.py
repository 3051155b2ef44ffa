"""Find the adjacent releases between which a case's verdict changes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from tensorcase.known_bugs.cases import boundaries
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.runtime.environments.recipes import FRAMEWORKS

LACKS_THE_API = {
    "AttributeError": r"(module '[\w.]+'|'(Tensor|Var)' object) has no attribute",
    "ImportError": "cannot import name",
    "ModuleNotFoundError": r"No module named '\w+\.",
    "TypeError": "unexpected keyword argument",
}
IN_A_FRAMEWORK = re.compile(rf"-packages/({'|'.join(FRAMEWORKS)})/")


def _raised_in_a_framework(result: Result) -> bool:
    """Whether the last frame is a framework's. A name that its own code fails to find is its bug."""
    files = re.findall(r'^ *File "(.*)", line', result.traceback, re.MULTILINE)
    return bool(files and IN_A_FRAMEWORK.search(files[-1]))


@dataclass(frozen=True)
class VerdictChange:
    """A change in a case's verdict, with the result on each side of it."""

    before: Result
    after: Result
    between: Sequence[str]  # releases that gave no verdict on the bug. With any, the boundary is a range


class Bisection:
    """The search for the releases at which a case's verdict changes, with the verdicts so far."""

    def __init__(self, case: Case, device: str, versions: Sequence[str], unbuildable: Sequence[str] = ()) -> None:
        self.case, self.versions = case, list(versions)
        self.results: dict[int, Result] = {}
        self.probes = 0
        recorded = case.observed.get(device, {})
        self.verdicts = {n: recorded[Version(each)] for n, each in enumerate(versions) if Version(each) in recorded}
        self.verdicts |= {self.versions.index(each): "not-run" for each in unbuildable}
        self._symptom: tuple[str | None, str | None] | None = None

    def search(self, built: Sequence[str], run: Callable[[str], Result], tell: Callable[[Result], None]) -> None:
        """What is built costs nothing, so it goes first, newest first: an old release may only lack the API."""
        waiting = sorted(map(self.versions.index, built))
        while (position := waiting.pop() if waiting else self._next()) is not None:
            result = self._judge(run(self.versions[position]))
            self.results[position], self.verdicts[position] = result, result.verdict
            tell(result)

    def _next(self) -> int | None:
        count = len(self.versions)
        if "reproduced" not in self.verdicts.values():
            self.probes += 1
            return boundaries.next_probe(self.verdicts, count) if self.probes <= boundaries.most_probes(count) else None
        position = boundaries.next_step(self.verdicts, count)
        # A boundary stands only on releases that ran now, so one that is merely recorded is run last.
        ends = (end for each in boundaries.boundaries(self.verdicts) for end in (each.before, each.after))
        return position if position is not None else next((end for end in ends if end not in self.results), None)

    def _judge(self, result: Result) -> Result:
        """A plain script has no symptom of its own, so its first failure gives it one."""
        script_fails = self.case.plain and result.verdict == "reproduced"
        pattern = LACKS_THE_API.get(str(result.exception))
        may_lack_it = result.verdict == "broken" or (script_fails and not _raised_in_a_framework(result))
        if pattern and re.search(pattern, result.message) and may_lack_it:
            return replace(result, verdict="unsupported")
        if not script_fails:
            return result
        self._symptom = self._symptom or (result.outcome, result.exception)
        return result if self._symptom == (result.outcome, result.exception) else replace(result, verdict="changed")

    def changes(self) -> list[VerdictChange]:
        found = boundaries.boundaries(self.verdicts)
        ran = [each for each in found if each.before in self.results and each.after in self.results]
        return [
            VerdictChange(
                self.results[each.before], self.results[each.after], self.versions[each.before + 1 : each.after]
            )
            for each in ran
        ]

    def reproducing(self) -> list[str]:
        return [self.versions[n] for n in sorted(self.verdicts) if self.verdicts[n] == "reproduced"]
