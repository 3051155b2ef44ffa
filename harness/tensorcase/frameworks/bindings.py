"""The records in which a framework says which built-in operators it has, how it spells each, and what it calls it.

Each framework's `bindings` module has one `Bindings`, named BINDINGS. It is plain data. What an operator takes and
promises is specified once for all frameworks, in the controller's operators/families/.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import Mapping, NamedTuple, Sequence, Union

from ..model.program import Value

Steps = Mapping[str, str]  # source in `x`, and the same in NumPy


class Convention(NamedTuple):
    """A way in which a framework means to differ, which its documentation states. The reference follows it."""

    value: Value  # of the reference's keyword-only parameter that stands for it
    words: str  # what the framework does, as in "The divisor leaves the padding out."
    link: str


class Binding(NamedTuple):
    """How one framework has one operator."""

    spelling: str = ""  # Python, with statements joined by "; ". Without one it is the specification's usual call
    aka: str = ""  # the framework's name for the operator, if it has another. The usual call is made by that name
    setup: str = ""  # code that the spelling needs
    forms: Mapping[str, str] = {}  # further spellings that must give the same answer, by name
    dtypes: Sequence[str] = ()  # if its documentation defines it for fewer than the specification has
    # The rest are by the names of the reference's parameters.
    keywords: Mapping[str, str] = {}  # another keyword for one, or a whole argument such as "exclusive=not padded"
    lacks: str = ""  # those that it does not take, separated by spaces. They keep their defaults
    fixed: Mapping[str, Value] = {}  # those that it does not take, and for which it behaves as with another value
    refuses: Mapping[str, Sequence[Value]] = {}  # the values of an option that it does not have
    defaults: Mapping[str, Value] = {}  # its own, where they differ. Such an option is always passed
    conventions: Mapping[str, Convention] = {}


# The operators that a framework has of one family, by name. A string is a binding that has only a spelling.
Table = Mapping[str, Union[Binding, str]]


def tables_in(package: str) -> dict[str, Table]:
    """Return the `TABLE` of each module of a package, by the module's name, which is that of a family."""
    names = [each.name for each in pkgutil.iter_modules(importlib.import_module(package).__path__)]
    modules = {name: importlib.import_module(f"{package}.{name}") for name in names}
    return {name: each.TABLE for name, each in modules.items() if hasattr(each, "TABLE")}


def usual(names: str) -> dict[str, Binding]:
    """Return bindings for operators that the framework spells in the usual way. `names` are separated by spaces."""
    return dict.fromkeys(names.split(), Binding())


def renamed(**names: str) -> dict[str, Binding]:
    """Return bindings for operators that differ from the usual call only in name, as in `renamed(clamp="clip")`."""
    return {name: Binding(aka=aka) for name, aka in names.items()}


class Modules(NamedTuple):
    """The source with which a framework's modules are built and used, for the family `modules`."""

    prefix: str  # of a constructor
    # Defines `filled(module, salt="")`, which gives each parameter and statistic `weights(salt + name, *shape)`.
    setup: str
    made: str  # binds {name} to the module {constructor}, filled, in x's dtype, and set to `training`
    frozen: str  # stops the gradients of the parameters of `module`
    loaded: str  # copies the state of the module `saved` into `module`
    gradients: str  # gives a list of those of `loss` for the parameters of `module`
    inference: Mapping[str, str]  # decorators that turn gradients off, by the name of their form. The usual is "call"

    def spelling(self, constructor: str, call: str = "module(x)") -> str:
        """Return the spelling that builds a module and calls it."""
        return f"{self.made.format(name='module', constructor=constructor)}; {call}"


class Bindings(NamedTuple):
    """All that a framework has of the built-in operators. It leaves out what it lacks."""

    function: str  # the prefix of a top-level function
    tables: Mapping[str, Table]  # by the family's name
    functional: str = ""  # the prefix of a neural network's function, such as `relu`, if that is another
    keywords: Mapping[str, str] = {}  # its word for an option, wherever that is passed by keyword
    placement: str = ""  # the argument with which a factory, such as `zeros`, makes its tensor on `device`
    modules: Modules | None = None
    sparse_formats: Sequence[str] = ()  # source that makes `x` sparse, the usual one first
    differentiable_formats: Sequence[str] = ()  # those of them that promise a gradient to what is stored
    # The views of any tensor, beyond slices, by the operator that makes each. With these it has the family `chains`.
    views: Mapping[str, Steps] = {}
