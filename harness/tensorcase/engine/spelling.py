"""An operator as one framework spells it, in names that are apart from the emitter's own."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from types import ModuleType
from typing import Any, Sequence

from ..frameworks import Emitter, adapter_classes
from ..model import arrays, names
from ..model.program import Description, Program
from ..runtime.worker import private_texts

ENGINES_OWN = (
    r"result|gradient\d*|out\d+|operators|form_of|print|tuple|complex|np|call|answers|byte|ctypes|\w+_(grad|base|2)"
)
# The names that a script may bind. Those of every framework count, since a user's code may import several.
OURS = re.compile(
    "|".join(
        [
            ENGINES_OWN,
            *(helper.__name__ for helper in arrays.HELPERS),
            *(name for each in adapter_classes() for name in each.emitter_class.bound_names()),
        ]
    )
)
PROMOTED = "promoted"  # in place of a form: the sum of the two operands, in both orders
PRELUDE_FILE = "<setup>"
BRIEF = 200  # characters of documentation that only refers to another function's
DOCUMENTED = re.compile(r"contigu|conjugate bit|stride`? of 1|memory location", re.I)
COPIES = re.compile(r"clone|contiguous|to|\w+_like")  # they take any layout, and document the one that they give


def prelude(emitter: Emitter, setup: str = "") -> str:
    """The source that runs before a program."""
    return "\n".join(["import numpy as np", *emitter.imports.values(), *emitter.helpers.values(), setup])


def namespace(emitter: Emitter, setup: str = "") -> dict[str, Any]:
    """What a program has at hand."""
    found: dict[str, Any] = {"__name__": "operators"}
    exec(_compiled(prelude(emitter, setup)), found)
    return found


@functools.lru_cache(maxsize=None)
def _compiled(source: str) -> Any:
    return compile(source, PRELUDE_FILE, "exec")


@functools.lru_cache(maxsize=None)
def users_module(importer: str) -> ModuleType:
    """The user's module, which this code imports once."""
    found: dict[str, ModuleType] = {}
    exec(importer, found)
    return found["operators"]


class Spelling:
    """The source of an operator's forms, and the namespace in which it runs."""

    def __init__(self, description: Description, emitter: Emitter) -> None:
        self.description = description
        self.traits = frozenset(description.traits)
        self.policy = description.policy
        self.namespace = namespace(emitter, description.setup)
        texts = {**description.forms, "numpy": description.numpy or "None"}
        own = {*description.arguments, *(name for text in texts.values() for name in names.bound(text))}
        self._taken = {*own, *(name for text in texts.values() for name in names.free(text, own))}
        self._variables = names.dodging([name for name in own if OURS.fullmatch(name)], self._taken)
        self._texts = {form: names.renamed(self._qualified(text), self._variables) for form, text in texts.items()}
        self._lines: dict[tuple[Any, ...], list[str]] = {}
        called = names.called(description.forms["call"]) if description.steps else ()
        self._steps = [name for name in description.arguments if name in called]
        self._tensor = getattr(emitter.module, "Tensor", None)

    def _qualified(self, text: str) -> str:
        """A spelling that reaches the user's names through their module."""
        if not self.description.importer:
            return text
        module = self.namespace["operators"] = users_module(self.description.importer)
        given = {"device", "out"} - names.called(text)
        theirs = names.free(text, [*self.description.arguments, *given]) & set(vars(module))
        differing = [name for name in theirs if self.namespace.get(name, text) is not vars(module)[name]]
        return names.renamed(text, {name: f"operators.{name}" for name in differing})

    def shown(self, error: Exception, text: str) -> str:
        """An error's text as it may be written down. A user's own code may have put a secret in it."""
        description = self.description
        if not (self.policy.has_private_errors and (description.setup or description.importer)):
            return text
        file = getattr(self.namespace.get("operators"), "__file__", None)
        known = [*description.forms.values(), *(private_texts.literals_in(file) if file else ())]
        return private_texts.message_of(error, text, known)

    def variable(self, name: str) -> str:
        """The variable that holds an argument."""
        return self._variables.get(name, name)

    def target(self, program: Program) -> str | None:
        """The operand that the call writes to."""
        writes = program.form == "in-place" or "assigns" in self.traits
        return next(iter(program.operands)) if writes else None

    def uses(self, program: Program, name: str) -> bool:
        """Whether a program's spelling mentions this argument."""
        return self.variable(name) in names.used(self._text(program))

    def _text(self, program: Program) -> str:
        """A program's spelling, with each step that it has chosen written out."""
        if program.form == PROMOTED:
            return "{0} + {1}, {1} + {0}".format(*map(self.variable, program.data))
        in_numpy = program.mode == "numpy"
        text = self._texts["numpy" if in_numpy else program.form]
        for name in self._steps:
            step = str(program.parameters[name])
            text = names.inlined(text, name, self.description.steps[step] if in_numpy else step)
        return text

    def documents_a_layout(self, program: Program) -> bool:
        """Whether the documentation of a function that it calls speaks of the layouts that it takes."""
        paths = names.paths_called(f"{self._text(program)}; {self._text(program.plain())}")
        docs = [inspect.getdoc(self._function(path)) or "" for path in paths if not COPIES.fullmatch(path[-1])]
        referred = [
            each.split(".") for doc in docs if len(doc) < BRIEF for each in re.findall(r":func:`([\w.]+)`", doc)
        ]
        return any(map(DOCUMENTED.search, [*docs, *(inspect.getdoc(self._function(each)) or "" for each in referred)]))

    def _function(self, path: Sequence[str]) -> Any:
        """The function at a dotted path. One outside the framework's modules is taken for a tensor's method."""
        if path[0] not in self.namespace:
            return getattr(self._tensor, path[-1], None)
        return functools.reduce(lambda owner, name: getattr(owner, name, None), path[1:], self.namespace[path[0]])

    def lines(self, program: Program, outs: Sequence[str]) -> list[str]:
        """The lines of a program's call. They leave the answer in `result`, and each operand's variable as it was."""
        key = (program.mode == "numpy", program.form, *outs, *(program.parameters[name] for name in self._steps))
        if key not in self._lines:
            self._lines[key] = self._write(program, outs)
        return self._lines[key]

    def _write(self, program: Program, outs: Sequence[str]) -> list[str]:
        first, lines = self.variable(next(iter(program.operands), "None")), []
        if program.mode == "numpy":
            text, written = self._text(program), ""
        else:
            text, written = self._text(program), first if self.target(program) else ", ".join(outs)
            copies = names.dodging(names.bound(text) & set(map(self.variable, program.operands)), self._taken)
            lines = [f"{copy} = {name}" for name, copy in copies.items()]
            several = {"out": f"({', '.join(outs)})"} if program.form == "out" and len(outs) != 1 else {}
            text = names.renamed(text, {**copies, **several})
            first = copies.get(first, first)
        *before, last = names.statements(text)
        before = [each for each in before if not re.fullmatch(r"(\w+) = \1", each)]  # a step that does nothing
        if not written and isinstance(ast.parse(last).body[0], ast.Expr):
            return [*lines, *before, f"result = {last}"]
        return [*lines, *before, last, f"result = {written or first}"]
