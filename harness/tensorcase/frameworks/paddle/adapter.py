from __future__ import annotations

import re
from typing import Any, ClassVar

from ...model import dtypes
from ...model.layouts import Placement
from ..adapter import Adapter, operator_names
from ..emitter import Emitter
from .check_support import CHECK_SUPPORT
from .modes import HELPERS, WAYS

SEND = '''def send(result, gradient):
    """A loss whose backward hands `result` this very gradient. Passed to backward(), it would arrive contiguous."""

    class Send(paddle.autograd.PyLayer):
        forward = staticmethod(lambda context, result: paddle.zeros([1]))
        backward = staticmethod(lambda context, unused: gradient)

    return Send.apply(result)'''


class PaddleEmitter(Emitter):
    distribution = "paddlepaddle"
    imports: ClassVar = {"paddle": "import paddle", "F": "import paddle.nn.functional as F"}
    layer = "paddle.nn.Layer"
    helpers: ClassVar = {"send": SEND, **HELPERS}
    modes = WAYS
    dtypes = tuple(dtype for dtype in dtypes.ALL if dtype not in ("uint16", "uint32", "uint64"))
    layout_families = frozenset(["gapped", "permuted", "offset", "repeated", "unit", "flipped"])

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        forms = {}
        if re.fullmatch(r"(paddle[\w.]*|F)\.\w+\(.*\)", spelling):
            forms["out"] = f"{spelling[:-1]}, out=out)"
        called = re.fullmatch(rf"((?:paddle|F)\.\w+(?=\({first}[,)])|{first}\.\w+)(\(.*\))", spelling)
        if called and called.group(1).startswith("paddle."):
            forms["in-place"] = f"{first}.{called.group(1)[7:]}_({called.group(2)[len(first) + 1 :].lstrip(', ')}"
        elif called:
            forms["in-place"] = f"{called.group(1)}_{called.group(2)}"
        return forms

    def preamble(self, device: str) -> list[str]:
        return self.on(device) if device == "cpu" else []

    def on(self, device: str) -> list[str]:
        return [f'paddle.set_device("{"gpu" if device == "cuda" else "cpu"}")']

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        if dtype == "bfloat16":
            return f'paddle.to_tensor({values}).astype("bfloat16")'
        named = f', "{dtype}"'
        return f"paddle.to_tensor({values}{'' if dtype in dtypes.OF_LITERALS else named})"

    def permuted(self, order: tuple[int, ...]) -> str:
        return f".transpose({list(order)})"

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        in_bytes = f", {placement.offset * dtypes.size(dtype)}" if placement.offset else ""
        return f"{base}.as_strided({list(shape)}, {list(placement.strides)}{in_bytes})"

    def require_grad(self, tensor: str) -> list[str]:
        return [f"{tensor}.stop_gradient = False"]

    def has_history(self, tensor: str) -> str:
        return f"not {tensor}.stop_gradient"

    def backward(self, results: list[str], gradients: list[str], inputs: list[str], *, strided: bool) -> list[str]:
        if strided:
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


class Paddle(Adapter):
    name = "paddle"
    title = "Paddle"
    emitter_class = PaddleEmitter
    check_support = CHECK_SUPPORT
    native_library = "/libpaddle"

    @property
    def forkable(self) -> bool:
        return self.device == "cpu"  # a CUDA build starts the driver at import

    def after_import(self) -> None:
        self.module.set_device("gpu" if self.device == "cuda" else "cpu")

    def operators_to_watch(self) -> list[tuple[Any, str, list[str]]]:
        paddle = self.module
        homes = {name: getattr(getattr(paddle, name), "__module__", None) for name in operator_names(paddle)}
        # From 3.2 on, many are native functions, which belong to no module.
        top = [name for name, home in homes.items() if (home or "paddle.tensor").startswith("paddle.tensor")]
        # Layers such as Conv2D go to the native operators through no public function.
        places = [(paddle.nn.functional, "F"), (paddle.linalg, "paddle.linalg"), (paddle._C_ops, "paddle._C_ops")]
        return [
            (paddle, "paddle", top),
            *((owner, prefix, operator_names(owner)) for owner, prefix in (*places, (paddle.Tensor, ""))),
        ]

    def public_functions(self) -> list[tuple[Any, str, list[str]]]:
        paddle = self.module
        top, functional, *_ = self.operators_to_watch()
        owners = [(getattr(paddle, name), f"{name}.") for name in ("linalg", "fft", "signal", "sparse")]
        return [
            (paddle, "", [name for name in top[2] if name in paddle.__all__]),
            (functional[0], "", functional[2]),
            *((owner, prefix, [n for n in operator_names(owner) if n in owner.__all__]) for owner, prefix in owners),
            (paddle.Tensor, "", operator_names(paddle.Tensor)),
        ]

    def backward_functions(self) -> list[tuple[Any, str]]:
        return [(self.module.Tensor, "backward"), (self.module.autograd, "backward"), (self.module, "grad")]

    def parameter_names(self, operator: str, count: int) -> list[str]:
        if operator == "sgd_":
            return ["param", "learning_rate", "grad"]
        return (
            ["param", "grad"] if re.fullmatch(r"(merged_)?(\w?ada(m|g|d)\w*|momentum|rmsprop|lamb)_", operator) else []
        )

    def writes_to(self, tensor: Any) -> int:
        return int(tensor.inplace_version)

    def loaders(self) -> list[Any]:
        return [self.module.io.DataLoader]

    def source_for(self, value: Any) -> str | None:
        return str(value) if "Type" in type(value).__name__ and re.fullmatch(r"paddle\.\w+", str(value)) else None

    def has_cuda(self) -> bool:
        return bool(self.module.is_compiled_with_cuda() and self.module.device.cuda.device_count())

    def architectures(self) -> list[str]:
        version = self.module.version
        if hasattr(version, "cuda_archs"):
            return [f"sm_{number}" for number in version.cuda_archs()]
        # Paddle 2 does not say, but its published builds for CUDA 11 all stop there.
        return ["sm_61", "sm_70", "sm_75", "sm_80", "sm_86"] if str(version.cuda()).startswith("11.") else []

    def own_health_comparisons(self) -> list[tuple[str, Any, Any]]:
        """It loads cuDNN only at the first convolution."""
        image, kernel = self.module.ones([1, 1, 2, 3]), self.module.ones([1, 1, 2, 2])
        return [("a convolution", self.module.nn.functional.conv2d(image, kernel).numpy(), [[[[4.0, 4.0]]]])]

    def synchronize(self) -> None:
        if self.device == "cuda":
            self.module.device.cuda.synchronize()

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.module.to_tensor(w, stop_gradient=False)
        product = self.module.matmul(self.module.to_tensor(x), weight)
        (product * product).sum().backward()
        return product.numpy(), weight.grad.numpy()


ADAPTER = Paddle
