"""A recorded call with names for its operands and sizes, and its source in those names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from tensorcase.model import names
from tensorcase.model.recorded_call import Argument, Items, Literal, Opaque, RecordedArray, RecordedCall

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@"}
SYMBOLS |= {"and": "&", "or": "|", "xor": "^", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
GRADIENT = "gradient"
LEAST_SIZE = 2  # to which an axis shrinks


@dataclass(frozen=True)
class NamedCall:
    """A recorded call in which each array, and each size that can shrink, has a name."""

    record: RecordedCall
    operands: Mapping[str, RecordedArray]  # in order of appearance, with the incoming gradient last
    sizes: Mapping[int, str]

    @property
    def op(self) -> str:
        return op_of(self.record)

    @property
    def variables(self) -> list[str]:
        """The names that its source may use."""
        return [*(name for name in self.operands if name != GRADIENT), *self.sizes.values()]

    @cached_property
    def sizes_in_source(self) -> Mapping[int, str]:
        """The sizes that an argument repeats, as that of `reshape` does."""
        used = names.used(spelling(self, self.sizes)) if self.sizes else ()
        return {size: name for size, name in reversed(list(self.sizes.items())) if name in used}

    @property
    def opaque(self) -> list[str]:
        """What each argument is that can be neither spelt nor made up."""
        return [node.what for node in self.record.nodes if isinstance(node, Opaque)]

    @property
    def has_float(self) -> bool:
        """Whether a Python float is among its arguments."""
        sources = (node.source for node in self.record.nodes if isinstance(node, Literal))
        return any(re.match(r"-?(np\.|\d+[.e])", source) for source in sources)

    def changed(self, name: str, operand: RecordedArray) -> "NamedCall":
        return replace(self, operands={**self.operands, name: operand})


def op_of(record: RecordedCall) -> str:
    """The usual short name of a call's operator, such as `add` for `__radd__`."""
    name = record.name.strip("_")
    if record.name.startswith("__") and name not in SYMBOLS and name[1:] in SYMBOLS:
        name = name[1:]
    return "div" if name == "truediv" else name


def under_autocast(record: RecordedCall, source: str) -> str:
    """An expression for `source`, under the autocast that the call was made in."""
    return f"{record.autocast}(lambda: {source})()"


def from_record(record: RecordedCall) -> NamedCall:
    operands = record.operands
    if record.gradient:
        operands[GRADIENT] = record.gradient.array
    sizes = sorted({size for each in operands.values() for size in each.shape if size > LEAST_SIZE})
    return NamedCall(record, operands, {size: f"n{number or ''}" for number, size in enumerate(sizes)})


def sources(call: NamedCall, sizes: Mapping[int, str] | None = None) -> tuple[list[str], dict[str, str]]:
    """The source of each positional argument, and of each keyword's.

    With `sizes`, an argument that repeats a size of an operand is written by its name.
    """
    operands = iter(call.operands)

    def source(node: Argument, *, listed: bool = False) -> str:
        if isinstance(node, RecordedArray):
            return next(operands)
        if isinstance(node, Items):
            items = [source(each, listed=True) for each in node.items]
            if node.maker:
                return node.maker.format(*items)
            if not node.is_tuple:
                return f"[{', '.join(items)}]"
            return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
        text = node.source if isinstance(node, Literal) else "..."
        if text.isdigit() and (listed or int(text) > 4):  # a small number on its own is more likely an axis
            return (sizes or {}).get(int(text), text)
        return text if '"' in text else text.replace("'", '"')

    arguments = [source(each) for each in call.record.arguments]
    return arguments, {key: source(each) for key, each in call.record.keywords.items()}


def spelling(call: NamedCall, sizes: Mapping[int, str] | None = None) -> str:
    """The call as source. `sizes` is as for `sources`."""
    if call.record.source:
        return call.record.source
    name, prefix = call.record.name, call.record.prefix
    arguments, by_keyword = sources(call, sizes)
    keywords = [f"{key}={each}" for key, each in by_keyword.items()]
    if prefix:
        return f"{prefix}.{name}({', '.join(arguments + keywords)})"
    owner, *rest = arguments
    if name.startswith("__") and name.strip("_") in SYMBOLS:
        return f"{owner} {SYMBOLS[name.strip('_')]} {rest[0]}"
    if name in ("__getitem__", "__setitem__"):
        index = call.record.arguments[1]
        item = f"{owner}[{_subscript(rest[0], isinstance(index, Items) and index.is_tuple and bool(index.items))}]"
        return item if len(rest) == 1 else f"{item} = {rest[1]}"
    return f"{owner}.{name}({', '.join(rest + keywords)})"


def _subscript(index: str, is_tuple: bool) -> str:
    """An index as it is written between brackets."""

    def colons(found: re.Match[str]) -> str:
        return ":".join(part.replace("None", "") for part in found.groups()).removesuffix(":")

    index = re.sub(r"slice\((-?\w+), (-?\w+), (-?\w+)\)", colons, index).replace("Ellipsis", "...")
    return index[1:-1] if is_tuple else index
