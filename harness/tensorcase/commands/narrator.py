"""What `tensorcase run` prints while it runs."""

import statistics
import time
from collections import defaultdict
from collections.abc import Mapping

from tensorcase.known_bugs.cases.result import SILENT, Result
from tensorcase.plugin.payloads import CasePayload, Payload
from tensorcase.report import terminal
from tensorcase.text import excerpt

FEW = 8  # results, which fit a screen in full
PROGRESS_SECONDS = 30


class Narrator:
    """Each result, if there are few or `verbose` is set; otherwise the unexpected ones, and each environment's sum."""

    def __init__(self, due: Mapping[str, int], *, verbose: bool) -> None:
        self._due = due
        self._in_full = verbose or sum(due.values()) <= FEW
        self._results: dict[str, list[Result]] = defaultdict(list)
        self._reasons: set[tuple[str, str]] = set()
        self._told: dict[str, float] = {}

    def tell(self, payload: Payload) -> None:
        """Print what there is to say of a case that has just finished."""
        assert isinstance(payload, CasePayload)
        result = payload.result
        if result.verdict == "broken" and (result.env, result.message) in self._reasons:
            if self._in_full:
                print(terminal.headline(result))
        elif self._in_full or result.surprising:
            print(terminal.describe(result))
        self._reasons.add((result.env, result.message))
        self._results[result.env].append(result)
        if not self._in_full:
            self._tell_sum(result.env)

    def _tell_sum(self, env: str) -> None:
        results, due = self._results[env], self._due[env]
        if len(results) == due:
            print(f"{env}: {terminal.tally(results)}")
            if all(result.verdict in SILENT for result in results):
                commonest = statistics.mode(result.message for result in results)
                print("\n".join(excerpt(commonest)))
        elif not self._told or time.monotonic() - self._told.setdefault(env, time.monotonic()) > PROGRESS_SECONDS:
            self._told[env] = time.monotonic()
            print(f"{env}: {terminal.tally(results)} so far, of {due}")
