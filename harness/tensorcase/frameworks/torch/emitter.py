"""How a program is written for torch."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ...model import dtypes
from ...model.layouts import Placement
from ..emitter import BackwardPass, Emitter
from .modes import HELPERS, MODES, VARIABLES
from .phrases import PHRASES

MOST_LISTED = 1000  # elements of a tensor that is read as a list


class TorchEmitter(Emitter):
    """The emitter for torch."""

    distribution = "torch"
    clone_method = "clone"
    seeding = "torch.manual_seed(0)"
    imports: ClassVar = {"torch": "import torch", "F": "import torch.nn.functional as F"}
    layer = "torch.nn.Module"
    helpers = HELPERS
    variables = VARIABLES
    modes = MODES
    dtypes = dtypes.ALL
    layout_families = frozenset(["gapped", "permuted", "offset", "repeated", "unit", "conjugate"])
    internal_error = PHRASES.internal_error

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        forms = {}
        if re.fullmatch(r"(torch[\w.]*|F)\.\w+\(.*\)", spelling):
            forms["out"] = f"{spelling[:-1]}, out=out)"
        called = re.fullmatch(rf"(?:(torch|F)\.(\w+)\({first}(?:, |(?=\)))|{first}\.(\w+)\()(.*)\)", spelling)
        if called and called.group(1) == "F":
            forms["in-place"] = f"{spelling[:-1]}, inplace=True)"
        elif called:
            forms["in-place"] = f"{first}.{called.group(2) or called.group(3)}_({called.group(4)})"
        return forms

    def tensor(self, values: str, dtype: str, shape: tuple[int, ...], device: str) -> str:
        place = "" if device == "cpu" else f', device="{device}"'
        if 0 in shape:  # old releases keep NumPy's odd strides
            return f"torch.zeros({shape}, dtype=torch.{dtype}{place})"
        if dtype == "bfloat16":  # and cannot convert its arrays
            return f"torch.tensor({values}{place}).to(torch.bfloat16)"
        named = "" if dtype in dtypes.OF_LITERALS else f", dtype=torch.{dtype}"
        return f"torch.tensor({values}{named}{place})"

    def permuted(self, order: tuple[int, ...]) -> str:
        return ".t()" if len(order) == 2 else f".permute{order}"

    def expanded(self, source: str, shape: tuple[int, ...]) -> str:
        return f"{source}.expand({', '.join(map(str, shape))})"

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        offset = f", {placement.offset}" if placement.offset else ""
        return f"{base}.as_strided({shape}, {placement.strides}{offset})"

    def require_grad(self, tensor: str) -> list[str]:
        return [f"{tensor}.requires_grad_()"]

    def has_history(self, tensor: str) -> str:
        return f"{tensor}.requires_grad"

    def backward(self, wanted: BackwardPass) -> list[str]:
        results, gradients = wanted.results, wanted.gradients
        if len(results) == 1:
            return [f"{results[0]}.backward({gradients[0]})"]
        return [f"torch.autograd.backward([{', '.join(results)}], [{', '.join(gradients)}])"]

    def read(self, source: str, tensor: Any) -> str:
        if getattr(tensor, "is_meta", False) or getattr(tensor, "is_nested", False):
            raise TypeError("a meta or nested tensor has no array of values to check")
        if tensor.is_quantized or tensor.layout != self.module.strided:
            return f"{source}.detach().{'dequantize' if tensor.is_quantized else 'to_dense'}().tolist()"
        if 0 in tensor.shape[:-1]:  # a list would lose the axes after the empty one
            return f"np.zeros(tuple({source}.shape))"
        if tensor.numel() > MOST_LISTED:
            widened = "" if self.dtype(tensor) != "bfloat16" else ".float()"
            return f"{source}.detach().cpu().clone(){widened}.numpy()"  # a clone is no lazy conjugate or negation
        is_lazy = hasattr(tensor, "_is_zerotensor") and tensor._is_zerotensor()  # as some gradients are
        return f"{source}{'.clone()' if is_lazy else ''}.tolist()"

    def array(self, numbers: Any, tensor: Any) -> Any:
        import numpy as np  # late: triage needs the adapters, and must not wait for NumPy

        dtype = self.dtype(tensor)
        stand_in = "complex64" if "complex" in dtype else "float32"  # for one such as complex32 or float8
        carrier = dtypes.in_numpy(dtype) if dtype in dtypes.ALL else stand_in
        return np.array(numbers, carrier).reshape(tuple(tensor.shape))

    def copied(self, name: str, values: str, tensor: Any) -> list[str]:
        made = self.tensor(values, self.dtype(tensor), tuple(tensor.shape), "cuda" if tensor.is_cuda else "cpu")
        if isinstance(tensor, self.module.nn.Parameter):
            return [f"{name} = torch.nn.Parameter({made}{'' if tensor.requires_grad else ', requires_grad=False'})"]
        return [f"{name} = {made}", *(self.require_grad(name) if tensor.requires_grad else ())]

    def is_dense(self, tensor: Any) -> bool:
        return super().is_dense(tensor) and tensor.layout == self.module.strided and tensor.device.type != "meta"

    def is_tensor(self, value: Any) -> bool:
        return issubclass(type(value), self.module.Tensor)

    def is_left_on_the_cpu(self, result: Any) -> bool:
        return not result.is_cuda

    def is_concrete(self, value: Any) -> bool:
        abstract = type(value).__name__.startswith(("Uninitialized", "Fake", "Functional"))
        return self.is_tensor(value) and not abstract and not getattr(value, "is_nested", False)

    def strides(self, tensor: Any) -> tuple[int, ...]:
        return tuple(tensor.stride())

    def offset(self, view: Any, base: Any) -> float:
        return float((view.data_ptr() - base.data_ptr()) / base.element_size())

    def keeps_layouts(self, result: Any) -> bool:
        is_dense = self.is_tensor(result) and result.layout == self.module.strided
        return is_dense and hasattr(result, "untyped_storage") and not result._is_zerotensor()

    def same_memory(self, one: str, other: str) -> str:
        return f"{one}.untyped_storage().data_ptr() == {other}.untyped_storage().data_ptr()"
