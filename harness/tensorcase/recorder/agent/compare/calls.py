"""A call that the program is making, taken apart into its tensors and its options."""

from __future__ import annotations

import ast
import functools
import importlib
import re
import zlib
from contextlib import suppress
from typing import Any, Callable, Mapping, NamedTuple, Sequence

import numpy as np

from ....frameworks.steering import BATCH, Steering
from ....frameworks.wrappers import Callee, Keywords
from ....model import call_kinds
from ....model.recorded_call import CallSite
from ..call_writer import signature_of
from .records import Part

PLAIN = frozenset([type(None), bool, int, float])
TENSOR = "tensor"
LONGEST_LIST = 16  # of options. A longer one is data
DEVICE = re.compile(r"(cpu|cuda|gpu)(:\d+)?")
ROLES = ("weight", "bias")
STATISTICS = ("running_mean", "running_var")
VERDICTS = ("equal", "allclose")  # they give a truth value of Python's
PACKED_ATTENTION = "multi_head_attention_forward"  # its first weight and bias are three layers'


class Traits(NamedTuple):
    """What is known of an operator from its name."""

    kind: str
    writes: bool
    is_random: bool  # unless its options turn that off
    is_free: bool  # its answer is not unique
    is_layer: bool
    is_whole: bool
    is_known: bool  # it is an operator, and not one of a tensor's other methods
    is_empty: bool  # its result holds whatever was in memory


@functools.lru_cache(maxsize=None)
def _traits(steering: Steering, name: str) -> Traits:
    names, plain = _usual_names(steering.hooks.adapter.name), name.strip("_")
    kind = call_kinds.kind_of(names.get(name, name))
    return Traits(
        kind,
        writes=steering.hooks.writes(name, {}) or name in ("update", "assign", "set_value"),
        is_random=name == BATCH or bool(call_kinds.RANDOM.fullmatch(plain)),
        is_free=bool(call_kinds.NOT_UNIQUE.fullmatch(plain)),
        is_layer=bool(call_kinds.LAYER.fullmatch(kind)),
        is_whole=bool(call_kinds.WHOLE.fullmatch(kind)),
        is_known=plain in names or kind in call_kinds.MOVES | call_kinds.ARITHMETIC,
        is_empty=bool(re.fullmatch(r"(new_)?empty(_like|_strided)?", name)),
    )


@functools.lru_cache(maxsize=None)
def _usual_names(framework: str) -> Mapping[str, str]:
    """Return the name of the specification of each of a framework's operators, by its own name for it."""
    tables = importlib.import_module(f"....frameworks.{framework}.bindings", __package__).BINDINGS.tables.values()
    named = ((name.partition("/")[0], getattr(each, "aka", "")) for table in tables for name, each in table.items())
    return {own or name: name for name, own in named}


