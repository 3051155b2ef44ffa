"""The gradients that one call of torch gives its operands, seen at the edges of its part of the autograd graph."""

from __future__ import annotations

import functools
import sys
from typing import Any, Mapping

from ..training import GradientWatcher, Receive

MOST_NODES = 20_000
LEAF = "leaf {}"  # the name of a tensor that needs a gradient and is no operand, such as a model's parameter, by its id


class Tangled(Exception):
    """A call's nodes cannot be told from the rest of the graph."""


class GraphWatcher(GradientWatcher):
    """The watcher that hooks a call's own nodes. It adds no node, so backward sums in the order that it always does."""

    is_exact = True

    def __init__(self, operands: Mapping[str, Any], *, under_autocast: bool, is_made: bool) -> None:
        super().__init__({})
        self._edges = {(each.grad_fn, each.output_nr): name for name, each in operands.items() if each.grad_fn}
        self._leaves = {id(each): name for name, each in operands.items() if not each.grad_fn}
        self._is_given_twice = len(self._edges) + len(self._leaves) < len(operands)
        self._under_autocast = under_autocast
        self._first = 0 if is_made else getattr(sys.modules["torch"]._C._autograd, "_get_sequence_nr", int)()

    def watch(self, results: Mapping[str, Any], incoming: Receive, produced: Receive | None) -> None:
        roots = {(each.grad_fn, each.output_nr): name for name, each in results.items()}
        try:
            exits = self._exits(roots) if produced and not self._is_given_twice else {}
        except Tangled:
            exits = {}
            if len(roots) > 1:  # one result's gradient may hold a part of another's
                return
        for name, result in results.items():
            _before(result, functools.partial(incoming, name))
        for node, names in exits.items():
            assert produced is not None
            node.register_hook(functools.partial(_pass_on, produced, names))
        self._edges.clear()

    def _exits(self, roots: Mapping[tuple[Any, int], str]) -> dict[Any, dict[int, str]]:
        """Return each of the call's nodes that gives an operand a gradient, with the operand at each such edge."""
        exits: dict[Any, dict[int, str]] = {}
        waiting = list({node for node, _ in roots})
        seen = set(waiting)
        while waiting:
            node = waiting.pop()
            if len(seen) > MOST_NODES or self._is_older(node):
                raise Tangled
            for position, edge in enumerate(node.next_functions):
                name = self._operand_at(edge) if edge[0] is not None else None
                if name:
                    exits.setdefault(node, {})[position] = name
                elif edge in roots:
                    raise Tangled
                elif edge[0] is not None and edge[0] not in seen:
                    seen.add(edge[0])
                    waiting.append(edge[0])
        return exits

    def _is_older(self, node: Any) -> bool:
        """Whether a node may have been made before the call. A write to a view leads to the history of its base."""
        if type(node).__name__ == "AsStridedBackward0" and type(node.next_functions[0][0]).__name__ == "CopySlices":
            return True
        return hasattr(node, "_sequence_nr") and node._sequence_nr() < self._first

    def _operand_at(self, edge: tuple[Any, int]) -> str | None:
        node = edge[0]
        if edge in self._edges:
            return self._edges[edge]
        if self._under_autocast and type(node).__name__ == "ToCopyBackward0":  # it keeps a leaf's cast for other calls
            node = node.next_functions[0][0]
        if not hasattr(node, "variable"):
            return None
        leaf = node.variable
        if id(leaf) in self._leaves:
            return self._leaves[id(leaf)]
        self.leaves[LEAF.format(id(leaf))] = leaf
        return LEAF.format(id(leaf))


def _before(result: Any, receive: Any) -> None:
    """Have a result's gradient passed on as its node gets it: after the program's own hooks, where torch allows."""
    node, number = result.grad_fn, result.output_nr
    if hasattr(node, "register_prehook"):
        node.register_prehook(lambda gradients: None if gradients[number] is None else receive(gradients[number]))
    else:
        hook = sys.modules["torch"].utils.hooks.unserializable_hook(lambda gradient: receive(gradient))
        result.register_hook(hook)


def _pass_on(produced: Receive, names: Mapping[int, str], given: Any, received: Any) -> None:
    for position, name in names.items():
        if position < len(given) and given[position] is not None:
            produced(name, given[position])
