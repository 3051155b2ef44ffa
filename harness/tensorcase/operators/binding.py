"""The joining of a specification to the frameworks' bindings, which makes an `Operator`."""

from collections.abc import Iterable, Iterator, Mapping

from tensorcase.frameworks.bindings import Binding, Bindings
from tensorcase.operators.specification import CallKind, Operator, Specification, callee_name


def bind_family(
    family: str, specifications: Iterable[Specification], frameworks: Mapping[str, Bindings]
) -> Iterator[Operator]:
    """Yield a family's operators, in the order of its specifications."""
    for specification in specifications:
        yield from bind(specification, bindings_of(family, specification, frameworks))


def bindings_of(family: str, specification: Specification, frameworks: Mapping[str, Bindings]) -> dict[str, Binding]:
    """Return the binding of each framework that has this operator, with its spelling written out."""
    found = {}
    for framework, bindings in frameworks.items():
        binding = bindings.tables.get(family, {}).get(specification.name)
        if isinstance(binding, str):
            found[framework] = Binding(binding)
        elif binding and binding.spelling:
            found[framework] = binding
        elif binding:
            found[framework] = Binding(_usual_spelling(specification, bindings, binding.aka), *binding[1:])
    return found


def bind(specification: Specification, bindings: Mapping[str, Binding]) -> Iterator[Operator]:
    """Yield the operator that a specification makes with these frameworks' spelt bindings.

    An operator has one setup, one set of forms and one list of arguments. So a binding that adds to any of those makes
    an operator of its own.
    """
    spellings, aka = {}, {}
    for framework, binding in bindings.items():
        if binding.setup or binding.forms or binding.options:
            yield _extended(specification, framework, binding)
            continue
        spellings[framework] = binding.spelling
        if binding.aka:
            aka[framework] = binding.aka
    if spellings:
        yield _operator(specification, spellings, aka)


def _usual_spelling(specification: Specification, bindings: Bindings, aka: str) -> str:
    call = specification.call
    if not call:
        raise ValueError(f"the operator {specification.name} has no usual call, so its binding needs a spelling")
    if specification.kind == "syntax":
        return call
    if aka:
        call = call.replace(f"{callee_name(call)}(", f"{aka}(", 1)
    if specification.kind == "factory" and bindings.placement:
        call = call.replace(")", f", {bindings.placement})", 1)
    return f"{_prefix(specification.kind, bindings)}.{call}"


def _prefix(kind: CallKind, bindings: Bindings) -> str:
    if kind == "method":
        return "x"
    if kind == "functional" and bindings.functional:
        return bindings.functional
    if kind == "module" and bindings.modules:
        return bindings.modules.prefix
    return bindings.function


def _extended(specification: Specification, framework: str, binding: Binding) -> Operator:
    arguments = f"{specification.arguments}, {binding.options}" if binding.options else specification.arguments
    extended = specification._replace(arguments=arguments, forms={**specification.forms, **binding.forms})
    aka = {framework: binding.aka} if binding.aka else {}
    return _operator(extended, {framework: binding.spelling}, aka, binding.setup)


def _operator(
    specification: Specification, spellings: dict[str, str], aka: dict[str, str], setup: str = ""
) -> Operator:
    return Operator(
        name=specification.name,
        arguments=specification.arguments,
        spellings=spellings,
        numpy=specification.numpy,
        traits=specification.traits,
        indices=specification.indices,
        dtypes=specification.dtypes,
        forms=specification.forms,
        precision=specification.precision,
        setup=setup,
        aka=aka,
        steps=specification.steps,
        built_in=True,
    )
