"""An audit's results, for the terminal and for `--json`."""

import textwrap
from collections.abc import Iterator, Mapping

from tensorcase.commands.audit.alarms import Affected
from tensorcase.commands.audit.auditor import Auditor
from tensorcase.model.events import Accident
from tensorcase.model.recorded_call import CallSite
from tensorcase.model.wording import off_by
from tensorcase.recorder.launch import Launch
from tensorcase.report.documents import AuditFinding, AuditResults, AuditWarning, PlaceEntry, UncheckedEntry
from tensorcase.search import calls
from tensorcase.text import WIDTH, counted

MOST_PLACES = 4
MOST_NAMED = 12


def _stage(affected: Affected) -> str:
    return "backward" if affected.finding.failure.is_backward else "forward"


def _how_wrong(affected: Affected) -> str:
    return ", ".join(f"{name} is {off_by(error)}" for name, error in list(affected.errors.items())[:MOST_PLACES])


def describe(auditor: Auditor, launch: Launch, scripts: Mapping[int, str]) -> Iterator[str]:
    """Yield the lines for the terminal. `scripts` has the path of each saved script, by its finding's number."""
    for number, affected in enumerate(auditor.affected):
        yield from ["", *_finding(affected, launch)]
        if number in scripts:
            yield from _wrap(f"Script: {scripts[number]}")
    if auditor.affected and not scripts:
        yield from ["", "With --save DIR, each finding's script is written there."]
    for each in auditor.accidents:
        yield from ["", *_wrap(f"Warning: {each.message}.", ""), *_place(each.place, launch)]
    if auditor.unchecked or auditor.unseen:
        yield from ["", "Not checked:"]
    for reason, ops in auditor.unchecked.items():
        more = f" and {len(ops) - MOST_NAMED} more" if len(ops) > MOST_NAMED else ""
        yield from _wrap(f"{', '.join(sorted(ops)[:MOST_NAMED])}{more}: {reason}")
    for what in auditor.unseen:
        yield from _wrap(what)
    yield ""
    yield from _wrap(
        f"{counted(auditor.calls, 'call')} seen, {counted(auditor.checked, 'kind')} checked: "
        f"{counted(len(auditor.affected), 'finding')}, {counted(len(auditor.accidents), 'warning')}.",
        "",
    )


def _finding(affected: Affected, launch: Launch) -> Iterator[str]:
    subject, finding, known = affected.subject, affected.finding, affected.known
    first, *others = affected.places
    yield f"{subject.op} is wrong in {_stage(affected)}"
    yield from _place(first, launch)
    for each in others[:MOST_PLACES]:
        yield f"  also at {_where(each, launch)}"
    if len(others) > MOST_PLACES:
        yield f"  and at {counted(len(others) - MOST_PLACES, 'more place')}"
    yield from _wrap(f"Call: {calls.spelling(subject.call)}")
    if wrongness := _how_wrong(affected):
        yield from _wrap(f"{wrongness}.")
    yield from _wrap(f"At its smallest, {finding.message}.")
    yield from _wrap(f"Workaround: {finding.workaround}")
    if known:
        free = f"Free of it: {', '.join(known.free)}." if known.free else "No recorded release is free of it."
        yield from _wrap(f"Known: {known.id}. {free} {known.report or ''}")
    else:
        yield from _wrap("No known case or finding matches.")


def _where(place: CallSite, launch: Launch) -> str:
    line = launch.quote(*place.line)[0] if place.line else "no line of the program"
    if not place.layer:
        return line
    if place.layer.startswith("("):  # it has a class, and no path
        return f"{line}, in a {place.layer[1:-1]}"
    return f"{line}, in layer {place.layer}"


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
    unchecked = [
        UncheckedEntry(op, reason, kinds) for reason, ops in auditor.unchecked.items() for op, kinds in ops.items()
    ]
    unseen = [UncheckedEntry(op=None, reason=what, kinds=None) for what in auditor.unseen]
    return AuditResults(
        calls=auditor.calls,
        checked=auditor.checked,
        stopped=auditor.stopped,
        findings=[_finding_entry(each, scripts.get(number)) for number, each in enumerate(auditor.affected)],
        warnings=[_warning_entry(each) for each in auditor.accidents],
        unchecked=[*unchecked, *unseen],
    )


def _place_entry(place: CallSite) -> PlaceEntry:
    file, line = place.line or (None, None)
    return PlaceEntry(file=file, line=line, library=str(place.library) if place.library else None, layer=place.layer)


def _warning_entry(accident: Accident) -> AuditWarning:
    place = _place_entry(accident.place)
    return AuditWarning(
        op=accident.op,
        file=place.file,
        line=place.line,
        library=place.library,
        layer=place.layer,
        message=accident.message,
    )


def _finding_entry(affected: Affected, script: str | None) -> AuditFinding:
    finding, known = affected.finding, affected.known
    places = [_place_entry(each) for each in affected.places]
    wrongness = _how_wrong(affected)
    return AuditFinding(
        op=affected.subject.op,
        stage=_stage(affected),
        file=places[0].file,
        line=places[0].line,
        library=places[0].library,
        layer=places[0].layer,
        message=f"{wrongness}. At its smallest, {finding.message}" if wrongness else finding.message,
        errors={answer: float(error) for answer, error in affected.errors.items()},
        known=known.id if known else None,
        free=known.free if known else [],
        workaround=finding.workaround,
        script=script,
        places=places,
    )
