"""Source that is run as it is written. A saved script is these same lines, with their values filled in."""

from __future__ import annotations

import functools
import json
import linecache
import math
import re
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from ..model.values import Values

FILE = "tensorcase-program.py"  # of its frames
HOLE = "__values__"
MOST_LITERAL_ELEMENTS = 40


class Line(NamedTuple):
    """One statement of a program."""

    stage: str  # setup, forward, gradient (in which the incoming one is made) or backward
    text: str
    values: Values | None = None  # what goes in its hole

    def filled(self) -> str:
        if self.values is None:
            return self.text
        array, recipe = self.values
        is_short = 0 < array.size <= MOST_LITERAL_ELEMENTS and array.dtype.kind in "biufc"
        return self.text.replace(HOLE, literal(array) if is_short else recipe)


class Transcript:
    """The lines of one run so far, and the variables that they have set."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = dict(names)
        self.names.pop("__name__", None)  # a tracer would look for these in the module of that name
        self.lines: list[Line] = []
        self.stage = "setup"
        self.dry = False  # from here on the lines are only written, since they would end the process

    def add(self, text: str, values: Values | None = None) -> None:
        """Write a line, and run it."""
        self.lines.append(Line(self.stage, text, values))
        if text.startswith("def "):  # a translator reads a function's source
            Path(FILE).write_text(f"{text}\n", "utf-8")
            linecache.cache.pop(FILE, None)
        if not self.dry:
            self.names[HOLE] = None if values is None else values.array
            exec(_compiled(text, "exec"), self.names)

    def evaluate(self, expression: str) -> Any:
        return eval(_compiled(expression, "eval"), self.names)


@functools.lru_cache(maxsize=8192)
def _compiled(text: str, mode: str) -> CodeType:
    code: CodeType = compile(text, FILE, mode)
    return code


def literal(value: Any) -> str:
    """Source for an array, a number, or whatever else JSON holds."""
    if isinstance(value, np.ndarray):
        return literal(list(value) if value.ndim else value[()])
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, str):
        return json.dumps(value) if value.isascii() else ascii(value)
    if isinstance(value, (complex, np.complexfloating)):
        real, imaginary = literal(value.real), literal(value.imag)
        is_plain = value.real and imaginary != "-0.0" and math.isfinite(value.real) and math.isfinite(value.imag)
        return f"{real}+{imaginary}j".replace("+-", "-") if is_plain else f"complex({real}, {imaginary})"
    if isinstance(value, np.longdouble):  # it carries integers that no float holds
        value = int(value) if value % 1 == 0 and abs(value) <= 2.0**64 else float(value)
    text = repr(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, np.floating) and len(text) > 12 and abs(value) < np.finfo(value.dtype).max:
        text = str(value)  # the fewest digits that give it back
    return re.sub("nan|inf", r"np.\g<0>", text)
