"""Several calls in a row: views of views, writes through a view or behind it, and one result fed to the next call."""

from collections.abc import Iterator, Mapping

from tensorcase.operators.specification import Operator, operator

Steps = Mapping[str, str]  # source in `x`, and the same in NumPy


def alike(*steps: str) -> Steps:
    return dict(zip(steps, steps, strict=True))


# Views of any tensor, and of a contiguous one, by the operator that makes each.
SLICES = {"x[0]": "x[0, ...]"} | dict(alike("x[..., 1:]", "x[::2]", "x[..., -1]", "x[None]"))
VIEWS = {
    "torch": {
        "transpose": {"x.transpose(0, -1)": "x.swapaxes(0, -1)"},
        "narrow": {"x.narrow(-1, 1, 1)": "x[..., 1:2]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
    "paddle": {
        "transpose": {"paddle.moveaxis(x, 0, -1)": "np.moveaxis(x, 0, -1)"},
        "slice": {"paddle.slice(x, [0], [1], [3])": "x[1:3]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
}
OF_CONTIGUOUS = {"reshape": alike("x.reshape([-1])"), "flatten": {"x.flatten()": "x.reshape(-1)"}}
WRITES = {
    "setitem": alike("x[0] = y", "x[...] = y"),
    "add": {"x.add_(y)": "x += y"},
    "fill": {"x.fill_(2)": "x[...] = 2"},
}
# Results that are not plain memory, and calls that each read their operand in another way.
ODD = {
    "x.expand([2, *x.shape])": "np.stack([x, x])",
    "x.diagonal()": "x.diagonal()",
    "x.flip([0])": "x[::-1]",
    "x.conj()": "x.conj()",
    "x.unbind(-1)[0]": "x[..., 0]",
    "x.chunk(1, -1)[0]": "x + 0",
    "x.unfold(0, 1, 2)": "x[::2, ..., None]",
}
READS = {
    **alike("x * x", "x.sum(-1)"),
    "x.cumsum(0)": "x.cumsum(0).reshape(x.shape)",
    **alike("x.reshape([-1])", "x[[0, 0]]"),
    "x.flip([-1])": "x[..., ::-1]",
    "x.tile([2])": "np.tile(x, 2)",
    "x.clone()": "x.copy()",
}
X, Y = "x=real(*S2)", "y=real(scalar=True)"
BASE = "base = x.contiguous().clone()"


def merged(*tables: Steps) -> Steps:
    return {source: numpy for table in tables for source, numpy in table.items()}


def chain(framework: str, name: str, operands: str, text: str, traits: str, **steps: Steps) -> Operator:
    """The first option of each step is its usual one."""
    picks = ", ".join(f"{step}=pick(*{list(options)})" for step, options in steps.items())
    numpy = f"x = x.copy(); {text}; x" if "assigns" in traits else text.replace(BASE, "base = x.copy()")
    spelt = {framework: text}
    return operator(name, f"{operands}, {picks}", traits, numpy=numpy, steps=merged(*steps.values()), **spelt)


def chains(framework: str) -> Iterator[Operator]:
    by_name = {"getitem": SLICES, **VIEWS[framework]}
    views, writes = merged(*by_name.values()), merged(*WRITES.values())
    any_first, further = merged(views, *OF_CONTIGUOUS.values()), merged(alike("x"), views)
    through = "view = first(base); view = second(view); write(view)"
    for name, write in WRITES.items():
        steps = {"first": any_first, "second": further, "write": write}
        yield chain(framework, f"{name}/view", f"{X}, {Y}", f"{BASE}; {through}; base", "stores", **steps)
    for name, first in {**by_name, **OF_CONTIGUOUS}.items():
        text = f"{BASE}; view = first(base); view = second(view); write(base); view + 0"
        yield chain(
            framework,
            f"{name}/base",
            f"{X}, y=real(scalar=True, grad=False)",
            text,
            "stores",
            first=first,
            second=further,
            write=writes,
        )
    text = through.replace("base", "x")
    yield chain(framework, "setitem/operand", f"{X}, {Y}", text, "assigns", first=views, second=further, write=writes)
    odd = merged(views, ODD)
    text = "view = first(x); view = second(view); third(view)"
    yield chain(framework, "getitem/views", X, text, "exact", first=odd, second=odd, third=merged(alike("x"), odd))
    text = "odd = first(x); odd = second(odd); read(odd)"
    yield chain(framework, "chain", X, text, "compound", first=odd, second=merged(alike("x"), odd), read=READS)


OPERATORS = [*chains("torch"), *chains("paddle")]
