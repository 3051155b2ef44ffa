"""What a check that passed says of its example: what was compared besides its results, and what could not be."""

from collections.abc import Iterator, Mapping, Sequence

from tensorcase.commands.check.arguments import ExampleCall
from tensorcase.engine.overflow import WIDEST
from tensorcase.engine.results import NONE
from tensorcase.model.behaviour import Widening

MOST_NAMES = 6
WITHOUT_NUMBERS = (NONE, "a str", "a bytes", "a dtype", "a device", "a type", "a function", "a method")
OF_WIDENING = {
    "wraps": f"with {{}} in {WIDEST} it gives another answer: its own wraps around, where the true one does not fit",
    "by-dtype": f"with {{}} in {WIDEST} it gives another answer, which was taken to be by design",
    "refused": f"it does not take {{}} in {WIDEST} alike, so it was not checked for integers that wrap around",
}


def of_state(state: Mapping[str, Sequence[str]], unsteady: Sequence[str]) -> Iterator[str]:
    """Yield the notes on the module's state that the call writes to."""
    if paths := [path for each in state.values() for path in each]:
        yield f"it writes to its module's {_listed(paths)}, which was compared as a result"
    if unsteady:
        yield f"equal calls write other values to its module's {_listed(unsteady)}, which was not compared"


def of_unread(unread: Mapping[str, str]) -> Iterator[str]:
    """Yield a note on the results that could not be compared."""
    if hidden := [f"{name} is {kind}" for name, kind in unread.items() if kind not in WITHOUT_NUMBERS]:
        yield f"it gives what shows no tensor or number, and was not compared: {_listed(hidden)}"


def of_widening(widening: Widening | None, call: ExampleCall) -> Iterator[str]:
    """Yield a note on what the call does with its integers widened, unless it gives the same.

    An index in int32 that may not be in int64 gets none, since it is listed among the refusals.
    """
    if widening is None or widening.outcome == "same":
        return
    if widening.outcome != "refused" or any(call.examples[name].dtype != "int32" for name in widening.operands):
        yield OF_WIDENING[widening.outcome].format(_listed(widening.operands))


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more
