"""Layers that have parameters. Each is filled from a formula, which its reference computes too.

A binding builds its layer as `module`, and calls it in its last statement. The further forms and signatures that every
layer has are made from that here, with the source in the framework's `Modules`.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tensorcase.frameworks.bindings import Binding, Bindings, Modules
from tensorcase.model import names
from tensorcase.model.dtypes import FLOATS
from tensorcase.operators import reference_source
from tensorcase.operators.binding import bind, bindings_of
from tensorcase.operators.families.modules import feedforward, norms, recurrent, transformer
from tensorcase.operators.families.modules.parameters import weights
from tensorcase.operators.signature import Declared, Impossible, Parameter
from tensorcase.operators.specification import Operator, Specification

SPECIFICATIONS = [
    specification._replace(dtypes=FLOATS)
    for group in (feedforward, norms, recurrent, transformer)
    for specification in group.specify.specifications
]
WEIGHTS = reference_source.of(weights).replace(reference_source.NAME, weights.__name__, 1)
LOSS = """\
def loss_of(answer):
    return sum(each.tanh().sum() for each in (answer if isinstance(answer, (tuple, list)) else [answer]))
"""
EAGER = ("compound", "eager")
WIDEST_STEM = 200  # features. Its weight has their square


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield the signatures of each layer in each framework that has it."""
    for specification in SPECIFICATIONS:
        for framework, binding in bindings_of("modules", specification, frameworks).items():
            source = frameworks[framework].modules
            if source is None:
                raise ValueError(f"{framework} binds the module {specification.name}, but its bindings lack `modules`")
            yield from _signatures(specification, framework, binding, source)


def _signatures(specification: Specification, framework: str, binding: Binding, source: Modules) -> Iterator[Operator]:
    """Yield the signatures that one binding makes."""
    binding = binding._replace(setup=f"{WEIGHTS}\n\n\n{source.setup}")
    (layer,) = bind(specification, {framework: binding})
    if "/" in layer.name:  # a further signature, which has a specification of its own
        yield layer
        return
    for made in _alone, _trained, _inferring, _fed:
        yield made(layer, framework, source)
    if "drops" in specification.settings:
        settings = {**specification.settings, "drops": True}
        dropping = specification._replace(name=f"{layer.name}/dropout", settings=settings)
        yield from bind(dropping, {framework: binding._replace(forms={})})


def _alone(layer: Operator, framework: str, source: Modules) -> Operator:
    """Return a layer with the forms that must not change its answer: frozen, copied, and saved and loaded."""
    built, call = _split(layer.spellings[framework])
    forms = {
        "frozen": f"{built}; {source.frozen}; {call}",
        "copied": f"import copy; {built}; module = copy.deepcopy(module); {call}",
        "reloaded": f"{built}; saved = module; {built}; filled(module, 'other'); {source.loaded}; {call}",
    }
    return replace(layer, forms={**forms, **layer.forms})


def _trained(layer: Operator, framework: str, source: Modules) -> Operator:
    """Return the signature that gives the gradients of a layer's parameters. It has no reference.

    The loss comes last, so that there is an answer even where no parameter is trained.
    """

    def spelling(usual: str) -> str:
        built, call = _split(usual)
        return f"{built}; loss = loss_of({call}); {source.gradients} + [loss]"

    return replace(
        layer,
        name=f"{layer.name}/parameters",
        arguments=_without_gradients(layer, affine=True),
        spellings={framework: spelling(layer.spellings[framework])},
        forms={},
        setup=f"{layer.setup}\n\n{LOSS}",
        traits=EAGER,
        dtypes=FLOATS[:2],
        precision=1e-4,  # it sums over a whole result, which is not among its answers
        numpy=None,
        reference=None,
        specification=None,  # each framework has its own order and shapes of parameters
    )


def _inferring(layer: Operator, framework: str, source: Modules) -> Operator:
    """Return the signature that evaluates a layer with gradients turned off, which is when its fast paths run."""
    built, call = _split(layer.spellings[framework])
    forms = {name: f"{built}; {scope}(lambda: {call})()" for name, scope in source.inference.items()}
    return replace(
        layer,
        name=f"{layer.name}/inference",
        arguments=_without_gradients(layer, training=False),
        spellings={framework: forms.pop("call")},
        forms=forms,
        traits=EAGER,
    )


def _fed(layer: Operator, framework: str, source: Modules) -> Operator:
    """Return the signature that evaluates a frozen layer after a linear one, as in a model."""
    built, call = _split(layer.spellings[framework])
    stem = source.made.format(name="stem", constructor=f"{source.prefix}.Linear(x.shape[-1], x.shape[-1])")
    x, *others = _without_gradients(layer, training=False)
    features = "x @ weights('weight', x.shape[-1], x.shape[-1]).T + weights('bias', x.shape[-1])"
    return replace(
        layer,
        name=f"{layer.name}/fed",
        arguments=[_changed(x, _narrow), *others],
        spellings={framework: f"{stem}; {built}; {source.frozen}; {names.renamed(call, {'x': 'stem(x).detach()'})}"},
        forms={},
        numpy=names.renamed(str(layer.numpy), {"x": features}),
    )


def _split(spelling: str) -> tuple[str, str]:
    """Return the statements that build a layer, and the one that calls it."""
    built, _, call = spelling.rpartition("; ")
    return built, call


def _without_gradients(layer: Operator, **fixed: bool) -> list[Parameter]:
    """Return a layer's parameters, where no operand needs a gradient and these options have only one value."""
    return [
        each.fixed(fixed[each.name]) if each.name in fixed else _changed(each, lambda old: replace(old, grad=False))
        for each in layer.parameters
    ]


def _changed(parameter: Parameter, change: Callable[[Declared], Declared]) -> Parameter:
    """Return a parameter with this change to each operand that its domain gives."""
    domain = parameter.domain
    assert callable(domain)

    def changed(*needed: Any) -> Any:
        argument = domain(*needed)
        return change(argument) if isinstance(argument, Declared) else argument

    return parameter._replace(domain=changed)


def _narrow(x: Declared) -> Declared:
    """Return an operand, unless it is too wide for the linear layer that comes first."""
    if x.shape[-1] > WIDEST_STEM:
        raise Impossible
    return x
