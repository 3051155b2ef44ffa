"""How a program is written for Paddle."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ...model import dtypes
from ...model.layouts import Placement
from ..emitter import BackwardPass, Emitter
from .modes import HELPERS, MODES, VARIABLES

SEND = '''def send(result, gradient):
    """A loss whose backward hands `result` this very gradient. Passed to backward(), it would arrive contiguous."""

    class Send(paddle.autograd.PyLayer):
        forward = staticmethod(lambda context, result: paddle.zeros([1]))
        backward = staticmethod(lambda context, unused: gradient)

    return Send.apply(result)'''


class PaddleEmitter(Emitter):
    """The emitter for Paddle."""

    distribution = "paddlepaddle"
    clone_method = "clone"
    imports: ClassVar = {"paddle": "import paddle", "F": "import paddle.nn.functional as F"}
    layer = "paddle.nn.Layer"
    layer_children = "_sub_layers"
    helpers: ClassVar = {"send": SEND, **HELPERS}
    variables = VARIABLES
    modes = MODES
    dtypes = tuple(dtype for dtype in dtypes.ALL if dtype not in ("uint16", "uint32", "uint64"))
    layout_families = frozenset(["gapped", "permuted", "offset", "repeated", "unit", "flipped"])

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        forms = {}
        if re.fullmatch(r"(paddle[\w.]*|F)\.\w+\(.*\)", spelling):
            forms["out"] = f"{spelling[:-1]}, out=out)"
        called = re.fullmatch(rf"((?:paddle|F)\.\w+(?=\({first}[,)])|{first}\.\w+)(\(.*\))", spelling)
        if not called:
            return forms
        function, arguments = called.groups()
        if function.startswith("paddle."):  # its in-place form is a method of the first operand
            others = arguments[len(f"({first}") :].lstrip(", ")
            forms["in-place"] = f"{first}.{function.partition('.')[2]}_({others}"
        else:
            forms["in-place"] = f"{function}_{arguments}"
        return forms

    def preamble(self, device: str) -> list[str]:
        return self.on(device) if device == "cpu" else []

    def on(self, device: str) -> list[str]:
        return [f'paddle.set_device("{"gpu" if device == "cuda" else "cpu"}")']

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        if dtype == "bfloat16":
            return f'paddle.to_tensor({values}).astype("bfloat16")'
        named = "" if dtype in dtypes.OF_LITERALS else f', "{dtype}"'
        return f"paddle.to_tensor({values}{named})"

    def permuted(self, order: tuple[int, ...]) -> str:
        return f".transpose({list(order)})"

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        in_bytes = f", {placement.offset * dtypes.size(dtype)}" if placement.offset else ""
        return f"{base}.as_strided({list(shape)}, {list(placement.strides)}{in_bytes})"

    def require_grad(self, tensor: str) -> list[str]:
        return [f"{tensor}.stop_gradient = False"]

    def has_history(self, tensor: str) -> str:
        return f"not {tensor}.stop_gradient"

    def backward(self, wanted: BackwardPass) -> list[str]:
        results, gradients = wanted.results, wanted.gradients
        if wanted.strided:
            results, gradients = list(map("send({}, {})".format, results, gradients)), []
        if len(results) == 1:
            return [f"{results[0]}.backward({''.join(gradients)})"]
        lists = (f"[{', '.join(names)}]" for names in (results, gradients) if names)
        return [f"paddle.autograd.backward({', '.join(lists)})"]

    def read(self, source: str, tensor: Any) -> str:
        return f'{source}.astype("float32").numpy()' if self.dtype(tensor) == "bfloat16" else f"{source}.numpy()"

    def array(self, numbers: Any, tensor: Any) -> Any:
        return numbers.reshape(()) if numbers.size == 1 and not tensor.shape else numbers  # 2.5 gives it one axis

    def is_dense(self, tensor: Any) -> bool:
        return super().is_dense(tensor) and bool(tensor.is_dense())

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.module.Tensor)

    def is_concrete(self, value: Any) -> bool:
        return self.is_tensor(value) and bool(value._is_initialized() or 0 in value.shape)

    def strides(self, tensor: Any) -> tuple[int, ...]:
        return tuple(tensor.strides)

    def offset(self, view: Any, base: Any) -> float:
        return float((view.data_ptr() - base.data_ptr()) / base.element_size())
