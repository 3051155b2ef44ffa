"""An audit's listener. It sorts the program's calls into kinds, has some of each sampled, and watches for accidents."""

from __future__ import annotations

import functools
import math
import os
import re
import sys
import weakref
from collections import Counter
from typing import Any, Callable, Hashable, Iterable, Iterator

import numpy as np

from ....engine.results import sort_results
from ....frameworks import training
from ....frameworks.hooks import element_count
from ....frameworks.training import Optimizer
from ....frameworks.wrappers import Callee, Keywords
from ....model import dtypes
from ....model.events import KindsCounted, KindSeen, NewKind
from ....model.recorded_call import CallSite, Gradient, RecordedArray, RecordedCall
from ....model.source_files import is_installed, is_ours
from .. import callers
from ..call_writer import describe_array
from ..processes import new_name, own_name
from ..recorder import AfterCall, Listener, Recorder
from . import accidents
from .accidents import Warnings
from .calls import Call, CallSampler
from .kinds import CallKind, Kinds
from .nonfinite import NonFinite
from .sampler import Sampler, described_with
from .twin import Twin

MOST_FOLLOWED = 60  # the first calls of a kind, whose places and gradients' layouts are all noted
FOLLOWED_EVERY, RARELY, EARLY = 16, 64, 256  # passes. Later calls are followed in each 16th, and after 256 in each 64th
MOST_HOOKED = 5  # results of one call
FIRST_CALLS = 5  # of a kind whose values are looked at for accidents, besides its samples
MOST_PASSES = 5  # backward passes after which the dtypes of the gradients are looked at
GIVES_DATA = re.compile(r"numpy|tolist|item")
TAKES_DATA = re.compile(r"tensor|as_tensor|to_tensor|asarray|array\d*|from_numpy|frombuffer|new_tensor|scalar_tensor")
ALLOCATES = re.compile(r"(new_)?empty\w*|new|resize\w*|set_|detach_|requires_grad_|pin_memory|record_stream")
NOT_PLAIN = "its tensors are quantized, nested or of a subclass"
SCALER_DEPTH = 8  # frames above ours, within which a loss scaler makes its calls


