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
import math
import operator
import re
import sys
import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager, nullcontext
from types import FunctionType, ModuleType
from typing import Any, Callable, ClassVar, ContextManager, Iterable, Iterator, Mapping, Sequence

from .. import frameworks
from . import wrappers
from .adapter import Adapter, Operators
from .training import GradientWatcher, Optimizer
from .wrappers import Callee, Handler, Keywords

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
    def on_step(self, optimizer: Optimizer) -> Callable[[], None]:
        """Hear that an optimizer is about to change its parameters. Returns what is to be called once it has."""

    @abstractmethod
    def on_compiled(
        self, callee: Callee, eager: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords
    ) -> Any:
        """Make a call of compiled code, and return its result. `eager` is what was compiled."""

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
    is_stepping = False  # it is inside an optimizer's step


THREAD = ThreadState()  # of all frameworks, since one may be built on another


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
    shows_derived_backward = False  # `records_graph` is true in a gradient's hook only under `create_graph`
    hangs_at_exit = False  # once it has raised
    is_readable = True  # reading a float tensor's values changes no later result

    def __init__(self, adapter: Adapter, interception: Interception) -> None:
        self.adapter, self.emitter, self.module = adapter, adapter.emitter(), adapter.module
        self.interception = interception
        self.thread = THREAD

    # Hearing calls.

    @staticmethod  # noqa: B027
    def disable_compilers() -> None:
        """Before the import: turn off whatever would compile a wrapped operator, or hide the calls that it makes."""

    @staticmethod
    def can_be_unobtrusive(module: Any) -> bool:
        """Return whether this release of the framework can be heard without changing how it runs."""
        return True

    def install(self, receiver: Receiver) -> None:
        """Start to deliver the program's calls and backward passes."""
        if self.interception is Interception.UNOBTRUSIVE:
            self._install_unobtrusively(receiver)
            return
        self.wrap_operators([*self.adapter.operators_to_watch(), *self._private_operators()], receiver.on_call)
        self._wrap_backward(receiver)
        for loader in self._loaders():
            loader.__iter__ = _without_workers(loader.__iter__)

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        """Start to deliver calls without changing how the program runs."""
        self.wrap_operators(self.adapter.operators_to_watch(), receiver.on_call)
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

    def wrap_operators(self, places: Iterable[Operators], handler: Handler) -> None:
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
            if self.is_being_compiled() or self.thread.busy or wrappers.is_a_frameworks(kind):
                return function(*arguments, **keywords)
            return receiver.on_call(Callee(function, kind.__name__, "apply", kind), arguments, keywords)

        base.apply = classmethod(apply)

    def wrap_steps(self, base: Any, receiver: Receiver) -> None:
        """Deliver the steps of each subclass of an optimizers' base, from when one is first made."""
        initialise, wrapped = base.__init__, set()

        @functools.wraps(initialise)
        def made(optimizer: Any, *arguments: Any, **keywords: Any) -> None:
            initialise(optimizer, *arguments, **keywords)
            kind = type(optimizer)
            if kind not in wrapped:
                wrapped.add(kind)
                kind.step = self._stepping(kind.step, receiver)

        base.__init__ = made

    def _stepping(self, original: Callable[..., Any], receiver: Receiver) -> Callable[..., Any]:
        """Wrap an optimizer's `step`. It begins once its closure, which may hold a whole pass, has returned."""
        thread = self.thread

        @functools.wraps(original)
        def step(optimizer: Any, *arguments: Any, **keywords: Any) -> Any:
            if self.is_being_compiled() or thread.busy or thread.is_stepping:
                return original(optimizer, *arguments, **keywords)
            view = self.optimizer(optimizer)
            endings: list[Callable[[], None]] = []

            def begin() -> None:
                endings[:] = [receiver.on_step(view)]
                thread.busy = view.is_judged_whole

            def after(closure: Callable[[], Any]) -> Any:
                thread.busy = False
                loss = closure()
                begin()
                return loss

            thread.is_stepping = True
            try:
                closure = keywords.get("closure") or next(filter(callable, arguments[:1]), None)
                if closure:
                    others = {key: each for key, each in keywords.items() if key != "closure"}
                    result = original(optimizer, functools.partial(after, closure), *arguments[1:], **others)
                else:
                    begin()
                    with self._undelivered() if view.is_judged_whole else nullcontext():
                        result = original(optimizer, *arguments, **keywords)
            finally:
                thread.is_stepping = thread.busy = False
            for ending in endings:
                ending()
            return result

        return step

    def _undelivered(self) -> ContextManager[None]:
        """Return a context in which calls do not even reach the hooks, if the framework has a way. That is quicker."""
        return nullcontext()

    def optimizer(self, optimizer: Any) -> Optimizer:
        """Return what may be asked about one of the framework's optimizers."""
        return Optimizer(optimizer)

    def is_being_compiled(self) -> bool:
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

    def random_state(self) -> Any:
        """Return the state of the default random generator as a NumPy array, or None if it cannot be read so."""
        return None

    def reseeding(self, state: str) -> str:
        """Return a statement that gives that generator a state, which this source loads."""
        raise NotImplementedError

    def settings(self) -> str:
        """Return statements that give another process the settings by which this one chooses its kernels."""
        return ""

    def use_one_thread(self) -> None:  # noqa: B027
        """Let a fork compute, though it lacks its parent's pool of threads."""

    def after_fork(self) -> Any:
        """Make a fork fit to repeat a call of the program's. What is returned must be kept alive."""
        return None

    # Tensors.

    @abstractmethod
    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        """Return its shape, its strides, whether it has an offset, and then whatever else sets its kind apart.

        It is None unless the tensor is a plain one. The tuple is bare, since one is made for every operand.
        """

    @abstractmethod
    def values(self, tensor: Any) -> Any:
        """Return a copy of a tensor's values in NumPy, with bfloat16 as float32. None if no dtype there holds them."""

    def length(self, tensor: Any) -> float:
        """Return a plain float tensor's Euclidean length. It is NaN or infinite only if an element is.

        An audit asks this of nearly every result, so a framework should have a quicker way.
        """
        flat = self.values(tensor).ravel()
        with importlib.import_module("numpy").errstate(all="ignore"):
            length = float(abs(flat.dot(flat.conj())) ** 0.5) if flat.dtype != "float16" else math.inf
        return length if length < math.inf else float(abs(flat).max(initial=0))

    def span(self, tensor: Any) -> tuple[int, int]:
        """Return the addresses at which a plain tensor's elements start and end."""
        facts = self.facts(tensor)
        assert facts is not None
        shape, strides = facts[:2]
        if 0 in shape:
            return 0, 0
        reaches = [(size - 1) * stride for size, stride in zip(shape, strides)] or [element_count(shape) - 1]
        start, width = tensor.data_ptr(), tensor.element_size()
        lowest, highest = sum(min(each, 0) for each in reaches), sum(max(each, 0) for each in reaches)
        return start + width * lowest, start + width * (highest + 1)

    def sparse_parts(self, tensor: Any) -> tuple[str, list[Any]] | None:
        """Return the source that makes a sparse tensor, with {} for each of its parts, and those. None for another."""
        return None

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

    def gradient_watcher(self, operands: Mapping[str, Any], *, is_made: bool = False) -> GradientWatcher:
        """Return a watcher of the gradients of a call on these operands.

        It must be asked for before a call that writes or that runs a user's code. For another, `is_made` will do.
        """
        return GradientWatcher(operands)

    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], operands: Sequence[Any]) -> Sequence[Any]:
        """Return these operands' gradients, for NumPy arrays that are sent into the results. For compiled code."""
        raise NotImplementedError

    def is_new(self, tensor: Any) -> bool:
        """Return whether a result is no view, and has not been written to. For compiled code."""
        raise NotImplementedError

    def disturbed(self, tensor: Any) -> Any:
        """Return a copy of a float tensor in which each element has moved by up to a rounding. For compiled code."""
        raise NotImplementedError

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
