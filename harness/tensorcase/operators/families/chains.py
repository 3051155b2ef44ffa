"""Several calls in a row: views of views, writes through a view or behind it, and one result fed to the next call."""

from collections.abc import Iterator, Mapping

from tensorcase.frameworks.bindings import Binding, Bindings, Steps
from tensorcase.operators.binding import bind
from tensorcase.operators.signature import Parameter, real
from tensorcase.operators.specification import Operator, Specification


def alike(*steps: str) -> Steps:
    """Return steps that NumPy writes in the same way."""
    return dict(zip(steps, steps, strict=True))


# Views of any tensor, to which a framework's bindings add, and of a contiguous one by the operator that makes each.
SLICES = {"x[0]": "x[0, ...]"} | dict(alike("x[..., 1:]", "x[::2]", "x[..., -1]", "x[None]"))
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
X = Parameter("x", lambda S2: real(*S2), ["S2"])
Y = Parameter("y", lambda: real(scalar=True))
CONSTANT = Parameter("y", lambda: real(scalar=True, grad=False))
BASE = "base = x.contiguous().clone()"


def merged(*tables: Steps) -> Steps:
    """Return all the steps of some tables, in order."""
    return {source: numpy for table in tables for source, numpy in table.items()}


def step(name: str, options: Steps) -> Parameter:
    """Return the parameter that chooses one step. The first option is the usual one."""
    return Parameter(name, lambda pick: pick(*options), ["pick"])


def chain(name: str, operands: list[Parameter], source: str, traits: str, **steps: Steps) -> Specification:
    """Specify `source`, which calls each of `steps` by name."""
    numpy = f"x = x.copy(); {source}; x" if "assigns" in traits else source.replace(BASE, "base = x.copy()")
    arguments = [*operands, *(step(*each) for each in steps.items())]
    return Specification(name, arguments, "syntax", source, traits.split(), numpy, steps=merged(*steps.values()))


def specifications(own_views: Mapping[str, Steps]) -> Iterator[Specification]:
    """Yield the chains of a framework that has these views, besides slices."""
    by_name = {"getitem": SLICES, **own_views}
    views = merged(*by_name.values())
    writes = merged(*WRITES.values())
    any_first = merged(views, *OF_CONTIGUOUS.values())
    further = merged(alike("x"), views)
    through = "view = first(base); view = second(view); write(view)"
    for name, write in WRITES.items():
        source = f"{BASE}; {through}; base"
        yield chain(f"{name}/view", [X, Y], source, "stores", first=any_first, second=further, write=write)
    for name, first in {**by_name, **OF_CONTIGUOUS}.items():
        source = f"{BASE}; view = first(base); view = second(view); write(base); view + 0"
        yield chain(f"{name}/base", [X, CONSTANT], source, "stores", first=first, second=further, write=writes)
    source = through.replace("base", "x")
    yield chain("setitem/operand", [X, Y], source, "assigns", first=views, second=further, write=writes)
    odd = merged(views, ODD)
    source = "view = first(x); view = second(view); third(view)"
    yield chain("getitem/views", [X], source, "exact", first=odd, second=odd, third=merged(alike("x"), odd))
    source = "odd = first(x); odd = second(odd); read(odd)"
    yield chain("chain", [X], source, "compound", first=odd, second=merged(alike("x"), odd), read=READS)


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield the chains of each framework whose bindings give its views."""
    for framework, bindings in frameworks.items():
        if bindings.views:
            for specification in specifications(bindings.views):
                yield from bind(specification, {framework: Binding(specification.call)})
