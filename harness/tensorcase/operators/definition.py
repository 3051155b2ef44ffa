"""An operator as one function. Its annotations say what is drawn, and its body is the reference.

    @specify.functional("elementwise")
    def elu(x: Annotated[Array, lambda S: real(*S)], alpha: Annotated[float, one_of(0.5, 2.0)] = 1.0) -> Array:
        return np.where(x > 0, x, alpha * np.expm1(x))

docs/operators.md explains each part.
"""

import inspect
import itertools
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, TypeVar, Union, Unpack, get_args, get_origin

from numpy.typing import NDArray

from tensorcase.model.program import Value
from tensorcase.operators.signature import METHODS, REQUIRED, SHAPES, Parameter
from tensorcase.operators.specification import CallKind, Specification

Array = NDArray[Any]  # in a reference: float64 or complex128, or for an index or a mask its usual dtype
Pick = Callable[..., Any]  # in a domain: it chooses one of its arguments, of which the first is the usual one
Reference = TypeVar("Reference", bound=Callable[..., Any])


class OneOf(NamedTuple):
    """The domain of an option that has a few values."""

    values: Sequence[Value]


def one_of(*values: Value) -> OneOf:
    """Return the domain of an option that has these values, besides its default. The simplest come first."""
    return OneOf(values)


class Details(TypedDict, total=False):
    """The fields of a specification that are given by keyword."""

    indices: Sequence[int]
    dtypes: Sequence[str]
    forms: Mapping[str, str]
    precision: float


class Family:
    """A module's specifications, to which its decorators add.

    In each, `traits` are separated by spaces. An operator is named after its function unless `name` says otherwise,
    and is called by that name unless `call` does. `each` makes an operator for each value of a keyword-only
    parameter, as `name="conv{rank}d", each={"rank": (1, 2, 3)}` does.
    """

    def __init__(self) -> None:
        self.specifications: list[Specification] = []
        self.function = _Decorators(self.specifications, "function")  # for a top-level function, as `add` is
        self.functional = _Decorators(self.specifications, "functional")  # for a neural network's, as `relu` is
        self.method = _Decorators(self.specifications, "method")  # for a method of its first parameter
        self.factory = _Decorators(self.specifications, "factory")  # for one that needs to be told its device
        self.syntax = _Decorators(self.specifications, "syntax")  # for one whose `call` is its whole source


class _Decorators(NamedTuple):
    """The maker of decorators for one kind of usual call."""

    specifications: list[Specification]
    kind: CallKind

    def __call__(
        self,
        traits: str = "",
        *,
        name: str = "",
        call: str = "",
        each: Mapping[str, Sequence[Value]] | None = None,
        **details: Unpack[Details],
    ) -> Callable[[Reference], Reference]:
        def add(reference: Reference) -> Reference:
            parameters, settings = _read(reference)
            for chosen in _combinations(each or {}):
                own_name = name.format(**chosen) or reference.__name__
                callee = call.format(**chosen) or own_name.partition("/")[0]
                specification = Specification(own_name, parameters, self.kind, callee, traits.split(), **details)
                self.specifications.append(specification._replace(reference=reference, settings=settings | chosen))
            return reference

        return add


def _combinations(options: Mapping[str, Sequence[Value]]) -> Iterator[dict[str, Value]]:
    return (dict(zip(options, values, strict=True)) for values in itertools.product(*options.values()))


def _read(reference: Callable[..., Any]) -> tuple[list[Parameter], dict[str, Value]]:
    """Return a reference's parameters that are drawn, and the defaults of its keyword-only ones."""
    declared = inspect.signature(reference).parameters
    parameters = [_parameter(each) for each in declared.values() if each.kind is not each.KEYWORD_ONLY]
    known = {*declared, *SHAPES, *METHODS, "number"}
    for parameter in parameters:
        if unknown := [name for name in parameter.needs if name not in known and len(name) > 1]:
            place = f"{reference.__name__}, {parameter.name}"
            raise ValueError(f"{place}: {unknown[0]} is no parameter, and a size has a name of one letter")
    return parameters, dict(reference.__kwdefaults__ or {})


def _parameter(declared: inspect.Parameter) -> Parameter:
    kinds, domain = _parts(declared.annotation)
    if domain is None and kinds == [bool]:
        domain = one_of(False, True)
    elif domain is None and get_origin(kinds[0]) is Literal:
        domain = one_of(*get_args(kinds[0]))
    if isinstance(domain, OneOf):
        return _with_few_values(declared, domain.values)
    if not callable(domain):
        raise ValueError(f"the parameter {declared.name} needs a domain, as in Annotated[float, one_of(0.5)]")
    needs = list(inspect.signature(domain).parameters)
    is_optional_operand = Array in kinds and types.NoneType in kinds
    return Parameter(declared.name, domain, needs, declared.default, is_optional_operand)


def _with_few_values(declared: inspect.Parameter, values: Sequence[Value]) -> Parameter:
    default = declared.default
    if default is not REQUIRED:
        values = [default, *(each for each in values if each != default)]
    return Parameter(declared.name, lambda pick: pick(*values), ["pick"], default)


def _parts(annotation: Any) -> tuple[list[Any], Any]:
    """Return the types that an annotation allows, and its domain or None."""
    if get_origin(annotation) is Annotated:
        inner, *_, domain = get_args(annotation)
        return _parts(inner)[0], domain
    if get_origin(annotation) in (Union, types.UnionType):
        parts = [_parts(each) for each in get_args(annotation)]
        domains = [domain for _, domain in parts if domain is not None]
        return [kind for kinds, _ in parts for kind in kinds], next(iter(domains), None)
    return [annotation], None
