"""The taking of samples: a call's real operands, its results, and the gradients that go through it."""

from __future__ import annotations

import functools
import itertools
import os
import time
from typing import Any, Callable, Mapping

import numpy as np

from ....engine.results import sort_results
from ....frameworks.hooks import element_count
from ....frameworks.training import GradientWatcher
from ....model.events import PartLeftOut
from ....model.judgement import Answer
from ....model.program import Stored
from ....model.recorded_call import RecordedArray, RecordedCall
from ....model.samples import SampleClosed, Sampled
from ....model.thinning import thinned
from .. import summaries
from ..call_writer import describe_array
from ..processes import new_name
from ..recorder import Recorder
from ..spool import NoRoom, Spool
from .kinds import CallKind
from .twin import Lost, Twin

MOST_ELEMENTS = 1 << 27  # of a call's operands together, or of a result
MOST_RESULTS = 16
MOST_OPEN, MOST_TWINS = 2, 32  # samples of one kind that await their backward pass, and twins of any kind
MOST_PASSES = 3  # backward passes that may end without reaching a sample
MOST_TRIES = 3  # samples of a kind that are taken in a row, while no gradient comes back to any
# A kind's first sample is always taken. Further ones may cost this many seconds, and this share of the program's time.
SECONDS, SHARE = 2.0, 0.02
JUDGING_SECONDS, JUDGED_PER_SECOND = 0.01, 2e7  # about what a worker needs for a sample, and its elements in a second
TOO_LARGE = "it is too large, so only made-up values were tried, at a smaller size"
MANY_RESULTS = f"only its first {MOST_RESULTS} results are compared"
NO_ROOM = "too many values were waiting to be judged"


class Unsampled(Exception):
    """A call cannot be sampled. The message says why."""


class OpenSample:
    """One call that is being sampled, from its record until its backward pass has ended."""

    def __init__(self, name: str, kind: CallKind, recorder: Recorder, spool: Spool) -> None:
        self.name, self.kind = name, kind
        self._recorder, self._hooks, self._spool = recorder, recorder.hooks, spool
        self._live: dict[str, Any] = {}  # by path
        self.elements = 0
        self.twin: Twin | None = None
        self.event: Sampled | None = None
        self.incoming: dict[str, RecordedArray] = {}
        self._produced: dict[str, tuple[Any, str]] = {}
        self.passes = 0
        self.is_open = True

    def describe(self, array: Any) -> RecordedArray:
        """Describe an operand, and keep its values. Raises NoRoom."""
        values = np.array(array) if isinstance(array, np.ndarray) else self._hooks.values(array)
        described = described_with(self._recorder, array, values)
        if values is None or values.dtype.kind not in "biufc":
            return described
        path = self._spool.save(values)
        self._live[path] = array
        self.elements += values.size
        return described._replace(path=path)

    def operands_of(self, call: RecordedCall) -> dict[str, Any]:
        """Return the real operands of the call that it has described, by name, and let go of them."""
        live, self._live = self._live, {}
        return {name: live[each.path] for name, each in call.operands.items() if each.path}

    def answer(self, tensor: Any) -> Answer | None:
        values = self._hooks.values(tensor)
        return None if values is None else Answer(self._spool.save(thinned(values)), self._hooks.emitter.dtype(tensor))

    def watch(self, watcher: GradientWatcher, results: Mapping[str, Any], dtypes: Mapping[str, str]) -> None:
        """Keep the gradients that go through the call. `dtypes` are its operands', which autocast has not cast."""
        tell = self._recorder.tell
        produced = functools.partial(tell, self._add, dtypes) if watcher.is_exact else None
        watcher.watch(results, functools.partial(tell, self._receive), produced)

    def _receive(self, name: str, gradient: Any) -> None:
        if self.is_open and name not in self.incoming and self._is_plain(gradient):
            try:
                self.incoming[name] = self.describe(gradient)
            except NoRoom:
                self.is_open = False
            self._live.clear()

    def _add(self, dtypes: Mapping[str, str], name: str, gradient: Any) -> None:
        """Add one part of an operand's gradient."""
        is_readable = self._is_plain(gradient) or self._hooks.sparse_parts(gradient)
        if self.is_open and is_readable:
            values = thinned(self._hooks.values(gradient))
            if name in self._produced:
                values = values + self._produced[name][0]
            self._produced[name] = values, dtypes.get(name) or self._hooks.emitter.dtype(gradient)

    def _is_plain(self, gradient: Any) -> bool:
        hooks = self._hooks
        return isinstance(gradient, hooks.tensor_class) and not hooks.obstacle() and bool(hooks.facts(gradient))

    def closed(self) -> SampleClosed:
        """Return all that has been seen of its backward pass. Nothing more is kept after this."""
        is_whole, self.is_open = self.is_open and self.incoming, False
        try:
            parts = self._produced.items() if is_whole else ()
            produced = {
                f"{name}.grad": Answer(self._spool.save(np.asarray(each)), dtype) for name, (each, dtype) in parts
            }
        except NoRoom:
            return SampleClosed(self.name)
        finally:
            self._produced = {}
        return SampleClosed(self.name, self.incoming if is_whole else {}, produced, is_derived=self.kind.is_derived)


