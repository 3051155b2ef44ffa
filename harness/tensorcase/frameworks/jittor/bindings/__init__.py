"""The built-in operators that Jittor has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Bindings, tables_in
from . import modules

BINDINGS = Bindings(function="jt", functional="nn", tables=tables_in(__name__), modules=modules.SOURCE)
