"""The difference between a trigger and its control, in words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from tensorcase.model import dtypes, modes, value_kinds
from tensorcase.model.finding import NO_WORKAROUND
from tensorcase.model.layouts import CONTIGUOUS
from tensorcase.model.program import Program


def between(trigger: Program, control: Program | None, source: str | None = None, steps: Collection[str] = ()) -> str:
    """With the `source` of their script, it leaves out a parameter that only decides a shape, and is never passed."""
    if control is None:
        return NO_WORKAROUND
    given = control.parameters.keys() | control.operands.keys()
    left_out = [name for name in (*trigger.operands, *trigger.parameters) if name not in given]
    if source:
        options = control.parameters.items()
        used = {name: each for name, each in options if str(each) in steps or re.search(rf"\n +{name}\w* = ", source)}
        control = control._replace(parameters=used)
    changes = list(_changes(trigger, control, steps))
    if left_out:
        changes.append(f"leave out {_listed(left_out)}")
    text = ", and ".join(changes)
    return f"{text[0].upper()}{text[1:]}." if text else NO_WORKAROUND


def _changes(old: Program, new: Program, steps: Collection[str]) -> Iterator[str]:
    if new.mode != old.mode:
        yield "run it on the CPU" if new.mode == "cpu" else modes.EVERY[old.mode].instead
        return
    if new.form != old.form:
        yield f"use the {'plain call' if new.form == 'call' else f'{new.form} form'}, not the {old.form} form"
    elif new.out_wider != old.out_wider:
        yield "give out a wider dtype" if new.out_wider else "give out the result's own dtype"
    elif new.out_shape != old.out_shape:
        yield "give out the result's shape"
    elif new.out != old.out:
        yield "use a contiguous out"
    pairs = {name: (each, new.operands[name]) for name, each in old.operands.items() if name in new.operands}
    copies = [name for name, (a, b) in pairs.items() if a.layout != b.layout == CONTIGUOUS]
    if old.gradient != new.gradient == CONTIGUOUS:
        copies.append("the incoming gradient")
    for name in sorted(old.shared.keys() - new.shared.keys()):
        yield f"use a separate{', contiguous' if name in copies else ''} {name if name == 'out' else f'copy of {name}'}"
    if copies := [name for name in copies if name in new.shared or name not in old.shared]:
        yield f"use a contiguous copy of {_listed(copies)}"
    alike = defaultdict(list)  # the operands that each step names
    for name, (a, b) in pairs.items():
        if a.dtype != b.dtype and {a.dtype, b.dtype} & dtypes.SCALARS.keys():
            kind = b.dtype.replace("python-", "Python ") if b.dtype in dtypes.SCALARS else f"tensor of {b.dtype}"
            yield f"pass {name} as a {kind}"
        elif a.dtype != b.dtype:
            alike[f"cast {{}} to {b.dtype}"].append(name)
        if a.values not in (b.values, "distinct"):
            alike[f"keep {value_kinds.KINDS[a.values].words} out of {{}}"].append(name)
        if a.shape != b.shape and a.dtype not in dtypes.SCALARS and b.dtype not in dtypes.SCALARS:
            is_filled = 0 in a.shape and 0 not in b.shape
            alike["avoid an empty {}" if is_filled else f"give {{}} the shape {b.shape}"].append(name)
        if a.grad != b.grad and a.dtype == b.dtype and new.form == old.form:
            alike["let {} need a gradient" if b.grad else "detach {}"].append(name)
    yield from (step.format(_listed(names)) for step, names in alike.items())
    yield from (f"pass {name}" for name in new.operands if name not in old.operands)
    for name, value in new.parameters.items():
        before = old.parameters.get(name)
        if name not in old.parameters:
            yield f"pass {name}={value!r}"
        elif _plain(value) != _plain(before):
            yield (
                f"write `{value}`, not `{before}`" if str(value) in steps else f"pass {name}={value!r}, not {before!r}"
            )


def _plain(value: object) -> str:
    return repr(value).replace("(", "[").replace(",)", "]").replace(")", "]")  # a file has lists for its tuples


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
