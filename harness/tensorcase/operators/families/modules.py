"""Modules that have parameters. Each is seeded, and rounded to bfloat16 so that every dtype has the same weights.

A module's usual call, and so its binding, is its constructor. The framework's `Modules` has the source around that.
"""

from collections.abc import Iterator, Mapping

from tensorcase.frameworks.bindings import Binding, Bindings, Modules
from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.binding import bind, bindings_of
from tensorcase.operators.specification import Operator, Specification, callee_name

# The operand of each kind of module.
ROWS, SEQUENCE, IMAGE = "*B, m, width", "min(b, 5), min(m, 33), width", "min(n, 5), width, h + 1, w + 1"
LINE, VOLUME = "min(n, 5), width, w + 1", "min(n, 2), width, 2, 3, w + 1"
EITHER = "pick(True, False)"


def module(constructor: str, shape: str) -> Specification:
    """Specify a module, for the gradient of its operand, both in training and at inference."""
    arguments = f"width=min(k, 33) + 1, x=real({shape}, grad=True), training={EITHER}"
    traits = ["compound", "builds"]
    return Specification(callee_name(constructor), arguments, "module", constructor, traits, dtypes=FLOATS)


SPECIFICATIONS = [
    module("Linear(width, 3)", ROWS),
    module("Conv1d(width, 3, 2)", LINE),
    module("Conv2d(width, 3, 2)", IMAGE),
    module("Conv3d(width, 3, 2)", VOLUME),
    module("ConvTranspose2d(width, 3, 2)", IMAGE),
    module("BatchNorm1d(width)", LINE),
    module("BatchNorm2d(width)", IMAGE),
    module("InstanceNorm2d(width)", IMAGE),
    module("GroupNorm(1, width)", IMAGE),
    module("LayerNorm(width)", ROWS),
    module("RMSNorm(width, 1e-5)", ROWS),
    module("PReLU(width)", IMAGE),
    module("RNN(width, 3)", SEQUENCE),
    module("GRU(width, 3)", SEQUENCE),
    module("LSTM(width, 3)", SEQUENCE),
    module("MultiheadAttention(width, 2 - width % 2)", SEQUENCE),
    module("TransformerEncoderLayer(width, 2 - width % 2, 4, 0.0, 'gelu')", SEQUENCE),
]


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield the signatures of each module in each framework that has it, under the name of its constructor there."""
    for specification in SPECIFICATIONS:
        for framework, binding in bindings_of("modules", specification, frameworks).items():
            source = frameworks[framework].modules
            if source is None:
                raise ValueError(f"{framework} binds the module {specification.name}, but its bindings lack `modules`")
            for signature, spelt in _signatures(specification, binding.spelling, source):
                yield from bind(signature, {framework: spelt})


def _signatures(usual: Specification, constructor: str, source: Modules) -> Iterator[tuple[Specification, Binding]]:
    """Yield a module alone; for its parameters' gradients; and at inference, fed by a linear layer as in a model."""

    def made(maker: str = constructor, name: str = "module", seed: int = 0) -> str:
        return source.made.format(maker=maker, name=name, seed=seed)

    name, call = callee_name(constructor), source.calls.get(usual.name, "module(x)")
    states = {
        "frozen": f"{made()}; {source.frozen}",
        "copied": f"import copy; {made()}; module = copy.deepcopy(module)",
        "reloaded": f"import io; {made(name='saved')}; {made(seed=1)}; file = io.BytesIO(); {source.loaded}",
    }
    if IMAGE in usual.arguments:
        states |= {form: f"{made()}; {state}" for form, state in source.image_states.items()}
    forms = {form: f"{state}; {call}" for form, state in states.items()}
    yield usual._replace(name=name), Binding(f"{made()}; {call}", forms=forms)

    arguments = str(usual.arguments).replace("grad=True", "grad=False")
    trained = usual._replace(
        name=f"{name}/parameters", arguments=arguments, traits=["compound", "eager"], dtypes=FLOATS[:2]
    )
    yield trained, Binding(f"{made()}; {call}.tanh().sum().backward(); [each.grad for each in module.parameters()]")

    fed = usual._replace(name=f"{name}/fed", arguments=arguments.replace(EITHER, "False"))
    stem = made(f"{source.prefix}.Linear(x.shape[-1], x.shape[-1])", "stem")
    yield fed, Binding(f"{stem}; {made()}; {source.frozen}; {call.replace('x', 'stem(x).detach()')}")
