"""The emitter: how one framework writes each step of a program as source, and how its tensors are inspected.

The lines that it writes are the lines that run, and later the lines of a finding's script.
"""

from __future__ import annotations

import ast
import functools
import inspect
import re
from typing import Any, ClassVar, Mapping, NamedTuple

from ..model import dtypes
from ..model.layouts import Placement
from ..model.views import View
from .mode_support import ModeSupport


class BackwardPass(NamedTuple):
    """A backward pass to write, in the names of a script's variables."""

    results: list[str]
    gradients: list[str]  # one to send into each result
    inputs: list[str]  # whose gradients are wanted
    strided: bool  # the gradients must arrive in the layout that they have
    forward: list[str]  # the lines that gave the results, for a framework that differentiates functions


class Emitter:
    """The base of every framework's emitter, which itself writes NumPy.

    Methods that take and return text write source. Those that take a tensor need the framework's `module`.
    """

    distribution = "numpy"  # for a script's `dependencies`
    imports: ClassVar[dict[str, str]] = {}  # the import statements of its scripts, by the name that each binds
    layer = "object"  # the class of the framework's modules
    layer_children = "_modules"  # the attribute in which a layer keeps its layers, by name
    layer_tensors = ("_buffers", "_parameters")  # and those in which it keeps its tensors
    helpers: ClassVar[dict[str, str]] = {}  # the source of each function that its lines call, by name
    variables = ""  # a pattern for the names that its lines bind, besides the engine's own
    modes: ClassVar[dict[str, ModeSupport]] = {}  # by their names in `model.modes`; eager needs no entry
    dtypes: tuple[str, ...] = ()  # those of `model.dtypes` that it has
    layout_families: frozenset[str] = frozenset()  # those of `model.layouts` that its operands can have
    index_dtype = "int64"  # of the indices that its operators usually take
    clone_method = "copy"  # it gives a copy that may be written to, through which a gradient flows
    seeding = ""  # a statement that seeds its default random generator
    has_views = True  # without them, a layout applies to the NumPy array that a tensor is made from
    has_0d = True  # whether it has tensors with no axes
    keeps_half = True  # whether half-precision operands are meant to give half-precision results
    promotes = True  # whether every operator is meant to give two operands' result the dtype of their sum
    internal_error: str | None = None  # a pattern for the errors that the framework itself calls bugs
    # Whether it compiles a kernel for each operator, mix of dtypes and rank, which costs a thousand calls.
    compiles = False
    least_seconds = 0.0  # that one call must be allowed

    def __init__(self, module: Any = None) -> None:
        self.module = module

    @classmethod
    def bound_names(cls) -> list[str]:
        """Return patterns for every name that its imports, helpers and lines bind in a script."""
        return list(filter(None, [*cls.imports, *cls.helpers, cls.variables]))

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        """Return the `out` and `in-place` forms that one call would have. Those that a release lacks are dropped."""
        return {}

    def preamble(self, device: str) -> list[str]:
        """Return the lines with which a script chooses its device, once."""
        return []

    def on(self, device: str) -> list[str]:
        """Return the lines with which each program chooses its device, in a process that uses both."""
        return []

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        """Return an expression for a contiguous tensor. `values` is source for a literal or for a NumPy array."""
        return f'np.array({values}, "{dtypes.in_numpy(dtype)}")'

    def from_numpy(self, array: str, dtype: str) -> str:
        """Return an expression for a tensor made from a NumPy array of any layout. It is used without `has_views`."""
        return array

    def view(self, base: str, view: View, shape: tuple[int, ...]) -> str | None:
        """Return an expression for a view of `base`, as a user would write it, or None if the framework has none."""
        source = f"{base}[{view.skip}:]" if view.skip else base
        if view.dims:
            source += f".reshape({list(view.dims)})"
        if view.slices:
            source += f"[{view.slices}]"
        if view.order:
            source += self.permuted(view.order)
        if view.new_axes:
            source += f"[{view.new_axes}]"
        return self.expanded(source, shape) if view.expands else source

    def permuted(self, order: tuple[int, ...]) -> str:
        """Return what follows a tensor to put its axes in this order."""
        return ".T" if len(order) == 2 else f".transpose{order}"

    def expanded(self, source: str, shape: tuple[int, ...]) -> str | None:
        """Return an expression that broadcasts a tensor without copying it, or None if the framework has none."""
        return None  # broadcast_to would be read-only

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        """Return an expression for a view of the flat tensor `base`, with any strides and offset."""
        in_bytes = tuple(stride * dtypes.size(dtypes.in_numpy(dtype)) for stride in placement.strides)
        return f"np.lib.stride_tricks.as_strided({base}[{placement.offset}:], {shape}, {in_bytes})"

    def require_grad(self, tensor: str) -> list[str]:
        """Return the lines that make a tensor need a gradient."""
        return []

    def has_history(self, tensor: str) -> str:
        """Return an expression for whether a gradient can flow back through a tensor."""
        return "False"

    def backward(self, wanted: BackwardPass) -> list[str]:
        """Return the lines of a backward pass."""
        return []

    def gradient(self, operand: str) -> str:
        """Return an expression for an operand's gradient, after the lines of `backward`."""
        return f"{operand}.grad"

    def read(self, source: str, tensor: Any) -> str:
        """Return an expression for the numbers of a tensor, which `source` gives, that NumPy can compare."""
        return source

    def array(self, numbers: Any, tensor: Any) -> Any:
        """Return a NumPy copy of the numbers that `read` gave, with bfloat16 as float32."""
        import numpy as np  # late: triage needs the adapters, and must not wait for NumPy

        return np.array(numbers)

    def evaluate(self, source: str, **names: Any) -> Any:
        """Return the value of an expression in these names, and a script's names for NumPy and the framework."""
        return eval(source, {**_at_hand(tuple(self.imports.values())), **names})

    def values_of(self, tensor: Any) -> Any:
        """Return a NumPy copy of a tensor, with bfloat16 as float32."""
        return self.array(self.evaluate(self.read("each", tensor), each=tensor), tensor)

    def copied(self, name: str, values: str, tensor: Any) -> list[str]:
        """Return the lines that bind `name` to a tensor like this one, which holds `values`."""
        made = self.tensor(values, self.dtype(tensor), tuple(tensor.shape), "cpu")
        return [f"{name} = {made}", *(self.require_grad(name) if self.needs_grad(tensor) else ())]

    def children(self, layer: Any) -> Mapping[str, Any]:
        """Return the layers that a layer holds, by name."""
        return vars(layer).get(self.layer_children) or {}

    def is_dense(self, tensor: Any) -> bool:
        """Whether it is an ordinary tensor, which can be made again from its values."""
        return self.is_concrete(tensor) and self.dtype(tensor) in self.dtypes

    def is_tensor(self, value: Any) -> bool:
        """Whether a value is one of the framework's tensors."""
        return False

    def is_left_on_the_cpu(self, result: Any) -> bool:
        """Whether a result's gradient must be made on the CPU, wherever the operands are, as for `x.cpu()`."""
        return False

    def needs_grad(self, tensor: Any) -> bool:
        """Whether a gradient can flow back through a tensor."""
        return bool(_as_function(self.has_history("tensor"))(tensor))

    def is_concrete(self, value: Any) -> bool:
        """Whether it is a tensor with a shape, a dtype and a place, as one that awaits its data is not."""
        return self.is_tensor(value)

    def dtype(self, tensor: Any) -> str:
        """Return a tensor's dtype, as `model.dtypes` names it."""
        return str(tensor.dtype).rpartition(".")[2]

    def strides(self, tensor: Any) -> tuple[int, ...]:
        """Return a tensor's strides, in elements."""
        return tuple(stride // tensor.itemsize for stride in tensor.strides)

    def offset(self, view: Any, base: Any) -> float:
        """Return how many elements after the start of `base` a view of it starts."""
        first, origin = (each.__array_interface__["data"][0] for each in (view, base))
        return float((first - origin) / base.itemsize)

    def keeps_layouts(self, result: Any) -> bool:
        """Whether it is a tensor whose strides and sharing of memory a tracer promises to keep."""
        return False

    def same_memory(self, one: str, other: str) -> str:
        """Return an expression for whether two tensors are views of one storage."""
        return f"np.may_share_memory({one}, {other})"

    def module_source(self, blocks: list[str], device: str, setup: str = "", importer: str = "") -> str:
        """Return a script of these functions, with the imports and helpers that they use.

        `importer` is the source that brings in a user's code.
        """
        from ..model import arrays  # late, as above

        helpers = {**{each.__name__: _untyped(each) for each in reversed(arrays.HELPERS)}, **self.helpers}
        for name, source in helpers.items():  # one that calls another comes before it here
            if mentions("\n".join(blocks), name):
                blocks = [source, *blocks]
        preamble = "\n".join(self.preamble(device))
        main = f'if __name__ == "__main__":\n    control("{device}")\n    trigger("{device}")\n'
        own = "\n".join([preamble, setup, *blocks])
        imports = {"np": "import numpy as np", **self.imports}
        elsewhere = own.split("\n") if not preamble else []  # a preamble comes before the setup's own imports
        needed = [line for name, line in imports.items() if mentions(own, name) and line not in elsewhere]
        header = "\n".join(sorted(needed, key=lambda line: (line.startswith("from"), line)))
        code = "\n\n\n".join(filter(None, [preamble, setup.strip(), importer, *blocks, main]))
        gap = "\n\n" if preamble else "\n\n\n"
        return f"{header}{gap}{code}".lstrip()


NUMPY = Emitter()


@functools.lru_cache(maxsize=None)
def _as_function(expression: str) -> Any:
    """Return a function of `tensor` that evaluates an expression, which is compiled only once."""
    return eval(f"lambda tensor: {expression}")


@functools.lru_cache(maxsize=None)
def _at_hand(imports: tuple[str, ...]) -> dict[str, Any]:
    """Return the namespace that these import statements, and NumPy's, make."""
    names: dict[str, Any] = {}
    exec("\n".join(["import numpy as np", *imports]), names)
    return names


def mentions(source: str, name: str) -> bool:
    """Whether source uses a name, other than as an attribute or a keyword argument."""
    return re.search(rf"(?<![\w.]){name}\b(?!=[^=])", source) is not None


def _untyped(function: Any) -> str:
    """Return a function's source without its annotations, as a script holds it."""
    first, rest = inspect.getsource(function).rstrip().split("\n", 1)
    return re.sub(r": \w+| -> \w+", "", first) + "\n" + rest


def is_one_call(spelling: str) -> bool:
    """Whether a spelling is a call and no more, as `f(x).sum()` is not."""
    body = ast.parse(spelling).body
    call = body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None
    return isinstance(call, ast.Call) and not any(
        isinstance(node, (ast.Call, ast.Subscript)) for node in ast.walk(call.func)
    )
