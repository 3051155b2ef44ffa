"""What the recorder may ask about the parts of training that are more than one call: backward passes and optimizers.

Each class here does what any framework allows. A framework that allows more has a subclass.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence

Receive = Callable[[str, Any], None]  # it is given the name of a result or an operand, and a gradient


class GradientWatcher:
    """The watcher of the gradients that go into one call's backward, and that come out of it. It changes none."""

    is_exact = False  # what it sees an operand get is from this call alone, and not also from its other uses

    def __init__(self, operands: Mapping[str, Any]) -> None:
        """`operands` are those that need a gradient, by name."""
        self._operands = dict(operands)
        self.leaves: dict[str, Any] = {}  # by name, the other tensors that the call was found to give a gradient

    def watch(self, results: Mapping[str, Any], incoming: Receive, produced: Receive | None) -> None:
        """Have the gradient of each result passed to `incoming`, and each part of an operand's to `produced`."""
        for name, result in results.items():
            _hook_once(result, name, incoming)
        for name, operand in self._operands.items() if produced else ():
            assert produced is not None
            _hook_once(operand, name, produced)
        self._operands.clear()


def _hook_once(tensor: Any, name: str, receive: Receive) -> None:
    """Have a tensor's next gradient passed on. A parameter would otherwise gather a hook at every step."""

    def hook(gradient: Any) -> None:
        if handles:
            SPENT.append(handles.pop())
            receive(name, gradient)

    handles = [tensor.register_hook(hook)]


SPENT: list[Any] = []  # hooks that have run. They cannot be removed until their backward pass has ended


def remove_spent_hooks() -> None:
    while SPENT:
        SPENT.pop().remove()


class Step(NamedTuple):
    """A step that an optimizer has taken for one parameter, as source."""

    source: str
    plain_source: str  # of the same step by the optimizer's plainest implementation
    results: Sequence[Any]  # the parameter and its state, as both sources give them


class Update(NamedTuple):
    """One parameter's part of a step that is about to be taken."""

    operands: Mapping[str, Any]  # the parameter, its gradient and its state, by their names in the source
    finish: Callable[[], Step]  # to be called after the step


class Optimizer:
    """One optimizer of a program."""

    is_judged_whole = False  # its steps are judged by `updates`, so the calls within them need not be heard

    def __init__(self, optimizer: Any) -> None:
        self.native, self.name, self.identity = optimizer, type(optimizer).__name__, id(optimizer)

    def moving(self) -> Iterator[tuple[Any, Any]]:
        """Yield each parameter that the step should move, with its gradient. One with a wider copy is left out."""
        return iter(())

    def updates(self) -> Sequence[Update]:
        """Return the update of one parameter of each kind."""
        return ()
