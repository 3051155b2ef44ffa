from __future__ import annotations

import os
import re
import shutil
import sys
from typing import Any

from .base import Adapter


class Jittor(Adapter):
    name = "jittor"

    @property
    def forkable(self) -> bool:
        return self.device == "cpu"  # with nvcc, the import starts the driver

    def configure(self) -> None:
        # Unless told not to, Jittor downloads oneDNN and CUDA parts at import, and attaches gdb to a crash.
        for option in "use_mkl", "use_mpi", "use_cutt", "use_nccl", "use_cutlass":
            os.environ.setdefault(option, "0")
        os.environ.setdefault("gdb_path", "")
        os.environ["nvcc_path"] = (shutil.which("nvcc") or "") if self.device == "cuda" else ""  # noqa: SIM112
        # It looks for python-config beside the interpreter, where a venv has none.
        config = os.path.join(sys.base_prefix, "bin", "python{}.{}-config".format(*sys.version_info))
        if os.path.exists(config):
            os.environ.setdefault("python_config_path", config)

    def after_import(self) -> None:
        if self.device == "cuda" and self.has_cuda():
            self.module.flags.use_cuda = 1

    def has_cuda(self) -> bool:
        return bool(self.module.has_cuda)

    def synchronize(self) -> None:
        self.module.sync_all(True)

    def reason(self, text: str, output: str) -> str:
        # Every native error arrives as "Wrong inputs arguments", with the cause last, in colour, after a log prefix.
        text = re.sub(r"\x1b\[[\d;]*m", "", text)
        return re.sub(r"^\[f \d+ [\d:.]+ \w+ (\S+)\]", r"\1", text.rpartition("Failed reason:")[2]).strip()

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.module.array(w)
        product = self.module.matmul(self.module.array(x), weight)
        return product.numpy(), self.module.grad((product * product).sum(), weight).numpy()


ADAPTER = Jittor
