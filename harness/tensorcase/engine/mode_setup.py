"""Get a worker ready for a mode."""

from __future__ import annotations

import os
import threading
import traceback

from ..frameworks import Adapter
from ..frameworks.mode_support import WrappedCall
from ..model.engine_messages import ModePresence, PrepareMode
from ..model.messages import Error, Limits
from ..model.modes import SECOND
from ..runtime.worker import child
from ..runtime.worker.pipes import Reporter
from .mode_lines import settle
from .spelling import namespace
from .transcript import Transcript


def run(adapter: Adapter, request: PrepareMode, limits: Limits) -> ModePresence | Error:
    """Whether this release has the mode. If it has, a small call must work in it, or no refusal could be believed."""
    support = adapter.emitter_class.modes[request.mode]
    if adapter.forkable:
        adapter.prepare_for_sweep(request.share)
    in_worker = support.warms and adapter.forkable and adapter.device == "cpu"
    if in_worker:  # Dynamo starts CUDA wherever there is a GPU, and no fork of this worker could then compile
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    ending = child.run(probe if in_worker else probe_and_try, adapter, request, limits)
    if not ending.reports:
        return ending.error("a first call {}", limits)
    found = ending.reports[0]
    if not (in_worker and isinstance(found, ModePresence) and found.present):
        return found
    # With a gradient, the compiler would start autograd's threads, and no later fork could run a backward pass.
    report = _tried(adapter, request.mode, grad=False)
    pools = [each.name for each in threading.enumerate() if each.name.startswith("ThreadPool")]
    return Error(f"it started {pools[0]}, which a fork would wait for in vain") if pools else report


def probe(adapter: Adapter, request: PrepareMode, limits: Limits, reporter: Reporter[ModePresence | Error]) -> None:
    """The child's task where the worker itself will make the first call."""
    reporter.finish(ModePresence(_is_present(adapter, request.mode)))


def probe_and_try(
    adapter: Adapter, request: PrepareMode, limits: Limits, reporter: Reporter[ModePresence | Error]
) -> None:
    reporter.finish(
        _tried(adapter, request.mode) if _is_present(adapter, request.mode) else ModePresence(present=False)
    )


def _is_present(adapter: Adapter, mode: str) -> bool:
    adapter.load()
    emitter = adapter.emitter()
    support = emitter.modes[mode]
    return (support.on_cpu or adapter.device != "cpu") and bool(eval(support.present, namespace(emitter)))


def _tried(adapter: Adapter, mode: str, *, grad: bool = True) -> ModePresence | Error:
    emitter = adapter.emitter()
    script, tensor = Transcript(namespace(emitter)), emitter.tensor("[1.0, 2.0]", "float32", (2,), adapter.device)
    lines = [
        f"x = x{SECOND} = {tensor}",
        *(emitter.require_grad("x") if grad else ()),
        "def call(x):\n    return x * x",
    ]
    try:
        settle(emitter.modes[mode].settings)
        call = WrappedCall(["x"], ["x"], {"x": f"x{SECOND}"}, "", adapter.device)
        for line in [*lines, *emitter.modes[mode].lines(call)]:
            script.add(line)
    except Exception:
        return Error(traceback.format_exc())
    return ModePresence(present=True)
