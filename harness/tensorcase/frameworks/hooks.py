"""How a framework's calls and backward passes reach the recorder, and what the recorder may ask about its tensors.

A framework can be recorded if its folder has a hooks.py, whose HOOKS is a subclass of `Hooks`. No such file imports
NumPy at its top, since the classes are also read in programs whose calls are not recorded.
"""

from __future__ import annotations

import enum
import functools
import importlib
import importlib.util
import inspect
import operator
import re
import sys
import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any, Callable, ClassVar, Iterable, Iterator, Mapping, Sequence

from .. import frameworks
from . import wrappers
from .adapter import Adapter, Operators
from .wrappers import Callee, Handler, Keywords

MOST_READ = 1 << 20  # elements of a tensor
WRITES = re.compile(r"_?[a-z]\w*[^_]_|__(setitem|i(add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor))__")
CAN_PAUSE_TRACING = sys.version_info < (3, 12)  # later, each pause would have all running code instrumented anew


class Interception(enum.Enum):
    """How far the hooks may go to hear a program's calls."""

    # For a program's real run. Compilers and loaders work as usual, and a custom function is heard as one call.
    UNOBTRUSIVE = enum.auto()
    # For a run that is only repeated to be watched. Compilers are off, loaders have no workers, and lazy results are
    # computed at once. Private operators are heard too, and it works on every release.
    THOROUGH = enum.auto()


