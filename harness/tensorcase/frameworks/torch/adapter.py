from __future__ import annotations

import importlib
import os
import re
import sys
from contextlib import suppress
from typing import Any, ClassVar

from ...model import dtypes
from ...model.layouts import Placement
from ..adapter import Adapter, operator_names
from ..check_support import CheckSupport
from ..emitter import Emitter
from .check_support import CHECK_SUPPORT
from .modes import HELPERS, WAYS

DEVICES = ("cuda", "cpu")
MOST_LISTED = 1000  # elements of a tensor that is read as a list


class TorchEmitter(Emitter):
    distribution = "torch"
    imports: ClassVar = {"torch": "import torch", "F": "import torch.nn.functional as F"}
    layer = "torch.nn.Module"
    helpers, modes = HELPERS, WAYS
    dtypes = dtypes.ALL
    layout_families = frozenset(["gapped", "permuted", "offset", "repeated", "unit", "conjugate"])
    internal_error = "INTERNAL ASSERT FAILED"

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
        return f"torch.tensor({values}{'' if dtype in dtypes.OF_LITERALS else f', dtype=torch.{dtype}'}{place})"

    def permuted(self, order: tuple[int, ...]) -> str:
        return ".t()" if len(order) == 2 else f".permute{order}"

    def expanded(self, source: str, shape: tuple[int, ...]) -> str:
        return f"{source}.expand({', '.join(map(str, shape))})"

    def as_strided(self, base: str, dtype: str, shape: tuple[int, ...], placement: Placement) -> str:
        return f"{base}.as_strided({shape}, {placement.strides}{f', {placement.offset}' if placement.offset else ''})"

    def require_grad(self, tensor: str) -> list[str]:
        return [f"{tensor}.requires_grad_()"]

    def has_history(self, tensor: str) -> str:
        return f"{tensor}.requires_grad"

    def backward(self, results: list[str], gradients: list[str], inputs: list[str], *, strided: bool) -> list[str]:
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
        carrier = dtypes.in_numpy(dtype) if dtype in dtypes.ALL else "complex64" if "complex" in dtype else "float32"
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


