"""An operator as one framework spells it, in names that are apart from the emitter's own."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from types import ModuleType
from typing import Any, Sequence

import numpy as np

from ..frameworks import Emitter, adapter_classes
from ..model import arrays, names
from ..model.program import Description, Program, Value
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
REFERENCE = "reference"  # the function that a built-in operator's `numpy` calls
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


def _call_reference(source: str, *arguments: Any, **keywords: Any) -> Any:
    return _reference(source)(*arguments, **keywords)


@functools.lru_cache(maxsize=None)
def _reference(source: str) -> Any:
    """The function that this source defines. It is compiled only once a check needs it."""
    found = {"np": np}
    exec(compile(source, "<reference>", "exec"), found)
    return found[REFERENCE]


class Spelling:
    """The source of an operator's forms, and the namespace in which it runs."""

    def __init__(self, description: Description, emitter: Emitter) -> None:
        self.description = description
        self.traits = frozenset(description.traits)
        self.policy = description.policy
        self.namespace = namespace(emitter, description.setup)
        if description.reference:
            self.namespace[REFERENCE] = functools.partial(_call_reference, description.reference)
        texts = {**description.forms, "numpy": description.numpy or "None"}
        own = {*description.arguments, *(name for text in texts.values() for name in names.bound(text))}
        self._taken = {*own, *(name for text in texts.values() for name in names.free(text, own))}
        self._variables = names.dodging([name for name in own if OURS.fullmatch(name)], self._taken)
        self._texts = {form: names.renamed(self._qualified(text), self._variables) for form, text in texts.items()}
        self._chosen_texts: dict[tuple[Any, ...], str] = {}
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

    def options(self, program: Program) -> dict[str, Value]:
        """The options that a program's spelling mentions, with the default of each that the program leaves out."""
        used = names.used(self._text(program))
        left_out = {name: self.description.defaults[name] for name in self._left_out(program)}
        return {name: each for name, each in {**program.parameters, **left_out}.items() if self.variable(name) in used}

    def _left_out(self, program: Program) -> list[str]:
        given = program.parameters.keys() | program.operands.keys()
        return [name for name in self.description.defaults if name not in given]

    def _text(self, program: Program) -> str:
        """A program's spelling, with each step that it has chosen written out, and no keyword that it leaves out."""
        if program.form == PROMOTED:
            return "{0} + {1}, {1} + {0}".format(*map(self.variable, program.data))
        form = "numpy" if program.mode == "numpy" else program.form
        steps, left_out = [str(program.parameters[name]) for name in self._steps], self._left_out(program)
        key = (form, *steps, *left_out)
        if key not in self._chosen_texts:
            dropped = [self.variable(name) for name in left_out if name not in self.description.always_passed]
            text = names.without_keywords(self._texts[form], dropped)
            for name, step in zip(self._steps, steps):
                text = names.inlined(text, name, self.description.steps[step] if form == "numpy" else step)
            self._chosen_texts[key] = text
        return self._chosen_texts[key]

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
        key = (program.mode == "numpy", program.form, self._text(program), *outs)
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
