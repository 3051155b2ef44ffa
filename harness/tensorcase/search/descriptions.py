"""A check in words, for a message about one that has no script."""

from tensorcase.model import dtypes, layouts, modes, value_kinds
from tensorcase.model.program import Operand, Program

OUT_SHAPES = {"empty": "out is empty", "larger": "out has more axes than the result"}


def describe(program: Program) -> str:
    """Such as "a call in which x is float32 with shape (2, 3) and is transposed; dim is 0"."""
    facts = [_operand(name, each) for name, each in program.operands.items()]
    facts += [f"{name} is {value!r}" for name, value in program.parameters.items()]
    facts += [f"{owner} and {name} share memory" for name, owner in program.shared.items()]
    for name, layout in ("out", program.out), ("the gradient", program.gradient):
        if layout != layouts.CONTIGUOUS:
            facts.append(f"{name} is {layouts.plain_name(layout)}")
    if program.out_wider:
        facts.append("out has a wider dtype")
    if program.out_shape:
        facts.append(OUT_SHAPES[program.out_shape])
    if program.variant:
        facts.append(modes.VARIANTS[program.variant].words)
    form = "" if program.form == "call" else f"in the {program.form} form"
    conditions = f"in which {'; '.join(facts)}" if facts else ""
    return " ".join(filter(None, ["a call", modes.EVERY[program.mode].words, form, conditions]))


def _operand(name: str, operand: Operand) -> str:
    if operand.dtype in dtypes.SCALARS:
        return f"{name} is {operand.dtype.replace('python-', 'a Python ')}"
    facts = [f"{name} is {operand.dtype} with shape {operand.shape}"]
    if operand.layout == layouts.STRIDED:
        facts.append(f"has strides {operand.strides} with offset {operand.offset}")
    elif operand.layout != layouts.CONTIGUOUS:
        facts.append(f"is {layouts.plain_name(operand.layout)}")
    if operand.values in value_kinds.KINDS:
        facts.append(f"holds {value_kinds.KINDS[operand.values].words}")
    if operand.grad:
        facts.append("needs a gradient")
    return " and ".join(facts)
