"""The joining of a specification to the frameworks' bindings, which makes an `Operator`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from tensorcase.frameworks.bindings import Binding, Bindings
from tensorcase.operators.signature import REQUIRED, Parameter
from tensorcase.operators.specification import CallKind, Operator, Specification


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
            found[framework] = binding._replace(spelling=_usual_spelling(specification, bindings, binding))
    return found


def bind(specification: Specification, bindings: Mapping[str, Binding]) -> Iterator[Operator]:
    """Yield the operator that a specification makes with each framework's spelt binding."""
    for framework, binding in bindings.items():
        operator = _operator(specification, framework, binding)
        yield _with_reference(operator, specification, framework, binding) if specification.reference else operator


def _usual_spelling(specification: Specification, bindings: Bindings, binding: Binding) -> str:
    if specification.kind == "syntax":
        return specification.call
    arguments = _usual_arguments(specification, bindings, binding)
    owner = arguments.pop(0) if specification.kind == "method" else _prefix(specification.kind, bindings)
    if specification.kind == "factory" and bindings.placement:
        arguments.append(bindings.placement)
    *namespaces, name = specification.call.split(".")
    return f"{'.'.join([owner, *namespaces, binding.aka or name])}({', '.join(arguments)})"


def _usual_arguments(specification: Specification, bindings: Bindings, binding: Binding) -> list[str]:
    """Return the source of each argument: by position if it has no default or keyword, and otherwise by keyword."""
    by_position, by_keyword = [], []
    for name, default in ((each.name, each.default) for each in specification.parameters):
        if name in binding.lacks.split() or name in binding.fixed:
            continue
        if default is REQUIRED and name not in binding.keywords:
            by_position.append(name)
            continue
        keyword = binding.keywords.get(name) or bindings.keywords.get(name, name)
        by_keyword.append(keyword if "=" in keyword else f"{keyword}={name}")
    return by_position + by_keyword


def _prefix(kind: CallKind, bindings: Bindings) -> str:
    return bindings.functional if kind == "functional" and bindings.functional else bindings.function


def _with_reference(operator: Operator, specification: Specification, framework: str, binding: Binding) -> Operator:
    """Return one framework's operator, with the parameters that it takes and a reference that has its conventions."""
    assert specification.reference
    _refuse_unknown_names(specification, framework, binding)
    drawn = [_as_taken(each, binding) for each in specification.parameters]
    settings = {**specification.settings, **{name: each.value for name, each in binding.conventions.items()}}
    arguments = [each.name if each.default is REQUIRED else f"{each.name}={each.name}" for each in drawn]
    arguments += [f"{name}={value!r}" for name, value in settings.items()]
    # A domain may depend on a setting. With its value as its default, no program holds it.
    constants = [Parameter(name, lambda: None, default=value).fixed(value) for name, value in settings.items()]
    operator = replace(operator, arguments=[*drawn, *constants], binding=binding, specification=specification)
    if specification.reference.__annotations__["return"] is None:
        return operator
    return replace(operator, numpy=f"reference({', '.join(arguments)})", reference=specification.reference)


def _as_taken(parameter: Parameter, binding: Binding) -> Parameter:
    """Return a parameter with only the values that a framework takes."""
    if parameter.name in binding.lacks.split():
        return parameter.fixed(parameter.default)
    if parameter.name in binding.fixed:
        return parameter.fixed(binding.fixed[parameter.name])
    return parameter.without(binding.refuses[parameter.name]) if parameter.name in binding.refuses else parameter


def _refuse_unknown_names(specification: Specification, framework: str, binding: Binding) -> None:
    parameters = specification.parameters
    named = {*binding.keywords, *binding.fixed, *binding.refuses} - {each.name for each in parameters}
    with_defaults = {each.name for each in parameters if each.default is not REQUIRED}
    named |= {*binding.lacks.split(), *binding.defaults} - with_defaults
    named |= binding.conventions.keys() - specification.settings.keys()
    if named:
        raise ValueError(f"{framework}'s binding of {specification.name} names {min(named)}, which it cannot have")


def _operator(specification: Specification, framework: str, binding: Binding) -> Operator:
    return Operator(
        name=specification.name,
        arguments=specification.parameters,
        spellings={framework: binding.spelling},
        numpy=specification.numpy,
        traits=specification.traits,
        indices=specification.indices,
        dtypes=binding.dtypes or specification.dtypes,
        forms={**specification.forms, **binding.forms},
        precision=specification.precision,
        setup=binding.setup,
        aka={framework: binding.aka} if binding.aka else {},
        steps=specification.steps,
        built_in=True,
    )
