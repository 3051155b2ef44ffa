"""The job that copies what a finding's script uses of a user's file of operators."""

from __future__ import annotations

import traceback
from typing import Any, NoReturn

from ...engine import spelling
from ...frameworks import Adapter
from ...model import wire
from ...model.code_copy import Uncopyable
from ...runtime.worker import child
from ...runtime.worker.pipes import Reporter
from .copier import Copier


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    ending = child.run(copy, adapter, request)
    return ending.records[0] if ending.records else {}


def copy(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    adapter.load()
    module = spelling.users_module(request["importer"])
    try:
        copier = Copier(adapter, store=_refuse)
        copier.add_namespace("operators", module, request["paths"])
        reporter.finish({"copy": wire.dumps(copier.result())})
    except (Uncopyable, RecursionError):
        reporter.finish({})
    except Exception:
        reporter.finish({"error": traceback.format_exc()})


def _refuse(array: Any) -> NoReturn:
    raise Uncopyable("it uses a large array")
