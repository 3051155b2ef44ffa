"""Import a user's file of operators before the sweep begins, and check that each name in its declarations exists."""

from __future__ import annotations

import builtins
import difflib
import os
from typing import Any, Sequence

import numpy as np

from ..frameworks import Adapter
from ..model import names
from ..model.program import Description
from ..runtime.worker import child, health, private_texts
from ..runtime.worker.exceptions import clip
from ..runtime.worker.pipes import Reporter
from . import clock, spelling


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    ending = child.run(probe, adapter, request)
    if not ending.records:
        return {"error": f"its import {ending.describe(request['timeout'])}\n{ending.early_output}"}
    report = ending.records[0]
    if adapter.forkable and report.get("survives_fork"):  # each child then starts with it, however slow its import
        for description in request["operators"].values():
            spelling.users_module(Description(*description).importer)
    return report


def probe(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    adapter.load()
    operators = {name: Description(*description) for name, description in request["operators"].items()}
    before = clock.threads()
    try:
        modules = {name: spelling.users_module(each.importer) for name, each in operators.items()}
    except BaseException as error:
        lines = private_texts.traceback_of(error)
        if isinstance(error, FileNotFoundError):
            lines.append("The file is imported in an empty folder. Open its data by a full path, or from `__file__`.")
        reporter.finish({"error": clip("".join(line for line in lines if not _is_machinery(line)))})
        return
    at_hand = spelling.namespace(adapter.emitter())
    misspelt = [
        [name, field, problem]
        for name, operator in operators.items()
        for field, text in {**operator.forms, "numpy": operator.numpy or "None"}.items()
        for problem in _misspelt(text, operator.arguments, {**at_hand, **vars(modules[name])})
    ]
    survives = adapter.forkable and clock.threads() == before and health.computes_in_a_fork(adapter)
    reporter.finish({"misspelt": misspelt, "survives_fork": survives})


def _is_machinery(line: str) -> bool:
    return line.lstrip().startswith(('File "<', f'File "{os.path.dirname(__file__)}'))


def _misspelt(text: str, arguments: Sequence[str], defined: dict[str, Any]) -> list[str]:
    """A framework's attributes are left to the checks, since a release may simply lack one."""
    known = [*defined, *arguments, "device", "out", *dir(builtins)]
    wrong = [("", name, known) for name in sorted(names.free(text, known))]
    for owner in (name for name in names.free(text, arguments) if defined.get(name) is np):
        wrong += [(f"{owner}.", name, dir(np)) for name in names.attributes(text, owner) if not hasattr(np, name)]
    return [
        f"{prefix}{name} is not defined."
        + "".join(f" Did you mean {prefix}{close}?" for close in difflib.get_close_matches(name, choices, n=1))
        for prefix, name, choices in wrong
    ]
