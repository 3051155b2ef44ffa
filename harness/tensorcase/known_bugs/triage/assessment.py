"""What can be said of a pasted report: its root error, the mistake behind it, and the known bugs that it may be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tensorcase.frameworks.advice import Advice
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.triage import matcher, mistakes
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.text import command_line


@dataclass(frozen=True)
class Triage:
    """Each of the first four is None where the text does not say."""

    framework: str | None
    version: str | None
    device: str | None
    error: str | None
    advice: Advice | None
    matches: list[Bug]  # best first, and one for each group


def of(report: Report, bugs: Sequence[Bug]) -> Triage:
    found = matcher.among(report, bugs)
    adviser, given = mistakes.of(report)
    framework = report.framework or (found[0].framework if found else adviser)
    return Triage(framework, report.version, report.device, report.error, given, found)


def capture_command(report: Report) -> str:
    """For the script that the traceback starts in, if it names one."""
    first = re.search(r'^File "([^"<>\n]{1,500}\.py)", line \d+, in <module>', report.text, re.MULTILINE)
    script = first[1] if first and "-packages" not in first[1] else "SCRIPT"
    return command_line(["tensorcase", "capture", script, "--python", "python"])
