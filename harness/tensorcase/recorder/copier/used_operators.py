"""The job that copies what a finding's script uses of a user's file of operators."""

from __future__ import annotations

import traceback
from typing import Any, NoReturn

from ...engine import spelling
from ...frameworks import Adapter
from ...model.code_copy import Uncopyable
from ...model.engine_messages import Copied, CopyOperators
from ...model.messages import Error, Limits
from ...runtime.worker import child
from ...runtime.worker.pipes import Reporter
from .copier import Copier


def run(adapter: Adapter, request: CopyOperators, limits: Limits) -> Copied | Error:
    """Make the copy in a child, so that the worker does not import the user's file."""
    ending = child.run(copy, adapter, request, limits)
    return ending.reports[0] if ending.reports else Copied()


def copy(adapter: Adapter, request: CopyOperators, limits: Limits, reporter: Reporter[Copied | Error]) -> None:
    """Report a copy of the requested parts of the file, or an empty reply if they cannot be copied."""
    adapter.load()
    module = spelling.users_module(request.importer)
    try:
        copier = Copier(adapter, store=_refuse)
        copier.add_namespace("operators", module, request.paths)
        reporter.finish(Copied(copier.result()))
    except (Uncopyable, RecursionError):
        reporter.finish(Copied())
    except Exception:
        reporter.finish(Error(traceback.format_exc()))


def _refuse(array: Any) -> NoReturn:
    raise Uncopyable("it uses a large array")