class Receiver(ABC):
    """What the hooks deliver to, which is the recorder."""

    @abstractmethod
    def on_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        """Make a call of an operator, and return its result."""

    @abstractmethod
    def on_backward(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        """Make a call that runs a backward pass, and return its result."""

    @abstractmethod
    def on_unseen(self, what: str) -> None:
        """Note a part of the program that cannot be recorded."""


class CodeCopier(ABC):
    """What the hooks give a custom function's definition to, which is the recorder's copier."""

    is_local: Callable[[str], bool]  # whether a module's definitions are copied rather than imported

    @abstractmethod
    def add(self, objects: Mapping[str, object]) -> None:
        """Bind these objects to exactly these names. Raises Uncopyable."""

    @abstractmethod
    def add_decorated(self, function: FunctionType) -> str:
        """Copy the definition in which this function was decorated, and return the name of the result."""

    @abstractmethod
    def add_effect(self, source: str) -> None:
        """Add a statement that the script always keeps."""

    @abstractmethod
    def add_import(self, module: ModuleType) -> None:
        """Import a module for what it registers."""

    @abstractmethod
    def name_for(self, hint: str, value: Any) -> str:
        """Return the script's name for an object, which is bound if it is new."""


class ThreadState(threading.local):
    """What one thread is doing."""

    busy = False  # it is inside an operator or the recorder's own work, so its calls are not the program's


class Hooks(ABC):
    """One framework's hooks. These wrap its functions; a framework may have a better way."""

    tensor_class: Any
    layer_class: type
    option_classes: tuple[type, ...] = ()  # of arguments that choose a kernel, such as a dtype
    # The classes that make a tensor, which cannot be wrapped as a function can, and the dtype that each gives.
    constructors: ClassVar[Mapping[str, str]] = {}
    over_lists = "(?!)"  # a pattern for the optimizers' operators that do the same to each of a list of parameters
    label_parameter: str | None = None  # one that takes any text and changes no result
    helper_packages: tuple[str, ...] = ()  # that belong to the framework, besides its own
    loader_failure: str | None = None  # all that it says of an exception in its loader's thread
    passed_on: str | None = None  # the start of the error that it makes of any exception in a custom backward
    hangs_at_exit = False  # once it has raised

    def __init__(self, adapter: Adapter, interception: Interception) -> None:
        self.adapter, self.emitter, self.module = adapter, adapter.emitter(), adapter.module
        self.interception = interception
        self.thread = ThreadState()

    # Hearing calls.

    @staticmethod  # noqa: B027
    def disable_compilers() -> None:
        """Before the import: turn off whatever would compile a wrapped operator, or hide the calls that it makes."""

    def install(self, receiver: Receiver) -> None:
        """Start to deliver the program's calls and backward passes."""
        if self.interception is Interception.UNOBTRUSIVE:
            self._install_unobtrusively(receiver)
            return
        self._wrap_operators([*self.adapter.operators_to_watch(), *self._private_operators()], receiver.on_call)
        self._wrap_backward(receiver)
        for loader in self._loaders():
            loader.__iter__ = _without_workers(loader.__iter__)

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        """Start to deliver calls without changing how the program runs."""
        self._wrap_operators(self.adapter.operators_to_watch(), receiver.on_call)
        self._wrap_backward(receiver)

    def _private_operators(self) -> list[Operators]:
        """Return the operators with private names, which optimizers and some libraries call."""
        return []

    def _backward_functions(self) -> list[tuple[Any, str]]:
        """Return the owner and the name of each function that runs a backward pass."""
        return []

    def _loaders(self) -> list[Any]:
        """Return the classes that iterate with `num_workers` processes."""
        return []

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        """Deliver none of this thread's calls meanwhile."""
        busy, self.thread.busy = self.thread.busy, True
        try:
            yield
        finally:
            self.thread.busy = busy

    def _wrap_operators(self, places: Iterable[Operators], handler: Handler) -> None:
        """Deliver the outermost call of these operators, which alone is the program's."""
        thread = self.thread
        pauses_tracing = CAN_PAUSE_TRACING and self.interception is Interception.THOROUGH

        def outermost(callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
            if thread.busy:
                return callee.function(*arguments, **keywords)
            thread.busy = True
            tracer = sys.gettrace() if pauses_tracing else None  # it has nothing to learn inside an operator
            if tracer:
                sys.settrace(None)
            try:
                return handler(callee, arguments, keywords)
            finally:
                thread.busy = False
                if tracer:
                    sys.settrace(tracer)

        wrappers.wrap(places, outermost)

    def _wrap_custom(self, base: Any, receiver: Receiver) -> None:
        """Deliver each subclass's `apply` as a call. The framework's own, such as a checkpoint, only run others."""
        inherited = next(vars(each)["apply"] for each in base.__mro__ if "apply" in vars(each))

        def apply(kind: Any, *arguments: Any, **keywords: Any) -> Any:
            function = inherited.__get__(None, kind)
            if self._is_being_compiled() or self.thread.busy or wrappers.is_a_frameworks(kind):
                return function(*arguments, **keywords)
            return receiver.on_call(Callee(function, kind.__name__, "apply", kind), arguments, keywords)

        base.apply = classmethod(apply)

    def _is_being_compiled(self) -> bool:
        return False

    def _wrap_backward(self, receiver: Receiver) -> None:
        """Deliver each call that runs a backward pass."""
        places = [Operators(owner, "", [name]) for owner, name in self._backward_functions()]
        wrappers.wrap(places, receiver.on_backward)

    # The framework's state. An audit asks at every call, so these are kept cheap.

    def obstacle(self) -> str:
        """Return what is going on, if no tensor may be looked at meanwhile."""
        return ""

    def records_graph(self) -> bool:
        """Return whether the framework is recording a graph for backward."""
        return False

    def autocast(self) -> str:
        """Return the source of a decorator that does as the autocast in force does, if one is."""
        return ""

    # Tensors.

    @abstractmethod
    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        """Return its shape, its strides, whether it has an offset, and then whatever else sets its kind apart.

        It is None unless the tensor is a plain one. The tuple is bare, since one is made for every operand.
        """

    @abstractmethod
    def values(self, tensor: Any, *, partly: bool) -> Any:
        """Return a plain tensor's values in NumPy, or None. With `partly`, a corner of a large one will do."""

    def is_blank(self, array: Any) -> bool:
        """Return whether it is a tensor that awaits its data, so that there is nothing to check."""
        return False

    def is_parameter(self, array: Any) -> bool:
        """Return whether it is a tensor in which a backward pass stores a gradient."""
        return isinstance(array, self.tensor_class) and self.emitter.needs_grad(array) and bool(array.is_leaf)

    def is_hookable(self, tensor: Any) -> bool:
        """Return whether it is a result that a backward pass may go through."""
        return self.emitter.needs_grad(tensor) and not tensor.is_leaf

    def hook(self, tensor: Any, receive: Callable[[Any], None]) -> None:
        """Have a tensor's gradient passed to `receive`, just before it goes into that tensor's own backward."""
        tensor.register_hook(receive)

    def version_of(self, tensor: Any) -> int:
        """Return how often it has been written to in place."""
        return 0

    def finish(self, result: Any) -> None:  # noqa: B027
        """Compute a lazy result, so that its error is raised by its own call."""

    # Calls.

    def writes(self, name: str, keywords: Keywords) -> bool:
        """Return whether a call writes to its first operand."""
        return bool(WRITES.fullmatch(name) or keywords.get("inplace"))

    def returned_gradients(self, arguments: Sequence[Any], result: Any) -> Iterable[tuple[Any, Any]]:
        """Return each parameter with its gradient, if a backward pass returns them and does not store them."""
        return ()

    def declared_parameters(self, name: str, count: int) -> list[str]:
        """Return the names, as far as they are known, of up to `count` parameters of an operator with no signature."""
        return []

    def custom_parameters(self, custom: Any) -> list[str]:
        """Return the names of a custom function's parameters: those of its `forward`, less the context."""
        return positional_parameters(custom.forward)[1:]

    def copy_owner(self, owner: Any, copier: CodeCopier) -> None:
        """Give the copier what a script needs before it can call a custom function. Raises Uncopyable."""
        copier.add({owner.__name__: owner})


def positional_parameters(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]


def corner(shape: Iterable[int]) -> tuple[Any, ...]:
    """Return an index that takes at most MOST_READ elements of an array of this shape."""
    sizes = list(shape)
    while element_count(sizes) > MOST_READ:
        sizes[sizes.index(max(sizes))] //= 2
    return (*map(slice, sizes), ...)


def element_count(shape: Iterable[int]) -> int:
    return functools.reduce(operator.mul, shape, 1)


def _without_workers(iterate: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a loader's `__iter__`. Its workers would take their operands, and those operands' origins, with them."""

    def watched(loader: Any) -> Any:
        vars(loader).update(num_workers=0, timeout=0)
        return iterate(loader)

    return watched


def can_record(framework: str) -> bool:
    """Return whether a framework has hooks."""
    return importlib.util.find_spec(f"{__package__}.{framework}.hooks") is not None


def create(framework: str, interception: Interception) -> Hooks:
    """Import a framework that can be recorded, leaving its device and signal handlers alone, and return its hooks."""
    kind, adapter = class_for(framework), frameworks.create(framework, "cpu")
    if interception is Interception.THOROUGH:
        kind.disable_compilers()
    adapter.module = importlib.import_module(framework)
    return kind(adapter, interception)


def class_for(framework: str) -> type[Hooks]:
    """Return a framework's hooks' class, whose attributes can be read without the framework."""
    kind: type[Hooks] = importlib.import_module(f"{__package__}.{framework}.hooks").HOOKS
    return kind
