"""The two sides of a comparison, from what the user typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tensorcase.commands.choice import Choice
from tensorcase.errors import UsageError
from tensorcase.recorder.launch import Launch
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target

DEVICES = ("cpu", "cuda")
HOW = "give two sides: --env or --python twice, or one of them with --device twice"


class Named(NamedTuple):
    """A side as it was typed."""

    option: str  # --env or --python
    value: str
    device: str = ""  # empty if none was chosen

    def choice(self, shared: Choice) -> Choice:
        chosen = replace(shared, device=self.device or "cpu")
        if self.option == "--env":
            return replace(chosen, envs=[self.value])
        return replace(chosen, pythons=[self.value], extras=[])

    def words(self, shared: Choice) -> list[str]:
        """Return the options that choose it for another command."""
        own = self.choice(shared)
        return [f"{self.option}={self.value}", f"--device={own.device}", *(f"--with={each}" for each in own.extras)]


@dataclass(frozen=True)
class Side:
    """One side, with the program that it runs."""

    label: str
    target: Target
    device: str
    launch: Launch

    @property
    def framework(self) -> str:
        """The framework whose tensors it computes with, which for k2 is torch."""
        return next(iter(FRAMEWORKS[self.target.framework].builds_on), self.target.framework)


def named(places: Sequence[tuple[str, str]], devices: Sequence[str]) -> tuple[Named, Named]:
    """Return the two sides that these options and values name, in their order. Raises UsageError."""
    for device in devices:
        if device not in DEVICES:
            raise UsageError(f"--device is {device!r}, but should be cpu or cuda")
    if (len(places), len(devices)) not in ((2, 0), (2, 1), (2, 2), (1, 2)):
        raise UsageError(HOW)
    first, second = (Named(*places[end], devices[end] if devices else "") for end in (0, -1))
    return first, second


def labels(pair: Sequence[Named], scripts: Sequence[str] = ()) -> list[str]:
    """Return the shortest names that tell the sides apart."""
    ways = [
        [each.value for each in pair],
        [each.device for each in pair],
        list(scripts),
        ["the first side", "the second side"],
    ]
    return next(each for each in ways if len(set(each)) == 2)


def with_programs(pair: Sequence[Named], launches: Sequence[Launch], shared: Choice) -> tuple[Side, Side]:
    """Return the sides, each with its environment and its program."""
    sides: list[Side] = []
    for label, own, launch in zip(labels(pair, list(map(str, launches))), pair, launches, strict=True):
        taken = sides[0].target.framework if sides and launches[0] != launch else None
        target = _likeliest(own.choice(shared).targets(launch.extras), launch, taken)
        sides.append(Side(label, target, own.device, launch))
    return sides[0], sides[1]


def _likeliest(targets: Sequence[Target], launch: Launch, taken: str | None) -> Target:
    """Return the one of an interpreter's frameworks that a program uses. A port may import the original's too."""
    source = launch.cells or (launch.script.read_text(errors="replace") if launch.script else "")

    def is_imported(framework: str) -> bool:
        return bool(re.search(rf"(?m)^\s*(from|import)\b.*\b{framework}\b", source))

    return max(targets, key=lambda each: (is_imported(each.framework), each.framework != taken))
