"""Steering: how `compare` reads a running program's tensors, and puts another run's values in their place.

A framework can be compared if its folder has a steering.py, whose STEERING is a subclass of `Steering`.
"""

from __future__ import annotations

import ctypes
import functools
import importlib
from abc import ABC, abstractmethod
from typing import Any, Callable, ContextManager, Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from . import wrappers
from .adapter import Operators
from .hooks import Hooks, Interception, Receiver
from .training import Optimizer
from .wrappers import Callee, Keywords

# All of the process's memory as one buffer. A tensor that has lent its own to NumPy can no longer be resized.
FIRST_ADDRESS = 4096
MEMORY: Any = (ctypes.c_char * (1 << 57)).from_address(FIRST_ADDRESS)
READERS = ["__repr__", "__str__", "__format__", "__float__", "__array__"]  # with which a program looks at a tensor
OF_CHECKPOINTS = ("use_reentrant", "preserve_rng_state", "context_fn", "determinism_check", "debug", "early_stop")
BATCH = "batch"  # the name of a call that takes data from a loader

Tap = Callable[[Any], Any]  # it is given a gradient, and returns another to go on with, or None


class LayerReceiver(Receiver):
    """A receiver that can also take a whole layer as one call."""

    @abstractmethod
    def on_layer(self, callee: Callee, run: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        """Make a call of a layer with `run`, and return its result. `callee` is the function that does the same."""


class LayerForm(NamedTuple):
    """The function that one of a framework's layers stands for. Names are separated by spaces."""

    function: str
    tensors: str = ""  # the attributes that are its further arguments, in order
    options: str = ""  # its keywords, each as `keyword` or `keyword=attribute`


class Steering(ABC):
    """What can be done to one framework's tensors without its autograd noticing."""

    functional: Any  # the module that has the functions of `LayerForm`
    functional_prefix = "F"
    layer_method = "forward"
    linear_takes_inputs_first = False  # its weight has the shape (in_features, out_features)
    optimizer_class: Any

    def __init__(self, hooks: Hooks) -> None:
        self.hooks, self.module, self.emitter = hooks, hooks.module, hooks.emitter
        self.has_optimizer = False  # the program has made one
        self._dtypes: dict[Any, str] = {}

    # Hearing.

    def listen(self, receiver: LayerReceiver, *, is_port: bool) -> None:
        """Start to deliver the program's calls. Beside another program, its batches and readings count as calls."""
        self.hooks.install(receiver)
        self._note_optimizers()
        tensor_class = self.hooks.tensor_class
        readers = [Operators(tensor_class, "", [name for name in READERS if name in dir(tensor_class)])]
        if not is_port and self.hooks.interception is Interception.THOROUGH:  # or it would hear how a tensor is printed
            self.hooks.wrap_operators(readers, lambda callee, given, named: callee.function(*given, **named))
        if is_port:
            self.hooks.wrap_operators(readers, receiver.on_call)

            def on_batch(callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
                take = functools.partial(callee.function, *arguments, **keywords)
                return receiver.on_layer(Callee(callee.function, "", BATCH), take, (), {})

            self.hooks.wrap_operators(self._batch_makers(), on_batch)
        for owner, name in self._checkpointers():
            setattr(owner, name, _without_checkpoint)
        for kind, form in self._layers().items():
            self._wrap_layer(kind, form, receiver)

    @abstractmethod
    def _batch_makers(self) -> list[Operators]:
        """Return the methods that give a loader's next batch."""

    def _checkpointers(self) -> list[tuple[Any, str]]:
        """Return the owner and the name of each function that has its code run again during a backward pass."""
        return []

    def _layers(self) -> Mapping[type, LayerForm]:
        """Return the layers that make several calls for what is one function elsewhere."""
        return {}

    def _form_of(self, layer: Any, usual: LayerForm) -> LayerForm:
        return usual

    def _wrap_layer(self, kind: type, usual: LayerForm, receiver: LayerReceiver) -> None:
        original, steering, thread = getattr(kind, self.layer_method), self, self.hooks.thread

        def heard(self: Any, *given: Any, **others: Any) -> Any:  # a frame with `self` names the layer
            if thread.busy or others or len(given) != 1:
                return original(self, *given, **others)
            form = steering._form_of(self, usual)
            own = {name: getattr(self, name) for name in form.tensors.split()}
            names = (each.partition("=") for each in form.options.split())
            keywords = {keyword: getattr(self, attribute or keyword) for keyword, _, attribute in names}

            def run(operand: Any, *tensors: Any, **unused: Any) -> Any:
                changed = {name: each for name, each in zip(own, tensors) if each is not own[name]}
                return original(_with_attributes(self, changed) if changed else self, operand)

            function = getattr(steering.functional, form.function, original)
            callee = Callee(function, steering.functional_prefix, form.function)
            with steering.hooks.unwatched():
                return receiver.on_layer(callee, run, (*given, *own.values()), keywords)

        setattr(kind, self.layer_method, heard)

    def _note_optimizers(self) -> None:
        initialise = self.optimizer_class.__init__

        @functools.wraps(initialise)
        def made(optimizer: Any, *arguments: Any, **keywords: Any) -> None:
            initialise(optimizer, *arguments, **keywords)
            self.on_optimizer(optimizer)

        self.optimizer_class.__init__ = made

    def on_optimizer(self, optimizer: Any) -> None:
        self.has_optimizer = True

    # Values.

    def dtype(self, tensor: Any) -> str:
        name = self._dtypes.get(tensor.dtype)
        if name is None:
            name = self._dtypes[tensor.dtype] = self.emitter.dtype(tensor)
        return name

    def shape(self, tensor: Any) -> tuple[int, ...]:
        """Return a tensor's shape, which is empty for a nested one."""
        return () if getattr(tensor, "is_nested", False) else tuple(tensor.shape)

    @abstractmethod
    def memory(self, tensor: Any) -> Any:
        """Return an array that shares a tensor's memory, with bfloat16 as uint16. None if there can be none."""

    def _array_at(self, tensor: Any, strides: Sequence[int] | None) -> Any:
        """Return that array for a plain tensor on the CPU. Without strides, it is contiguous."""
        carrier, address = _carrier(self.dtype(tensor)), tensor.data_ptr()
        if carrier is None or not address or min(tensor.shape, default=0) < 0:
            return None
        in_bytes = None if strides is None else [stride * carrier.itemsize for stride in strides]
        return np.ndarray(tensor.shape, carrier, MEMORY, address - FIRST_ADDRESS, in_bytes)

    def values(self, tensor: Any) -> Any:
        """Return a tensor's values, with bfloat16 as float32, or None. They may be no copy, and die with it."""
        array = self.memory(tensor)
        if array is None:
            is_readable = self.hooks.facts(tensor) and min(tensor.shape, default=0) >= 0  # a bug can leave a size of -1
            return self.hooks.values(tensor) if is_readable else None
        if self.dtype(tensor) == "bfloat16":
            return np.array(np.left_shift(array, 16, dtype="uint32"), "uint32").view("float32")
        return array

    def share_memory(self, tensor: Any, other: Any) -> bool:
        arrays = self.memory(tensor), self.memory(other)
        return arrays[0] is None or arrays[1] is None or bool(np.may_share_memory(*arrays))

    def overwrite(self, tensor: Any, values: Any) -> None:
        """Put values into a tensor that has some."""
        array = self.memory(tensor)
        if array is None:
            self._overwrite_slowly(tensor, np.array(values, order="C"))
        elif self.dtype(tensor) == "bfloat16":
            array[...] = np.array(values, "float32").view("uint32") >> 16
        else:
            np.copyto(array, values, "unsafe")

    @abstractmethod
    def _overwrite_slowly(self, tensor: Any, values: Any) -> None:
        """Put values into a tensor whose memory is out of reach, as on a GPU."""

    def replaced(self, tensor: Any, values: Any) -> Any:
        """Return a copy of a tensor that holds these values, and passes its gradient on."""
        copy = self.copied(tensor)
        self.overwrite(copy, values)
        return copy

    def copied(self, tensor: Any) -> Any:
        """Return a copy in memory of its own, which passes its gradient on."""
        return tensor.clone()

    @abstractmethod
    def made_like(self, tensor: Any, values: Any, dtype: str) -> Any:
        """Return a new tensor on the device of this one."""

    def version(self, tensor: Any) -> int:
        """Return a number that changes when a tensor is written to."""
        return self.hooks.version_of(tensor)

    @abstractmethod
    def is_on_gpu(self, tensor: Any) -> bool: ...

    # Gradients.

    @abstractmethod
    def is_parameter(self, tensor: Any) -> bool:
        """Return whether it is a layer's parameter, frozen or not."""

    def is_weight(self, tensor: Any) -> bool:
        """Return whether it is a parameter, or another leaf that needs a gradient."""
        return self.is_parameter(tensor)

    def flows(self, tensor: Any) -> bool:
        """Return whether it is a result that a backward pass may go through."""
        return self.hooks.is_hookable(tensor)

    def tap(self, tensor: Any, tap: Tap) -> None:
        """Have a result's gradient go through `tap`."""
        self.hooks.hook(tensor, tap)

    def tap_weight(self, weight: Any, tap: Tap) -> None:
        """Have each gradient of a weight go through `tap`, before it is stored."""
        self.hooks.hook(weight, tap)

    def stored_gradient(self, weight: Any) -> Any:
        return weight.grad

    def returned_gradients(self, arguments: Sequence[Any], keywords: Keywords, result: Any) -> Iterable[Any]:
        """Return each tensor with its gradient, for a backward pass that does not store them."""
        inputs: Any = arguments[1] if len(arguments) > 1 else keywords["inputs"]
        inputs = [inputs] if isinstance(inputs, self.hooks.tensor_class) else inputs
        return zip(inputs, [result] if isinstance(result, self.hooks.tensor_class) else result)

    @abstractmethod
    def recording_graph(self) -> ContextManager[Any]:
        """Return a context in which calls can be differentiated, even inside a backward pass."""

    @abstractmethod
    def as_leaf(self, tensor: Any) -> Any:
        """Return a new tensor, now needing a gradient."""

    @abstractmethod
    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], leaves: Sequence[Any]) -> Sequence[Any]:
        """Return the gradient of each leaf, or None, when these tensors are sent into the results."""

    # Optimizers and random numbers.

    def takes_one_step(self, optimizer: Optimizer) -> bool:
        """Return whether an optimizer's step is compared whole, and not call by call."""
        return wrappers.is_a_frameworks(type(optimizer.native)) and optimizer.name != "LBFGS"

    @abstractmethod
    def weights_of(self, optimizer: Optimizer) -> list[Any]:
        """Return the tensors that an optimizer moves."""

    @abstractmethod
    def settings_of(self, optimizer: Optimizer) -> list[dict[str, Any]]:
        """Return the options of each of an optimizer's groups, under torch's names for them."""

    def least_gradient(self, optimizer: Optimizer) -> float:
        """Return the size of gradient below which this framework's form of an optimizer is like no other's."""
        return 0.0

    def as_with_dropout(self, attention: Callable[..., Any]) -> Callable[..., Any]:
        """Return a call of attention that keeps to the kernel which it would have with dropout."""
        return attention

    def random_state(self) -> bytes | None:
        """Return the state of the default generator, if another release can take it."""
        return None

    def set_random_state(self, state: bytes) -> None:  # noqa: B027
        """Give the default generator another release's state, if it fits."""


@functools.lru_cache(maxsize=None)
def _carrier(dtype: str) -> Any:
    name = "uint16" if dtype == "bfloat16" else dtype
    return np.dtype(name) if name in np.sctypeDict else None


def _without_checkpoint(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Run checkpointed code once. A second run would not be heard, and would not have the values that the first got."""
    return function(*arguments, **{name: each for name, each in keywords.items() if name not in OF_CHECKPOINTS})


def _with_attributes(layer: Any, attributes: Mapping[str, Any]) -> Any:
    copy = object.__new__(type(layer))
    vars(copy).update(vars(layer), **attributes)
    return copy


def create(hooks: Hooks) -> Steering:
    steering: Steering = importlib.import_module(f"{__package__}.{hooks.adapter.name}.steering").STEERING(hooks)
    return steering
