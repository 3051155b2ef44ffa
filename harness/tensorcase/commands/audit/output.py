"""An audit's results, for the terminal and for `--json`."""

import math
import textwrap
from collections.abc import Iterator, Mapping

from tensorcase.commands.audit.alarms import Affected
from tensorcase.commands.audit.auditor import Auditor
from tensorcase.commands.audit.ledger import BACKWARD, FORWARD, Ledger
from tensorcase.commands.audit.subject import name_of
from tensorcase.engine.rules import RULES
from tensorcase.model import real_layouts
from tensorcase.model.events import Accident
from tensorcase.model.finding import NO_WORKAROUND
from tensorcase.model.recorded_call import CallSite
from tensorcase.model.samples import SECOND
from tensorcase.model.wording import off_by
from tensorcase.recorder.launch import Launch
from tensorcase.report.documents import AuditFinding, AuditResults, AuditWarning, PlaceEntry, UncheckedEntry
from tensorcase.search import calls
from tensorcase.text import WIDTH, counted

MOST_PLACES = 4
MOST_NAMED = 12
MAIN = "main"  # the process that was started
# What a wrong answer was held to, and what then avoids it, by rule.
HELD_TO = {
    "contiguous": ("the same call on contiguous copies", "Use contiguous copies of its operands and its gradient."),
    "wider": ("the same call in float64", "Make the call in a wider dtype."),
    "form": ("the plainest way to make the same call", ""),
    "numpy": ("an independent reference", ""),
    "float64": ("an independent reference", ""),
    "differences": ("finite differences", ""),
    "cpu": ("the same call on the CPU", "Make the call on the CPU."),
    "mode-values": ("the same code run eagerly", "Run it without the compiler."),
}


def describe(
    auditor: Auditor, launch: Launch, scripts: Mapping[int, str], remark: str, *, saves: bool
) -> Iterator[str]:
    """Yield the lines for the terminal. `scripts` has the path of each saved script, by its finding's number."""
    ledger = auditor.ledger
    for number, affected in enumerate(auditor.affected):
        yield from ["", *_finding(affected, launch)]
        if number in scripts:
            yield from _wrap(f"Script: {scripts[number]}")
        elif affected.shrunk and affected.needs_real_values:
            yield from _wrap(
                "Its script holds some of your values, so it is written only with --save and --save-values."
            )
    if not saves and any(not each.needs_real_values for each in auditor.affected):
        yield from ["", "With --save DIR, each finding's script is written there."]
    for each in ledger.warnings:
        yield from ["", *_wrap(f"Warning, at step {each.step}: {each.message}.", ""), *_place(each.place, launch)]
    yield from _not_checked(ledger)
    yield from ["", *([remark] if remark else [])]
    totals = f"{counted(len(auditor.affected), 'finding')}, {counted(len(ledger.warnings), 'warning')}"
    yield f"{math.floor(100 * ledger.share)}% of {counted(ledger.computing, 'computing call')} judged: {totals}."


def _not_checked(ledger: Ledger) -> Iterator[str]:
    unchecked = ledger.unchecked()
    if unchecked or ledger.unseen:
        yield from ["", "Not checked:"]
    for reason, ops in unchecked.items():
        more = f" and {len(ops) - MOST_NAMED} more" if len(ops) > MOST_NAMED else ""
        yield from _wrap(f"{', '.join(sorted(ops)[:MOST_NAMED])}{more}: {reason}".removeprefix(": "))
    for what in ledger.unseen:
        yield from _wrap(what)


def _stage(affected: Affected) -> str:
    return BACKWARD if affected.failure.is_backward else FORWARD


def _sentences(affected: Affected) -> Iterator[str]:
    """Yield what is wrong. A number of the program's own is never among the words."""
    failure, shrunk = affected.failure, affected.shrunk
    errors = [f"{_answer(name)} is {off_by(error)}" for name, error in list(affected.errors.items())[:MOST_PLACES]]
    held_to = HELD_TO.get(failure.rule, [""])[0]
    if errors or held_to:
        wrongness = ", ".join(errors) or f"{_answer(failure.target)} is wrong"
        yield f"{wrongness}, against {held_to}." if held_to else f"{wrongness}."
    elif not shrunk or affected.needs_real_values:
        is_a_comparison = failure.rule in RULES and RULES[failure.rule].wording
        yield f"{failure.target} {'is wrong' if is_a_comparison else failure.text}."
    if shrunk and not affected.needs_real_values:
        yield f"At its smallest, {shrunk.message}."
    elif shrunk:
        yield "Made-up values do not show it."


def _answer(name: str) -> str:
    """Return an answer's name. Compiled code's gradients have none that a user would know."""
    if name.startswith(SECOND):
        return f"the second derivative in {name.removeprefix(SECOND).removesuffix('.grad')}"
    return "a gradient" if " " in name else name


