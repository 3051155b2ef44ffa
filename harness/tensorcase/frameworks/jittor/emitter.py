"""How a program is written for Jittor."""

from __future__ import annotations

from typing import Any, ClassVar, Mapping

from ..emitter import BackwardPass, Emitter


class JittorEmitter(Emitter):
    """The emitter for Jittor. It has no views, so a layout is that of the NumPy array which a Var is made from."""

    distribution = "jittor"
    clone_method = "clone"
    imports: ClassVar = {"jt": "import jittor as jt", "nn": "from jittor import nn"}
    layer = "jt.Module"
    # Each dtype costs a compilation for each operator, and the wider unsigned ones share the narrow one's templates.
    dtypes = ("float32", "float64", "float16", "int64", "int32", "int16", "int8", "uint8", "bool")
    layout_families = frozenset(["gapped", "permuted", "offset", "repeated", "flipped"])
    has_views = False
    has_0d = False
    promotes = False  # it chooses by each kernel's own needs
    keeps_half = False  # its mixed-precision rules widen reductions and some functions on purpose
    compiles = True
    least_seconds = 120.0  # a call may compile several kernels, and wait for another sweep's

    def preamble(self, device: str) -> list[str]:
        return self.on(device) if device == "cuda" else []

    def on(self, device: str) -> list[str]:
        return [f"jt.flags.use_cuda = {int(device == 'cuda')}"]

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        return self.from_numpy(super().tensor(values, dtype, shape, device), dtype)

    def from_numpy(self, array: str, dtype: str) -> str:
        return f"jt.{'array64' if dtype.endswith('64') else 'array'}({array})"  # array() narrows

    def has_history(self, tensor: str) -> str:
        return f"not {tensor}.is_stop_grad()"

    def backward(self, wanted: BackwardPass) -> list[str]:
        """Return a call of jt.grad. Every float Var has a gradient, and that call chooses among them."""
        loss = " + ".join(map("({} * {}).sum()".format, wanted.results, wanted.gradients))
        inputs = wanted.inputs
        return [f"[{', '.join(map(self.gradient, inputs))}] = jt.grad({loss}, [{', '.join(inputs)}])"]

    def gradient(self, operand: str) -> str:
        return f"{operand}_grad"

    def read(self, source: str, tensor: Any) -> str:
        return f"{source}.numpy()"

    def children(self, layer: Any) -> Mapping[str, Any]:
        held = vars(layer)["layers"] if isinstance(layer, self.module.nn.Sequential) else vars(layer)
        return {name: each for name, each in held.items() if isinstance(each, self.module.Module)}

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.module.Var)
