"""The cases that a report may be, best first."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence

from tensorcase.cases import corpus, reading
from tensorcase.cases.case import Case
from tensorcase.envs.recipes import FRAMEWORKS
from tensorcase.intake.pasted import DIED, Report

COMMON_SHARE = 0.08  # a call that more of the cases make than this says nothing about any one
ALWAYS_TELLING = {"backward", "grad"}
MOST_TEXT = 200_000  # of a long log, only the end is searched for a case's calls


def in_corpus(report: Report) -> list[Case]:
    """As `matches` on the whole corpus, without parsing the cases of other frameworks."""
    paths = corpus.paths()
    cases = [reading.read(path) for path in paths if path.parent.name in _frameworks(report)]
    return _ranked(report, cases, [path.read_text("utf-8") for path in paths])


def matches(report: Report, cases: Sequence[Case]) -> list[Case]:
    return _ranked(report, cases, [case.source for case in cases])


def _frameworks(report: Report) -> Collection[str]:
    return [report.framework, *FRAMEWORKS[report.framework].builds_on] if report.framework else FRAMEWORKS


def _ranked(report: Report, cases: Sequence[Case], sources: Sequence[str]) -> list[Case]:
    """A case's symptom must match the root error. A bug's message may be a common one, so its calls must appear too."""
    candidates = [case for case in cases if case.framework in _frameworks(report) and _shows_symptom(case, report)]
    if not candidates:
        return []
    usage = Counter(name for source in sources for name in set(re.findall(r"\.(\w+)\(", source)))
    text = report.text[-MOST_TEXT:].lower()
    has_code = 'file "' in text or "traceback" in text
    scores = {}
    for case in candidates:
        telling = [
            name for name in _calls(case) if usage[name] <= COMMON_SHARE * len(sources) or name in ALWAYS_TELLING
        ]
        counts = {
            name: len(re.findall(rf"(?<![a-z]){re.escape(name.lower().removeprefix('get_'))}(?![a-z])", text))
            for name in telling
        }
        evidence = sum((1 + min(count, 9) / 10) / max(1, usage[name]) for name, count in counts.items() if count)
        evidence += 10 * (case.id in text) + sum(line in text for line in _lines(case)) / 10
        crashes = DIED.search(report.context) and not report.type
        if evidence >= (0.5 if crashes else 0.01) or (not crashes and (case.kind == "misuse" or not has_code)):
            scores[case.id] = report.device in (None, *case.devices), evidence
    return sorted((case for case in candidates if case.id in scores), key=lambda case: scores[case.id], reverse=True)


def _shows_symptom(case: Case, report: Report) -> bool:
    context = report.context or " ".join(report.text[:4000].split())  # a bare message has no line that raises it
    for symptom in case.symptoms.values():
        if symptom.outcome == "crash" and report.type is None and DIED.search(report.context):
            floating = any(word in report.context for word in ("Floating", "SIGFPE", "浮点"))
            return not symptom.patterns or floating == any("SIGFPE" in pattern for pattern in symptom.patterns)
        if any(re.search(pattern, context[:4000] + context[4000:][-1000:]) for pattern in symptom.patterns):
            return True
    return False


def _calls(case: Case) -> set[str]:
    calls = [node.func for node in ast.walk(ast.parse(case.source)) if isinstance(node, ast.Call)]
    return {each.attr for each in calls if isinstance(each, ast.Attribute)}


def _lines(case: Case) -> set[str]:
    """The lines of its functions, which a traceback of the case itself would quote."""
    return {line.strip().lower() for line in case.source.splitlines() if line.startswith("    ") and len(line) > 16}
