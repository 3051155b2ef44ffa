"""The child's side of a case or a plain script."""

from __future__ import annotations

import ast
import atexit
import builtins
import importlib
import inspect
import os
import sys
import traceback
import types
from contextlib import contextmanager
from typing import Any, Iterator

from ....frameworks import Adapter
from ....model.case_messages import CaseEnding, CaseLaunch, Entered
from ....model.messages import Limits
from ..exceptions import describe
from ..pipes import Reporter, flush
from ..step_limit import StepLimit
from . import idleness, outline
from .failure_log import FailureLog
from .own_tests import NO_TESTS, Tests, call, finish

MARKER = "_tensorcase_reached"
PATIENCE = 5.0  # seconds for a case's threads and processes to end, after each of its functions


class RunningScript:
    """The case or script that this process runs, with the stage that it has reached."""

    def __init__(self, launch: CaseLaunch, reporter: Reporter[Entered | CaseEnding]) -> None:
        request = launch.request
        self.path, self._reporter = launch.file, reporter
        self.failures = FailureLog(self.path, launch.aside, request.source)
        sys.path.insert(0, os.path.dirname(request.path))
        sys.argv = [self.path]
        if request.notebook:
            vars(builtins)["display"] = _display
            sys.path.insert(0, os.getcwd())
        self._flags = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0) if request.notebook else 0
        self.enter("import")

    def enter(self, stage: str) -> None:
        self.failures.stage = stage
        self._reporter.send(Entered(stage))

    @contextmanager
    def own_code(self) -> Iterator[None]:
        """Mark a block as the script's: what it raises is the script's failure, and ends the process.

        What is raised elsewhere is ours.
        """
        try:
            yield
        except BaseException as error:
            if os.getpid() == self._reporter.pid:
                self._reporter.finish(describe(error, self.path))
            elif isinstance(error, SystemExit):
                flush()
                os._exit(error.code if isinstance(error.code, int) else int(error.code is not None))
            else:
                self.failures.note(error, "a child process")
            os._exit(1)

    def compile(self, flags: int = 0, tree: ast.Module | None = None) -> Any:
        with self.own_code(), open(self.path, "rb") as file:
            return compile(tree or file.read(), self.path, "exec", flags | self._flags, dont_inherit=True)

    def module(self, name: str) -> types.ModuleType:
        """Return an empty module for the script to run in, which also becomes `__main__`."""
        module = sys.modules[name] = sys.modules["__main__"] = types.ModuleType(name)
        module.__file__ = self.path
        return module


def _display(*values: Any, **options: Any) -> None:
    for value in values:
        sys.displayhook(value)


@contextmanager
def _our_faults(reporter: Reporter[Entered | CaseEnding]) -> Iterator[None]:
    """Report an exception as tensorcase's own fault, and end the process."""
    try:
        yield
    except Exception:
        reporter.finish(CaseEnding(fault=f"tensorcase itself failed:\n{traceback.format_exc()}"))
        os._exit(1)


def run_case(adapter: Adapter, launch: CaseLaunch, limits: Limits, reporter: Reporter[Entered | CaseEnding]) -> None:
    """Import a case, then call its control and its trigger."""
    with _our_faults(reporter):
        script = RunningScript(launch, reporter)
        code = script.compile()
        module = script.module("__mp_main__")  # the name under which a spawned process loads it again
        with script.own_code():
            finish(eval(code, vars(module)))
            adapter.load()
        for stage in outline.PAIR:
            if stage == "trigger":  # only the trigger's own output can show the symptom
                reporter.start_late_output()
                if launch.request.trigger_seconds:
                    StepLimit(launch.aside).start(launch.request.trigger_seconds)
            script.enter(stage)
            with script.own_code():
                getattr(module, stage)(adapter.device)
                adapter.synchronize()
            script.failures.settle(PATIENCE)
        reporter.finish(CaseEnding("pass"))
    os._exit(0)


def run_script(adapter: Adapter, launch: CaseLaunch, limits: Limits, reporter: Reporter[Entered | CaseEnding]) -> None:
    """Run a plain script as `python` would, and then whatever tests or trigger it has left uncalled."""
    with _our_faults(reporter):
        is_fork = adapter.module is not None
        if is_fork:
            adapter.reseed()
        script = RunningScript(launch, reporter)
        tree = script.compile(ast.PyCF_ONLY_AST)
        shape = outline.of(tree, script.path)
        tests = Tests(script.path, launch.request.source, script.failures)
        reached: set[tuple[int, int]] = set()
        vars(builtins)[MARKER] = reached.add
        code = script.compile(tree=idleness.marked(tree, MARKER))
        if shape.needs_pytest:
            with script.own_code():
                tests.watch_pytest()
        reporter.start_late_output()
        script.enter("trigger")
        by_pytest = shape.needs_pytest and shape.has_tests
        module = script.module("__main__")
        if shape.has_main or shape.pair or not by_pytest:
            with script.own_code():
                exited = _run_as_main(code, module, tests)
            if exited and launch.request.notebook and tests.was_asked:
                tests.fault = "its test runner exits, which ends the notebook. Give it exit=False."
        for stage in shape.pair:
            script.failures.settle(PATIENCE)
            script.enter(stage)
            with script.own_code():
                function = getattr(module, stage)
                arguments = [adapter.device] if inspect.signature(function).parameters else []
                call(function, *arguments)
        if by_pytest and "pytest" not in tests.runners:
            importlib.import_module("pytest").main()
        elif not by_pytest:
            tests.run_with_unittest(module, shape)
        ending = _ending(shape, tests, idleness.why_cut_short(tree, reached))

    def end() -> None:
        script.failures.settle(limits.timeout)
        reporter.finish(ending)

    if is_fork:  # the handlers that it has inherited are the worker's
        end()
    atexit.register(end)  # the interpreter waits for the script's threads, then runs the last handler first


def _run_as_main(code: types.CodeType, module: types.ModuleType, tests: Tests) -> bool:
    """Run the script's top level, and return whether it chose to exit."""
    try:
        finish(eval(code, vars(module)))
    except SystemExit as error:
        if error.code not in (0, None) and not (tests.was_asked and error.code == NO_TESTS):
            raise
        return True
    return False


def _ending(shape: outline.Outline, tests: Tests, cut_short: str | None) -> CaseEnding:
    """Return the ending of a script that raised nothing, which says so if it also tested nothing."""
    if tests.fault:
        return CaseEnding("pass", idle=tests.fault)
    if tests.skipped and not tests.passed:
        return CaseEnding("pass", unsupported=True, text=f"every test was skipped: {tests.skipped[0]}")
    if tests.passed or shape.pair:
        return CaseEnding("pass")
    if tests.was_asked:
        return CaseEnding("pass", idle="its test runner found no test in it. A test's name starts with `test`.")
    if cut_short:
        return CaseEnding("pass", idle=f"{cut_short}. Where it cannot run, exit with 77.")
    advice = "Call what should fail, or name it trigger or test_something."
    return CaseEnding("pass", idle=shape.idle and f"{shape.idle}. {advice}")
