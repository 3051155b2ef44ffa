"""The recorder: it makes each call that a framework's hooks deliver, and tells a listener before and after.

audit and capture each have a listener. They differ only in which calls they have recorded, and in what they note.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from types import FrameType
from typing import Any, Callable, Iterable

from ...frameworks.hooks import Hooks, Interception, Receiver
from ...frameworks.training import Optimizer
from ...frameworks.wrappers import Callee, Keywords
from ...model.events import Unseen
from ...model.recorded_call import RecordedArray, RecordedCall
from .call_writer import MOST_ITEMS, CallWriter, Describe
from .journal import Journal

AfterCall = Callable[[Any], None]  # it is given the result


class Listener(ABC):
    """What a command notes of a program's calls. An exception in any method is a fault of ours, and ends the notes."""

    asks_for_declared_names = False  # for a native operator's parameters, before it takes the caller's variables'
    most_items = MOST_ITEMS  # of a list among a call's arguments, that are recorded

    @abstractmethod
    def describe(self, array: Any) -> RecordedArray:
        """Describe one operand of a call that is being recorded."""

    @abstractmethod
    def before_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> AfterCall | None:
        """Hear of a call, and return what is to be done with its result, if anything is."""

    def call_failed(  # noqa: B027
        self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords, error: Exception
    ) -> None:
        """Hear that a call has raised."""

    def before_step(self, optimizer: Optimizer) -> Callable[[], None] | None:
        """Hear of an optimizer's step, and return what is to be done after it, if anything is."""
        return None

    def before_compiled(
        self, callee: Callee, eager: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords
    ) -> AfterCall | None:
        """Hear of a call of compiled code, and return what is to be done with its result, if anything is."""
        return None

    @abstractmethod
    def after_backward(self, gradients: Iterable[tuple[Any, Any]]) -> None:
        """Hear that a backward pass has ended. `gradients` are those that it returned, each after its parameter."""

    def backward_failed(self, error: Exception) -> None:  # noqa: B027
        """Hear that a backward pass has raised."""


class Recorder(Receiver):
    """The link between one framework's hooks and one listener. It keeps the listener's faults from the program."""

    def __init__(self, hooks: Hooks, journal: Journal) -> None:
        self.hooks, self.journal = hooks, journal
        self.backward_passes = 0  # that are under way
        # Only a fork of the program sets these two.
        self.runs_eagerly = False  # compiled code is run as it was written
        self.alter: Callable[[Any], Any] | None = None  # it is given each result, and returns what the caller gets
        self._finishes = hooks.interception is Interception.THOROUGH
        self._unseen: set[str] = set()

    def start(self, listener: Listener) -> None:
        """Install the hooks, and tell this listener of each call from now on."""
        self._listener = listener
        self._writer = CallWriter(
            self.hooks, declared_names=listener.asks_for_declared_names, most_items=listener.most_items
        )
        self.hooks.install(self)

    def record(
        self,
        callee: Callee,
        arguments: tuple[Any, ...],
        keywords: Keywords,
        frame: FrameType,
        describe: Describe | None = None,
    ) -> RecordedCall:
        """Return the record of a call that is being made, at or above this frame. `describe` is for its arrays."""
        return self._writer.write(callee, arguments, keywords, frame, describe or self._listener.describe)

    def follow(self, tensor: Any, receive: Callable[[Any], None]) -> None:
        """Have a tensor's gradient passed to `receive`, just before it goes into that tensor's own backward."""
        self.hooks.hook(tensor, lambda gradient: self.tell(receive, gradient))

    def on_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        after_call = None
        try:
            if not self.journal.faulted:
                after_call = self._listener.before_call(callee, arguments, keywords)
        except Exception:
            self.journal.fault()
        try:
            result = callee.function(*arguments, **keywords)
            if self._finishes:
                self.hooks.finish(result)
        except Exception as error:
            self.tell(self._listener.call_failed, callee, arguments, keywords, error)
            raise
        if after_call:
            self.tell(after_call, result)
        return self.alter(result) if self.alter else result

    def on_step(self, optimizer: Optimizer) -> Callable[[], None]:
        after_step = self.tell(self._listener.before_step, optimizer)
        return lambda: after_step and self.tell(after_step)

    def on_compiled(
        self, callee: Callee, eager: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords
    ) -> Any:
        if self.runs_eagerly:
            return eager(*arguments, **keywords)
        after_call = self.tell(self._listener.before_compiled, callee, eager, arguments, keywords)
        result = callee.function(*arguments, **keywords)
        if after_call:
            self.tell(after_call, result)
        return result

    def on_backward(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        self.backward_passes += 1
        try:
            result = callee.function(*arguments, **keywords)
        except Exception as error:
            self.tell(self._listener.backward_failed, error)
            raise
        finally:
            self.backward_passes -= 1
        self.tell(lambda: self._listener.after_backward(self.hooks.returned_gradients(arguments, result)))
        return result

    def on_unseen(self, what: str) -> None:
        if what not in self._unseen:
            self._unseen.add(what)
            self.journal.write(Unseen(what))

    def tell(self, hear: Callable[..., Any], *news: Any) -> Any:
        """Call the listener as our own work, whose calls are not delivered. Context managers would cost too much."""
        if self.journal.faulted:
            return None
        thread = self.hooks.thread
        busy, thread.busy = thread.busy, True
        try:
            return hear(*news)
        except Exception:
            self.journal.fault()
            return None
        finally:
            thread.busy = busy
