from __future__ import annotations

import sys
from typing import Any

from .base import Adapter


class Torch(Adapter):
    name = "torch"

    @property
    def torch(self) -> Any:
        return sys.modules["torch"]

    def has_cuda(self) -> bool:
        return bool(self.torch.cuda.is_available())

    def synchronize(self) -> None:
        if self.device == "cuda":
            self.torch.cuda.synchronize()

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.torch.from_numpy(w).to(self.device).requires_grad_()
        product = self.torch.from_numpy(x).to(self.device) @ weight
        (product * product).sum().backward()
        return product.detach().cpu().numpy(), weight.grad.cpu().numpy()


ADAPTER = Torch
