"""Prove that an environment computes. Paddle 2.5.1 imports beside NumPy 2, and then gives garbage."""

from __future__ import annotations

import json
import os
import platform
import signal
import sys
import traceback
from email.parser import HeaderParser
from pathlib import Path
from typing import Callable

from ...frameworks import Adapter
from ...model.messages import CheckHealth, Health, Installation, Limits
from . import child, cuda
from .pipes import Reporter

FORK_SECONDS = 60
X = [[1.0, 2.0, 3.0], [4.0, 5.0, -6.0]]
W = [[0.5, -1.0], [2.0, 0.25], [-3.0, 1.5]]
PRODUCT = [[-4.5, 4.0], [30.0, -11.75]]  # X @ W
GRADIENT = [[231.0, -86.0], [282.0, -101.5], [-387.0, 165.0]]  # of sum((X @ W) ** 2), with respect to W


def run(adapter: Adapter, request: CheckHealth, limits: Limits) -> Health:
    """Return the health that a child reports. CUDA's word that it lacks kernels is no fault of the environment's."""
    ending = child.run(examine, adapter, request, limits)
    installation = next((each for each in ending.reports if isinstance(each, Installation)), None)
    death = Health(ending.error("the health check {}", limits).text)
    health = next((each for each in ending.reports if isinstance(each, Health)), death)
    if request.gpu and health.error and cuda.NO_KERNELS.search(health.error + ending.early_output):
        built_for = installation.architectures if installation else ()
        others = f" It lists {', '.join(built_for)}." if built_for else ""
        health = Health(no_device=f"this {adapter.name} build has no kernels for {request.gpu}, CUDA says.{others}")
    return health._replace(installation=installation)


def examine(adapter: Adapter, request: CheckHealth, limits: Limits, reporter: Reporter[Installation | Health]) -> None:
    """Check the health, as the child's task. It describes the environment first, since computing may kill it."""
    try:
        adapter.load(choose_device=False)
        reporter.send(_installation(adapter))
        obstacle = _obstacle(adapter, request) if adapter.device == "cuda" else None
        if obstacle:
            reporter.finish(Health(no_device=obstacle))
        else:
            adapter.after_import()
            reporter.finish(Health(_wrong_numbers(adapter)))
    except Exception:
        reporter.finish(Health(traceback.format_exc()))
    os._exit(0)


def _installation(adapter: Adapter) -> Installation:
    folders = _distribution_folders()
    return Installation(
        version=adapter.version(),
        python=platform.python_version(),
        platform=platform.platform(),
        packages=dict(sorted(_name_and_version(folder) for folder in folders)),
        architectures=adapter.architectures() if adapter.device == "cuda" else [],
        from_source=any(_built_from_source(folder, adapter.name) for folder in folders),
    )


def _obstacle(adapter: Adapter, request: CheckHealth) -> str | None:
    """Say why this build cannot use the GPU. On one that it has no kernels for, Paddle silently gives zeros."""
    architectures = adapter.architectures()
    if request.gpu and architectures and not cuda.runs_on(architectures, request.architecture):
        return f"this {adapter.name} build has kernels for {', '.join(architectures)}, and none for {request.gpu}"
    return None if adapter.has_cuda() else f"this {adapter.name} build finds no CUDA device"


def _wrong_numbers(adapter: Adapter) -> str | None:
    """Say what the framework gets wrong of a small product and its gradient, if anything."""
    import numpy as np

    product, gradient = adapter.product_and_gradient(np.array(X, "float32"), np.array(W, "float32"))
    comparisons = [("a matrix product", product, PRODUCT), ("its gradient", gradient, GRADIENT)]
    for what, got, wanted in comparisons + adapter.own_health_comparisons():
        if np.shape(got) != np.shape(wanted) or not np.allclose(got, wanted, rtol=1e-3):
            return f"with NumPy {np.__version__}, {what} is {np.asarray(got).tolist()}, but should be {wanted}"
    return None


def computes_in_a_fork(adapter: Adapter) -> bool:
    """Whether a fork can still compute. An import that has run backward, or started the GPU, spoils every fork."""

    def compute() -> bool:
        import numpy as np

        adapter.product_and_gradient(np.array(X, "float32"), np.array(W, "float32"))
        return True

    return holds_in_a_fork(compute)


def holds_in_a_fork(test: Callable[[], bool]) -> bool:
    """Whether a test returns true in a fork, without dying or hanging."""
    pid = os.fork()
    if pid == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(FORK_SECONDS)
            os._exit(0 if test() else 1)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def _distribution_folders() -> list[Path]:
    """Return each installed package's .dist-info folder, since Python 3.7 has no importlib.metadata.

    Where a name is installed twice, the first on the path counts.
    """
    found = {}
    for entry in reversed(sys.path):
        for file in Path(entry).glob("*.dist-info/METADATA"):
            found[file.parent.name.partition("-")[0].lower()] = file.parent
    return list(found.values())


def _name_and_version(folder: Path) -> tuple[str, str]:
    fields = HeaderParser().parsestr((folder / "METADATA").read_text("utf-8", errors="replace"))
    return str(fields["Name"]).lower().replace("_", "-"), str(fields["Version"])


def _built_from_source(folder: Path, framework: str) -> bool:
    origin = folder / "direct_url.json"
    if not (folder.name.startswith(framework) and origin.exists()):
        return False
    return "archive_info" not in json.loads(origin.read_bytes())
