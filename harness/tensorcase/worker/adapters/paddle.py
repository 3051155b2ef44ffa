from __future__ import annotations

from typing import Any

from .base import Adapter


class Paddle(Adapter):
    name = "paddle"

    @property
    def forkable(self) -> bool:
        return self.device == "cpu"  # a CUDA build starts the driver at import

    def after_import(self) -> None:
        self.module.set_device("gpu" if self.device == "cuda" and self.has_cuda() else "cpu")

    def has_cuda(self) -> bool:
        return bool(self.module.is_compiled_with_cuda() and self.module.device.cuda.device_count())

    def synchronize(self) -> None:
        if self.device == "cuda":
            self.module.device.cuda.synchronize()

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.module.to_tensor(w, stop_gradient=False)
        product = self.module.matmul(self.module.to_tensor(x), weight)
        (product * product).sum().backward()
        return product.numpy(), weight.grad.numpy()


ADAPTER = Paddle
