"""Modules that have parameters. Each is seeded, and rounded to bfloat16 so that every dtype has the same weights."""

from collections.abc import Iterator

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.specification import Operator, operator

# The operand of each kind of module, whose width is `c`.
ROWS, SEQUENCE, IMAGE = "*B, m, c", "min(b, 5), min(m, 33), c", "min(n, 5), c, h + 1, w + 1"
LINE, VOLUME = "min(n, 5), c, w + 1", "min(n, 2), c, 2, 3, w + 1"
MADE = {
    "torch": "torch.manual_seed({seed}); {name} = {maker}.bfloat16().to(device, x.dtype).train(training)",
    "paddle": "paddle.seed({seed}); {name} = {maker}; "
    "[each.set_value(each.astype('bfloat16').astype('float32')) for each in {name}.parameters()]; "
    "{name}.to(dtype=x.dtype) if x.dtype != paddle.float32 else None; "
    "{name}.train() if training else {name}.eval()",
}
FROZEN = {
    "torch": "module.requires_grad_(False)",
    "paddle": "[setattr(each, 'stop_gradient', True) for each in module.parameters()]",
}
LOADED = {
    "torch": "torch.save(saved.state_dict(), file); module.load_state_dict(torch.load(io.BytesIO(file.getvalue())))",
    "paddle": "paddle.save(saved.state_dict(), file); module.set_state_dict(paddle.load(io.BytesIO(file.getvalue())))",
}


def signatures(framework: str, constructor: str, shape: str, call: str) -> Iterator[Operator]:
    """Alone; for its parameters' gradients; and at inference, fed by a linear layer as it is in a model."""
    op, layer = constructor.partition("(")[0], f"{framework}.nn.{constructor}"

    def made(maker: str = layer, name: str = "module", seed: int = 0) -> str:
        return MADE[framework].format(maker=maker, name=name, seed=seed)

    def entry(name: str, traits: str, text: str, grad: bool, training: str, **fields: object) -> Operator:
        arguments = f"width=min(k, 33) + 1, x=real({shape.replace('c', 'width')}, grad={grad}), training={training}"
        fields = {"dtypes": FLOATS, framework: text, **fields}
        return operator(name, arguments, f"compound {traits}", **fields)

    states = {
        "frozen": f"{made()}; {FROZEN[framework]}",
        "copied": f"import copy; {made()}; module = copy.deepcopy(module)",
        "reloaded": f"import io; {made(name='saved')}; {made(seed=1)}; file = io.BytesIO(); {LOADED[framework]}",
    }
    if framework == "torch" and shape == IMAGE:
        states["channels-last"] = f"{made()}; module.to(memory_format=torch.channels_last)"
    forms = {name: f"{state}; {call}" for name, state in states.items()}
    yield entry(op, "builds", f"{made()}; {call}", True, "pick(True, False)", forms=forms)
    text = f"{made()}; {call}.tanh().sum().backward(); [each.grad for each in module.parameters()]"
    yield entry(f"{op}/parameters", "eager", text, False, "pick(True, False)", dtypes=FLOATS[:2])
    stem = made(f"{framework}.nn.Linear(x.shape[-1], x.shape[-1])", "stem")
    text = f"{stem}; {made()}; {FROZEN[framework]}; {call.replace('x', 'stem(x).detach()')}"
    yield entry(f"{op}/fed", "builds", text, False, "False")


def module(torch: str, paddle: str | None, shape: str, call: str = "module(x)") -> Iterator[Operator]:
    yield from signatures("torch", torch, shape, call)
    if paddle:
        yield from signatures("paddle", paddle, shape, call.replace("(x, x, x)[0]", "(x, x, x)"))


def alike(constructor: str, shape: str) -> Iterator[Operator]:
    """Paddle writes the `d` of a rank as a capital."""
    return module(constructor, constructor.replace("d(", "D(", 1), shape)


OPERATORS = [
    *alike("Linear(width, 3)", ROWS),
    *alike("Conv1d(width, 3, 2)", LINE),
    *alike("Conv2d(width, 3, 2)", IMAGE),
    *alike("Conv3d(width, 3, 2)", VOLUME),
    *module("ConvTranspose2d(width, 3, 2)", "Conv2DTranspose(width, 3, 2)", IMAGE),
    *alike("BatchNorm1d(width)", LINE),
    *alike("BatchNorm2d(width)", IMAGE),
    *module("InstanceNorm2d(width, affine=True, track_running_stats=True)", "InstanceNorm2D(width)", IMAGE),
    *alike("GroupNorm(1, width)", IMAGE),
    *alike("LayerNorm(width)", ROWS),
    *module("RMSNorm(width, 1e-5)", None, ROWS),
    *alike("PReLU(width)", IMAGE),
    *module("RNN(width, 3, batch_first=True)", "SimpleRNN(width, 3)", SEQUENCE, "module(x)[0]"),
    *module("GRU(width, 3, batch_first=True)", "GRU(width, 3)", SEQUENCE, "module(x)[0]"),
    *module("LSTM(width, 3, batch_first=True)", "LSTM(width, 3)", SEQUENCE, "module(x)[0]"),
    *module(
        "MultiheadAttention(width, 2 - width % 2, batch_first=True)",
        "MultiHeadAttention(width, 2 - width % 2)",
        SEQUENCE,
        "module(x, x, x)[0]",
    ),
    *module(
        "TransformerEncoderLayer(width, 2 - width % 2, 4, 0.0, 'gelu', batch_first=True)",
        "TransformerEncoderLayer(width, 2 - width % 2, 4, 0.0, 'gelu')",
        SEQUENCE,
    ),
]
