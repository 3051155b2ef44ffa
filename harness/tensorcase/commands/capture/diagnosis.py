"""What `capture` says of the call that failed: where it was made, its operands, and the one at fault."""

import signal
from typing import Any

from tensorcase.commands.capture.faults import Fault
from tensorcase.commands.capture.observer import Ending
from tensorcase.commands.capture.reducer import Reduced
from tensorcase.model.events import PROGRAM
from tensorcase.model.recorded_call import ArrayOrigin, CallError
from tensorcase.recorder.launch import Launch
from tensorcase.report import terminal
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall
from tensorcase.text import excerpt, printable


def tell(launch: Launch, call: NamedCall, reduced: Reduced | None, ending: Ending) -> dict[str, Any]:
    """Gives the same for the results file."""
    failed, place = ending.call, call.record.place
    assert failed is not None
    fault = reduced.fault if reduced else None
    stage = "backward" if calls.GRADIENT in call.operands or failed.in_backward else "forward"
    test = ending.raised and ending.raised.test
    lines = [_headline(launch, call, failed.error, stage, ending.status)]
    if place.library:
        lines.append(f"  through {launch.quote(*place.library)[0]}")
    if test:
        lines.append(f"  in the test {test}")
    if ending.raised and ending.raised.where != PROGRAM:
        lines.append(f"  in {ending.raised.where}")
    message = reduced.result.message if reduced else f"{failed.error.type}: {failed.error.text}" if failed.error else ""
    lines += [*excerpt(message, 3), "", f"    {calls.spelling(call)}", ""]
    operands = [
        {
            "name": name,
            "dtype": each.dtype,
            "shape": each.shape,
            "strides": each.strides,
            "at_fault": bool(fault and fault.operand == name),
        }
        for name, each in call.operands.items()
    ]
    rows = [
        [name, each.dtype, str(tuple(each.shape)), str(tuple(each.strides)) if each.strides else "", mark]
        for name, each in call.operands.items()
        for mark in ["at fault" if fault and fault.operand == name else ""]
    ]
    lines += terminal.grid(list(zip(["operand", "dtype", "shape", "strides", ""], *rows, strict=True)))
    origin = getattr(call.operands[fault.operand], f"{fault.aspect}_origin", None) if fault else None
    if fault:
        lines += ["", fault.remedy, *_origin(launch, fault, origin)]
    print(printable("\n".join(lines)))
    return {
        "op": call.op,
        "stage": stage,
        "call": launch.locate(*place.line) if place.line else None,
        "test": test,
        "operands": operands,
        "origin": launch.locate(*origin.line) if origin else None,
    }


def _headline(launch: Launch, call: NamedCall, error: CallError | None, stage: str, status: int) -> str:
    line = call.record.place.line
    place = f", called at {launch.quote(*line)[0]}" if line else ""
    if error:
        return f"{call.op} fails in {stage}{place}"
    is_signal = status - 128 in set(signal.Signals)
    how = f"of {signal.Signals(status - 128).name}" if is_signal else f"with status {status}"
    return f"The process died {how}. The last call was {call.op}, in {stage}{place}"


def _origin(launch: Launch, fault: Fault, origin: ArrayOrigin | None) -> list[str]:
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
