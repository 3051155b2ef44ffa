"""The judging of compiled code, in a twin, against the same code run eagerly.

A compiler may round otherwise at every step. So the eager code is also run with each result moved by a rounding, and
the compiled answer is wrong only if it is much further off than that.
"""

from __future__ import annotations

import functools
import os
import pickle
from typing import Any, Callable, Mapping, NamedTuple

import numpy as np

from ....engine.results import sort_results
from ....engine.tolerance import EPS, LEAST_GROSS
from ....frameworks.wrappers import Keywords
from ....model import dtypes, excuses
from ....model.judgement import Failure, Judgement
from ....model.samples import SampleClosed, Sampled
from ....model.thinning import thinned
from ....runtime.worker import private_texts
from ..recorder import Recorder

RULE = "mode-values"
MARGIN = 16  # times the distance that roundings make


class Eager(NamedTuple):
    """What came of running the code eagerly."""

    answers: Mapping[str, Any]
    drew: bool = False  # random numbers
    error: str = ""


class EagerCall:
    """A call of compiled code that can be made again without the compiler."""

    def __init__(
        self, recorder: Recorder, eager: Callable[..., Any], arguments: tuple[Any, ...], keywords: Keywords
    ) -> None:
        self._recorder, self._hooks = recorder, recorder.hooks
        self._call = functools.partial(eager, *arguments, **keywords)
        self.operands: Mapping[str, Any] = {}  # those that need a gradient, by name
        self.end: Callable[[], None] = lambda: None  # closes the samples that are taken of the eager run's own calls

    def judge(self, question: list[Any]) -> Judgement:
        """Return the judgement of a sample, given its two events."""
        sample, closed = question
        observed = {name: np.load(each.path) for name, each in {**sample.results, **closed.produced}.items()}
        eager = _in_a_fork(lambda: self._run(sample, closed))
        common = [name for name in observed if name in eager.answers]
        distances = {name: _distance(observed[name], eager.answers[name]) for name in common}
        if max(distances.values(), default=0) > LEAST_GROSS:
            if eager.drew:
                return Judgement("excused", excuses=[excuses.RANDOM])
            disturbed = _in_a_fork(lambda: self._run(sample, closed, disturbs=True)).answers
            noise = {name: _distance(disturbed.get(name), eager.answers[name]) for name in common}
            if any(np.isinf(noise[name]) for name in common if distances[name] > LEAST_GROSS):
                return Judgement("excused", excuses=[excuses.ILL_CONDITIONED])
            least = max([LEAST_GROSS, *(EPS.get(each.dtype, 0) * MARGIN for each in sample.results.values())])
            distances = {name: each for name, each in distances.items() if each > max(least, MARGIN * noise[name])}
        else:
            distances = {}
        wrong = [name for name in distances if name in sample.results] or list(distances)
        return Judgement(
            "failed" if wrong else "passed" if common else "refused",
            [Failure(RULE, name, "wrong-result", None, "", distances[name]) for name in wrong[:1]],
            judged=[(RULE, name) for name in common],
            errors={name: distances[name] for name in wrong[:1] if np.isfinite(distances[name])},
            text=eager.error or None,
        )

    def _run(self, sample: Sampled, closed: SampleClosed, *, disturbs: bool = False) -> Eager:
        """Run the code eagerly. Its own calls are audited, as any of the program's, unless they are disturbed."""
        hooks, recorder = self._hooks, self._recorder
        recorder.runs_eagerly = True
        recorder.journal.faulted = disturbs  # so that nothing is noted
        recorder.alter = self._disturbed if disturbs else None
        before, watcher = hooks.random_state(), hooks.gradient_watcher(self.operands)
        hooks.thread.busy = False
        results = {name: each for name, each in sort_results(self._call())[0].items() if name in sample.results}
        with hooks.unwatched():
            answers = {name: thinned(hooks.values(each)) for name, each in results.items()}
            drew = not np.array_equal(before, hooks.random_state())
            flowing = {name: results[name] for name in closed.incoming if name in results}
            watcher.watch(flowing, lambda *_: None, lambda *_: None)
        wanted, error = {**self.operands, **watcher.leaves}, ""
        try:
            incoming = [np.load(str(closed.incoming[name].path)) for name in flowing]
            gradients = hooks.gradients(list(flowing.values()), incoming, list(wanted.values())) if flowing else ()
        except RuntimeError as refusal:  # as once the program has started the threads of a GPU's backward
            gradients, error = (), private_texts.message_of(refusal, str(refusal))
        self.end()
        with hooks.unwatched():
            given = [(name, each) for name, each in zip(wanted, gradients) if each is not None]
            answers.update((f"{name}.grad", thinned(hooks.values(each))) for name, each in given)
        return Eager(answers, drew, error)

    def _disturbed(self, result: Any) -> Any:
        """Return a new float tensor moved by a rounding. A view or a target stays, since it must share its memory."""
        hooks = self._hooks
        with hooks.unwatched():
            is_new = isinstance(result, hooks.tensor_class) and hooks.facts(result) and hooks.is_new(result)
            return hooks.disturbed(result) if is_new and hooks.emitter.dtype(result) in dtypes.FLOATS else result


def _in_a_fork(run: Callable[[], Eager]) -> Eager:
    """Return what a run gives in a fork, since it may change what the next one starts from."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            try:
                outcome = run()
            except Exception as error:
                outcome = Eager({}, error=f"{type(error).__name__}: {private_texts.message_of(error, str(error))}")
            with open(writing, "wb") as pipe:
                pickle.dump(tuple(outcome), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        reply = pipe.read()
    return Eager(*pickle.loads(reply)) if reply else Eager({}, error="it crashed")


def _distance(got: Any, want: Any) -> float:
    """Return the length of the difference as a share of the right answer's, where that is finite."""
    if got is None or np.shape(got) != want.shape:
        return np.inf
    finite = np.isfinite(want)
    got, want = got[finite].astype("complex128"), want[finite].astype("complex128")
    difference = np.linalg.norm(got - want)
    return float(np.nan_to_num(difference / np.linalg.norm(want), nan=np.inf, posinf=np.inf)) if difference else 0.0