class Sampler:
    """The keeper of one process's samples, and of the time that they cost."""

    def __init__(self, recorder: Recorder, timeout: float) -> None:
        self._recorder, self._hooks, self._journal, self._timeout = recorder, recorder.hooks, recorder.journal, timeout
        self._spool = Spool(self._journal.folder)
        self._open: list[OpenSample] = []
        self._started, self._spent = time.monotonic(), 0.0
        os.register_at_fork(after_in_child=self._forked)

    def _forked(self) -> None:
        for sample in self._open:
            sample.is_open = False
            sample.kind.open_samples = 0
        self._open = []

    def affords(self, kind: CallKind) -> bool:
        """Whether a call of this kind may be sampled now."""
        if kind.open_samples >= MOST_OPEN:
            return False
        return not kind.samples or self._spent < SECONDS + SHARE * (time.monotonic() - self._started)

    def new(self, kind: CallKind, arrays: list[Any]) -> OpenSample:
        """Return a sample that will hold these arrays. Raises Unsampled."""
        hooks = self._hooks
        parts = [(None if isinstance(each, np.ndarray) else hooks.sparse_parts(each)) for each in arrays]
        dense = [one for each, own in zip(arrays, parts) for one in (own[1] if own else [each])]
        elements = sum(element_count(each.shape) for each in dense)
        if elements > MOST_ELEMENTS:
            raise Unsampled(TOO_LARGE)
        if not self._spool.has_room(8 * elements):
            raise Unsampled(NO_ROOM)
        return OpenSample(new_name(), kind, self._recorder, self._spool)

    def fork(self, sample: OpenSample, task: Callable[[Any], Any]) -> None:
        """Give a sample a twin, unless too many are waiting."""
        if sum(each.twin is not None for each in self._open) < MOST_TWINS:
            started = time.monotonic()
            sample.twin = Twin(self._hooks, self._journal.folder, task)
            self._charge(sample, time.monotonic() - started)

    def reseeding(self, state: Any) -> str:
        """Return a statement that gives the random generator this state again. Raises NoRoom."""
        return self._hooks.reseeding(Stored(self._spool.save(state), ()).source)

    def results(self, returned: Any) -> dict[str, Any]:
        """Return the tensors in what a call returned, by name. Raises Unsampled."""
        tensors = {
            name: each for name, each in sort_results(returned)[0].items() if self._hooks.emitter.is_concrete(each)
        }
        if any(element_count(each.shape) > MOST_ELEMENTS for each in tensors.values()):
            raise Unsampled(TOO_LARGE)
        return tensors

    def tell(self, sample: OpenSample, event: Sampled, results: Mapping[str, Any], *, awaits_backward: bool) -> None:
        """Write a sample's forward pass, with these results. Raises NoRoom."""
        answers = {name: sample.answer(each) for name, each in itertools.islice(results.items(), MOST_RESULTS)}
        sample.event = event._replace(results={name: each for name, each in answers.items() if each})
        self._journal.write(sample.event)
        if len(results) > MOST_RESULTS:
            self._journal.write(PartLeftOut(event.kind, MANY_RESULTS))
        self._charge(sample, JUDGING_SECONDS + sample.elements / JUDGED_PER_SECOND)
        if awaits_backward:
            sample.kind.open_samples += 1
            self._open.append(sample)
        else:
            self._close(sample)

    def after_backward(self) -> None:
        """Close each sample that a gradient has reached, or that has waited long enough."""
        for sample in self._open:
            sample.passes += 1
        self._close_all([each for each in self._open if each.incoming or each.passes >= MOST_PASSES])

    def end(self) -> None:
        """Close every sample."""
        self._close_all(list(self._open))

    def _close_all(self, closing: list[OpenSample]) -> None:
        for sample in closing:
            try:
                self._open.remove(sample)
            except ValueError:  # another thread's backward pass has closed it
                continue
            kind = sample.kind
            kind.open_samples -= 1
            if not sample.incoming and kind.samples < MOST_TRIES:
                kind.due_at = 0
            self._close(sample)

    def _close(self, sample: OpenSample) -> None:
        started, closed = time.monotonic(), sample.closed()
        if sample.twin:
            twin, sample.twin = sample.twin, None
            try:
                closed = closed._replace(judgement=twin.ask([sample.event, closed], self._timeout))
            except Lost as reason:
                closed = closed._replace(obstacle=str(reason))
        self._journal.write(closed)
        self._charge(sample, time.monotonic() - started)

    def _charge(self, sample: OpenSample, seconds: float) -> None:
        if sample.kind.samples > 1:
            self._spent += seconds


def described_with(recorder: Recorder, array: Any, values: Any) -> RecordedArray:
    """Describe an array, with the summary of these values of its own."""
    hooks = recorder.hooks
    facts = None if isinstance(array, np.ndarray) else hooks.facts(array)
    with np.errstate(all="ignore"):
        summary = summaries.of(values)
    return describe_array(hooks.emitter, array)._replace(offset=bool(facts and facts[2]), summary=summary)
