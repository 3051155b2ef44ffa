"""What the two sides have in common: which calls they take, and how their own faults are kept from the program."""

from __future__ import annotations

import os
import threading
from typing import Any, Callable, NamedTuple

import numpy as np

from ....frameworks.steering import LayerReceiver, Steering
from ....frameworks.training import Optimizer
from ....frameworks.wrappers import Callee, Keywords
from ....model import call_kinds
from ....model.partings import Remark
from ....model.recorded_call import CallSite
from ..journal import Journal
from ..request import Role
from . import randomness
from .calls import Call, tensors_in
from .channel import Closed
from .marks import WeightTable
from .places import Places
from .records import Dropout

AfterCall = Callable[[Any], Any]  # it is given the result, and returns what the program gets
LOADS = ("copy_", "set_value", "update", "assign")
UNHEARD = "Not compared: {}."
ELSEWHERE = "The model runs in another thread or process, whose calls cannot be put in order."
UNUSED_GPU = "The program put nothing on the GPU. It should choose that where one is available."


class Reached(NamedTuple):
    """A weight that a backward pass has come to."""

    weight: Any
    gradient: Any
    keeps: bool = False  # that holds an earlier pass's too


class SideRun(LayerReceiver):
    """One side's run, as the hooks deliver it. By itself it only tells of a model that it cannot compare."""

    def __init__(self, steering: Steering, journal: Journal, side: Role, *, has_a_part: bool = True) -> None:
        self.steering, self.hooks, self.journal, self.side = steering, steering.hooks, journal, side
        self.is_over = False  # calls are only passed on
        self.passes = self.steps = 0
        self._places, self._thread = Places(self.hooks), self.hooks.thread
        self._owner = threading.main_thread().ident if has_a_part else None  # the thread whose calls are compared
        self.filled: set[int] = set()  # the ids of the weights that the program has loaded
        self._watched: WeightTable[bool] = WeightTable(steering)
        self._reached: dict[int, tuple[Any, bool]] = {}
        self._hides_step = False
        self.has_gpu = False  # a call has computed on one
        self._remarks: set[Remark] = set()
        os.register_at_fork(after_in_child=self._forked)

    @property
    def step(self) -> int:
        """The step of training. Without an optimizer, each backward pass ends one."""
        return self.steps if self.steering.has_optimizer else self.passes

    def remark(self, remark: Remark) -> None:
        if remark not in self._remarks:
            self._remarks.add(remark)
            self.journal.write(remark)

    def guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Do our own work, whose calls are not delivered. After a fault of ours, the program runs on alone."""
        if self.is_over:
            return None
        thread = self._thread
        busy, thread.busy = thread.busy, True
        try:
            return work(*arguments)
        except Closed:
            self.is_over = True
        except Exception:
            self.is_over = True
            self.journal.fault()
        finally:
            thread.busy = busy
        return None

    def watch(self, weight: Any) -> None:
        """Have a weight that needs a gradient noted by each backward pass that comes to it."""
        if not self._watched.get(weight) and self.steering.emitter.needs_grad(weight):
            reference = self._watched.put(weight, True)
            self.steering.tap_weight(weight, lambda gradient: self.guarded(self._note_reached, reference()))

    def _note_reached(self, weight: Any) -> None:
        if weight is not None and id(weight) not in self._reached:
            stored = self.steering.stored_gradient(weight)
            values = None if stored is None else self.steering.values(stored)
            self._reached[id(weight)] = weight, values is not None and bool(values.any())

    def _forked(self) -> None:
        self._owner = None
        self.close()

    def end(self, has_failed: bool) -> None:
        """Hear that the program has ended."""
        if self._owner is not None:
            self.guarded(self._end, has_failed)
            self.is_over = True
            self.close()
            if self.side.device == "cuda" and not (self.has_gpu or has_failed):
                self.remark(Remark(UNUSED_GPU, is_obstacle=True))

    # What the hooks deliver.

    def on_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        return self.on_layer(callee, callee.function, arguments, keywords)

    def on_compiled(self, callee: Callee, eager: Callable[..., Any], arguments: Any, keywords: Keywords) -> Any:
        """Take compiled code as one call, of which a model's weights are operands too. A port has it run eagerly."""
        if self.side.is_port:
            return eager(*arguments, **keywords)
        model = getattr(eager, "__self__", eager)
        weights = list(getattr(model, "parameters", list)())

        def run(given: Any, named: Any, unused: Any) -> Any:
            return callee.function(*given, **named)

        named = Callee(eager, callee.prefix, f"compiled {callee.name}", eager)
        return self.on_layer(named, run, (arguments, dict(keywords), weights), {})

    def on_layer(self, callee: Callee, run: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        thread = self._thread
        is_hidden = self._hides_step and thread.is_stepping
        prepared = None if is_hidden else self.guarded(self._prepare, callee, run, arguments, keywords)
        if prepared is None:
            return run(*arguments, **keywords)
        call, after = prepared
        busy, thread.busy = thread.busy, True
        try:
            returned = call.run()
        except Exception as error:  # the program may catch it, and the other side must still hear of the call
            call.raised = type(error).__name__
            self.guarded(after, ())
            raise
        finally:
            thread.busy = busy
        given = self.guarded(after, returned)
        return returned if given is None else given

    def on_backward(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
        thread = self._thread
        is_nested = thread.busy and not thread.is_stepping
        if is_nested or threading.get_ident() != self._owner or self.hooks.obstacle():
            return callee.function(*arguments, **keywords)
        first = arguments[0] if arguments else keywords.get("tensors", keywords.get("outputs"))
        stores = callee.name != "grad"
        self._reached.clear()
        self.guarded(self._before_backward, tensors_in(first, self.hooks.tensor_class), self._place(), stores)
        busy, thread.busy = thread.busy, True
        try:
            result = callee.function(*arguments, **keywords)
        finally:
            thread.busy = busy

        def finish() -> None:
            if stores:
                found = [
                    Reached(each, self.steering.stored_gradient(each), keeps) for each, keeps in self._reached.values()
                ]
            else:
                found = [Reached(*pair) for pair in self.steering.returned_gradients(arguments, keywords, result)][::-1]
            self._reached.clear()
            self._after_backward({id(each.weight): each for each in found if each.gradient is not None}, stores)
            self.passes += 1

        self.guarded(finish)
        return result

    def on_step(self, optimizer: Optimizer) -> Callable[[], None]:
        if threading.get_ident() != self._owner:
            return lambda: None
        self._hides_step, self.steering.has_optimizer = self.steering.takes_one_step(optimizer), True
        after = self.guarded(self._before_step, optimizer, self._place())

        def finish() -> None:
            self._hides_step = False
            self.guarded(after)
            self.steps += 1

        return finish

    def on_unseen(self, what: str) -> None:
        """Pass over what the hooks cannot hear, since the steering hears it."""

    def _place(self) -> CallSite:
        return self._places.current()[0]

    def _prepare(self, callee: Callee, run: Callable[..., Any], arguments: Any, keywords: Keywords) -> Any:
        """Return a call with what is to be done after it, or None if it is left alone."""
        obstacle = self.hooks.obstacle()
        if obstacle:
            self.remark(Remark(UNHEARD.format(obstacle), is_obstacle=self._uses_weights(arguments)))
            return None
        call = Call(self.steering, callee, run, arguments, keywords)
        if threading.get_ident() != self._owner:
            if call.is_layer:
                self.remark(Remark(ELSEWHERE, is_obstacle=True))
            return None
        if call.traits.is_empty:
            return call, self._zeroed
        if True in call.weights and self._only_handles_a_weight(call):
            return None
        call.place, call.is_direct = self._places.current()
        if call.operands and not self.has_gpu:
            self.has_gpu = self.steering.is_on_gpu(call.operands[0])
        dropout = randomness.leave_out_dropout(self.steering, self.side, call)
        return call, self._before_call(call, dropout)

    def _uses_weights(self, arguments: Any) -> bool:
        return any(map(self.steering.is_parameter, tensors_in(arguments, self.hooks.tensor_class)))

    def _only_handles_a_weight(self, call: Call) -> bool:
        """Whether a call fills a weight, or moves it about. The weight is compared when it is used."""
        if call.weights[0] and call.writes:
            if call.name in LOADS and not self._has_used(call.operands[0]):
                self.filled.add(id(call.operands[0]))
            return self.side.is_port or not self._has_used(call.operands[0])
        is_idle = not call.traits.is_known or (self.side.is_port and call.kind in call_kinds.HANDLES)
        return is_idle and all(call.weights) and (self.side.is_port or not self._has_used(call.operands[0]))

    def _zeroed(self, tensor: Any) -> None:
        if isinstance(tensor, self.hooks.tensor_class) and self.hooks.facts(tensor):
            self.steering.overwrite(tensor, np.zeros((), "float32"))

    # What the leader and the follower do with that.

    def _has_used(self, weight: Any) -> bool:
        raise NotImplementedError

    def _before_call(self, call: Call, dropout: Dropout | None) -> AfterCall:
        raise NotImplementedError

    def _before_backward(self, roots: list[Any], place: CallSite, stores: bool) -> None:
        raise NotImplementedError

    def _after_backward(self, reached: dict[int, Reached], stores: bool) -> None:
        raise NotImplementedError

    def _before_step(self, optimizer: Optimizer, place: CallSite) -> Callable[[], None]:
        raise NotImplementedError

    def _end(self, has_failed: bool) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Close this side's end of the channel, if it has one."""


def shown_settings(steering: Steering, optimizer: Optimizer) -> dict[str, str]:
    """Return an optimizer's options as text, with each value that its groups have."""

    def shown(value: Any) -> str:
        if isinstance(value, (tuple, list)):
            return f"({', '.join(map(shown, value))})"
        if isinstance(value, (bool, str)):
            return str(value)
        return f"{float(value):.6g}" if hasattr(value, "__float__") else type(value).__name__

    groups = steering.settings_of(optimizer)
    values = {name: [shown(group[name]) for group in groups if group.get(name) is not None] for name in groups[0]}
    return {name: " or ".join(sorted(set(each))) for name, each in values.items() if each}
