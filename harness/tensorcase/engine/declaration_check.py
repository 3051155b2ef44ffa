"""Import a user's file of operators before the sweep begins, and check that each name in its declarations exists."""

from __future__ import annotations

import builtins
import difflib
import os
from typing import Any, Sequence

import numpy as np

from ..frameworks import Adapter
from ..model import names
from ..model.engine_messages import Loaded, LoadOperators, Misspelling
from ..model.messages import Error, Limits
from ..runtime.worker import child, health, private_texts
from ..runtime.worker.exceptions import clip
from ..runtime.worker.pipes import Reporter
from . import clock, spelling


def run(adapter: Adapter, request: LoadOperators, limits: Limits) -> Loaded | Error:
    """Import the file in a child, and then in the worker if a fork survives that."""
    ending = child.run(probe, adapter, request, limits)
    if not ending.reports:
        return ending.error("its import {}", limits)
    report = ending.reports[0]
    if isinstance(report, Loaded) and report.survives_fork:  # each child then starts with it, however slow its import
        for description in request.operators.values():
            spelling.users_module(description.importer)
    return report


def probe(adapter: Adapter, request: LoadOperators, limits: Limits, reporter: Reporter[Loaded | Error]) -> None:
    """The child's task: import the file, and list its misspelt names."""
    adapter.load()
    before = clock.threads()
    try:
        modules = {name: spelling.users_module(each.importer) for name, each in request.operators.items()}
    except BaseException as error:
        lines = private_texts.traceback_of(error)
        if isinstance(error, FileNotFoundError):
            lines.append("The file is imported in an empty folder. Open its data by a full path, or from `__file__`.")
        reporter.finish(Error(clip("".join(line for line in lines if not _is_machinery(line)))))
        return
    at_hand = spelling.namespace(adapter.emitter())
    misspelt = [
        Misspelling(name, field, problem)
        for name, operator in request.operators.items()
        for field, text in {**operator.forms, "numpy": operator.numpy or "None"}.items()
        for problem in _misspelt(text, operator.arguments, {**at_hand, **vars(modules[name])})
    ]
    survives = adapter.forkable and clock.threads() == before and health.computes_in_a_fork(adapter)
    reporter.finish(Loaded(misspelt, survives))


def _is_machinery(line: str) -> bool:
    return line.lstrip().startswith(('File "<', f'File "{os.path.dirname(__file__)}'))


def _misspelt(text: str, arguments: Sequence[str], defined: dict[str, Any]) -> list[str]:
    """A message for each name in a spelling that does not exist.

    A framework's attributes are left to the checks, since a release may simply lack one.
    """
    known = [*defined, *arguments, "device", "out", *dir(builtins)]
    wrong = [("", name, known) for name in sorted(names.free(text, known))]
    for owner in (name for name in names.free(text, arguments) if defined.get(name) is np):
        wrong += [(f"{owner}.", name, dir(np)) for name in names.attributes(text, owner) if not hasattr(np, name)]
    return [
        f"{prefix}{name} is not defined."
        + "".join(f" Did you mean {prefix}{close}?" for close in difflib.get_close_matches(name, choices, n=1))
        for prefix, name, choices in wrong
    ]
