"""How torch's calls reach the recorder.

TorchScript and Dynamo know its functions by identity, so a wrapper would disturb them. An unobtrusive interception
therefore uses a mode, which torch tells of each call from 1.12 on.
"""

from __future__ import annotations

import functools
import importlib
import math
import operator
import os
import re
import sys
import threading
from contextlib import contextmanager, nullcontext
from typing import Any, Callable, ContextManager, Iterable, Iterator, Mapping, Sequence

from ..adapter import Adapter, Operators
from ..hooks import CodeCopier, Hooks, Interception, Receiver, positional_parameters
from ..training import GradientWatcher, Optimizer
from ..wrappers import Callee
from . import sparse
from .graph import GraphWatcher
from .optimizers import TorchOptimizer

COMPUTE_NOTHING = re.compile(r"profiler|_?c10d\w*|fsdp")  # namespaces of operators that time or communicate
CONSTRUCTORS = {
    "Tensor": "float32",
    "BoolTensor": "bool",
    "ByteTensor": "uint8",
    "CharTensor": "int8",
    "ShortTensor": "int16",
    "IntTensor": "int32",
    "LongTensor": "int64",
    "HalfTensor": "float16",
    "FloatTensor": "float32",
    "DoubleTensor": "float64",
}


class TorchHooks(Hooks):
    """The hooks for torch. They use a function mode in a program's real run, and wrappers otherwise."""

    constructors = CONSTRUCTORS
    shows_derived_backward = True
    over_lists = "_foreach_|_fused_"
    keeps_fast_paths = True  # of attention layers

    def __init__(self, adapter: Adapter, interception: Interception) -> None:
        super().__init__(adapter, interception)
        self.torch: Any = sys.modules["torch"]
        torch = self.torch
        self.tensor_class, self.layer_class = torch.Tensor, torch.nn.Module
        self.option_classes = torch.dtype, torch.memory_format, torch.device
        self._plain = torch.Tensor, torch.nn.Parameter
        self._is_compiling = getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", bool)
        self._is_transforming = getattr(torch._C, "_are_functorch_transforms_active", bool)
        self._is_on_cpu: Callable[[Any], bool] = lambda tensor: tensor.device.type == "cpu"
        if hasattr(torch.Tensor, "is_cpu"):  # which is several times quicker
            self._is_on_cpu = operator.attrgetter("is_cpu")
        self._has_autocast = hasattr(torch, "get_autocast_cpu_dtype")
        self._has_autocast_by_device = hasattr(torch, "get_autocast_dtype")  # from 2.4, which warns of the older way
        self._dispatch_modes = getattr(torch._C, "_len_torch_dispatch_stack", int)
        self.uses_cuda = getattr(torch.cuda, "is_initialized", lambda: torch.cuda._initialized)
        self._callees: dict[Any, Callee | None] = {}

    @staticmethod
    def disable_compilers() -> None:
        os.environ["PYTORCH_JIT"] = "0"
        os.environ["TORCHDYNAMO_DISABLE"] = "1"

    @staticmethod
    def can_be_unobtrusive(module: Any) -> bool:
        return hasattr(getattr(module, "overrides", None), "TorchFunctionMode")

    def _private_operators(self) -> list[Operators]:
        native = [name for name in dir(self.torch._C._VariableFunctions) if re.match("_[a-z]", name)]
        kernels = [name for name in native if name in vars(self.torch) and self.declared_parameters(name, 1)]
        return [
            Operators(self.torch, "torch", kernels),
            Operators(self.torch.Tensor, "torch.Tensor", ["_make_subclass"]),
        ]

    def _backward_functions(self) -> list[tuple[Any, str]]:
        return [(self.torch.autograd, "backward"), (self.torch.autograd, "grad")]

    def _loaders(self) -> list[Any]:
        return [importlib.import_module("torch.utils.data").DataLoader]

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        torch = self.torch
        if not self.can_be_unobtrusive(torch):
            receiver.on_unseen(f"every call, since torch {torch.__version__} is older than 1.12")
            return
        for owner, prefix, names in self.adapter.operators_to_watch():
            for name in names:
                function = getattr(owner, name)
                earlier = self._callees.get(function)
                is_an_alias = earlier and earlier.prefix == "torch" and not self.declared_parameters(earlier.name, 1)
                if earlier is None or (is_an_alias and prefix == "torch"):  # `dsmm` and `spmm` are equal to `mm`
                    self._callees[function] = Callee(function, prefix, name)
        self._entered = threading.local()  # it keeps each thread's context alive
        self._mode = self._make_mode(receiver)
        self._enter()
        threading.setprofile(self._enter_in_thread)
        self._wrap_custom(torch.autograd.Function, receiver)
        if torch.__version__.startswith("1.12."):  # its mode is not told of an assignment
            self.wrap_operators([Operators(torch.Tensor, "", ["__setitem__"])], receiver.on_call)
        self.wrap_steps(torch.optim.Optimizer, receiver)
        if self.keeps_fast_paths:
            self._keep_fast_paths()
        if hasattr(torch, "compile"):
            torch.compile = self._compiling(torch.compile, receiver)

    def _make_mode(self, receiver: Receiver) -> Any:
        """Return the class of the function mode that delivers each call."""
        callees, thread, is_compiling = self._callees, self.thread, self._is_compiling
        backward = self.torch.Tensor.backward, self.torch.autograd.backward, self.torch.autograd.grad

        def on_call(mode: Any, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
            keywords = keywords or {}
            if is_compiling() or thread.busy:
                return function(*arguments, **keywords)
            if function not in callees:
                callees[function] = self._identify(function)
            callee = callees[function]
            if callee:
                return receiver.on_call(callee, arguments, keywords)
            if function in backward:
                return receiver.on_backward(Callee(function, "", function.__name__), arguments, keywords)
            return function(*arguments, **keywords)

        base = self.torch.overrides.TorchFunctionMode
        return type(base)("Audit", (base,), {"__torch_function__": on_call})

    def _identify(self, function: Any) -> Callee | None:
        """Return the callee for an operator that is not in the adapter's list: a private one, or an extension's."""
        name = getattr(function, "__name__", "")
        if type(function).__name__.startswith("OpOverload"):
            space, _, name = getattr(function, "overloadpacket", function)._qualified_op_name.partition("::")
            if COMPUTE_NOTHING.fullmatch(space):
                return None
            return Callee(function, f"torch.ops.{space}", name, None if space == "aten" else f"{space}::{name}")
        homes = {"torch._C._nn": self.torch._C._nn, "torch._C._sparse": getattr(self.torch._C, "_sparse", None)}
        if name.startswith("_"):
            homes["torch"] = self.torch._C._VariableFunctions
        prefix = next((prefix for prefix, home in homes.items() if getattr(home, name, None) is function), None)
        return Callee(function, prefix, name) if prefix else None

    def _enter(self) -> None:
        """Enter the mode in this thread, and stay in it."""
        overrides = self.torch.overrides
        is_old = hasattr(overrides, "push_torch_function_mode")  # 1.12 makes the mode itself
        self._entered.context = overrides.push_torch_function_mode(self._mode) if is_old else self._mode()
        self._entered.context.__enter__()

    def _enter_in_thread(self, *event: Any) -> None:
        """Enter the mode as a thread starts, since each thread has its own stack of them."""
        sys.setprofile(None)
        self._enter()

    def _keep_fast_paths(self) -> None:
        """Hide the mode from attention layers, which would leave their fused kernels and so change their results."""
        torch, original = self.torch, self.torch.overrides.has_torch_function

        def has_torch_function(values: Any) -> bool:
            if self._is_compiling() or sys._getframe(1).f_code.co_name != "forward":
                return bool(original(values))
            return any(hasattr(type(each), "__torch_function__") and type(each) not in self._plain for each in values)

        torch.jit._builtins._register_builtin(has_torch_function, "aten::has_torch_function")
        torch.overrides.has_torch_function = has_torch_function

    def _compiling(self, compile_: Callable[..., Any], receiver: Receiver) -> Callable[..., Any]:
        """Wrap torch.compile. Compiled code runs without the mode, and so is compiled as it would have been."""

        def shielded(function: Callable[..., Any], eager: Callable[..., Any]) -> Callable[..., Any]:
            def unheard(*arguments: Any, **keywords: Any) -> Any:
                with self._mode_off(), self.unwatched():
                    return function(*arguments, **keywords)

            owner = getattr(eager, "__self__", eager)  # a module's own `compile` hands over a method
            callee = Callee(unheard, "torch.compile", getattr(owner, "__name__", type(owner).__name__), eager)

            @functools.wraps(function)
            def call(*arguments: Any, **keywords: Any) -> Any:
                if self._is_compiling() or self.thread.busy:
                    return function(*arguments, **keywords)
                return receiver.on_compiled(callee, eager, arguments, keywords)

            return call

        @functools.wraps(compile_)
        def compile_shielded(*arguments: Any, **keywords: Any) -> Any:
            compiled, eager = compile_(*arguments, **keywords), arguments[0] if arguments else keywords.get("model")
            if eager is None:
                return compiled
            if isinstance(compiled, self.layer_class):
                compiled.forward = shielded(compiled.forward, eager)  # type: ignore[attr-defined]
                return compiled
            return shielded(compiled, eager)

        return compile_shielded

    def _undelivered(self) -> ContextManager[None]:
        return self._mode_off() if hasattr(self.torch._C, "_pop_torch_function_stack") else nullcontext()

    def optimizer(self, optimizer: Any) -> Optimizer:
        return TorchOptimizer(optimizer)

    @contextmanager
    def _mode_off(self) -> Iterator[None]:
        """Take our mode off this thread's stack meanwhile, and leave the program's own modes there."""
        native = self.torch._C

        def replace(modes: list[Any]) -> list[Any]:
            earlier = [native._pop_torch_function_stack() for _ in range(native._len_torch_function_stack())][::-1]
            for mode in modes:
                native._push_on_torch_function_stack(mode)
            return earlier

        modes = replace([])
        replace([each for each in modes if not isinstance(each, self._mode)])
        try:
            yield
        finally:
            replace(modes)

    def is_being_compiled(self) -> bool:
        return bool(self._is_compiling())

    def obstacle(self) -> str:
        torch = self.torch
        is_capturing = self.uses_cuda() and getattr(torch.cuda, "is_current_stream_capturing", bool)()
        if is_capturing or self._is_transforming() or torch._C._get_tracing_state():
            return "calls under vmap, torch.func, a trace or a CUDA graph"
        return ""

    def records_graph(self) -> bool:
        return bool(self.torch.is_grad_enabled())

    def autocast(self) -> str:
        torch = self.torch
        if not self._has_autocast:
            return ""
        device = "cuda" if torch.is_autocast_enabled() and self.uses_cuda() else "cpu"
        if self._has_autocast_by_device:
            dtype = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
        elif device == "cuda":
            dtype = torch.get_autocast_gpu_dtype()
        else:
            dtype = torch.is_autocast_cpu_enabled() and torch.get_autocast_cpu_dtype()
        if not dtype:
            return ""
        return f'torch.autocast("{device}", dtype={dtype})'

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        if type(tensor) not in self._plain or tensor.layout != self.torch.strided:
            return None
        if (
            getattr(tensor, "is_nested", False)
            or tensor.is_quantized
            or not (tensor.is_cuda or self._is_on_cpu(tensor))
        ):
            return None
        offset = tensor.storage_offset() > 0
        return tensor.shape, tensor.stride(), offset, tensor.dtype, tensor.requires_grad, tensor.is_cuda

    def random_state(self) -> Any:
        return (self.torch.cuda if self.uses_cuda() else self.torch).get_rng_state().numpy()

    def reseeding(self, state: str) -> str:
        return f"torch{'.cuda' if self.uses_cuda() else ''}.set_rng_state(torch.from_numpy({state}))"

    def settings(self) -> str:
        torch = self.torch
        statements = [f"torch.set_num_threads({torch.get_num_threads()})"]
        if not torch.backends.mkldnn.enabled:
            statements.append("torch.backends.mkldnn.enabled = False")
        return "; ".join(statements)

    def use_one_thread(self) -> None:
        self.torch.set_num_threads(1)

    def after_fork(self) -> Any:
        """A checkpoint's hooks would take what the fork's calls save for their own."""
        torch = self.torch
        keeping = torch.autograd.graph.saved_tensors_hooks(lambda tensor: tensor, lambda tensor: tensor)
        keeping.__enter__()
        return keeping

    def _apart(self) -> ContextManager[Any]:
        """Return a context whose calls the program's dispatch modes do not see. A checkpoint's may count them."""
        return self.torch._C._DisableTorchDispatch() if self._dispatch_modes() else nullcontext()

    def values(self, tensor: Any) -> Any:
        """Return the values of a copy, since a tensor that has lent its memory to NumPy cannot be resized."""
        dtype = self.emitter.dtype(tensor)
        if dtype not in self.emitter.dtypes:
            return None
        with self._apart():
            dense = tensor.detach() if tensor.layout == self.torch.strided else tensor.detach().to_dense()
            carrier = self.torch.float32 if dtype == "bfloat16" else tensor.dtype
            return self.torch.empty(dense.shape, dtype=carrier, device="cpu").copy_(dense).numpy()

    def length(self, tensor: Any) -> float:
        if self._dispatch_modes():
            with self._apart():
                return self._length(tensor.detach())
        return self._length(tensor.detach())

    def _length(self, tensor: Any) -> float:
        length: float = self.torch.linalg.vector_norm(tensor).item()
        return length if length != math.inf else float(tensor.abs().max().item())  # its squares may have overflowed

    def sparse_parts(self, tensor: Any) -> tuple[str, list[Any]] | None:
        return sparse.parts(tensor) if type(tensor) in self._plain else None

    def is_blank(self, array: Any) -> bool:
        return (
            isinstance(array, self.tensor_class)
            and (array.is_meta or not self.emitter.is_concrete(array))
            and not array.is_nested
        )

    def gradient_watcher(self, operands: Mapping[str, Any], *, is_made: bool = False) -> GradientWatcher:
        return GraphWatcher(operands, under_autocast=bool(self.autocast()), is_made=is_made)

    def returned_gradients(self, arguments: Sequence[Any], result: Any) -> Iterable[tuple[Any, Any]]:
        inputs = arguments[1] if isinstance(result, tuple) and len(arguments) > 1 else ()
        return zip(inputs if isinstance(inputs, (list, tuple)) else [inputs], result or ())

    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], operands: Sequence[Any]) -> Sequence[Any]:
        sent = [self.torch.from_numpy(each).to(result.dtype) for result, each in zip(results, incoming)]
        return self.torch.autograd.grad(results, operands, sent, allow_unused=True)  # type: ignore[no-any-return]

    def is_new(self, tensor: Any) -> bool:
        return tensor._base is None and not self.version_of(tensor) and not self.is_parameter(tensor)

    def disturbed(self, tensor: Any) -> Any:
        torch = self.torch
        pattern = torch.arange(tensor.numel(), dtype=torch.float64).square().sin().reshape(tensor.shape)
        factors = (1 + torch.finfo(tensor.dtype).eps * pattern).to(tensor.dtype)
        return tensor.clone().mul_(factors)

    def is_hookable(self, tensor: Any) -> bool:
        try:
            return bool(self.torch.is_grad_enabled()) and super().is_hookable(tensor)
        except RuntimeError:  # a view that was made without gradients will not say whether it is a leaf
            return False

    def hook(self, tensor: Any, receive: Callable[[Any], None]) -> None:
        tensor.register_hook(self.torch.utils.hooks.unserializable_hook(receive))

    def version_of(self, tensor: Any) -> int:
        try:
            return int(tensor._version)
        except RuntimeError:  # one that was made in inference mode keeps no count
            return 0

    def declared_parameters(self, name: str, count: int) -> list[str]:
        schemas: Any = getattr(self.torch._C, "_jit_get_schemas_for_operator", lambda name: [])(f"aten::{name}")
        forms = [[each.name for each in schema.arguments if not getattr(each, "kwarg_only", 0)] for schema in schemas]
        fitting = [names[:count] for names in forms if len(names) >= count]
        names = min(fitting, key=lambda names: sum("scalar" in each for each in names), default=[])
        return [self.adapter.first_operand if each == "self" else each for each in names]

    def custom_parameters(self, custom: Any) -> list[str]:
        if "setup_context" in vars(custom):  # its `forward` then takes no context
            return positional_parameters(custom.forward)
        return super().custom_parameters(custom)

    def copy_owner(self, owner: Any, copier: CodeCopier) -> None:
        """Give the copier a custom function, or an extension's operator, whose owner is its qualified name."""
        if not isinstance(owner, str):
            super().copy_owner(owner, copier)
            return
        custom = getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {}).get(owner)
        space = owner.partition("::")[0]
        if custom is not None and (copier.is_local(custom._init_fn.__module__) or "<" in custom._init_fn.__qualname__):
            name = copier.add_decorated(custom._init_fn)
            if custom._backward_fn:
                backward = copier.name_for("backward", custom._backward_fn)
                context = custom._setup_context_fn and copier.name_for("setup_context", custom._setup_context_fn)
                copier.add_effect(f"{name}.register_autograd({backward}, setup_context={context})")
        elif custom is not None or space in sys.modules:
            copier.add_import(importlib.import_module(custom._init_fn.__module__ if custom else space))
        else:
            for path in sorted(map(os.fspath, self.torch.ops.loaded_libraries)):
                copier.add_effect(f"torch.ops.load_library({path!r})")


HOOKS = TorchHooks
