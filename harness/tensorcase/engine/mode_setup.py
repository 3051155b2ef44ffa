"""Get a worker ready for a mode."""

from __future__ import annotations

import os
import threading
import traceback
from typing import Any

from ..frameworks import Adapter
from ..frameworks.mode_support import WrappedCall
from ..model.modes import SECOND
from ..runtime.worker import child
from ..runtime.worker.pipes import Reporter
from .mode_lines import settle
from .spelling import namespace
from .transcript import Transcript


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    """Whether this release has the mode. If it has, a small call must work in it, or no refusal could be believed."""
    support = adapter.emitter_class.modes[request["mode"]]
    if adapter.forkable:
        adapter.prepare_for_sweep(request["share"])
    in_worker = support.warms and adapter.forkable and adapter.device == "cpu"
    if in_worker:  # Dynamo starts CUDA wherever there is a GPU, and no fork of this worker could then compile
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    ending = child.run(probe, adapter, {**request, "tries": not in_worker})
    if not ending.records:
        return {"error": f"a first call {ending.describe(request['timeout'])}\n{ending.early_output}"}
    if not (in_worker and ending.records[0].get("present")):
        return ending.records[0]
    # With a gradient, the compiler would start autograd's threads, and no later fork could run a backward pass.
    report = _tried(adapter, request["mode"], grad=False)
    pools = [each.name for each in threading.enumerate() if each.name.startswith("ThreadPool")]
    return {"error": f"it started {pools[0]}, which a fork would wait for in vain"} if pools else report


def probe(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    adapter.load()
    emitter = adapter.emitter()
    support = emitter.modes[request["mode"]]
    present = (support.on_cpu or adapter.device != "cpu") and bool(eval(support.present, namespace(emitter)))
    reporter.finish(_tried(adapter, request["mode"]) if present and request["tries"] else {"present": present})


def _tried(adapter: Adapter, mode: str, *, grad: bool = True) -> dict[str, Any]:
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
        return {"error": traceback.format_exc()}
    return {"present": True}
