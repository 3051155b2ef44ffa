"""Run a script's tests, with pytest where they need it, and count them whoever runs them."""

from __future__ import annotations

import functools
import importlib
import inspect
import os
import types
import unittest
from typing import Any, Callable

from ..silent_failures import intercept
from .failure_log import FailureLog
from .outline import Outline

# The user's options may name plugins that are not here, and the checkout's conftest.py names ours.
PYTEST_OPTIONS = ("-x", "-q", "-s", "-o", "addopts=", "-p", "no:cacheprovider", "-p", "no:tensorcase.plugin")
NO_TESTS = 5


class Tests:
    """The tests of one script, counted whichever runner runs them. It is also the plugin that pytest is given.

    Their failures go to the failure log, since a runner's exit status is often dropped.
    """

    def __init__(self, path: str, source: str, failures: FailureLog) -> None:
        self._path, self._failures = path, failures
        self.runners: set[str] = set()
        self.was_asked = False  # whether a runner was started to look for tests
        self.passed = 0
        self.skipped: list[str] = []  # the reasons
        self.fault: str | None = None
        self._watch_unittest()
        if "doctest" in source:
            self._watch_doctest()

    def run_with_unittest(self, module: types.ModuleType, shape: Outline) -> None:
        """Run the tests that no runner has, also those that the source does not show: inherited, or made in a loop."""
        own = {name: each for name, each in vars(module).items() if type(each) in (type, types.FunctionType)}
        own = {name: each for name, each in own.items() if each.__module__ == module.__name__}
        suite = unittest.TestSuite()
        has_cases = any(isinstance(each, type) and issubclass(each, unittest.TestCase) for each in own.values())
        if "unittest" not in self.runners and (shape.has_tests or has_cases):
            suite = unittest.defaultTestLoader.loadTestsFromModule(module)
        made = [
            name
            for name, each in own.items()
            if name.startswith("test_") and name not in shape.defined and _takes_nothing(each)
        ]
        functions = [getattr(module, name) for name in [*shape.test_functions, *made] if hasattr(module, name)]
        for function in functions:
            test = functools.wraps(function)(functools.partial(call, function))
            suite.addTest(unittest.FunctionTestCase(test))
        result = unittest.TestResult()
        result.failfast = True
        suite.run(result)

    def watch_pytest(self) -> None:
        """Make `pytest.main` run this script, with our options and with this object as a plugin."""

        def main(original: Any, args: Any = None, plugins: Any = None) -> Any:
            self.runners.add("pytest")
            self.was_asked = True
            # The script's name may be relative to a folder that it is not run in.
            own = os.path.basename(self._path)
            given = [self._path + each[len(own) :] if each.startswith(own) else each for each in map(str, args or ())]
            if not any(os.path.exists(each.partition("::")[0]) for each in given):
                given.append(self._path)
            options = [*PYTEST_OPTIONS, f"--rootdir={os.path.dirname(self._path)}"]
            status = original([*given, *options], [*(plugins or ()), self])
            if status not in (0, 1, NO_TESTS):
                self.fault = self.fault or f"pytest could not run it, and exited with status {int(status)}"
            return status

        intercept(importlib.import_module("pytest"), "main", main)

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if type(error).__name__ == "FixtureLookupError":
            self.fault = f"{node.name} needs a fixture, {error.argname}, that is not defined"
        elif "async def functions are not natively supported" in str(error):
            self.fault = f"{node.name} needs a pytest plugin for async tests. Add one with --with."
        elif type(error).__name__ == "CollectError" or (call.when == "collect" and type(error).__name__ == "Failed"):
            cause = error.__cause__ or error.__context__
            self.fault = f"pytest could not collect it: {cause or error}"
            if cause and type(cause).__name__ == "ModuleNotFoundError":
                self._failures.note(cause, node.name)
        else:
            self._failures.note(error, node.name)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.skipped:
            self.skipped.append("it is expected to fail" if hasattr(report, "wasxfail") else str(report.longrepr[-1]))
        elif report.when == "call" and (report.passed or "XPASS" in str(report.longrepr)):
            self.passed += 1

    def _watch_unittest(self) -> None:
        def failed(original: Any, result: Any, test: Any, *details: Any) -> None:
            self.runners.add("unittest")
            if details[-1]:  # a subtest that passes has none
                self._failures.note(details[-1][1], test.id().partition(" ")[0].rpartition(".")[2])
            original(result, test, *details)

        def passed(original: Any, result: Any, test: Any) -> None:
            self.runners.add("unittest")
            self.passed += 1
            original(result, test)

        def skipped(original: Any, result: Any, test: Any, reason: Any) -> None:
            self.runners.add("unittest")
            self.skipped.append(reason if isinstance(reason, str) else "it is expected to fail")
            original(result, test, reason)

        def started(original: Any, result: Any) -> None:
            self.was_asked = True
            original(result)

        hooks: dict[Callable[..., None], tuple[str, ...]] = {
            started: ("startTestRun",),
            failed: ("addError", "addFailure", "addSubTest"),
            passed: ("addSuccess", "addUnexpectedSuccess"),
            skipped: ("addSkip", "addExpectedFailure"),
        }
        for hook, names in hooks.items():
            for name in names:
                intercept(unittest.TestResult, name, hook)

    def _watch_doctest(self) -> None:
        import doctest

        def run(original: Any, runner: Any, test: Any, *arguments: Any, **options: Any) -> Any:
            counts = original(runner, test, *arguments, **options)
            if counts.failed:
                self._failures.note(AssertionError(f"{counts.failed} of its examples fail"), test.name)
            return counts

        intercept(doctest.DocTestRunner, "run", run)


def _takes_nothing(function: Any) -> bool:
    is_function = inspect.isfunction(function)
    return is_function and function.__code__.co_argcount == len(function.__defaults__ or ())


def call(function: Any, *arguments: Any) -> None:
    """Call a function and run it to its end, also if it is a coroutine or a generator."""
    finish(function(*arguments))


def finish(result: Any) -> None:
    """Run a coroutine or a generator to its end. Any other result is left alone."""
    if inspect.iscoroutine(result):
        importlib.import_module("asyncio").run(result)
    elif inspect.isgenerator(result):
        list(result)
