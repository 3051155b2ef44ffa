"""How Paddle is loaded and driven inside an environment."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ..adapter import Adapter, Operators, exported, operator_names
from .check_support import CHECK_SUPPORT
from .emitter import PaddleEmitter


class Paddle(Adapter):
    """The adapter for PaddlePaddle."""

    name = "paddle"
    title = "Paddle"
    emitter_class = PaddleEmitter
    check_support = CHECK_SUPPORT
    private_namespaces = ("paddle._C_ops",)
    native_library = "/libpaddle"
    abbreviations: ClassVar = {"F": "nn.functional"}
    has_strategies = True

    @property
    def forkable(self) -> bool:
        return self.device == "cpu"  # a CUDA build starts the driver at import

    def after_import(self) -> None:
        self.module.set_device("gpu" if self.device == "cuda" else "cpu")

    def operators_to_watch(self) -> list[Operators]:
        paddle = self.module
        homes = {name: getattr(getattr(paddle, name), "__module__", None) for name in operator_names(paddle)}
        # From 3.2 on, many are native functions, which belong to no module.
        top = [name for name, home in homes.items() if (home or "paddle.tensor").startswith("paddle.tensor")]
        owners = [
            (paddle.nn.functional, "F"),
            (paddle.linalg, "paddle.linalg"),
            (paddle._C_ops, "paddle._C_ops"),  # layers such as Conv2D go to these through no public function
            (paddle.Tensor, ""),
        ]
        others = [Operators(owner, prefix, operator_names(owner)) for owner, prefix in owners]
        return [Operators(paddle, "paddle", top), *others]

    def public_functions(self) -> list[Operators]:
        paddle = self.module
        top, functional, *_ = self.operators_to_watch()
        return [
            Operators(paddle, "", [name for name in top.names if name in paddle.__all__]),
            functional._replace(prefix=""),
            *(exported(getattr(paddle, name), f"{name}.") for name in ("linalg", "fft", "signal", "sparse")),
            Operators(paddle.Tensor, "", operator_names(paddle.Tensor)),
        ]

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
        """Return a convolution's result, since Paddle loads cuDNN only at the first."""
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