def _workaround(affected: Affected) -> str:
    """Return what avoids a finding. Where it needs the real values, a smaller shape has only left those out."""
    shrunk = affected.shrunk
    if shrunk and not (affected.needs_real_values and {each.kind for each in shrunk.cause} <= {"shape", "long"}):
        return shrunk.workaround
    return HELD_TO.get(affected.failure.rule, ["", ""])[1] or NO_WORKAROUND


def _operands(affected: Affected) -> Iterator[str]:
    """Yield each real operand's dtype and shape, with its strides if it is not contiguous."""
    for name, each in list(affected.call.operands.items())[:MOST_PLACES]:
        strides = f" with strides {tuple(each.strides or ())}" if real_layouts.has_own_layout(each) else ""
        yield f"{name} is {each.dtype} of shape {tuple(each.shape)}{strides}"


def _finding(affected: Affected, launch: Launch) -> Iterator[str]:
    call, known = affected.call, affected.known
    first, *others = affected.places or [call.place]
    yield f"{name_of(call)} is wrong in {_stage(affected)}" + (f", at step {affected.step}" if affected.step else "")
    yield from _place(first, launch)
    for each in others[:MOST_PLACES]:
        yield f"  also at {_where(each, launch)}"
    if len(others) > MOST_PLACES:
        yield f"  and at {counted(len(others) - MOST_PLACES, 'more place')}"
    if not (call.compiled or call.source):
        yield from _wrap(f"Call: {calls.spelling(calls.from_record(call))}")
    if call.operands:
        yield from _wrap(f"Operands: {'; '.join(_operands(affected))}")
    for sentence in _sentences(affected):
        yield from _wrap(sentence)
    if _workaround(affected) != NO_WORKAROUND:
        yield from _wrap(f"Workaround: {_workaround(affected)}")
    if known:
        free = f"Free of it: {', '.join(known.free)}." if known.free else "No recorded release is free of it."
        yield from _wrap(f"Known: {known.id}. {free} {known.report or ''}")
    elif not call.custom:
        yield from _wrap("No known case or finding matches.")


def _where(place: CallSite, launch: Launch) -> str:
    parts = [launch.quote(*place.line)[0] if place.line else "no line of the program"]
    if place.layer:  # one in brackets has a class, and no path
        parts.append(
            f"in a layer of the class {place.layer[1:-1]}" if place.layer.startswith("(") else f"in layer {place.layer}"
        )
    if place.process not in ("", MAIN):
        parts.append(f"in {place.process}")
    return ", ".join(parts)


def _place(place: CallSite, launch: Launch) -> Iterator[str]:
    yield f"  at {_where(place, launch)}"
    if place.line and (code := launch.quote(*place.line)[1]):
        yield f"      {code}"
    if place.library:
        yield f"  through {place.library}"


def _wrap(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def results(auditor: Auditor, scripts: Mapping[int, str]) -> AuditResults:
    """Return the results file's document. `scripts` has the path of each saved script, by its finding's number."""
    ledger = auditor.ledger
    by_reason = ledger.unchecked().items()
    unchecked = [UncheckedEntry(op or None, reason, kinds) for reason, ops in by_reason for op, kinds in ops.items()]
    unseen = [UncheckedEntry(op=None, reason=what, kinds=None) for what in ledger.unseen]
    return AuditResults(
        calls=ledger.calls,
        checked=ledger.checked,
        share_checked=ledger.share,
        stopped=ledger.stopped,
        findings=[_finding_entry(each, scripts.get(number)) for number, each in enumerate(auditor.affected)],
        warnings=[_warning_entry(each) for each in ledger.warnings],
        unchecked=[*unchecked, *unseen],
    )


def _place_entry(place: CallSite) -> PlaceEntry:
    file, line = place.line or (None, None)
    library = str(place.library) if place.library else None
    return PlaceEntry(file=file, line=line, library=library, layer=place.layer, process=place.process)


def _warning_entry(accident: Accident) -> AuditWarning:
    place = _place_entry(accident.place)
    return AuditWarning(
        kind=accident.kind,
        op=accident.op,
        file=place.file,
        line=place.line,
        library=place.library,
        layer=place.layer,
        process=place.process,
        step=accident.step,
        message=accident.message,
    )


def _finding_entry(affected: Affected, script: str | None) -> AuditFinding:
    known, places = affected.known, [_place_entry(each) for each in affected.places or [affected.call.place]]
    return AuditFinding(
        op=name_of(affected.call),
        stage=_stage(affected),
        file=places[0].file,
        line=places[0].line,
        library=places[0].library,
        layer=places[0].layer,
        process=places[0].process,
        step=affected.step,
        message=" ".join(_sentences(affected)).removesuffix("."),
        errors={answer: float(error) for answer, error in affected.errors.items()},
        known=known.id if known else None,
        free=known.free if known else [],
        workaround=_workaround(affected),
        script=script,
        places=places,
    )
