"""Import in the worker what a script is going to, so that its next forks need not."""

from __future__ import annotations

import gc
import importlib
import os
from contextlib import suppress

from ...frameworks import Adapter
from ...model.case_messages import Warm, Warmed
from ...model.messages import Limits


def run(adapter: Adapter, request: Warm, limits: Limits) -> Warmed:
    if adapter.forkable and adapter.device == "cpu":  # an import may start the GPU, which no fork could then use
        for name in adapter.kernel_cache_variables:
            os.environ.setdefault(name, os.path.join(os.getcwd(), name.lower()))
        adapter.prepare_for_sweep(0)
        for name in request.modules:
            with suppress(Exception, SystemExit):  # it was only tried, or is the script's own
                importlib.import_module(name)
        gc.freeze()
    return Warmed()
