"""What rounding does to an answer, measured by making its calls again on operands that have moved by a rounding.

Where an operand is not the first side's, its own noise is carried along. So a stretch of calls is allowed what rounding
grows to within it, and no more.
"""

from __future__ import annotations

import warnings
from typing import Any, Callable

import numpy as np

from ....engine.tolerance import EPS
from ....frameworks.steering import Steering
from .agreement import distance
from .nodes import MOST_USES, Flow, Mark, Node

UNSTEADY = 0.1  # a distance between two repeats that shows an answer to come from stray memory
LOOSE = 16  # the roundings by which an operand that could not be compared may be off
MOST_CALLS = 200


class Noise:
    """One measurement. Each method returns an array of distances, or None if the calls cannot be repeated."""

    def __init__(self, steering: Steering, repeats: int) -> None:
        self._steering, self._repeats = steering, repeats
        self._random = np.random.RandomState(0)
        self._known: dict[tuple[int, bool], Any] = {}

    def of_result(self, node: Node, number: int) -> Any:
        found = self._measured(node, self._results, backward=False)
        return found[number] if found and number < len(found) else None

    def of_gradient(self, flow: Flow) -> Any:
        parts = []
        for node, position in flow.live_users():
            found = self._measured(node, self._gradients, backward=True)
            if found and found[position] is not None:
                parts.append(found[position])
        return sum(parts) * (flow.uses / MOST_USES if len(parts) == MOST_USES else 1) if parts else None

    def _measured(self, node: Node, repeat: Callable[[Node, bool], list[Any]], *, backward: bool) -> Any:
        key = node.number, backward
        if key not in self._known and len(self._known) < MOST_CALLS:
            self._known[key] = None
            state = self._steering.random_state()
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._known[key] = self._largest(node, repeat)
            except Exception:  # the framework refuses the repeat, so there is no measure
                return None
            finally:
                if state:
                    self._steering.set_random_state(state)
        return self._known.get(key)

    def _largest(self, node: Node, repeat: Callable[[Node, bool], list[Any]]) -> list[Any]:
        """Return how far each of a call's answers moves at most. None for one that is not even steady."""
        pairs = zip(repeat(node, False), repeat(node, False))
        steady = [None if each is None or distance(each, again) > UNSTEADY else each for each, again in pairs]
        largest = list(map(_between, steady, repeat(node, True)))
        for _ in range(self._repeats - 1):
            steps = map(_between, steady, repeat(node, True))
            largest = [old if old is None or new is None else np.maximum(old, new) for old, new in zip(largest, steps)]
        return largest

    def _moved(self, tensor: Any, noise: Any, roundings: int) -> Any:
        """Return a new tensor, each of whose floats has moved by so many roundings and by its noise."""
        steering = self._steering
        values, dtype = steering.values(tensor), steering.dtype(tensor)
        if values is None:
            return tensor
        if roundings and dtype in EPS:
            signs = self._random.randint(-1, 2, values.shape, "int8")
            step = roundings * EPS[dtype] * np.abs(values)
            if noise is not None and noise.shape == values.shape:
                step = step + noise
            values = (values + signs * np.where(step < np.inf, step, 0)).astype(values.dtype)
        return steering.made_like(tensor, np.asarray(values), dtype)

    def _operands(self, node: Node, is_moved: bool, *, backward: bool) -> list[Any]:
        def moved(tensor: Any, mark: Mark) -> Any:
            if not is_moved:
                return self._moved(tensor, None, 0)
            is_own = mark.node is not None and not mark.token and not backward
            noise = self.of_result(mark.node, mark.number) if is_own and mark.node else None
            return self._moved(tensor, noise, LOOSE if mark.is_loose or (is_own and noise is None) else 1)

        return [moved(*pair) for pair in zip(node.call.operands, node.marks)]

    def _run(self, node: Node, operands: list[Any]) -> list[Any]:
        call = node.call.with_operands(operands)
        run = self._steering.emitter.evaluate(node.autocast)(call.run) if node.autocast else call.run
        return call.results(run())

    def _copy(self, tensor: Any) -> Any:
        values = None if tensor is None else self._steering.values(tensor)
        return None if values is None else np.array(values)

    def _results(self, node: Node, is_moved: bool) -> list[Any]:
        return [self._copy(each) for each in self._run(node, self._operands(node, is_moved, backward=False))]

    def _gradients(self, node: Node, is_moved: bool) -> list[Any]:
        steering = self._steering
        operands = self._operands(node, is_moved, backward=True)
        arrived = [(number, flow) for number, flow in enumerate(node.flows) if flow and flow.gradient is not None]
        incoming = [
            self._moved(flow.gradient, self.of_gradient(flow) if is_moved and not flow.is_given else None, is_moved)
            for _, flow in arrived
        ]
        with steering.recording_graph():
            leaves = {n: steering.as_leaf(operands[n]) for n, mark in enumerate(node.marks) if mark.flow}
            if node.call.writes:
                operands[0] = steering.copied(operands[0])
            results = self._run(node, operands)
            found = steering.gradients([results[number] for number, _ in arrived], incoming, list(leaves.values()))
        by_position = dict(zip(leaves, found))
        return [self._copy(by_position.get(position)) for position in range(len(operands))]


def _between(first: Any, moved: Any) -> Any:
    """Return how far an answer has moved. An integer that moves at all may be any."""
    if first is None or moved is None or first.shape != moved.shape:
        return None
    if first.dtype.kind in "biu":
        return np.where(first != moved, np.inf, 0)
    is_finite = np.isfinite(first), np.isfinite(moved)
    steps = np.abs(moved - first) + np.finfo(first.dtype).eps * np.abs(first) / 8
    return np.where(is_finite[0] & is_finite[1], steps, np.where(is_finite[0] == is_finite[1], 0, np.inf))