class AuditListener(Listener):
    """The listener of one framework in one process. Most calls cost it a key, a count and the length of the result."""

    most_items = 512

    def __init__(self, recorder: Recorder, timeout: float) -> None:
        self._recorder, self._hooks, self._journal = recorder, recorder.hooks, recorder.journal
        self._sorter = Kinds(self._hooks)
        self._kinds: dict[Hashable, CallKind] = {}
        self._warnings = Warnings(self._journal)
        self._nonfinite = NonFinite(recorder, self._warnings)
        self._sampler = Sampler(recorder, timeout)
        self._calls = CallSampler(recorder, self._sampler, self._warnings, self._introduce)
        # By id: a weak reference, and the first use.
        self._parameters: dict[int, tuple[Callable[[], Any], CallSite]] = {}
        self._steps: Counter[int] = Counter()  # of each optimizer
        self._follows_all = False  # in this step
        self._journal.counters.append(self._counts)
        os.register_at_fork(after_in_child=lambda: list(self._counts()))  # which are the parent's to tell

    def describe(self, array: Any) -> RecordedArray:
        is_raw = isinstance(array, np.ndarray)
        may_read = is_raw or self._hooks.is_readable or "float" not in self._hooks.emitter.dtype(array)
        return described_with(self._recorder, array, accidents.values_of(self._hooks, array) if may_read else None)

    def end(self) -> None:
        """Close the samples that still await a backward pass."""
        self._sampler.end()

    def _counts(self) -> Iterator[KindsCounted]:
        """Yield the calls of each kind that have not been told of. A twin's calls are not the program's."""
        calls = {}
        for kind in list(self._kinds.values()):
            if kind.id and kind.calls > kind.counted:
                calls[kind.id], kind.counted = kind.calls - kind.counted, kind.calls
        if calls and not Twin.is_within_one:
            yield KindsCounted(calls)

    def _kind(self, key: Hashable) -> CallKind:
        """Count a call, and return its kind."""
        kind = self._kinds.get(key) or self._kinds.setdefault(key, CallKind())  # another thread may have added it
        kind.calls += 1
        if not Twin.is_within_one:
            self._journal.calls += 1
        return kind

    def _introduce(self, kind: CallKind, call: RecordedCall) -> None:
        """Give a new kind its id, and tell of it."""
        if not kind.id:
            kind.id = new_name()
            self._journal.write(NewKind(kind.id, call, kind.computes, self._hooks.is_readable))

    # Calls.

    def before_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> AfterCall | None:
        hooks = self._hooks
        obstacle = hooks.obstacle()
        if obstacle:
            self._unseen(callee, obstacle)
            return None
        arrays: list[Any] = []
        numbers: list[float] = []
        form = self._sorter.of((*arguments, *keywords.values()) if keywords else arguments, arrays, numbers)
        records_graph = hooks.records_graph()
        kind = self._kind((callee.prefix, callee.name, callee.owner, records_graph, hooks.autocast(), form, *keywords))
        if kind.is_idle and not self._follows_all:
            return None
        call = Call(kind, callee, arguments, keywords, arrays, numbers, records_graph)
        if not kind.id or kind.calls <= FIRST_CALLS or kind.is_wary or kind.is_due(numbers):
            self._recorder.tell(self._prepare, call)
        return functools.partial(self._after_call, call)

    def _unseen(self, callee: Callee, obstacle: str) -> None:
        """Count a call that may not even be looked at."""
        kind = self._kind(obstacle)
        if not kind.id:
            self._introduce(kind, RecordedCall(self._hooks.adapter.name, "", "", obstacle=obstacle))

    def _prepare(self, call: Call) -> None:
        """Do what must come before a call: it may write to its operands, or draw random numbers."""
        hooks, kind, callee = self._hooks, call.kind, call.callee
        if not kind.id:
            tensors = [each for each in call.arrays if not isinstance(each, np.ndarray)]
            if any(map(hooks.is_blank, tensors)):
                call.is_blank = True
                return
            kind.is_sampled = all(hooks.facts(each) or hooks.sparse_parts(each) for each in tensors)
            kind.writes = hooks.writes(callee.name, call.keywords)
            kind.is_wary = bool(kind.writes or callee.owner or call.keywords.get("out") is not None)
            self._nonfinite.has_a_scaler |= _is_a_scalers()
        if not kind.is_sampled:
            return
        if kind.calls <= FIRST_CALLS:
            with np.errstate(all="ignore"):
                call.source = accidents.source_of(hooks, callee.name, call.arguments)
        if not hooks.is_readable:
            return
        if kind.writes and call.arrays:
            call.target_length = self._nonfinite.length(call.arrays[0])
        if callee.owner and call.records_graph:
            call.watcher = hooks.gradient_watcher(call.needing_grad(hooks))
        self._calls.before(call)

    def _after_call(self, call: Call, returned: Any) -> None:
        kind, hooks = call.kind, self._hooks
        if isinstance(returned, hooks.tensor_class):
            results = [(0, returned)]
        else:
            parts = enumerate(returned if isinstance(returned, (tuple, list)) else ())
            results = [(number, each) for number, each in parts if isinstance(each, hooks.tensor_class)]
        if not kind.id and not self._classify(call, returned, results):
            return
        if not kind.is_sampled:
            return
        if kind.computes and hooks.is_readable:
            self._look_at(call, results or ([(0, call.arrays[0])] if kind.writes and call.arrays else []))
        if call.is_due or not kind.id:
            self._calls.after(call, returned)
        if kind.calls <= FIRST_CALLS or call.is_due:
            self._look_for_accidents(call, returned)
        if kind.calls <= MOST_FOLLOWED or self._follows_all:
            self._follow(call, results)
        elif not kind.computes:
            kind.is_idle = True

    def _classify(self, call: Call, returned: Any, results: list[tuple[int, Any]]) -> bool:
        """Settle what a new kind is, from its first call. Returns whether its calls are worth looking at."""
        kind, hooks, name = call.kind, self._hooks, call.callee.name
        has_answer = bool(results or kind.writes or (call.arrays and (call.callee.owner or GIVES_DATA.fullmatch(name))))
        is_data = bool(TAKES_DATA.fullmatch(name)) and not call.arrays  # whose arguments are the user's values
        is_blank = call.is_blank or any(hooks.is_blank(each) for _, each in results)
        if is_blank or is_data or not has_answer or (ALLOCATES.fullmatch(name) and not call.callee.owner):
            kind.id, kind.computes, kind.is_sampled, kind.is_idle = "idle", False, False, True
            return False
        kind.is_sampled &= all(hooks.facts(each) or hooks.sparse_parts(each) for _, each in results)
        if not kind.is_sampled:
            kind.is_idle = True
            self._introduce(kind, RecordedCall(hooks.adapter.name, call.callee.prefix, name, obstacle=NOT_PLAIN))
            return False
        hands_on = GIVES_DATA.fullmatch(name) or (
            hooks.is_readable and not kind.writes and self._are_views(call, results)
        )
        kind.computes = bool(call.callee.owner) or not hands_on
        if results and call.records_graph and not kind.writes:
            kind.has_poles = self._nonfinite.watches_backward(name, results[0][1], is_custom=bool(call.callee.owner))
        return True

    def _are_views(self, call: Call, results: list[tuple[int, Any]]) -> bool:
        """Whether each result lies in the memory of an operand that the call has not written to."""
        hooks = self._hooks
        tensors = [each for each in call.arrays if not isinstance(each, np.ndarray)]
        if call.kind.is_wary or not all(hooks.facts(each) for each in (*tensors, *(one for _, one in results))):
            return False
        spans = [hooks.span(each) for each in tensors]
        starts = [hooks.span(each)[0] for _, each in results]
        return all(not start or any(low <= start < high for low, high in spans) for start in starts)

    def _look_at(self, call: Call, results: list[tuple[int, Any]]) -> None:
        """Look at the size of a call's results, which shows a NaN or an infinity, and values of a new range."""
        kind, nonfinite, hooks = call.kind, self._nonfinite, self._hooks
        if kind.inexact is None:
            is_private = call.callee.name.startswith("_") or call.callee.prefix.startswith(
                hooks.adapter.private_namespaces
            )
            own = (
                results[:1] if is_private and not call.callee.name.startswith("__") else results
            )  # the rest is workspace
            kind.inexact = [n for n, each in own if hooks.facts(each) and hooks.emitter.dtype(each) in dtypes.INEXACT]
        for number, result in results:
            if number not in kind.inexact:
                continue
            length, op = hooks.length(result), call.callee.name.strip("_")
            if not length < math.inf:
                others = call.arrays[1:] if kind.writes else call.arrays
                if not (call.callee.owner and self._warnings.has_told("nan", "infinity")):  # of a call within it
                    nonfinite.examine(kind, op, others, [*call.numbers, call.target_length], result, length)
            elif nonfinite.spreading:
                nonfinite.note_finite(op, call.arrays)
            if number == kind.inexact[0] and not call.callee.owner:
                self._calls.note_size(call, length / math.sqrt(element_count(result.shape) or 1))
        if kind.has_poles and call.records_graph and results:
            flowing = {str(number): each for number, each in results if hooks.is_hookable(each)}
            if flowing:
                nonfinite.watch(
                    call.callee.name.strip("_"),
                    call.watcher or hooks.gradient_watcher(call.needing_grad(hooks), is_made=True),
                    flowing,
                )

    def _look_for_accidents(self, call: Call, returned: Any) -> None:
        hooks, name = self._hooks, call.callee.name
        result = call.arrays[0] if returned is None and call.kind.writes and call.arrays else returned
        with np.errstate(all="ignore"):
            messages = {
                "truncation": accidents.wiped_out(hooks, name, call.arguments, call.keywords, call.source, returned),
                "merged-positions": hooks.is_readable and accidents.merged_positions(hooks, name, call.arrays, result),
                "float64": accidents.widened_model(hooks, name, call.arrays, returned),
            }
        for kind, message in messages.items():
            if message:
                self._warnings.tell(kind, message, op=name, place=callers.place_of(sys._getframe(), hooks))

    def _follow(self, call: Call, results: list[tuple[int, Any]]) -> None:
        """Note where a call was made, and have the layouts of its gradients noted."""
        hooks, kind = self._hooks, call.kind
        place = callers.place_of(sys._getframe(), hooks)
        self._tell(kind, place)
        if not call.records_graph:
            return
        for number, each in results[:MOST_HOOKED]:
            if hooks.is_hookable(each) and (kind.writes or not any(each is operand for operand in call.arrays)):
                self._recorder.follow(each, functools.partial(self._receive, kind, place, number))
        for each in filter(hooks.is_parameter, call.arrays):
            self._parameters.setdefault(id(each), (weakref.ref(each), place))

    def _tell(self, kind: CallKind, place: CallSite, layout: Hashable = None, gradient: Gradient | None = None) -> None:
        """Write that a kind was seen at this place, or its gradient in this layout, unless that is known."""
        if (place, layout) not in kind.told:
            kind.told.add((place, layout))
            self._journal.write(KindSeen(kind.id, place._replace(process=own_name()), gradient))

    def _receive(self, kind: CallKind, place: CallSite, number: int, gradient: Any) -> None:
        """Note the gradient of the result with this number. A new layout has the kind's next call sampled."""
        hooks = self._hooks
        if isinstance(gradient, hooks.tensor_class) and hooks.facts(gradient):
            if hooks.shows_derived_backward and not kind.is_derived and hooks.records_graph():
                kind.is_derived, kind.due_at = True, 0
            layout = number, self._sorter.layout(gradient)
            if layout not in kind.gradients:
                if any(each == number for each, _ in kind.gradients):
                    kind.due_at, kind.is_idle = 0, False
                kind.gradients.add(layout)
            if (place, layout) not in kind.told:
                self._tell(kind, place, layout, Gradient(describe_array(hooks.emitter, gradient), number))

    # More than one call.

    def before_compiled(
        self, callee: Callee, eager: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords
    ) -> AfterCall | None:
        hooks = self._hooks
        arrays: list[Any] = []
        form = self._sorter.of((*arguments, *keywords.values()), arrays, [])
        kind = self._kind((id(eager), hooks.records_graph(), hooks.autocast(), form, getattr(eager, "training", None)))
        call = Call(kind, callee, arguments, keywords, arrays, [], hooks.records_graph())
        finish = self._calls.before_compiled(call, eager, self.end)

        def after_call(returned: Any) -> None:
            if finish:
                finish(returned)
            for result in sort_results(returned)[0].values():
                length = self._nonfinite.length(result)
                if not length < math.inf and not self._warnings.has_told("nan", "infinity"):
                    self._nonfinite.examine(kind, f"compiled {callee.name}", arrays, [], result, length)

        return after_call

    def before_step(self, optimizer: Optimizer) -> Callable[[], None]:
        warnings = self._warnings
        warnings.has_an_optimizer = True
        number = self._steps[optimizer.identity] = self._steps[optimizer.identity] + 1
        is_looked_at = number & (number - 1) == 0  # its 1st, 2nd, 4th, 8th and so on
        watches = {"lost-updates": accidents.lost_updates, "nan": accidents.spoilt_weights} if is_looked_at else {}
        messages = {kind: watch(self._hooks, optimizer) for kind, watch in watches.items()}
        finish = (
            self._calls.before_step(self._kind((optimizer.name, optimizer.identity)), optimizer)
            if optimizer.is_judged_whole
            else None
        )

        def after_step() -> None:
            if finish:
                finish()
            for kind, message in messages.items():
                warnings.tell(kind, message(), op=optimizer.name, place=callers.place_of(sys._getframe()))
            warnings.steps += 1

        return after_step

    def after_backward(self, gradients: Iterable[tuple[Any, Any]]) -> None:
        if self._recorder.backward_passes:  # this one was a checkpoint's, within another
            return
        warnings, returned = self._warnings, list(gradients)
        training.remove_spent_hooks()
        self._sampler.after_backward()
        self._nonfinite.after_backward(gradient for _, gradient, _ in self._gradients(returned))
        for parameter, gradient, place in self._gradients(returned) if warnings.passes < MOST_PASSES else ():
            message = accidents.gradient_dtype(self._hooks, parameter, gradient)
            warnings.tell("gradient-dtype", message, op="backward", place=place or callers.place_of(sys._getframe()))
        warnings.passes += 1
        self._follows_all = warnings.passes % (FOLLOWED_EVERY if warnings.passes < EARLY else RARELY) == 0
        if self._follows_all:
            self._journal.write_counts()

    def _gradients(self, returned: list[tuple[Any, Any]]) -> Iterator[tuple[Any, Any, CallSite | None]]:
        """Yield each known parameter with its gradient, and the place of its first use if it has not been returned."""
        yield from ((parameter, gradient, None) for parameter, gradient in returned)
        for key, (reference, place) in list(self._parameters.items()):
            parameter = reference()
            if parameter is None:
                del self._parameters[key]
            else:
                yield parameter, parameter.grad, place


def _is_a_scalers() -> bool:
    """Whether a library's loss scaler is making the call."""
    frame: Any = sys._getframe()
    while frame and is_ours(frame.f_code.co_filename):
        frame = frame.f_back
    for _ in range(SCALER_DEPTH):
        file = frame.f_code.co_filename if frame else ""
        if "scaler" in os.path.basename(file) and is_installed(file):
            return True
        frame = frame and frame.f_back
    return False
