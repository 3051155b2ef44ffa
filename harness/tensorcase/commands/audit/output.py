"""An audit's results, for the terminal and for `--json`."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from tensorcase.commands.audit.alarms import Affected
from tensorcase.commands.audit.auditor import Auditor
from tensorcase.model.recorded_call import CallSite
from tensorcase.model.wording import off_by
from tensorcase.recorder.launch import Launch
from tensorcase.search import calls
from tensorcase.text import WIDTH, counted

MOST_PLACES = 4
MOST_NAMED = 12


def stage(affected: Affected) -> str:
    return "backward" if affected.finding.failure.is_backward else "forward"


def how_wrong(affected: Affected) -> str:
    return ", ".join(f"{name} is {off_by(error)}" for name, error in list(affected.errors.items())[:MOST_PLACES])


def describe(auditor: Auditor, launch: Launch, scripts: Mapping[int, str]) -> Iterator[str]:
    """`scripts` has the path of each saved one, by the finding's number."""
    for number, affected in enumerate(auditor.affected):
        yield from ["", *_finding(affected, launch), *_wrap(f"Script: {scripts[number]}" if number in scripts else "")]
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
    yield f"{subject.op} is wrong in {stage(affected)}"
    yield from _place(first, launch)
    for each in others[:MOST_PLACES]:
        yield f"  also at {_where(each, launch)}"
    if len(others) > MOST_PLACES:
        yield f"  and at {counted(len(others) - MOST_PLACES, 'more place')}"
    yield from _wrap(f"Call: {calls.spelling(subject.call)}")
    yield from _wrap(how_wrong(affected) and f"{how_wrong(affected)}.")
    yield from _wrap(f"At its smallest, {finding.message}.")
    yield from _wrap(f"Workaround: {finding.workaround}")
    if known:
        free = f"Free of it: {', '.join(known.free)}." if known.free else "No recorded release is free of it."
        yield from _wrap(f"Known: {known.id}. {free} {known.report or ''}")
    else:
        yield from _wrap("No known case or finding matches.")


def _where(place: CallSite, launch: Launch) -> str:
    line = launch.quote(*place.line)[0] if place.line else "no line of the program"
    layer = place.layer and (f"a {place.layer[1:-1]}" if place.layer.startswith("(") else f"layer {place.layer}")
    return f"{line}, in {layer}" if layer else line


def _place(place: CallSite, launch: Launch) -> Iterator[str]:
    yield f"  at {_where(place, launch)}"
    if place.line and (code := launch.quote(*place.line)[1]):
        yield f"      {code}"
    if place.library:
        yield f"  through {place.library}"


def _wrap(text: str, indent: str = "  ") -> list[str]:
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.wrap(text, WIDTH, initial_indent=indent, subsequent_indent="    ", **options)


def as_json(auditor: Auditor, scripts: Mapping[int, str]) -> dict[str, Any]:
    return {
        "calls": auditor.calls,
        "checked": auditor.checked,
        "stopped": auditor.stopped,
        "findings": [_finding_as_json(each, scripts.get(number)) for number, each in enumerate(auditor.affected)],
        "warnings": [
            {"op": each.op, **_place_as_json(each.place), "message": each.message} for each in auditor.accidents
        ],
        "unchecked": [
            *({"op": op, "reason": why, "kinds": n} for why, ops in auditor.unchecked.items() for op, n in ops.items()),
            *({"op": None, "reason": what, "kinds": None} for what in auditor.unseen),
        ],
    }


def _place_as_json(place: CallSite) -> dict[str, str | int | None]:
    file, line = place.line or (None, None)
    return {"file": file, "line": line, "library": str(place.library) if place.library else None, "layer": place.layer}


def _finding_as_json(affected: Affected, script: str | None) -> dict[str, Any]:
    known, wrongness = affected.known, how_wrong(affected)
    return {
        "op": affected.subject.op,
        "stage": stage(affected),
        **_place_as_json(affected.places[0]),
        "message": f"{wrongness}. At its smallest, {affected.finding.message}"
        if wrongness
        else affected.finding.message,
        "errors": affected.errors,
        "known": known and known.id,
        "free": known.free if known else [],
        "workaround": affected.finding.workaround,
        "script": script,
        "places": [_place_as_json(each) for each in affected.places],
    }
