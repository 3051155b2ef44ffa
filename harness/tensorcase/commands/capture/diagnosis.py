"""What `capture` says of the call that failed: where it was made, its operands, and the one at fault."""

import signal
from collections.abc import Sequence

from tensorcase.commands.capture.faults import Fault
from tensorcase.commands.capture.observer import RunEnding
from tensorcase.commands.capture.reducer import Reduced
from tensorcase.model.events import PROGRAM
from tensorcase.model.recorded_call import ArrayOrigin, CallError
from tensorcase.recorder.launch import Launch
from tensorcase.report import terminal
from tensorcase.report.documents import CaptureResults, OperandEntry
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall
from tensorcase.text import excerpt, printable


def tell(launch: Launch, call: NamedCall, reduced: Reduced | None, ending: RunEnding) -> CaptureResults:
    """Print the diagnosis of the call that failed, and return the same for the results file."""
    failed, place = ending.call, call.record.place
    assert failed is not None
    fault = reduced.fault if reduced else None
    origin = _origin_of(fault, call) if fault else None
    stage = "backward" if calls.GRADIENT in call.operands or failed.in_backward else "forward"
    test = ending.raised.test if ending.raised else None
    operands = [
        OperandEntry(name, each.dtype, each.shape, each.strides, at_fault=bool(fault and fault.operand == name))
        for name, each in call.operands.items()
    ]

    lines = [_headline(launch, call, failed.error, stage, ending.status)]
    if place.library:
        lines.append(f"  through {launch.quote(*place.library)[0]}")
    if test:
        lines.append(f"  in the test {test}")
    if ending.raised and ending.raised.where != PROGRAM:
        lines.append(f"  in {ending.raised.where}")
    lines += excerpt(_message(reduced, failed.error), 3)
    lines += ["", f"    {calls.spelling(call)}", "", *_table(operands)]
    if fault:
        lines += ["", fault.remedy, *_origin_lines(launch, fault, origin)]
    print(printable("\n".join(lines)))

    return CaptureResults(
        op=call.op,
        stage=stage,
        call=launch.locate(*place.line) if place.line else None,
        test=test,
        operands=operands,
        origin=launch.locate(*origin.line) if origin else None,
    )


def lacks_origin(reduced: Reduced) -> bool:
    """Whether a dtype or a layout is at fault, and where the operand took it cannot be told."""
    return reduced.fault.aspect in ("dtype", "layout") and not _origin_of(reduced.fault, reduced.call)


def _origin_of(fault: Fault, call: NamedCall) -> ArrayOrigin | None:
    """Return where the operand at fault took its dtype or its layout. Shapes and values are not followed."""
    operand = call.operands[fault.operand]
    return {"dtype": operand.dtype_origin, "layout": operand.layout_origin}.get(fault.aspect)


def _message(reduced: Reduced | None, error: CallError | None) -> str:
    """Return the case's error if there is a case, unless its values stand in for the program's."""
    if reduced and not (error and reduced.fault.aspect == "values"):
        return reduced.result.message
    return f"{error.type}: {error.text}" if error else ""


def _table(operands: Sequence[OperandEntry]) -> list[str]:
    rows = [["operand", "dtype", "shape", "strides", ""]]
    for each in operands:
        strides = str(tuple(each.strides)) if each.strides else ""
        rows.append([each.name, each.dtype, str(tuple(each.shape)), strides, "at fault" if each.at_fault else ""])
    return terminal.grid(list(zip(*rows, strict=True)))


def _headline(launch: Launch, call: NamedCall, error: CallError | None, stage: str, status: int) -> str:
    line = call.record.place.line
    place = f", called at {launch.quote(*line)[0]}" if line else ""
    if error:
        return f"{call.op} fails in {stage}{place}"
    is_signal = status - 128 in set(signal.Signals)
    how = f"of {signal.Signals(status - 128).name}" if is_signal else f"with status {status}"
    return f"The process died {how}. The last call was {call.op}, in {stage}{place}"


def _origin_lines(launch: Launch, fault: Fault, origin: ArrayOrigin | None) -> list[str]:
    if fault.aspect == "values":
        return []
    if not origin:
        return [f"Where {fault.operand} took its {fault.aspect} cannot be told."]
    line, user, autocast = origin
    place, code = launch.quote(*line)
    lines = [f"{fault.operand} last took its {fault.aspect}{', from autocast,' if autocast else ''} at {place}"]
    lines.append(f"    {code}")
    if user:
        place, code = launch.quote(*user)
        lines += [f"which was reached from {place}", f"    {code}"]
    return lines
