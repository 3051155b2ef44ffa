"""One run of a script in a fork of a warm worker, and the symptom that it shows."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from tensorcase.commands.add.messages import Place, Question
from tensorcase.errors import Broken
from tensorcase.known_bugs.cases.case import KILLED
from tensorcase.model.case_messages import CaseReport, RunCase, Warm
from tensorcase.runtime.confinement import BLOCKED
from tensorcase.runtime.connection import WorkerLost
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Session
from tensorcase.runtime.worker.main import PACKAGE
from tensorcase.streams import Progress

# An exception of these classes is a slip in the script, or a lack of this machine's.
SLIPS = re.compile(r"NameError|UnboundLocalError|SyntaxError|ImportError|ModuleNotFoundError|SystemExit|URLError")
CANNOT_RUN_HERE = re.compile(
    r"not compiled with \w+|no NVIDIA driver|No CUDA GPUs|Cannot use GPU|bootstrapping phase", re.I
)
DEATHS = ("crash", "timeout")
WARMING_SECONDS = 120
PROBE = "_tensorcase_probe"  # the name of a script's TrialLog
LOG_MODULE = f"{PACKAGE}.runtime.worker.trial_log"


@dataclass(frozen=True)
class Symptom:
    """How a script failed, without what changes as it is cut down: lines and sizes."""

    outcome: str
    exception: str | None
    words: str


@dataclass(frozen=True)
class Trial:
    """What one run of a script did."""

    outcome: str  # pass, wrong-result, exception, crash, timeout or not-run
    exception: str | None = None
    text: str = ""  # the error, without its class
    line: str = ""  # of the script's, on which it failed
    alike_before: int = 0  # how many earlier lines are the same as that one
    obstacle: str = ""  # why it says nothing about the framework
    seconds: float = 0.0
    probed: dict[str, list[str]] = field(default_factory=dict)  # by key, the first distinct values that were probed

    @property
    def passed(self) -> bool:
        return self.outcome == "pass" and not self.obstacle

    @property
    def failed(self) -> bool:
        return self.outcome != "pass" and not self.obstacle

    @property
    def may_be_refused(self) -> bool:
        """Whether an error would be a right answer in its place."""
        return self.outcome in DEATHS

    @property
    def symptom(self) -> Symptom:
        told = self.outcome in ("exception", "crash")
        return Symptom(self.outcome, self.exception, gist(self.text) if told else "")

    def __str__(self) -> str:
        if self.obstacle or self.passed:
            return self.obstacle or "it runs to its end"
        first = ": ".join(filter(None, [self.exception, self.text.strip().partition("\n")[0]]))[:200]
        return f"its assertion fails: {self.line[:200]}" if self.outcome == "wrong-result" else first


def gist(message: str, most: int | None = 20) -> str:
    """Return the first words of a message, without its numbers and paths."""
    without_paths = " ".join(word for word in message.split() if "/" not in word)
    return " ".join(re.findall(r"\b[A-Za-z_]\w*", without_paths)[:most])


class Release:
    """One environment, in which scripts are tried."""

    def __init__(self, place: Place, question: Question, progress: Progress) -> None:
        self.name, self.is_searched = place.name, place.is_searched
        self.target = Target(place.name, question.framework, interpreter=place.python)
        self.session = Session(self.target, question.device, progress)
        self.folder = Path(f"on-{place.name}").absolute()
        self.folder.mkdir()
        self.runs = 0
        self._imported: set[str] = set()

    @property
    def version(self) -> Version:
        """Its release, once it has run something."""
        return public(self.session.facts.version or "0")

    @property
    def series(self) -> tuple[int, ...]:
        return self.version.release[:2]

    def run(self, source: str, timeout: float) -> Trial:
        """Run a script. Raises Broken or NotRun if the environment does not start."""
        path, log = self.folder / "report.py", self.folder / "log"
        first = f"{PROBE} = __import__('importlib').import_module({LOG_MODULE!r}).TrialLog({str(log)!r})"
        path.write_text(f"{first}\n{source}", "utf-8", errors="replace")
        log.write_text("")
        self._warm([LOG_MODULE])
        started, self.runs = time.monotonic(), self.runs + 1
        try:
            report = self.session.ask(RunCase(str(path), True, source, fresh="environ" in source), timeout=timeout)
        except WorkerLost as loss:
            return Trial("crash", obstacle=str(loss).partition("\n")[0])
        seconds, probed = time.monotonic() - started, dict[str, list[str]]()
        for entry in log.read_text().splitlines(keepends=True):
            if entry.endswith("\n"):
                key, value = json.loads(entry)
                probed.setdefault(key, []).append(value)
        self._warm(probed.pop("import", []))
        ending = report.ending
        text = report.message.removeprefix(f"{ending.exception}: ") if ending.exception else ending.text
        *earlier, line = _lines_to_the_failure(report, path, source) or [""]
        return Trial(
            ending.outcome, ending.exception, text, line, earlier.count(line), _obstacle(report), seconds, probed
        )

    def _warm(self, imported: Sequence[str]) -> None:
        """Have the worker import what a fork has had to."""
        new = [name for name in dict.fromkeys(imported) if name not in self._imported]
        if new:
            self._imported.update(new)
            with suppress(Broken):  # an import has killed the worker, and the next trial starts another
                self.session.ask(Warm(new), timeout=WARMING_SECONDS)


def _lines_to_the_failure(report: CaseReport, path: Path, source: str) -> list[str]:
    """Return the script's lines, up to its innermost one in a traceback or in the stack that a crash has printed."""
    frame = rf'File "{re.escape(str(path))}", line (\d+)'
    numbers = re.findall(frame, report.ending.traceback)[-1:] or re.findall(frame, report.output)[:1]
    count = int(numbers[0]) - 1 if numbers else 0  # the file's first line is ours
    return [line.strip() for line in source.split("\n")[:count]]


def _obstacle(report: CaseReport) -> str:
    """Return why an ending says nothing about the framework, if it does not."""
    ending, first = report.ending, report.message.partition("\n")[0][:200]
    if ending.missing:
        return f"it needs the package {ending.missing}. Add that with --with."
    if ending.fault or ending.unsupported:
        return (ending.fault or "it skips itself").partition("\n")[0]
    if ending.lacks_api:
        return f"this release lacks what it uses: {first}"
    is_a_slip = (
        SLIPS.fullmatch(ending.exception or "") or CANNOT_RUN_HERE.search(ending.text) or BLOCKED.search(ending.text)
    )
    return first if is_a_slip or ending.text.startswith(KILLED) else ""
