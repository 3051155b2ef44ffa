"""A captured call, and the program that makes it with synthetic operands."""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tensorcase.frameworks import Emitter
from tensorcase.model import dtypes, layouts
from tensorcase.model.layouts import CONTIGUOUS, STRIDED, Placement
from tensorcase.model.program import Operand, Program
from tensorcase.model.recorded_call import Argument, Items, Literal, Opaque, RecordedArray, RecordedCall, walk
from tensorcase.operators.choices import Choices

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@"}
SYMBOLS |= {"and": "&", "or": "|", "xor": "^", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
GRADIENT = "gradient"
TAKEN = re.compile(r"gradient|out|device|n\d*")  # names with a meaning of their own in a program
SMALL_SIZES = (2, 3, 4, 8, 16, 64)
INTEGERS = ("[0, 1]", "[0]", "[1]")  # the values of integer operands, which may be indices or divisors


@dataclass(frozen=True)
class Call:
    record: RecordedCall
    operands: Mapping[str, RecordedArray]  # in order of appearance, with the incoming gradient last
    sizes: Mapping[int, str]  # a name for each size that can shrink

    @property
    def op(self) -> str:
        name = self.record.name.strip("_")
        if self.record.name.startswith("__") and name not in SYMBOLS and name[1:] in SYMBOLS:
            name = name[1:]
        return {"truediv": "div"}.get(name, name)

    @property
    def opaque(self) -> list[str]:
        return [node.what for node in self.record.nodes if isinstance(node, Opaque)]

    @property
    def has_float(self) -> bool:
        sources = (node.source for node in self.record.nodes if isinstance(node, Literal))
        return any(re.match(r"-?(np\.|\d+[.e])", source) for source in sources)

    def changed(self, name: str, operand: RecordedArray) -> "Call":
        return replace(self, operands={**self.operands, name: operand})


def placement_like(array: RecordedArray, shape: Sequence[int]) -> Placement:
    """Strides of the array's kind for another shape: the same order of axes, zeros, signs, gaps and overlaps."""
    real, strides, old, new = array.strides or (), [0] * len(shape), 1, 1
    for axis in sorted(range(len(shape)), key=lambda each: (abs(real[each]), array.shape[each])):
        if stride := real[axis]:
            new = 2 * new if abs(stride) > old else max(1, new * abs(stride) // old)
            strides[axis] = new if stride > 0 else -new
            old, new = abs(stride) * max(1, array.shape[axis]), new * max(1, shape[axis])
    return Placement(tuple(strides), -layouts.lowest(tuple(shape), Placement(tuple(strides), 0)))


def from_record(record: RecordedCall) -> Call:
    operands = _named(record)
    if record.gradient:
        operands[GRADIENT] = record.gradient.array
    sizes = sorted({size for each in operands.values() for size in each.shape if size > SMALL_SIZES[0]})
    return Call(record, operands, {size: f"n{number or ''}" for number, size in enumerate(sizes)})


def _named(record: RecordedCall) -> dict[str, RecordedArray]:
    """As the operator names them. The members of a list are numbered."""
    names = [*record.parameters, *(f"argument{number}" for number in range(len(record.parameters), 99))]
    operands = {}
    for name, given in [*zip(names, record.arguments, strict=False), *record.keywords.items()]:
        found = [node for node in walk([given]) if isinstance(node, RecordedArray)]
        for number, operand in enumerate(found):
            unique = f"{name}{number if len(found) > 1 else ''}"
            while unique in operands or keyword.iskeyword(unique) or TAKEN.fullmatch(unique):
                unique += "_"
            operands[unique] = operand
    return operands


def spelling(call: Call, sizes: Mapping[int, str] | None = None) -> str:
    """With `sizes`, an argument that repeats a size of an operand is written by its name."""
    names = iter(call.operands)

    def source(node: Argument, *, listed: bool = False) -> str:
        if isinstance(node, RecordedArray):
            return next(names)
        if isinstance(node, Items):
            items = [source(each, listed=True) for each in node.items]
            return f"({', '.join(items)}{',' * (len(items) == 1)})" if node.is_tuple else f"[{', '.join(items)}]"
        text = node.source if isinstance(node, Literal) else "..."
        is_size = text.isdigit() and (listed or int(text) > 4)
        return (sizes or {}).get(int(text), text) if is_size else text.replace("'", '"') if '"' not in text else text

    name, prefix = call.record.name, call.record.prefix
    arguments = [source(each) for each in call.record.arguments]
    keywords = [f"{key}={source(each)}" for key, each in call.record.keywords.items()]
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
    def colons(found: re.Match[str]) -> str:
        return ":".join(part.replace("None", "") for part in found.groups()).removesuffix(":")

    index = re.sub(r"slice\((-?\w+), (-?\w+), (-?\w+)\)", colons, index).replace("Ellipsis", "...")
    return index[1:-1] if is_tuple else index


def program(call: Call, emitter: Emitter, choices: Choices) -> Program:
    """The usual answers give the real sizes and strides. Equal sizes shrink together, as they are likely to be one."""
    sizes = {}
    for real, name in sorted(call.sizes.items(), reverse=True):
        sizes[real] = choices.pick(name, "size", [*(each for each in SMALL_SIZES if each < real), real], usual=-1)
    integers, operands = choices.pick("integers", "seed", INTEGERS), {}
    for name, each in call.operands.items():
        shape = tuple(sizes.get(size, size) for size in each.shape)
        formula = f"np.resize({'[0.25, 0.5]' if each.dtype in dtypes.INEXACT else integers}, {shape})"
        needs_grad = each.grad and GRADIENT in call.operands and each.dtype in dtypes.INEXACT
        operands[name] = operand = Operand(shape, each.dtype, formula, raw=each.raw, grad=needs_grad)
        if each.strided and name != GRADIENT:
            offered = layouts.NUMPY_FAMILIES if each.raw else emitter.layout_families
            layout = choices.pick(f"{name}.layout", "layout", (*layouts.names(shape, offered), STRIDED), usual=-1)
            strides, offset = placement_like(each, shape) if layout == STRIDED else ((), 0)
            operands[name] = operand._replace(layout=layout, strides=strides, offset=offset)
    gradient = _nearest_layout(call.operands[GRADIENT], emitter) if operands.pop(GRADIENT, None) else CONTIGUOUS
    parameters = {call.sizes[real]: size for real, size in sizes.items()}
    return Program(call.op, operands, parameters=parameters, gradient=gradient)


def _nearest_layout(gradient: RecordedArray, emitter: Emitter) -> str:
    """The incoming gradient takes its shape from the result, so its layout must have a name."""
    if not gradient.strided:
        return CONTIGUOUS
    shape = tuple(gradient.shape)
    placement, named = placement_like(gradient, shape), layouts.names(shape, emitter.layout_families)[1:]
    families = layouts.families_of(shape, placement)
    return max(named, key=lambda each: (layouts.place(each, shape) == placement, layouts.families(each) <= families))
