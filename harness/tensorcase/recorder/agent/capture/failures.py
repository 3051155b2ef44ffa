"""What an exception tells by itself: whether an operator can have raised it, and what watching has to look out for."""

from __future__ import annotations

import dis
import itertools
import re
import traceback
from types import FrameType, TracebackType
from typing import Sequence

from .... import frameworks
from ....frameworks.hooks import Hooks
from ....model.events import Uncaught
from ....model.source_files import is_ours
from ....runtime.worker.exceptions import clip

NOT_A_TENSORS = (OSError, ImportError, SyntaxError, NameError, KeyError, AttributeError, MemoryError)
BACKWARD = ("backward", "grad")
OPTIMIZERS = tuple(f"{name}.optim" for name in frameworks.NAMES)
WORKER_DIED = re.compile(r"signal|unexpectedly|abruptly")


def chain(error: BaseException) -> list[BaseException]:
    """Return an exception, followed by each that it was raised from or during."""
    links: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in links:
        links.append(link)
        link = link.__cause__ or link.__context__
    return links


def describe(error: BaseException, imported: Sequence[type[Hooks]]) -> Uncaught:
    """Describe an exception, with what it suggests that a second run should look out for."""
    names = {step.tb_frame.f_code.co_name for link in chain(error) for step in _steps(link)}
    shown = next((step for step in _steps(error) if not _launches(step)), None)
    is_passed_on = any(each.passed_on and str(error).startswith(each.passed_on) for each in imported)
    return Uncaught(
        kind=type(error).__name__,
        text=clip(str(error)),
        traceback=clip("".join(traceback.format_exception(type(error), error, shown))),
        not_a_tensors=isinstance(error, NOT_A_TENSORS) and not is_passed_on,
        deliberate=all(map(_is_deliberate, chain(error))),
        # A compiler, which has exceptions of its own, tries the backward pass while it compiles the forward one.
        backward=not names.isdisjoint(BACKWARD) or type(error).__module__ != "builtins",
        optimizer=any(map(_ends_in_an_optimizer, chain(error))),
        crash=bool(WORKER_DIED.search(str(error))),
    )


def is_an_optimizers(frame: FrameType) -> bool:
    """Whether a frame runs the code of a framework's optimizer."""
    return str(frame.f_globals.get("__name__")).startswith(OPTIMIZERS)


def _steps(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _package(step: TracebackType) -> str:
    return str(step.tb_frame.f_globals.get("__name__")).partition(".")[0]


def _launches(step: TracebackType) -> bool:
    """Whether a step of a traceback only starts the program or its test, and so is not worth showing."""
    return is_ours(step.tb_frame.f_code.co_filename) or _package(step) in ("runpy", "_pytest", "pluggy")


def _ends_in_an_optimizer(error: BaseException) -> bool:
    """Whether an optimizer's own code raised it, and not a closure that the optimizer called."""
    innermost = itertools.takewhile(lambda step: _package(step) in frameworks.NAMES, reversed(_steps(error)))
    return any(is_an_optimizers(step.tb_frame) for step in innermost)


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` or an `assert` of the program's own, or of a library's, raised it."""
    steps = [step for step in _steps(error) if _package(step) != "numpy"]
    if not steps or steps[-1].tb_next or any(_package(step) in frameworks.NAMES for step in steps):
        return False
    return dis.opname[steps[-1].tb_frame.f_code.co_code[steps[-1].tb_lasti]] == "RAISE_VARARGS"
