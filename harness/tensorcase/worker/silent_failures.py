"""Failures that leave a program's exit status at 0: in a thread, or in a result that nobody asks for."""

from __future__ import annotations

import functools
import importlib
import threading
from typing import Any, Callable

MOST_UNREAD = 100  # each keeps the frames of its traceback alive


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replace a function. `wrapper` is given the original, and then its arguments."""
    original = getattr(owner, name)
    setattr(owner, name, functools.wraps(original)(lambda *more, **named: wrapper(original, *more, **named)))


def watch_run(task: Any, on_failure: Callable[[BaseException], None]) -> None:
    """Tell of an exception that ends the `run` of a thread or a process."""

    def run(original: Callable[[], None]) -> None:
        del task.run  # or the task would keep itself alive
        try:
            original()
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (0, None)):
                on_failure(error)
            raise

    wrap(task, "run", run)


def watch_threads(on_failure: Callable[[BaseException], None]) -> None:
    def start(original: Callable[[threading.Thread], None], thread: threading.Thread) -> None:
        watch_run(thread, on_failure)
        original(thread)

    wrap(threading.Thread, "start", start)


class UnreadResults:
    """The errors in futures and in a pool's results."""

    def __init__(self) -> None:
        self._unread: dict[Any, BaseException] = {}  # by the future or result that holds it
        self._read: set[type] = set()
        future = importlib.import_module("concurrent.futures").Future
        pool = importlib.import_module("multiprocessing.pool")
        readers = {future: ("result", "exception"), pool.ApplyResult: ("get",), pool.IMapIterator: ("next", "__next__")}
        for owner, names in readers.items():
            for name in names:
                wrap(owner, name, self._on_read)
        wrap(future, "set_exception", self._on_exception)
        for kind in pool.ApplyResult, pool.MapResult, pool.IMapIterator, pool.IMapUnorderedIterator:
            wrap(kind, "_set", self._on_result)

    def take(self) -> list[BaseException]:
        """A program that has seen one such error has dealt with its likes, as when it leaves a `map` at the first."""
        unread, self._unread = self._unread, {}
        self._read.update(type(error) for holder, error in unread.items() if hasattr(holder, "_tensorcase_read"))
        return [error for error in unread.values() if type(error) not in self._read]

    def _on_read(self, original: Any, holder: Any, *arguments: Any, **options: Any) -> Any:
        holder._tensorcase_read = True
        try:
            return original(holder, *arguments, **options)
        finally:
            if holder in self._unread:
                self._read.add(type(self._unread.pop(holder, None)))

    def _on_exception(self, original: Any, future: Any, error: BaseException) -> None:
        self._keep(future, error)
        original(future, error)

    def _on_result(self, original: Any, result: Any, number: int, outcome: tuple[bool, Any]) -> None:
        if not (outcome[0] or getattr(result, "_error_callback", None)):
            self._keep(result, outcome[1])
        original(result, number, outcome)

    def _keep(self, holder: Any, error: BaseException) -> None:
        if len(self._unread) < MOST_UNREAD:
            self._unread.setdefault(holder, error)
