"""The result of one case in one environment, and the exit status that results add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

VERDICTS = ("reproduced", "ok", "changed", "flaky", "unsupported", "not-run", "broken")
SILENT = ("not-run", "unsupported")  # verdicts that say nothing about a bug


@dataclass(frozen=True)
class Result:
    """The verdict on one case in one environment, with what was expected and what happened."""

    case: str
    env: str
    device: str
    outcome: str | None  # None where the trigger never ran
    verdict: str
    expected: str | None = None
    message: str = ""
    seconds: float = 0.0
    version: str | None = None
    kind: str = "bug"  # or "misuse", or "script" for a plain script
    exception: str | None = None
    traceback: str = ""
    output: str = ""
    recorded: bool = False  # --record accepted it
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)  # the header's and the run's

    @property
    def surprising(self) -> bool:
        return self.verdict in ("broken", "changed", "flaky") or self.expected not in (None, self.verdict)

    @property
    def red(self) -> bool:
        return self.surprising and not self.recorded

    @property
    def news(self) -> str | None:
        """What a verdict unlike its expectation means."""
        if self.expected in (None, self.verdict) or self.verdict in ("broken", "changed", "flaky", "not-run"):
            return None
        if self.kind == "script":
            return "the script fails" if self.verdict == "reproduced" else "the script cannot run here"
        wording = {
            ("bug", "reproduced", "ok"): "fixed upstream",
            ("bug", "ok", "reproduced"): "regression",
            ("misuse", "reproduced", "ok"): "now accepted",
            ("misuse", "ok", "reproduced"): "now refused",
        }.get((self.kind, str(self.expected), self.verdict))
        return wording or ("the API has gone" if self.verdict == "unsupported" else "the API has arrived")


def exit_status(results: Sequence[Result]) -> int:
    verdicts = {result.verdict for result in results}
    if "broken" in verdicts or verdicts <= set(SILENT):
        return 3
    return int(any(result.red for result in results))
