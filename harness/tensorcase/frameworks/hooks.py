"""A tap that wraps the framework's functions."""

from __future__ import annotations

import importlib
import re
import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple

import numpy as np

from ..recorder.copier.copier import Copier
from . import create as create_adapter
from . import wrapping
from .adapter import Adapter
from .wrapping import Callee, Handler

NOT_PLAIN = "calls on sparse, quantized, fake or subclassed tensors"
MOST_READ = 1 << 20  # elements of a tensor
WRITES = re.compile(r"_?[a-z]\w*[^_]_|__(setitem|i(add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor))__")


class Listener(NamedTuple):
    call: Handler
    backward: Callable[[Iterable[tuple[Any, Any]]], None]
    unseen: Callable[[str], None]  # is told of a part of the program that cannot be watched


class State(NamedTuple):
    records: bool  # the framework is recording a graph for backward
    autocast: str = ""  # the source of a decorator that does as the program's autocast does
    obstacle: str = ""  # what is going on, if no tensor may be looked at meanwhile


class _Thread(threading.local):
    busy = False


class Tap(ABC):
    tensor_class: Any
    layer_class: type
    option_classes: tuple[type, ...] = ()  # of arguments that choose a kernel, such as a dtype

    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self.emitter, self.module = adapter, adapter.emitter(), adapter.module
        self._thread = _Thread()

    @abstractmethod
    def install(self, listener: Listener) -> None: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        """Shape, strides, whether it has an offset, and what else sets its kind apart. None unless it is plain."""

    @abstractmethod
    def _copy(self, tensor: Any, partly: bool) -> Any: ...

    def values(self, array: Any, *, partly: bool = False) -> Any:
        """A copy in NumPy, or None. With `partly`, a corner of a large one will do."""
        if isinstance(array, np.ndarray):
            return np.array(array[corner(array.shape)]) if partly or array.size <= MOST_READ else None
        return self._copy(array, partly) if isinstance(array, self.tensor_class) and self.facts(array) else None

    def is_blank(self, array: Any) -> bool:
        """Whether it is a tensor that awaits its data, so that there is nothing to check."""
        return False

    def flows(self, result: Any) -> bool:
        """Whether a gradient may come back through it."""
        return self.adapter.is_hookable(result)

    def hook(self, result: Any, receive: Callable[[Any], None]) -> None:
        result.register_hook(receive)

    def is_parameter(self, array: Any) -> bool:
        return isinstance(array, self.tensor_class) and self.emitter.needs_grad(array) and bool(array.is_leaf)

    def writes(self, name: str, keywords: Mapping[str, Any]) -> bool:
        """To its first operand."""
        return bool(WRITES.fullmatch(name) or keywords.get("inplace"))

    def copy_owner(self, owner: Any, copier: Copier) -> None:
        """Give the copier what a script needs before it can call a custom function. Raises Uncopyable."""
        copier.add({owner.__name__: owner})

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        busy, self._thread.busy = self._thread.busy, True
        try:
            yield
        finally:
            self._thread.busy = busy

    def _wrap_operators(self, places: Iterable[tuple[Any, str, list[str]]], handler: Handler) -> None:
        thread = self._thread

        def outermost(callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            if thread.busy:
                return callee.function(*arguments, **keywords)
            thread.busy = True
            try:
                return handler(callee, arguments, keywords)
            finally:
                thread.busy = False

        wrapping.wrap(places, outermost)

    def _wrap_custom(self, base: Any, handler: Handler) -> None:
        """Each subclass's `apply` is one call. The framework's own, such as a checkpoint, only run other calls."""
        inherited = next(vars(each)["apply"] for each in base.__mro__ if "apply" in vars(each))

        def apply(kind: Any, *arguments: Any, **keywords: Any) -> Any:
            function = inherited.__get__(None, kind)
            if self._is_tracing() or self._thread.busy or wrapping.is_a_frameworks(kind):
                return function(*arguments, **keywords)
            return handler(Callee(function, kind.__name__, "apply", kind), arguments, keywords)

        base.apply = classmethod(apply)

    def _is_tracing(self) -> bool:
        return False

    def _wrap_backward(self, listener: Listener) -> None:
        def backward(callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            result = callee.function(*arguments, **keywords)
            listener.backward(())
            return result

        wrapping.wrap([(owner, "", [name]) for owner, name in self.adapter.backward_functions()], backward)


def corner(shape: Iterable[int]) -> tuple[Any, ...]:
    sizes = list(shape)
    while np.prod(sizes) > MOST_READ:
        sizes[int(np.argmax(sizes))] //= 2
    return (*map(slice, sizes), ...)


def create(framework: str) -> Tap:
    adapter = create_adapter(framework, "cpu")
    adapter.module = importlib.import_module(framework)
    tap: Tap = importlib.import_module(f"{__package__}.{framework}.hooks").TAP(adapter)
    return tap
