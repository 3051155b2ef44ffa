"""The known bugs that a report may be, best first and one for each group. A wrong match is worse than none."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tensorcase.known_bugs import query
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.triage import likeness, mistakes
from tensorcase.known_bugs.triage.mistakes import frameworks
from tensorcase.known_bugs.triage.paste import Report

COMMON_SHARE = 0.08  # a call that more of the cases make than this says nothing about any one
ALWAYS_TELLING = {"backward", "grad"}
PYTHONS_OWN = re.compile("values to unpack|by zero|maximum recursion|index out of range|'NoneType'")  # from any program
MOST_TEXT = 200_000  # of a long log, only the end is searched for a case's calls


def among(report: Report, bugs: Sequence[Bug]) -> list[Bug]:
    """A case comes before a finding that is as likely, since someone has explained it."""
    cases = [bug for bug in bugs if bug.kind == "case"]
    scores = _case_scores(report, cases)
    scores |= likeness.scores(
        report, [bug for bug in bugs if bug.kind != "case" and bug.framework in frameworks(report)]
    )
    found = sorted(
        (bug for bug in bugs if bug.id in scores), key=lambda bug: (*scores[bug.id], bug.kind == "case"), reverse=True
    )
    return [first for first, *_ in query.grouped(found)]


def matches(report: Report, cases: Sequence[Case]) -> list[Case]:
    from tensorcase.known_bugs import entries  # late: `triage` has no need of it

    by_id = {case.id: case for case in cases}
    return [by_id[bug.id] for bug in among(report, [entries.from_case(case) for case in cases if not case.plain])]


def _case_scores(report: Report, cases: Sequence[Bug]) -> dict[str, likeness.Score]:
    """A case's symptom must match the root error. A bug's message may be a common one, so its calls must appear too."""
    candidates = [case for case in cases if case.framework in frameworks(report) and _shows_symptom(case, report)]
    usage = Counter(name for case in cases for name in case.clues.calls)
    whole = report.text[-MOST_TEXT:].lower()
    traceback = f"{report.place.stack}\n{report.said}".lower()
    has_code = 'file "' in whole or "traceback" in whole
    is_everyday = bool(candidates) and mistakes.of(report)[1] is not None
    scores = {}
    for case in candidates:
        text = traceback if _needs_the_traceback(case, report, is_everyday=is_everyday) else whole
        telling = [
            name for name in case.clues.calls if usage[name] <= COMMON_SHARE * len(cases) or name in ALWAYS_TELLING
        ]
        counts = {name: likeness.mentions(text, name.removeprefix("get_")) for name in telling}
        evidence = sum((1 + min(count, 9) / 10) / max(1, usage[name]) for name, count in counts.items() if count)
        evidence += 10 * (case.id in whole) + sum(line in whole for line in _lines(case)) / 10
        located = case.id in whole or _is_located(case, report)
        named = located or _is_named(case, text)
        if _is_likely(case, report, evidence, named=named, has_code=has_code, is_everyday=is_everyday):
            lead = 0 if report.place.backward and not named else 10  # there, a finding's whole message tells more
            scores[case.id] = likeness.Score(report.device in (None, *case.devices), located, named, lead + evidence)
    if any(case.id in scores and _is_on_the_line(case, report) for case in candidates):
        return {name: score for name, score in scores.items() if score.named}
    return scores


def _needs_the_traceback(case: Bug, report: Report, *, is_everyday: bool) -> bool:
    """Whether the rest of the report is no evidence for the case.

    A report's settings, code and prose name many operators that took no part in the failure. They cannot make an
    everyday error a bug, nor blame a forward pass's bug for a failure in backward.
    """
    if report.place.backward:
        return not case.clues.backward
    return report.place.known and is_everyday


def _is_named(case: Bug, text: str) -> bool:
    spellings = case.op.removeprefix("get_"), re.sub("(?<=[a-z])(?=[A-Z])", "_", case.op)  # a layer, and its kernel
    return any(name and likeness.mentions(text, name) for name in spellings)


def _is_located(case: Bug, report: Report) -> bool:
    """Whether the error, the line that failed or the framework's frames below it name the case's operator."""
    return _is_on_the_line(case, report) or _is_named(case, f"{report.place.inside}\n{report.said}".lower())


def _is_on_the_line(case: Bug, report: Report) -> bool:
    line = (report.place.line or report.place.inside.rpartition("\n")[2]).lower()
    if case.op in likeness.SUBSCRIPTS:
        return bool(re.search(likeness.SUBSCRIPTS[case.op], line))
    # An operator may be spelt otherwise than it is called, and then the summary has the call.
    summary, error = case.summary.lower(), report.said.lower()
    calls = [name for name in case.clues.calls if likeness.mentions(summary, name) and name.lower() not in error]
    return any(name and likeness.mentions(line, name) for name in {case.op, *calls} - ALWAYS_TELLING)


def _is_likely(case: Bug, report: Report, evidence: float, *, named: bool, has_code: bool, is_everyday: bool) -> bool:
    """Many a program raises an everyday error without any bug, so there a case's other calls are no evidence."""
    if report.died:
        return evidence >= 0.5
    if named:
        return True
    if not has_code:
        return report.framework is not None or not PYTHONS_OWN.search(report.said)
    if report.place.backward:  # such a traceback names no operator
        return case.clues.backward
    return (evidence > 0 and not is_everyday) or (case.misuse and not _is_elsewhere(case, report))


def _is_elsewhere(case: Bug, report: Report) -> bool:
    """Whether the traceback ends in a call of another operator."""
    where = " ".join([*report.place.calls, report.place.inside]).lower().replace("nll_loss", "cross_entropy")
    return bool(case.op and where.strip()) and not likeness.mentions(where, case.op)


def _shows_symptom(case: Bug, report: Report) -> bool:
    context = report.said
    for outcome, patterns in case.clues.symptoms:
        if outcome == "crash" and report.died:
            return not patterns or (report.signal == "SIGFPE") == any("SIGFPE" in pattern for pattern in patterns)
        if any(re.search(pattern, context[:4000] + context[4000:][-1000:]) for pattern in patterns):
            return True
    return False


def _lines(case: Bug) -> set[str]:
    """The lines of its functions, which a traceback of the case itself would quote."""
    lines = Path(case.path).read_text("utf-8", errors="replace").splitlines()
    return {line.strip().lower() for line in lines if line.startswith("    ") and len(line) > 16}
