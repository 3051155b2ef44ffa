"""The operators that a name stands for, as a user would type it: `clip`, `F.unfold`, `Tensor.add_`, `aten::add`."""

import difflib
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from tensorcase import frameworks
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.operators.specification import Operator, short_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS

MOST_CHARACTERS = 200


def find(name: str, operators: Sequence[Operator], framework: str) -> list[Operator]:
    """Every signature that `name` stands for in `framework`.

    Frameworks use some names differently, as `equal`. So a name means what it does in the framework that qualifies it,
    or else in this one, or else in any other.
    """
    parts = _parts(name)
    speakers = [parts[0]] if parts[0] in FRAMEWORKS else []
    for speaker in dict.fromkeys([*speakers, framework, *FRAMEWORKS]):
        spoken = [each for each in operators if speaker in each.spellings]
        if meant := {short_name(each.name) for each in _meant(parts, spoken, speaker)}:
            return [each for each in operators if short_name(each.name) in meant and framework in each.spellings]
    return []


def closest(name: str, known: Iterable[str]) -> set[str]:
    """Those of some plain names that `name` ends with, in any case and with any underscores."""
    known = set(known)
    for ending in _endings(_parts(name)):
        if found := {each for each in known if folded(each) == folded(ending)}:
            return found
    return set()


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to add to a refusal, or nothing."""
    close = difflib.get_close_matches(_parts(name)[-1], sorted(set(known)), cutoff=0.5)
    return f" Nearest: {', '.join(close)}." if close else ""


def _meant(parts: list[str], operators: Sequence[Operator], framework: str) -> list[Operator]:
    """The whole path decides first, since `F.unfold` is not `Tensor.unfold`. Then the longest ending that is a name."""
    path = _within_framework(parts)
    if len(parts) > 1 and (found := [each for each in operators if _callee(each, framework) == path]):
        return found
    for ending in _endings(parts):
        for plain in _as_written, folded:
            if found := [each for each in operators if _has_name(each, framework, ending, plain)]:
                return found
    last = folded(parts[-1])
    return [each for each in operators if (callee := _callee(each, framework)) and folded(callee[-1]) == last]


def _has_name(operator: Operator, framework: str, name: str, plain: Callable[[str], str]) -> bool:
    own = short_name(operator.name)
    return plain(name) in (plain(own), plain(operator.aka.get(framework, own)))


def _callee(operator: Operator, framework: str) -> list[str] | None:
    """The path of the one function that its spelling calls."""
    spelling = operator.spellings[framework]
    called = re.match(r"(\w+\.[\w.]+)\(", spelling)
    if not (called and is_one_call(spelling)):
        return None
    path = _within_framework(_parts(called[1]))
    family = short_name(operator.name).split(".")[:-1]  # `sparse.abs` is spelt `torch.abs`, but is not meant by that
    return path if set(family) <= set(path) else None


def _parts(name: str) -> list[str]:
    dotted = name[:MOST_CHARACTERS].strip().removesuffix("()").replace("::", ".")
    for adapter in _adapters():
        if adapter.native_operator and (native := re.fullmatch(adapter.native_operator, dotted)):
            dotted = f"{adapter.name}.{native[1]}"
    *owners, last = dotted.split(".")
    return [part for owner in owners for part in _abbreviations().get(owner, owner).split(".")] + [_as_written(last)]


_adapters = functools.cache(frameworks.adapter_classes)


@functools.cache
def _abbreviations() -> dict[str, str]:
    """Return what a name may start with, in programs and in spellings. A name need not say whose it is."""
    return {"x": "Tensor"} | {short: full for each in _adapters() for short, full in each.abbreviations.items()}


def _within_framework(parts: list[str]) -> list[str]:
    return parts[1:] if parts[0] in FRAMEWORKS else parts


def _endings(parts: list[str]) -> Iterator[str]:
    return (".".join(parts[start:]) for start in range(len(parts)))


def _as_written(name: str) -> str:
    """The name without the mark of an in-place form, so that `copy_` chooses `copy`."""
    return name.removesuffix("_")


def folded(name: str) -> str:
    """The name without case or separators, so that `MaxPool2d` is `max_pool2d`."""
    return re.sub("[_.]", "", name.lower())
