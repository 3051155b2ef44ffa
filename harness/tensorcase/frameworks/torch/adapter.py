"""How torch is loaded and driven inside an environment."""

from __future__ import annotations

import importlib
import os
import re
import sys
from contextlib import suppress
from typing import Any, ClassVar

from ..adapter import Adapter, Operators, exported, operator_names
from ..check_support import CheckSupport
from ..emitter import Emitter
from .check_support import CHECK_SUPPORT
from .emitter import TorchEmitter


class Torch(Adapter):
    """The adapter for PyTorch."""

    name = "torch"
    title = "torch"
    emitter_class = TorchEmitter
    check_support: CheckSupport | None = CHECK_SUPPORT
    native_library = "/libtorch"
    first_operand = "input"
    kernel_cache_variables = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")
    abbreviations: ClassVar = {"F": "nn.functional"}
    native_operator = r"(?:torch\.ops\.)?aten\.(\w+)(?:\.\w+)?"  # the last part is the overload
    private_namespaces = ("torch._C",)
    has_strategies = True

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

    def operators_to_watch(self) -> list[Operators]:
        torch, native = self.torch, set(dir(self.torch._C._VariableFunctions))
        top = [name for name in operator_names(torch) if name in native or name in torch.functional.__all__]
        places = [(torch.nn.functional, "F"), (torch.Tensor, "")]
        places += [(vars(torch)[name], f"torch.{name}") for name in ("linalg", "special") if name in vars(torch)]
        if "torch.fft" in sys.modules:
            places.append((sys.modules["torch.fft"], "torch.fft"))
        watched = [Operators(torch, "torch", [*top, "from_numpy"])]
        for owner, prefix in places:
            names = [name for name in operator_names(owner) if "torch_function" not in name]
            watched.append(Operators(owner, prefix, names))
        if hasattr(torch, "_VF"):
            watched.append(Operators(torch._VF, "torch", ["lstm", "gru", "rnn_tanh", "rnn_relu"]))
        return watched

    def public_functions(self) -> list[Operators]:
        public = []
        for each in self.operators_to_watch():
            submodule = each.prefix.partition(".")[2]
            public.append(each._replace(prefix=f"{submodule}." if submodule else ""))
        return [*public, exported(self.torch.sparse, "sparse.")]

    def source_for(self, value: Any) -> str | None:
        if isinstance(value, self.torch.device):
            return repr(value.type)
        is_an_option = type(value).__name__ in ("dtype", "memory_format", "layout") and "torch" in str(value)
        return str(value) if is_an_option else None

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
