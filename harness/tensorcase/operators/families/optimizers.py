"""Optimizers. Each takes two steps on the parameters `other` and `x`, whose gradients are ones and `slope`."""

from collections.abc import Iterator, Mapping

from tensorcase.frameworks.bindings import Bindings
from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.binding import bind_family
from tensorcase.operators.families.shorthand import operator
from tensorcase.operators.specification import Operator

ARGUMENTS = "x=real(*S), slope=real(*S, grad=False), other=real(2, grad=False)"
NAMES = "SGD Momentum Adam AdamW Adagrad Adamax Lamb NAdam RAdam Adadelta RMSprop RMSProp Rprop ASGD Adafactor LBFGS"

SPECIFICATIONS = [operator(name, ARGUMENTS, "assigns independent eager", dtypes=FLOATS) for name in NAMES.split()]


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield each framework's optimizers apart, in its own order, since no two frameworks take the same settings."""
    by_name = {each.name: each for each in SPECIFICATIONS}
    for framework, bindings in frameworks.items():
        own = [by_name[name] for name in bindings.tables.get("optimizers", {})]
        yield from bind_family("optimizers", own, {framework: bindings})
