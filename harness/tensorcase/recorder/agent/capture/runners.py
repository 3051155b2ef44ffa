"""Listeners for pytest and unittest, which catch each test's exception and so have to be asked for them."""

from __future__ import annotations

from types import ModuleType
from typing import Any, Callable, Iterator

from ....runtime.worker.silent_failures import intercept
from ..import_hook import after_import

OnFailure = Callable[[BaseException, str], None]  # with the test's name


def listen(on_failure: OnFailure, *, watched: bool) -> None:
    """Have each test's exception passed to `on_failure`, if the program runs pytest or unittest."""

    def start_pytest(original: Any, manager: Any) -> None:
        original(manager)
        manager.register(_Plugin(on_failure, watched))

    def add_error(original: Any, result: Any, test: Any, error: Any) -> None:
        on_failure(error[1], test.id())
        original(result, test, error)

    def on_pytest(module: ModuleType) -> None:
        intercept(module.PytestPluginManager, "__init__", start_pytest)

    def on_unittest(module: ModuleType) -> None:
        intercept(module.TestResult, "addError", add_error)

    after_import("_pytest.config", on_pytest)
    after_import("unittest.result", on_unittest)


class _Plugin:
    """The pytest plugin that passes on each test's exception."""

    def __init__(self, on_failure: OnFailure, watched: bool) -> None:
        self._on_failure, self._watched = on_failure, watched

    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Iterator[None]:
        """Turn off xdist and coverage while calls are watched.

        xdist's workers would only cost time, and coverage would displace our tracer.
        """
        if self._watched and hasattr(early_config.known_args_namespace, "numprocesses"):
            args += ["-n", "0"]
        if self._watched and hasattr(early_config.known_args_namespace, "no_cov"):
            early_config.known_args_namespace.no_cov = True
            args += ["--no-cov"]
        yield

    vars(pytest_load_initial_conftests).update(pytest_impl={"hookwrapper": True})  # so that it comes before theirs

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        self._on_failure(call.excinfo.value, node.nodeid)
