"""The built-in operators that Paddle has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Bindings, Modules, Table
from . import (
    activations,
    attention,
    binary,
    conversion,
    convolution,
    creation,
    fft,
    indexing,
    linalg,
    losses,
    modules,
    namesakes,
    normalisation,
    numbers,
    optimizers,
    pooling,
    products,
    reductions,
    resampling,
    shapes,
    sparse,
    special,
    unary,
)

TABLES: dict[str, Table] = {
    "activations": activations.TABLE,
    "attention": attention.TABLE,
    "binary": binary.TABLE,
    "conversion": conversion.TABLE,
    "convolution": convolution.TABLE,
    "creation": creation.TABLE,
    "fft": fft.TABLE,
    "indexing": indexing.TABLE,
    "linalg": linalg.TABLE,
    "losses": losses.TABLE,
    "modules": modules.TABLE,
    "namesakes": namesakes.TABLE,
    "normalisation": normalisation.TABLE,
    "numbers": numbers.TABLE,
    "optimizers": optimizers.TABLE,
    "pooling": pooling.TABLE,
    "products": products.TABLE,
    "reductions": reductions.TABLE,
    "resampling": resampling.TABLE,
    "shapes": shapes.TABLE,
    "sparse": sparse.TABLE,
    "special": special.TABLE,
    "unary": unary.TABLE,
}

BINDINGS = Bindings(
    function="paddle",
    functional="F",
    keywords={"dim": "axis", "eps": "epsilon"},
    tables=TABLES,
    modules=Modules(
        prefix="paddle.nn",
        made=(
            "paddle.seed({seed}); {name} = {maker}; "
            "[each.set_value(each.astype('bfloat16').astype('float32')) for each in {name}.parameters()]; "
            "{name}.to(dtype=x.dtype) if x.dtype != paddle.float32 else None; "
            "{name}.train() if training else {name}.eval()"
        ),
        frozen="[setattr(each, 'stop_gradient', True) for each in module.parameters()]",
        loaded="paddle.save(saved.state_dict(), file); module.set_state_dict(paddle.load(io.BytesIO(file.getvalue())))",
        calls={**dict.fromkeys(("RNN", "GRU", "LSTM"), "module(x)[0]"), "MultiheadAttention": "module(x, x, x)"},
    ),
    sparse_formats=("x.to_sparse_coo(x.ndim)", "x.to_sparse_csr()", "x.to_sparse_coo(1)"),
    differentiable_formats=("x.to_sparse_coo(x.ndim)",),
    views={
        "transpose": {"paddle.moveaxis(x, 0, -1)": "np.moveaxis(x, 0, -1)"},
        "slice": {"paddle.slice(x, [0], [1], [3])": "x[1:3]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
