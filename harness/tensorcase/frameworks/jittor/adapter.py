"""How Jittor is loaded and driven inside an environment."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from typing import Any, ClassVar

from ..adapter import Adapter, Operators, operator_names
from .check_support import CHECK_SUPPORT
from .emitter import JittorEmitter


class Jittor(Adapter):
    """The adapter for Jittor, which compiles each kernel when it is first used."""

    name = "jittor"
    title = "Jittor"
    emitter_class = JittorEmitter
    check_support = CHECK_SUPPORT
    native_library = "/jittor_core"
    keeps_state_in_home = True
    abbreviations: ClassVar = {"jt": "jittor", "Var": "Tensor"}

    @property
    def forkable(self) -> bool:
        return self.device == "cpu"  # with nvcc, the import starts the driver

    def cache_folders(self) -> list[str]:
        return [os.path.join(os.environ.get("JITTOR_HOME") or os.path.expanduser("~"), ".cache", "jittor")]

    def configure(self) -> None:
        # Unless told not to, Jittor downloads oneDNN and CUDA parts at import, and attaches gdb to a crash.
        for option in "use_mkl", "use_mpi", "use_cutt", "use_nccl", "use_cutlass":
            os.environ.setdefault(option, "0")
        os.environ.setdefault("gdb_path", "")
        os.environ["nvcc_path"] = (shutil.which("nvcc") or "") if self.device == "cuda" else ""  # noqa: SIM112
        if self.device == "cuda":  # in one folder, a core that was compiled for the CPU is imported in its place
            os.environ.setdefault("cache_name", "cuda")
        # It looks for python-config beside the interpreter, where a venv has none.
        config = os.path.join(sys.base_prefix, "bin", "python{}.{}-config".format(*sys.version_info))
        if os.path.exists(config):
            os.environ.setdefault("python_config_path", config)

    def after_import(self) -> None:
        if self.device == "cuda":
            self.module.flags.use_cuda = 1

    def prepare_for_sweep(self, share: int) -> None:
        """Give each further process a folder and a lock of its own: Jittor compiles one kernel at a time in each."""
        jt = self.module
        own = os.path.join(jt.compiler.cache_path, f"share{share}")
        if not share or jt.flags.cache_path == own:
            return
        for part in "jit", "obj_files", "tmp":
            os.makedirs(os.path.join(own, part), exist_ok=True)
        with suppress(FileExistsError):
            os.symlink("../gen", os.path.join(own, "gen"))  # headers that a kernel may include
        with open(os.path.join(own, "lock"), "a") as lock:  # another sweep may be using the same folder
            jt.core.set_lock_path(lock.name)
        jt.flags.cache_path = own

    def seed(self, number: int) -> None:
        self.module.set_seed(number)

    def operators_to_watch(self) -> list[Operators]:
        jt = self.module
        without_a_method = "array", "concat", "stack", "ternary"
        top = [name for name in operator_names(jt) if hasattr(jt.Var, name) or name in without_a_method]
        return [
            Operators(jt, "jt", top),
            Operators(jt.nn, "nn", operator_names(jt.nn)),
            Operators(jt.Var, "", operator_names(jt.Var)),
        ]

    def source_for(self, value: Any) -> str | None:
        kind = type(value).__name__
        if kind == "NanoString":
            return repr(str(value))
        return str(value) if kind == "NanoVector" else None

    def has_cuda(self) -> bool:
        return bool(self.module.has_cuda)

    def synchronize(self) -> None:
        self.module.sync_all(True)

    def reason(self, text: str, output: str) -> str:
        # Every native error arrives as "Wrong inputs arguments", with the cause last, in colour, after a log prefix.
        text = re.sub(r"\x1b\[[\d;]*m", "", text)
        return _without_prefix(text.rpartition("Failed reason:")[2])

    def root_cause(self, text: str, output: str) -> str:
        # A deferred operator's comes later still. Why a kernel did not compile is only in what the compiler printed.
        last = _without_prefix(self.reason(text, output).rpartition("[Reason]:")[2])
        printed = re.search(r"_op\.cc[:(\d)]{2,20} (error.*)", output)
        return f"{printed[1]}\n{last}" if printed and "during compilation" in last else last

    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        weight = self.module.array(w)
        product = self.module.matmul(self.module.array(x), weight)
        return product.numpy(), self.module.grad((product * product).sum(), weight).numpy()


def _without_prefix(logged: str) -> str:
    """Return a line of Jittor's log without its level, time and place."""
    return re.sub(r"^\s*\[f \d+ [\d:.]+ \w+ \S+\]", "", logged).strip()


ADAPTER = Jittor
