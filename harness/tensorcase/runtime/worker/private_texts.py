"""Which texts may be shown. One from an environment variable or a file may be a secret, and nothing tells it apart.

So a text is shown only if it is known from elsewhere: a library has it as a word of its own, or source spells it out.
"""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import os
import re
import sys
import traceback
from types import FrameType, ModuleType, TracebackType
from typing import Collection, Iterable

from ... import frameworks
from ...frameworks import phrases
from ...model import dtypes
from ...model.source_files import is_ours
from .exceptions import WITHHELD

AXES = re.compile(r"[\w ,.()*]*->[\w ,.()*]*")  # an equation of einsum's or einops'
WORD = re.compile(r"[^\s'\"`(),:;=\[\]{}<>]*[^\s'\"`(),:;=\[\]{}<>.!?]")
QUOTED = re.compile(r"(['\"]).*\1", re.DOTALL)
HARMLESS = re.compile(
    r"[\W\d]*|[-+]?[\d.]+(e[-+]?\d+|j|(x\d+)+)|True|False|None|-?inf|nan|cpu|cuda"
    rf"|(np|{phrases.pooled().dtype_module})\.\w+"
)
QUOTE_THEIR_INPUT = (KeyError, ValueError, OSError)
SHORTEST_VARIABLE = 6  # characters of a value that is looked for in a message


def is_a_librarys_word(text: str, modules: Collection[ModuleType]) -> bool:
    """Whether one of the modules has something of this name, or quotes it in its source or its documentation."""
    if not text or text in dtypes.ALL:
        return True
    if AXES.fullmatch(text) and not any(text in value for value in os.environ.values()):
        return True
    return any(text in vars(module) for module in modules) or is_quoted_in(text, modules)


def is_quoted_in(text: str, modules: Collection[ModuleType]) -> bool:
    return any(_is_quoted(text, module) for module in modules)


@functools.lru_cache(maxsize=4096)
def _is_quoted(text: str, module: ModuleType) -> bool:
    return any(f"{mark}{text}{mark}" in _words_of(module) for mark in "'\"`")


@functools.lru_cache(maxsize=None)
def _words_of(module: ModuleType) -> str:
    routines = [each for each in vars(module).values() if "function" in type(each).__name__]
    source = linecache.getlines(str(vars(module).get("__file__")))
    return "".join([*source, *(each.__doc__ for each in routines if isinstance(each.__doc__, str))])


@functools.lru_cache(maxsize=64)
def literals_in(file: str) -> frozenset[str]:
    """Return the string constants of a file, less its docstrings."""
    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    except (SyntaxError, ValueError):
        return frozenset()
    docstrings = {id(each.value) for each in nodes if isinstance(each, ast.Expr)}
    values = (vars(each).get("value", vars(each).get("s")) for each in nodes if id(each) not in docstrings)
    return frozenset(each for each in values if isinstance(each, str))


def message_of(error: BaseException, text: str, known: Iterable[str] = ()) -> str:
    """Return an exception's text, less what the user's code may have put into it from elsewhere than its source."""
    for value in sorted(os.environ.values(), key=len, reverse=True):
        if len(value) >= SHORTEST_VARIABLE and not (value.startswith(os.sep) or HARMLESS.fullmatch(value)):
            text = text.replace(value, WITHHELD)
    steps = _steps(error.__traceback__)
    if not steps or str(steps[-1].tb_frame.f_globals.get("__name__")).partition(".")[0] in frameworks.NAMES:
        return text
    source = "\n".join([WITHHELD, *dtypes.ALL, *known, *(each for step in steps for each in _spelt(step.tb_frame))])

    def known_words(part: str) -> str:
        return WORD.sub(lambda word: word[0] if word[0] in source or HARMLESS.fullmatch(word[0]) else WITHHELD, part)

    last = steps[-1]
    if dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS":
        return text if is_ours(last.tb_frame.f_code.co_filename) else known_words(text)
    return QUOTED.sub(lambda found: known_words(found[0]), text) if isinstance(error, QUOTE_THEIR_INPUT) else text


def traceback_of(error: BaseException) -> list[str]:
    """Return the lines of an exception's traceback, ending with what `message_of` leaves of its text."""
    last = f"{type(error).__name__}: {message_of(error, str(error))}\n"
    return ["Traceback (most recent call last):\n", *traceback.format_tb(error.__traceback__), last]


def _steps(trace: TracebackType | None) -> list[TracebackType]:
    steps = []
    while trace:
        steps.append(trace)
        trace = trace.tb_next
    return steps


def _spelt(frame: FrameType) -> Iterable[str]:
    """Return the texts that a frame's source spells out. At the top of a copy, constants came from elsewhere."""
    code = frame.f_code
    own = [] if code.co_name == "<module>" else [each for each in code.co_consts if isinstance(each, str)]
    in_file = () if is_ours(code.co_filename) else literals_in(code.co_filename)
    return [*own, *code.co_names, *in_file]


def files_on_the_stack() -> set[str]:
    files = set()
    frame: FrameType | None = sys._getframe()
    while frame:
        files.add(frame.f_code.co_filename)
        frame = frame.f_back
    return files
