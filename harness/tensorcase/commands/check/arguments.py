"""From a function and its example arguments to one line of source, and the operands and objects that it names."""

import dataclasses
import functools
import inspect
import keyword
import re
from collections import UserDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorcase.commands.check import callers_framework, modules
from tensorcase.engine import transcript
from tensorcase.model import dtypes
from tensorcase.model.recorded_call import RecordedArray
from tensorcase.recorder.copier.copier import is_reserved

MOST_LITERAL_ITEMS = 40


@dataclass(frozen=True)
class Example:
    """One operand, as the caller gave it."""

    values: Any
    dtype: str
    strides: tuple[int, ...]
    needs_grad: bool
    is_parameter: bool = False

    @property
    def is_data(self) -> bool:
        """Whether it holds numbers to compute with. Integers are taken for indices, and booleans for a mask."""
        return self.dtype in dtypes.INEXACT

    @property
    def is_symmetric(self) -> bool:
        values = self.values
        is_square = values.ndim > 1 and values.shape[-1] == values.shape[-2] > 1
        return is_square and np.allclose(values, values.swapaxes(-1, -2).conj())


class ExampleCall:
    """A function with its example arguments, as one expression in named operands and objects."""

    def __init__(self, function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        while type(function) is functools.partial:
            arguments = (*function.args, *arguments)
            keywords = {**function.keywords, **keywords}
            function = function.func
        if not callable(function):
            raise TypeError(f"check() takes a function or a module first, and no {type(function).__name__}")
        own = getattr(function, "__name__", None)  # on a module of Jittor, a method
        self.title = own if isinstance(own, str) else type(function).__name__
        if inspect.isclass(owner := getattr(function, "__self__", None)):
            self.title = f"{owner.__name__}.{self.title}"
        framework = callers_framework.of(_leaves([*arguments, *keywords.values()]))
        if framework is None:
            raise TypeError(
                f"check() needs an example tensor of {callers_framework.supported()} "
                f"among the arguments of {self.title}, as in check(f, torch.randn(3, 4))"
            )
        self.framework, self._emitter = framework, framework.adapter.emitter()
        self.examples: dict[str, Example] = {}
        self.objects: dict[str, Any] = {}  # the globals that the call's source needs
        self.modules: dict[str, Any] = {}  # those of them that are modules
        self.copies: dict[str, str] = {}  # for each module, the variable that holds its copy
        self._names: dict[int | str, str] = {}
        callee = self._callee(function)
        named = zip(_positional_names(function, len(arguments)), arguments, strict=True)
        written = [self._source(name, value) for name, value in named]
        written += [_keyword(name, self._source(name, value)) for name, value in keywords.items()]
        if not any(each.values.size for each in self.examples.values()):
            raise ValueError(f"{self.title} was given no dense tensor with elements, so there is nothing to vary")
        self.expression = f"{callee}({', '.join(written)})"
        self._parameters = {name: self._take_parameters(module) for name, module in self.modules.items()}

    @property
    def arrays(self) -> dict[str, RecordedArray]:
        """Each operand's dtype, shape and strides."""
        return {
            name: RecordedArray(each.dtype, each.values.shape, each.strides, grad=each.needs_grad)
            for name, each in self.examples.items()
        }

    @property
    def carrier(self) -> str | None:
        """The operand whose dtype is the call's."""
        return next((name for name, each in self.examples.items() if each.is_data), None)

    @property
    def dtype(self) -> str | None:
        return self.carrier and self.examples[self.carrier].dtype

    @property
    def copying(self) -> list[str]:
        """The statements that copy each module, so that it has the operands' dtype and no call leaves it changed."""
        dtype = f"{self.carrier}.dtype" if self.carrier else "None"
        return [
            f"{copy} = {modules.copying(name, dtype, self._parameters[name])}" for name, copy in self.copies.items()
        ]

    def _callee(self, function: Any) -> str:
        """Return the source of what is called."""
        owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
        if self.framework.is_layer(function):
            return self._source("module", function)
        if self.framework.is_layer(owner) and getattr(owner, name, None) == function:
            self.title = f"{type(owner).__name__}.{name}"
            return f"{self._source('module', owner)}.{name}"
        if inspect.isclass(owner) and getattr(owner, name, None) == function:
            return f"{self._object(owner.__name__, owner)}.{name}"
        return self._object(name if name.isidentifier() else "function", function)

    def _source(self, name: str, value: Any) -> str:
        """Return the source of one argument. `name` is what its variable should be called."""
        if self._is_operand(value):
            return self._operand(name, value)
        if self.framework.is_layer(value):
            return self._module(name, value)
        parts = _parts(value)
        if parts is None or not self._holds_operand(value):
            return self._literal(value) or self._object(name, value)
        return self._container(name, value, parts)

    def _container(self, name: str, value: Any, parts: Sequence[tuple[Hashable, Any]]) -> str:
        """Return source that makes a container of operands again from its parts."""
        kind = type(value)
        sources = {key: self._source(f"{name}_{key}", part) for key, part in parts}
        if isinstance(value, Mapping):
            table = ", ".join(f"{self._key(name, key, part)}: {sources[key]}" for key, part in parts)
            return f"{{{table}}}" if kind is dict else f"{self._object(kind.__name__, kind)}({{{table}}})"
        if kind in (list, tuple):
            listed = ", ".join(sources.values())
            return f"[{listed}]" if kind is list else f"({listed},)"
        fields = ", ".join(f"{key}={source}" for key, source in sources.items())
        return f"{self._object(kind.__name__, kind)}({fields})"

    def _key(self, name: str, key: Hashable, part: Any) -> str:
        """Return source for a key of a mapping. A text is written out only if it names an operand."""
        if self._holds_operand(part) and type(key) is str:
            return ascii(key)
        return self._source(f"{name}_key", key)

    def _holds_operand(self, value: Any) -> bool:
        return any(map(self._is_operand, _leaves([value])))

    def _literal(self, value: Any) -> str | None:
        """Return source for a short value without text, or None.

        A text is one of the call's objects instead, so that a script can withhold it.
        """
        if type(value) in (type(None), bool, int, float, complex):
            return transcript.literal(value)
        if type(value) not in (list, tuple):
            return self.framework.adapter.source_for(value)
        items = [self._literal(each) for each in value[: MOST_LITERAL_ITEMS + 1]]
        if None in items or len(items) > MOST_LITERAL_ITEMS:
            return None
        listed = ", ".join(map(str, items))
        return f"[{listed}]" if type(value) is list else f"({listed}{',' if len(items) == 1 else ''})"

    def _is_operand(self, value: Any) -> bool:
        if not self._emitter.is_concrete(value):
            return False
        if not self.framework.evaluate(self.framework.support.is_on_cpu, each=value):
            raise ValueError(f"check() runs on the CPU, but {self.title} was given a tensor on another device")
        return self._emitter.is_dense(value)

    def _operand(self, hint: str, tensor: Any, *, is_parameter: bool = False) -> str:
        """Return the variable for a tensor. One that is given twice is one operand, as in attention(x, x, x)."""
        name, emitter = self._name(hint, id(tensor)), self._emitter
        if name not in self.examples:
            strides = emitter.strides(tensor) if emitter.has_views else ()
            # Without views there is no asking for a gradient either: every Var of Jittor has one.
            needs_grad = emitter.has_views and emitter.needs_grad(tensor)
            values = emitter.values_of(tensor)
            self.examples[name] = Example(values, emitter.dtype(tensor), strides, needs_grad, is_parameter)
        return name

    def _module(self, hint: str, module: Any) -> str:
        """Return the variable that holds a module's copy."""
        name = self._object(hint, module)
        self.modules[name] = module
        self.copies[name] = self._name(f"{name}_copy", f"the copy of {name}")
        return self.copies[name]

    def _take_parameters(self, module: Any) -> dict[str, str]:
        """Make operands of some of a module's parameters, and return each one's variable by its path."""
        usable = [modules.Parameter(path, each) for path, each in module.named_parameters() if self._is_operand(each)]
        chosen = modules.parameters_to_follow(module, usable, self.dtype, self.framework)
        return {path: self._operand(path, each, is_parameter=True) for path, each in chosen}

    def _object(self, hint: str, value: Any) -> str:
        """Return the variable for an object that the call is given as it is."""
        name = self._name(hint, id(value))
        self.objects[name] = value
        return name

    def _name(self, hint: str, key: int | str) -> str:
        """Return a variable that nothing else has. The same key gets the same one."""
        if key not in self._names:
            name = re.sub(r"\W|^(?=\d)", "_", hint, flags=re.ASCII).strip("_") or "x"
            name = f"p{name}" if name[0].isdigit() else name
            while name in self._names.values() or is_reserved(name) or name in ("out", "seed", "dtype", "form"):
                name += "_"
            self._names[key] = name
        return self._names[key]


def _keyword(name: str, source: str) -> str:
    is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return f"{name}={source}" if is_plain else f"**{{{name!a}: {source}}}"


def _parts(value: Any) -> list[tuple[Hashable, Any]] | None:
    """Return a container's parts, each after its key, field or position. None if they cannot make it again."""
    if isinstance(value, dict | UserDict) and not hasattr(value, "default_factory"):
        return list(value.items())
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return list(value._asdict().items())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [(each.name, getattr(value, each.name)) for each in dataclasses.fields(value) if each.init]
    return list(enumerate(value)) if type(value) in (list, tuple) else None


def _leaves(values: Iterable[Any]) -> Iterator[Any]:
    """Yield the values, with each container replaced by all that it holds."""
    for value in values:
        parts = _parts(value)
        if parts is None:
            yield value
        else:
            yield from _leaves(part for _, part in parts)


def _positional_names(function: Callable[..., Any], count: int) -> list[str]:
    """Return a name for each of the function's first `count` arguments."""
    owner = getattr(function, "__self__", None)
    holder = owner if inspect.isclass(owner) and function.__name__ == "apply" else function
    try:
        parameters = list(inspect.signature(getattr(holder, "forward", function)).parameters.values())
    except (TypeError, ValueError):  # native functions have none
        parameters = []
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    if holder is owner and names[:1] in (["ctx"], ["context"]):
        names = names[1:]
    for number in range(len(names), count):
        names.append("xyz"[number] if number < 3 else f"x{number}")
    return names[:count]
