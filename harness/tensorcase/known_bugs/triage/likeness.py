"""How like a pasted failure a known finding is.

Many findings raise the words of an ordinary mistake. So beyond the message, the stage must agree; and in a forward
pass so must the operator, the mode and the form of the call.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tensorcase.frameworks import phrases
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.model.wording import DTYPE_NAMES, MOST_TEXT, first_line, gist

MOST_CHARACTERS = 20_000  # from the end of a log
# No ordinary mistake gives these words, or a size that has wrapped around.
INTERNAL = re.compile(r"report (a bug|this issue)|\b18446\d{15}\b|" + phrases.pooled().internal_error)
SOURCE_FILE = re.compile(r"[/\\](\w+\.(?:cpp|cc|cuh?|h))\b")
TELLING_WORDS = 16  # an assertion's fixed words are ten
OF_BACKWARD = re.compile("grad|backward", re.I)
MODE_SIGNS = {
    "compile": "compile|dynamo|inductor",
    "export": "export",
    "fake": "fake_?tensor|_meta_registrations|_refs",
    "vmap": "vmap",
    "jvp": "jvp|forward_ad|dual",
    "double-backward": r"create_graph|double_grad|\.grad\(",
    "autocast": "autocast|auto_cast",
    "static": "to_static|dy2static|transformed code",
}
FORM_SIGNS = {"out": r"\bout=", "in-place": r"\w_\(|[-+*/%&|^]= "}
SUBSCRIPTS = {"getitem": r"\w\[", "setitem": r"\] ?[-+*/]?= "}
NATIVE_FRAME = re.compile(r"^(?:#?\d{1,3} |frame #|File ).{0,500}", re.MULTILINE)


class Score(NamedTuple):
    """How well a bug fits a report. Each field counts for more than all those after it."""

    on_its_device: bool
    located: bool  # the error, or the call that raised it, names its operator
    named: bool  # some part of the report does
    evidence: float


def mentions(text: str, name: str) -> int:
    """`text` is in lower case."""
    return len(re.findall(rf"(?<![a-z]){re.escape(name.lower())}(?![a-z])", text))


def scores(report: Report, findings: Sequence[Bug]) -> dict[str, Score]:
    text = report.text[-MOST_CHARACTERS:].lower()
    scored: dict[str, Score | None] = {}
    if report.died or "::" in str(report.type):  # an exception of C++ ends the process
        frames = "\n".join(NATIVE_FRAME.findall(report.text[-MOST_CHARACTERS:]))
        scored |= {bug.id: _of_crash(bug, report, frames) for bug in findings if bug.outcome == "crash"}
    if not report.died:
        message = report.message if report.message is not None else re.sub(r"^\W+", "", first_line(report.text))
        words = gist(message)
        alike = [bug for bug in findings if bug.outcome == "exception" and _begins_alike(words, gist(bug.clues.text))]
        scored |= {bug.id: _of_exception(bug, report, message, text) for bug in alike}
    return {name: score for name, score in scored.items() if score}


def _begins_alike(ours: list[str], theirs: list[str]) -> bool:
    """A message is often pasted without its end, or with the next line joined to it."""
    common = min(len(ours), len(theirs))
    return ours == theirs or (common >= 6 and ours[:common] == theirs[:common])


def _of_exception(bug: Bug, report: Report, message: str, text: str) -> Score | None:
    clues, place, own = bug.clues, report.place, message[:MOST_TEXT]
    in_message = _names(bug, f"{own} {report.operator or ''}".lower())
    named = in_message or _is_called(bug, report)
    in_mode = bug.mode == "eager" or bool(re.search(MODE_SIGNS[bug.mode], text))
    same_dtypes = _dtypes(own) == _dtypes(clues.text)
    in_form = bool(re.search(FORM_SIGNS.get(clues.form, ""), f"{place.line}\n{place.inside}"))
    if place.known and place.backward != clues.backward and not (place.backward and bug.mode == "double-backward"):
        return None
    if not clues.text:  # a bare assertion, of which only the line tells
        likely = named and "is_contiguous" in report.context
    elif INTERNAL.search(clues.text) and INTERNAL.search(message):
        likely = _is_same_assertion(own, clues.text)
    elif bug.mode == "double-backward" and place.backward:
        likely = (in_mode or clues.backward) and (same_dtypes or named)
    elif clues.backward:
        likely = place.backward or bool(OF_BACKWARD.search(own))
        likely &= same_dtypes or named
    else:
        likely = (named or _names_mode(bug, own)) and in_mode and same_dtypes and (in_form or not place.known)
    if not likely:
        return None
    agreements = [own.strip() == clues.text, same_dtypes, in_mode, in_form, _names(bug, text), bug.id in text]
    evidence = sum(agreements) + 0.5 * (in_mode and bug.mode != "eager")
    return Score(report.device in (None, *bug.devices), named, named, evidence)


def _is_same_assertion(ours: str, theirs: str) -> bool:
    """Many begin alike, so all the words count but the last, which may be cut. Where they are few, so does the file."""
    files = [SOURCE_FILE.findall(each)[:1] for each in (ours, theirs)]
    words = list(zip(gist(ours, MOST_TEXT)[:-1], gist(theirs, MOST_TEXT)[:-1], strict=False))
    return (len(words) >= TELLING_WORDS or files[0] == files[1] or not all(files)) and all(
        one == other for one, other in words
    )


def _of_crash(bug: Bug, report: Report, frames: str) -> Score | None:
    """Only by a native stack, or the frames that Python prints as it dies."""
    name = re.escape(bug.op.rpartition(".")[2].replace("_", ""))
    named = re.search(
        rf"(::(from|to)?|eagerapi| in ){name}(raw|grad|backward|kernel|adfunc|out|cpu|cuda)*\b",
        frames.replace("_", ""),
        re.I,
    )
    if (
        not named
        or (report.signal == "SIGFPE") != ("SIGFPE" in bug.clues.text)
        or (report.type and "ABRT" not in bug.clues.text)
    ):
        return None
    agreements = [bug.clues.backward == bool(OF_BACKWARD.search(frames)), str(report.signal) in bug.clues.text]
    return Score(report.device in (None, *bug.devices), True, True, sum(agreements))


def _names(bug: Bug, text: str) -> bool:
    return bool(mentions(text, bug.op.rpartition(".")[2]))


def _names_mode(bug: Bug, message: str) -> bool:
    return bug.mode != "eager" and bool(re.search(MODE_SIGNS[bug.mode], message))


def _is_called(bug: Bug, report: Report) -> bool:
    place = report.place
    if bug.op in SUBSCRIPTS and re.search(SUBSCRIPTS[bug.op], place.line):
        return True
    if place.calls and [place.calls[0].rstrip("_")] == list(bug.clues.calls[:1]):
        return True
    return _names(bug, " ".join([*place.calls, place.inside]).lower())


def _dtypes(message: str) -> list[str]:
    return [found[0].lower() for found in DTYPE_NAMES.finditer(message[:120])]
