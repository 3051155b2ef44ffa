"""How one framework writes each step of a program, and how its tensors are told apart. What is written is what runs."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from typing import Any, ClassVar

from ..model import dtypes
from ..model.layouts import Placement
from ..model.views import View
from .mode_support import ModeSupport


class Emitter:
    """This one writes NumPy, which a framework's differs from."""

    distribution = "numpy"  # for a script's `dependencies`
    imports: ClassVar[dict[str, str]] = {}  # by the name that each binds
    layer = "object"  # the class of the framework's modules
    helpers: ClassVar[dict[str, str]] = {}  # the sources of what its lines call
    variables = ""  # a pattern for the names that its lines bind, besides the engine's own
    modes: ClassVar[dict[str, ModeSupport]] = {}
    dtypes: tuple[str, ...] = ()
    layout_families: frozenset[str] = frozenset()
    index_dtype = "int64"  # of the indices that its operators usually take
    has_views = True  # without them, a layout applies to the NumPy array that a tensor is made from
    has_0d = True
    keeps_half = True  # whether half-precision operands are meant to give half-precision results
    promotes = True  # whether every operator is meant to give two operands' result the dtype of their sum
    internal_error: str | None = None  # a pattern for the errors that the framework itself calls bugs
    compiles = False  # a kernel for each operator, mix of dtypes and rank, which costs a thousand calls
    least_seconds = 0.0  # that one call must be allowed

    def __init__(self, module: Any = None) -> None:
        self.module = module

    @classmethod
    def bound_names(cls) -> list[str]:
        """Return patterns for every name that its imports, helpers and lines bind in a script."""
        return list(filter(None, [*cls.imports, *cls.helpers, cls.variables]))

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        """What the `out` and `in-place` forms of one call would be. Those that a release lacks are dropped."""
        return {}

    def preamble(self, device: str) -> list[str]:
        """What a script does once, to choose its device."""
        return []

    def on(self, device: str) -> list[str]:
        """What each program does, in a process that uses both devices."""
        return []

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        """`values` stands for a literal or for a NumPy array."""
        return f'np.array({values}, "{dtypes.in_numpy(dtype)}")'

    def from_numpy(self, array: str, dtype: str) -> str:
        return array

    def view(self, base: str, view: View, shape: tuple[int, ...]) -> str | None:
        """None if the framework has no such view."""
        source = f"{base}[{view.skip}:]" if view.skip else base
        source += f".reshape({list(view.dims)})" if view.dims else ""
        source += f"[{view.slices}]" if view.slices else ""
        source += self.permuted(view.order) if view.order else ""
        source += f"[{view.new_axes}]" if view.new_axes else ""
        return self.expanded(source, shape) if view.expands else source

    def permuted(self, order: tuple[int, ...]) -> str:
        return ".T" if len(order) == 2 else f".transpose{order}"

    def expanded(self, source: str, shape: tuple[int, ...]) -> str | None:
        return None  # broadcast_to would be read-only

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        in_bytes = tuple(stride * dtypes.size(dtypes.in_numpy(dtype)) for stride in placement.strides)
        return f"np.lib.stride_tricks.as_strided({base}[{placement.offset}:], {shape}, {in_bytes})"

    def require_grad(self, tensor: str) -> list[str]:
        return []

    def has_history(self, tensor: str) -> str:
        return "False"

    def backward(self, results: list[str], gradients: list[str], inputs: list[str], *, strided: bool) -> list[str]:
        """With `strided`, the gradients must arrive in the layout that they have."""
        return []

    def gradient(self, operand: str) -> str:
        return f"{operand}.grad"

    def read(self, source: str, tensor: Any) -> str:
        """An expression for a tensor's numbers, which NumPy can compare."""
        return source

    def array(self, numbers: Any, tensor: Any) -> Any:
        """A copy of what `read` gave; bfloat16 as float32."""
        import numpy as np  # late: triage needs the adapters, and must not wait for NumPy

        return np.array(numbers)

    def evaluate(self, source: str, **names: Any) -> Any:
        """The value of an expression in a script's names for NumPy and the framework."""
        return eval(source, {**_at_hand(tuple(self.imports.values())), **names})

    def values_of(self, tensor: Any) -> Any:
        """A NumPy copy; of bfloat16, in float32."""
        return self.array(self.evaluate(self.read("each", tensor), each=tensor), tensor)

    def copied(self, name: str, values: str, tensor: Any) -> list[str]:
        """Lines that bind this name to a tensor like that one."""
        made = self.tensor(values, self.dtype(tensor), tuple(tensor.shape), "cpu")
        return [f"{name} = {made}", *(self.require_grad(name) if self.needs_grad(tensor) else ())]

    def is_dense(self, tensor: Any) -> bool:
        """Whether it is an ordinary tensor, which its values can make again."""
        return self.is_concrete(tensor) and self.dtype(tensor) in self.dtypes

    def is_tensor(self, value: Any) -> bool:
        return False

    def is_left_on_the_cpu(self, result: Any) -> bool:
        """Whether its gradient must be made on the CPU, whatever device the operands are on, as for `x.cpu()`."""
        return False

    def needs_grad(self, tensor: Any) -> bool:
        return bool(_as_function(self.has_history("tensor"))(tensor))

    def is_concrete(self, value: Any) -> bool:
        """Whether it is a tensor with a shape, a dtype and a place, as one that awaits its data is not."""
        return self.is_tensor(value)

    def dtype(self, tensor: Any) -> str:
        return str(tensor.dtype).rpartition(".")[2]

    def strides(self, tensor: Any) -> tuple[int, ...]:
        return tuple(stride // tensor.itemsize for stride in tensor.strides)

    def offset(self, view: Any, base: Any) -> float:
        first, origin = (each.__array_interface__["data"][0] for each in (view, base))
        return float((first - origin) / base.itemsize)

    def keeps_layouts(self, result: Any) -> bool:
        """Whether it is a tensor whose strides and sharing of memory a tracer promises to keep."""
        return False

    def same_memory(self, one: str, other: str) -> str:
        """An expression for whether two tensors are views of one storage."""
        return f"np.may_share_memory({one}, {other})"

    def module_source(self, blocks: list[str], device: str, setup: str = "", importer: str = "") -> str:
        """A script of these functions, with the imports and helpers that they use. `importer` brings a user's code."""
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
        return f"{header}\n\n{'' if preamble else chr(10)}{code}".lstrip()


NUMPY = Emitter()


@functools.lru_cache(maxsize=None)
def _as_function(expression: str) -> Any:
    return eval(f"lambda tensor: {expression}")


@functools.lru_cache(maxsize=None)
def _at_hand(imports: tuple[str, ...]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec("\n".join(["import numpy as np", *imports]), names)
    return names


def mentions(source: str, name: str) -> bool:
    return re.search(rf"(?<![\w.]){name}\b(?!=[^=])", source) is not None


def _untyped(function: Any) -> str:
    first, rest = inspect.getsource(function).rstrip().split("\n", 1)
    return re.sub(r": \w+| -> \w+", "", first) + "\n" + rest


def is_one_call(spelling: str) -> bool:
    """Whether it is a call and no more, as `f(x).sum()` is not."""
    body = ast.parse(spelling).body
    call = body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None
    return isinstance(call, ast.Call) and not any(
        isinstance(node, (ast.Call, ast.Subscript)) for node in ast.walk(call.func)
    )
