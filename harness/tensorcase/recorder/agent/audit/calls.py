"""The making of a sample from each sort of call: an operator, a custom function, compiled code or an optimizer."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, Mapping

import numpy as np

from ....engine.results import sort_results
from ....frameworks.hooks import Hooks, element_count
from ....frameworks.training import GradientWatcher, Optimizer, Update
from ....frameworks.wrappers import Callee, Keywords
from ....model.events import NotSampled, PartLeftOut
from ....model.recorded_call import CallSite, RecordedCall, RecordedResult
from ....model.samples import Sampled
from ....model.thinning import MOST_COMPARED
from .. import callers
from ..call_writer import describe_array
from ..processes import own_name
from ..recorder import AfterCall, Recorder
from ..spool import NoRoom
from .accidents import Warnings
from .compiled import EagerCall
from .custom import LiveCall
from .kinds import CallKind
from .sampler import MOST_RESULTS, NO_ROOM, OpenSample, Sampler, Unsampled

FIRST_STEPS = 3  # of an optimizer, which are all sampled, since its state begins to count only after the first
ON_THE_GPU = "compiled code is repeated in a fork, which cannot use the GPU"
LARGE_PARAMETER = "a parameter and its state were too large to keep"
LARGE_VIEW = "it gives a large view"


@dataclass
class Call:
    """One call that is being made."""

    kind: CallKind
    callee: Callee
    arguments: tuple[Any, ...]
    keywords: Keywords
    arrays: list[Any]  # the tensors and NumPy arrays among those
    numbers: list[float]
    records_graph: bool
    is_blank: bool = False  # an operand awaits its data
    is_due: bool = False  # to be sampled
    unsampled: str = ""  # why it could not be
    # What was seen before it was made.
    source: Any = None  # the values that it may wipe out
    target_length: float = 0.0
    versions: list[int] | None = None
    random_state: Any = None
    watcher: GradientWatcher | None = None  # for its backward's first NaN
    begun: Begun | None = None

    def needing_grad(self, hooks: Hooks) -> dict[str, Any]:
        """Return the operands that need a gradient, by their positions."""
        return _needing_grad(hooks, {str(number): each for number, each in enumerate(self.arrays)})


@dataclass
class Begun:
    """A sample whose operands have been kept."""

    sample: OpenSample
    record: RecordedCall
    operands: Mapping[str, Any]
    watcher: GradientWatcher
    overlaps: Mapping[str, int] = field(default_factory=dict)


class CallSampler:
    """The sampler's knowledge of each sort of call."""

    def __init__(
        self,
        recorder: Recorder,
        sampler: Sampler,
        warnings: Warnings,
        introduce: Callable[[CallKind, RecordedCall], None],
    ) -> None:
        """`introduce` gives a kind its id, if it has none."""
        self._recorder, self._hooks, self._sampler = recorder, recorder.hooks, sampler
        self._warnings, self._introduce = warnings, introduce

    def before(self, call: Call) -> None:
        """Decide whether a call is sampled. If it may write to an operand, keep those now."""
        kind, hooks = call.kind, self._hooks
        is_due = kind.is_due(call.numbers)
        size = self._peak(call.arrays) if call.callee.owner else 0.0
        call.is_due = (is_due or kind.is_new_size(size)) and self._sampler.affords(kind)
        if not call.is_due:
            return
        kind.note_size(size)
        call.random_state = hooks.random_state()
        if kind.is_wary:
            with self._giving_up(call):
                call.begun = self._begin(call)
        else:
            call.versions = self._versions(call)

    def _peak(self, arrays: list[Any]) -> float:
        """Return the greatest length among the float operands. One large element, or many, may take another branch."""
        hooks = self._hooks
        tensors = [each for each in arrays if isinstance(each, hooks.tensor_class) and hooks.facts(each)]
        return max((hooks.length(each) for each in tensors if "float" in hooks.emitter.dtype(each)), default=0.0)

    def _versions(self, call: Call) -> list[int]:
        return [self._hooks.version_of(each) for each in call.arrays if not isinstance(each, np.ndarray)]

    def note_size(self, call: Call, size: float) -> None:
        """Hear the size of a call's result. If it is a new one, this call is sampled, or else the next."""
        kind = call.kind
        if not call.is_due and kind.is_new_size(size) and self._sampler.affords(kind):
            if kind.is_wary or kind.draws:
                kind.due_at = 0
                kind.note_size(size)
            else:
                call.is_due = True
        if call.is_due:
            kind.note_size(size)

    def after(self, call: Call, returned: Any) -> None:
        """Tell of a new kind, and of a sample if the call is due for one."""
        kind = call.kind
        if call.versions is not None and call.versions != self._versions(call):
            kind.is_wary, call.is_due = True, False  # its operands are lost, so the next call is sampled
        with self._giving_up(call):
            if (
                call.is_due
                and not kind.computes
                and sum(element_count(each.shape) for each in call.arrays) > MOST_COMPARED
            ):
                raise Unsampled(LARGE_VIEW)
            if call.is_due:
                self._finish(call, call.begun or self._begin(call), returned)
        if not kind.id:
            self._introduce(kind, self._completed(self._record(call), returned))
        if call.unsampled:
            self._recorder.journal.write(NotSampled(kind.id, call.unsampled))

    @contextmanager
    def _giving_up(self, call: Call) -> Iterator[None]:
        """Note why a sample could not be taken in the block. Its kind is then tried again as if it had been."""
        try:
            yield
        except (Unsampled, NoRoom) as reason:
            call.is_due, call.unsampled = False, str(reason) or NO_ROOM
            call.kind.due_at = 2 * call.kind.calls
            call.kind.options.add(tuple(call.numbers))
            if call.begun and call.begun.sample.twin:
                call.begun.sample.twin.end()

    def _record(self, call: Call, sample: OpenSample | None = None) -> RecordedCall:
        describe = sample.describe if sample else None
        record = self._recorder.record(call.callee, call.arguments, call.keywords, sys._getframe(), describe)
        return record._replace(place=self._place())

    def _place(self) -> CallSite:
        return callers.place_of(sys._getframe(), self._hooks)._replace(process=own_name())

    def _begin(self, call: Call) -> Begun:
        hooks, sample = self._hooks, self._sampler.new(call.kind, call.arrays)
        call.kind.note_sample(call.numbers)
        record = self._record(call, sample)
        operands = sample.operands_of(record)
        if call.callee.owner and not any(each.cuda for each in record.operands.values()):
            live = LiveCall(hooks, call.callee, call.arguments, call.keywords)
            live.operands = operands
            self._sampler.fork(sample, live.judge)
        watcher = hooks.gradient_watcher(
            _needing_grad(hooks, operands) if call.records_graph else {}, is_made=not call.kind.is_wary
        )
        return Begun(sample, record, operands, watcher, self._overlaps(call, operands))

    def _target(self, call: Call, operands: Mapping[str, Any]) -> str | None:
        """Return the name of the operand that a call writes its answer to, if there is one."""
        out = call.keywords.get("out")
        named = (name for name, each in reversed(list(operands.items())) if each is out)
        return next(iter(operands), None) if call.kind.writes else next(named, None)

    def _overlaps(self, call: Call, operands: Mapping[str, Any]) -> dict[str, int]:
        """Return the operands that share memory with the call's target, and where in that memory each starts."""
        hooks, target = self._hooks, self._target(call, operands)
        tensors = {name: each for name, each in operands.items() if not isinstance(each, np.ndarray)}
        if target not in tensors:
            return {}
        written, (low, high) = tensors[target], hooks.span(tensors[target])
        spans = {name: hooks.span(each) for name, each in tensors.items() if each.dtype == written.dtype}
        shared = [name for name, (start, end) in spans.items() if start < high and low < end]
        first = min((spans[name][0] for name in shared), default=0)
        offsets = {name: (tensors[name].data_ptr() - first) // written.element_size() for name in shared}
        return offsets if len(shared) > 1 else {}

    def _completed(self, record: RecordedCall, returned: Any) -> RecordedCall:
        """Return a call's record with its results."""
        several, dtype = isinstance(returned, (tuple, list)), self._hooks.emitter.dtype
        parts = enumerate(returned[:MOST_RESULTS] if several else [returned])
        tensors = [(number, each) for number, each in parts if isinstance(each, self._hooks.tensor_class)]
        results = [RecordedResult(number, dtype(each), list(map(int, each.shape))) for number, each in tensors]
        return record._replace(results=results, several=several)

    def _finish(self, call: Call, begun: Begun, returned: Any) -> None:
        hooks, kind, sample = self._hooks, call.kind, begun.sample
        record, target = self._completed(begun.record, returned), self._target(call, begun.operands)
        self._introduce(kind, record)
        results = self._sampler.results(begun.operands[target] if target and not sample.twin else returned)
        kind.draws = call.random_state is not None and not np.array_equal(call.random_state, hooks.random_state())
        is_own = [not any(each is one for one in call.arrays) for each in results.values()]
        hookable = {name: each for name, each in results.items() if call.records_graph and hooks.is_hookable(each)}
        flowing = hookable if len(results) <= MOST_RESULTS and (kind.is_wary or all(is_own)) else {}
        if flowing:
            sample.watch(begun.watcher, flowing, {name: each.dtype for name, each in record.operands.items()})
        event = Sampled(
            sample.name,
            kind.id,
            record,
            {},
            self._warnings.step,
            flows=bool(hookable) or not all(is_own),
            reseeding=self._sampler.reseeding(call.random_state) if kind.draws else "",
            settings=hooks.settings(),
            overlaps=begun.overlaps,
        )
        self._sampler.tell(sample, event, results, awaits_backward=bool(flowing))

    def before_compiled(self, call: Call, eager: Callable[..., Any], end: Callable[[], None]) -> AfterCall | None:
        """Begin a sample of compiled code, if one is due. `end` closes the samples of the calls that it makes."""
        hooks, kind = self._hooks, call.kind
        if not (kind.is_due([]) and self._sampler.affords(kind)):
            return None
        kind.note_sample([])
        record = RecordedCall(
            hooks.adapter.name, call.callee.prefix, call.callee.name, place=self._place(), compiled=True
        )
        self._introduce(kind, record)
        given = sort_results([call.arguments, dict(call.keywords)])[0].values()
        tensors = {id(each): each for each in given if isinstance(each, hooks.tensor_class)}
        if any(describe_array(hooks.emitter, each).cuda for each in tensors.values()):
            self._recorder.journal.write(NotSampled(kind.id, ON_THE_GPU))
            return None
        repeat, sample = EagerCall(self._recorder, eager, call.arguments, call.keywords), self._sampler.new(kind, [])
        repeat.operands = _needing_grad(hooks, {f"operand {n}": each for n, each in enumerate(tensors.values())})
        repeat.end = end
        self._sampler.fork(sample, repeat.judge)
        watcher = hooks.gradient_watcher(repeat.operands)
        call.begun = Begun(sample, record, {}, watcher)

        def after_call(returned: Any) -> None:
            with self._giving_up(call):
                plain = {name: each for name, each in self._sampler.results(returned).items() if hooks.facts(each)}
                flowing = {name: each for name, each in plain.items() if hooks.is_hookable(each)}
                is_whole = bool(flowing) and flowing.keys() <= set(list(plain)[:MOST_RESULTS])
                if is_whole:
                    sample.watch(watcher, flowing, {})
                event = Sampled(sample.name, kind.id, record, {}, self._warnings.step)
                self._sampler.tell(sample, event, plain, awaits_backward=is_whole)

        return after_call

    def before_step(self, kind: CallKind, optimizer: Optimizer) -> Callable[[], None] | None:
        """Begin a sample of each of an optimizer's updates, if its step is due. Returns what finishes them."""
        if not ((kind.calls <= FIRST_STEPS or kind.calls >= kind.due_at) and self._sampler.affords(kind)):
            return None
        kind.note_sample([])
        self._introduce(kind, RecordedCall(self._hooks.adapter.name, "", optimizer.name))
        begun = []
        for update in optimizer.updates():
            try:
                sample = self._sampler.new(kind, list(update.operands.values()))
                keywords = {name: sample.describe(each)._replace(grad=False) for name, each in update.operands.items()}
            except (Unsampled, NoRoom):
                self._recorder.journal.write(PartLeftOut(kind.id, LARGE_PARAMETER))
                continue
            record = RecordedCall(self._hooks.adapter.name, "", optimizer.name, keywords=keywords, place=self._place())
            begun.append((sample, record, update))

        def finish() -> None:
            for each in begun:
                self._finish_update(*each)

        return finish

    def _finish_update(self, sample: OpenSample, record: RecordedCall, update: Update) -> None:
        step = update.finish()
        record = self._completed(record, step.results)._replace(source=step.source, plain_source=step.plain_source)
        event = Sampled(sample.name, sample.kind.id, record, {}, self._warnings.step, settings=self._hooks.settings())
        try:
            self._sampler.tell(sample, event, self._sampler.results(step.results), awaits_backward=False)
        except NoRoom:
            self._recorder.journal.write(NotSampled(sample.kind.id, NO_ROOM))


def _needing_grad(hooks: Hooks, operands: Mapping[str, Any]) -> dict[str, Any]:
    is_tensor = hooks.emitter.is_tensor
    return {name: each for name, each in operands.items() if is_tensor(each) and hooks.emitter.needs_grad(each)}
