"""Failures that leave a program's exit status at 0: in a thread, or in a result that nobody asks for."""

from __future__ import annotations

import functools
import importlib
import itertools
import threading
from typing import Any, Callable, Generic, TypeVar

MOST_UNREAD = 100
DESCRIBING_SECONDS = 5
TICKET = "_tensorcase_ticket"  # an attribute that we give a future or a result

Note = TypeVar("Note")

_tickets = itertools.count()


def intercept(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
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

    intercept(task, "run", run)


def watch_threads(on_failure: Callable[[BaseException], None]) -> None:
    """Tell of an exception that ends any thread which is started from now on."""

    def start(original: Callable[[threading.Thread], None], thread: threading.Thread) -> None:
        watch_run(thread, on_failure)
        original(thread)

    intercept(threading.Thread, "start", start)


class UnreadResults(Generic[Note]):
    """The errors in futures and in a pool's results. Each is described at once, since it keeps its frames alive."""

    def __init__(self, describe: Callable[[BaseException], Note]) -> None:
        self._describe = describe
        self._unread: dict[int, tuple[type, Note]] = {}  # by the ticket that its future or result holds
        self._read: set[type] = set()
        self._described = threading.Event()  # it is clear while another thread is describing an error
        self._described.set()
        future = importlib.import_module("concurrent.futures").Future
        pool = importlib.import_module("multiprocessing.pool")
        readers = {future: ("result", "exception"), pool.ApplyResult: ("get",), pool.IMapIterator: ("next", "__next__")}
        for owner, names in readers.items():
            for name in names:
                intercept(owner, name, self._on_read)
        intercept(future, "set_exception", self._on_exception)
        for kind in pool.ApplyResult, pool.MapResult, pool.IMapIterator, pool.IMapUnorderedIterator:
            intercept(kind, "_set", self._on_result)

    def take(self) -> list[Note]:
        """Return and forget the descriptions of the errors that nobody has read.

        A program that has seen one error has dealt with its likes, as when it leaves a `map` at the first.
        """
        self._described.wait(DESCRIBING_SECONDS)
        unread, self._unread = self._unread, {}
        return [description for kind, description in unread.values() if kind not in self._read]

    def _on_read(self, original: Any, holder: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return original(holder, *arguments, **options)
        finally:
            kept = self._unread.pop(vars(holder).get(TICKET, -1), None)
            if kept:
                self._read.add(kept[0])

    def _on_exception(self, original: Any, future: Any, exception: BaseException) -> None:
        self._keep(future, exception)
        original(future, exception)

    def _on_result(self, original: Any, result: Any, number: int, outcome: tuple[bool, Any]) -> None:
        if not (outcome[0] or getattr(result, "_error_callback", None)):
            self._keep(result, outcome[1])
        original(result, number, outcome)

    def _keep(self, holder: Any, error: Any) -> None:
        if isinstance(error, BaseException) and type(error) not in self._read and len(self._unread) < MOST_UNREAD:
            self._described.clear()
            ticket = vars(holder).setdefault(TICKET, next(_tickets))
            self._unread.setdefault(ticket, (type(error), self._describe(error)))
            self._described.set()
