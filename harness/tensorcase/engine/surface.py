"""A release's public tensor functions, by introspection."""

from __future__ import annotations

import inspect
import re

from ..frameworks import Adapter
from ..model.engine_messages import Functions, ListFunctions
from ..model.messages import Error, Limits
from ..runtime.worker import child
from ..runtime.worker.pipes import Reporter

ALIAS = re.compile(r"^\s*Alias (?:for|of) :\w+:`~?(?:\w+\.)?(?:Tensor\.|nn\.functional\.)?([\w.]+?)_?(?:\(\))?`", re.M)


def run(adapter: Adapter, request: ListFunctions, limits: Limits) -> Functions | Error:
    ending = child.run(listed, adapter, request, limits)
    return ending.reports[0] if ending.reports else ending.error("{}", limits)


def listed(adapter: Adapter, request: ListFunctions, limits: Limits, reporter: Reporter[Functions]) -> None:
    """The child's task: list each function's names.

    Its method, its in-place form and its documented aliases are the same function.
    """
    adapter.load()
    members = [
        (prefix + name.rstrip("_"), getattr(owner, name))
        for owner, prefix, names in adapter.public_functions()
        for name in names
        if not name.startswith("_")
    ]
    documented = [(name, each) for name, each in members if inspect.getdoc(each)]
    homes = {name: name for name, _ in documented}
    first: dict[int, str] = {}
    for name, each in documented:
        stated = ALIAS.search(each.__doc__ or "")
        other = stated.group(1) if stated else first.setdefault(id(each), name)
        if other in homes:
            homes = {member: homes[other] if home == homes[name] else home for member, home in homes.items()}
    functions: dict[str, list[str]] = {}
    for name, home in homes.items():
        functions.setdefault(home, []).append(name)
    reporter.finish(Functions(functions))