class Torch(Adapter):
    name = "torch"
    title = "torch"
    emitter_class = TorchEmitter
    check_support: CheckSupport | None = CHECK_SUPPORT
    native_library = "/libtorch"
    first_operand = "input"
    kernel_cache_variables = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")

    @property
    def torch(self) -> Any:
        return sys.modules["torch"]

    def seed(self, number: int) -> None:
        self.torch.manual_seed(number)

    def prepare_for_sweep(self, share: int) -> None:
        # Inductor reads these once, in whichever mode or optimizer imports it. A child's temporary folder would have it
        # compile everything again, and a child would wait for ever for its parent's pool of threads.
        os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", os.path.expanduser("~/inductor"))
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.import_for_sweep()

    def import_for_sweep(self) -> None:
        with suppress(ImportError):
            importlib.import_module("torch.fx.experimental.symbolic_shapes")

    def emitter(self) -> Emitter:
        return self.emitter_class(self.torch)

    def load_for_capture(self) -> None:
        os.environ["PYTORCH_JIT"] = "0"  # TorchScript cannot compile a wrapped operator, nor show what it calls
        os.environ["TORCHDYNAMO_DISABLE"] = "1"  # nor can torch.compile
        super().load_for_capture()

    def operators_to_watch(self) -> list[tuple[Any, str, list[str]]]:
        torch, native = self.torch, set(dir(self.torch._C._VariableFunctions))
        top = [name for name in operator_names(torch) if name in native or name in torch.functional.__all__]
        places = [(torch.nn.functional, "F"), (torch.Tensor, "")]
        places += [(vars(torch)[name], f"torch.{name}") for name in ("linalg", "special") if name in vars(torch)]
        places += [(sys.modules["torch.fft"], "torch.fft")] if "torch.fft" in sys.modules else []
        recurrent = [(getattr(torch, "_VF", None), "torch", ["lstm", "gru", "rnn_tanh", "rnn_relu"])]
        own = [
            (owner, prefix, [n for n in operator_names(owner) if "torch_function" not in n]) for owner, prefix in places
        ]
        return [(torch, "torch", [*top, "from_numpy"]), *own, *recurrent]

    def public_functions(self) -> list[tuple[Any, str, list[str]]]:
        watched = [(owner, prefix, names) for owner, prefix, names in self.operators_to_watch() if owner is not None]
        sparse = [name for name in operator_names(self.torch.sparse) if name in self.torch.sparse.__all__]
        return [
            *((owner, f"{prefix[6:]}." if "." in prefix else "", names) for owner, prefix, names in watched),
            (self.torch.sparse, "sparse.", sparse),
        ]

    def private_operators(self) -> list[tuple[Any, str, list[str]]]:
        native = [name for name in dir(self.torch._C._VariableFunctions) if re.match("_[a-z]", name)]
        kernels = [name for name in native if name in vars(self.torch) and self.parameter_names(name, 1)]
        return [(self.torch, "torch", kernels), (self.torch.Tensor, "torch.Tensor", ["_make_subclass"])]

    def parameter_names(self, operator: str, count: int) -> list[str]:
        schemas: Any = getattr(self.torch._C, "_jit_get_schemas_for_operator", lambda name: [])(f"aten::{operator}")
        forms = [[each.name for each in schema.arguments if not getattr(each, "kwarg_only", 0)] for schema in schemas]
        fitting = [names[:count] for names in forms if len(names) >= count]
        names = min(fitting, key=lambda names: sum("scalar" in name for name in names), default=[])
        return [self.first_operand if name == "self" else name for name in names]

    def autocast(self) -> str | None:
        torch = self.torch
        if hasattr(torch, "get_autocast_dtype"):  # from 2.4, which warns of the older functions
            kinds = {each: torch.get_autocast_dtype(each) for each in DEVICES if torch.is_autocast_enabled(each)}
        elif hasattr(torch, "get_autocast_cpu_dtype"):
            kinds = {"cuda": torch.get_autocast_gpu_dtype()} if torch.is_autocast_enabled() else {}
            kinds.update({"cpu": torch.get_autocast_cpu_dtype()} if torch.is_autocast_cpu_enabled() else {})
        else:
            return None
        return next((f'torch.autocast("{device}", dtype={dtype})' for device, dtype in kinds.items()), None)

    def writes_to(self, tensor: Any) -> int:
        return int(tensor._version)

    def backward_functions(self) -> list[tuple[Any, str]]:
        return [(self.torch.autograd, "backward"), (self.torch.autograd, "grad")]

    def is_hookable(self, tensor: Any) -> bool:
        try:
            return bool(self.torch.is_grad_enabled()) and super().is_hookable(tensor)
        except RuntimeError:  # a view that was made without gradients will not say whether it is a leaf
            return False

    def loaders(self) -> list[Any]:
        return [importlib.import_module("torch.utils.data").DataLoader]

    def source_for(self, value: Any) -> str | None:
        if isinstance(value, self.torch.device):
            return repr(value.type)
        return (
            str(value)
            if type(value).__name__ in ("dtype", "memory_format", "layout") and "torch" in str(value)
            else None
        )

    def has_cuda(self) -> bool:
        return bool(self.torch.cuda.is_available())

    def architectures(self) -> list[str]:
        if hasattr(self.torch._C, "_cuda_getArchFlags"):  # get_arch_list() is empty if it cannot use the GPU
            return str(self.torch._C._cuda_getArchFlags() or "").split()
        return re.findall(r"code=((?:sm|compute)_\d+)", self.torch.__config__.show())

    def synchronize(self) -> None:
        if self.device == "cuda":
            self.torch.cuda.synchronize()

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.torch.from_numpy(w).to(self.device).requires_grad_()
        product = self.torch.from_numpy(x).to(self.device) @ weight
        (product * product).sum().backward()
        return product.detach().cpu().numpy(), weight.grad.cpu().numpy()


ADAPTER = Torch