class Call:
    """One call. `run` makes it, with the arguments as they are then."""

    __slots__ = (
        "_steering", "arguments", "callee", "drops_nothing", "function", "is_direct", "keywords", "kind", "name",
        "operands", "options", "place", "raised", "traits", "weights",
    )  # fmt: skip
    place: CallSite
    is_direct: bool  # the user's line makes it, and no layer or library

    def __init__(
        self, steering: Steering, callee: Callee, function: Callable[..., Any], arguments: Any, keywords: Keywords
    ) -> None:
        self._steering, self.callee, self.function = steering, callee, function
        self.arguments, self.keywords = arguments, keywords
        self.name = callee.prefix if callee.name == "apply" else callee.name
        self.traits = _traits(steering, self.name)
        self.operands: list[Any] = []
        self.options = self._options(arguments), self._options(keywords) if keywords else ()
        self.weights = [steering.is_weight(each) for each in self.operands]
        self.kind = self.traits.kind
        self.raised = ""  # the class of its exception, if it has raised one
        self.drops_nothing = False  # its dropout has been taken out
        if self.kind in call_kinds.HAS_STATISTICS and len(self.operands) > 2:
            pairs = zip(self.weights[1:], self.operands[1:])
            self.weights[1:] = [is_weight or not steering.flows(each) for is_weight, each in pairs]

    def _options(self, value: Any) -> Any:
        """Return what an argument says, in a form that can be compared between releases, and collect its tensors."""
        kind = type(value)
        if kind in PLAIN:
            return value if value == value else "nan"
        tensor_class = self._steering.hooks.tensor_class
        if isinstance(value, tensor_class):
            self.operands.append(value)
            return TENSOR
        if isinstance(value, (tuple, list)):
            if len(value) > LONGEST_LIST and value is not self.arguments and not isinstance(value[0], tensor_class):
                return zlib.crc32(repr(value).encode())
            return tuple([self._options(each) for each in value])
        if kind is dict:
            return tuple([(key, self._options(each)) for key, each in value.items() if each is not None])
        if kind is slice:
            return self._options((value.start, value.stop, value.step))
        if isinstance(value, (np.ndarray, np.generic)):
            return zlib.crc32(np.ascontiguousarray(value).data) if value.dtype.kind in "biufc" else "array"
        is_shown = isinstance(value, (str, complex, *self._steering.hooks.option_classes))
        return DEVICE.sub("device", str(value)) if is_shown else kind.__name__

    def run(self) -> Any:
        return self.function(*self.arguments, **self.keywords)

    @property
    def writes(self) -> bool:
        """Whether it writes to its first argument."""
        return bool(self.operands) and (self.traits.writes or self.keywords.get("inplace") is True)

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return list(map(self._steering.shape, self.operands))

    @property
    def is_layer(self) -> bool:
        """Whether it applies weights to data, as a layer does."""
        is_a_product = self.kind == "matmul" and self.weights == [False, True]
        return is_a_product or (self.traits.is_layer and True in self.weights)

    @property
    def statistics(self) -> list[int]:
        """The positions of the operands that are running statistics, which it may change."""
        if self.kind not in call_kinds.HAS_STATISTICS or len(self.operands) < 3:
            return []
        return [1, 2] if self.kind == "batch_norm" and self.argument("running_mean", default=0) is not None else []

    def results(self, returned: Any) -> list[Any]:
        """Return the tensors that it has given or written."""
        tensor_class = self._steering.hooks.tensor_class
        if isinstance(returned, tensor_class):
            return [returned]
        return tensors_in(self.arguments[:1] if returned is None and self.writes else returned, tensor_class)

    def outcome(self, returned: Any) -> str:
        """Return in words what it has raised, or the truth value that it has given. Otherwise that is empty."""
        if self.raised:
            return f"raises {self.raised}"
        return f"gives {returned}" if isinstance(returned, bool) and self.name in VERDICTS else ""

    def with_operands(self, operands: Sequence[Any]) -> Call:
        """Return the same call on other tensors."""
        other = Call.__new__(Call)
        for name in Call.__slots__:
            setattr(other, name, getattr(self, name))
        other.substitute(operands)
        return other

    def substitute(self, operands: Sequence[Any]) -> None:
        by_identity = dict(zip(map(id, self.operands), operands))
        self.arguments, self.keywords = (
            substituted(self.arguments, by_identity),
            substituted(self.keywords, by_identity),
        )
        self.operands = list(operands)

    def drop_operands(self) -> None:
        """Let go of its tensors, so that it can no longer be made."""
        self.arguments, self.keywords, self.operands = (), {}, []

    def argument(self, *names: str, default: Any = None) -> Any:
        """Return the argument that has one of these names, or its default."""
        parameters, defaults = signature_of(self.callee, self._steering.hooks.adapter.first_operand)
        given = {**dict(zip(parameters, self.arguments)), **self.keywords}
        for name in names:
            if name in given:
                return given[name]
        for name, source in defaults:
            with suppress(ValueError):
                default = ast.literal_eval(source) if name in names else default
        return default

    def set_argument(self, name: str, value: Any) -> None:
        parameters = signature_of(self.callee, self._steering.hooks.adapter.first_operand)[0][: len(self.arguments)]
        if name in parameters:
            self.arguments = tuple(
                value if own == name else each for own, each in zip(parameters, self.arguments)
            ) + tuple(self.arguments[len(parameters) :])
        else:
            self.keywords = {**self.keywords, name: value}

    def quiet_options(self) -> Mapping[str, Any]:
        """Return the options whose effect on ordinary values can be as small as rounding."""
        if self.kind == "gelu":
            return {"approximate": self.argument("approximate") in (True, "tanh")}
        eps = self.argument("eps", "epsilon") if self.traits.is_layer and "norm" in self.kind else None
        return {"eps": float(f"{eps:.5g}")} if isinstance(eps, float) else {}

    def parts(self, position: int) -> list[Part]:
        """Return the parts of one of its weights, in the form that all frameworks share."""
        rank, number = len(self.operands[position].shape), sum(self.weights[:position])
        if self.name == PACKED_ATTENTION:
            shape = self.operands[position].shape
            pieces = 3 if shape[0] == 3 * self.operands[0].shape[-1] else 1
            return [Part(position, "linear", ROLES[rank == 1], False, piece, pieces) for piece in range(pieces)]
        roles = (*STATISTICS, *ROLES) if self.statistics else ROLES
        role = roles[number] if number < len(roles) else f"weight {number}"
        if self.kind == "matmul" and self.is_layer:
            is_transposed = not (self.argument("transpose_y") is True or "transpose" in self.name)
            return [Part(position, "linear", role, rank == 2 and is_transposed)]
        is_transposed = self.kind == "linear" and self._steering.linear_takes_inputs_first
        return [Part(position, self.kind, role, rank == 2 and is_transposed)]


def tensors_in(value: Any, tensor_class: type) -> list[Any]:
    if isinstance(value, tensor_class):
        return [value]
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, (tuple, list)) else ()
    if items and type(items[0]) in (int, float) and len(items) > LONGEST_LIST:
        return []
    return [tensor for each in items for tensor in tensors_in(each, tensor_class)]


def substituted(value: Any, by_identity: Mapping[int, Any]) -> Any:
    """Return arguments or results with some of their tensors replaced. What has none of those is not copied."""
    if id(value) in by_identity:
        return by_identity[id(value)]
    if type(value) is dict:
        return {key: substituted(each, by_identity) for key, each in value.items()}
    if not isinstance(value, (tuple, list)):
        return value
    items = [each if type(each) in PLAIN else substituted(each, by_identity) for each in value]
    if all(new is old for new, old in zip(items, value)):
        return value
    return value._make(items) if hasattr(value, "_make") else type(value)(items)
