"""The built-in operators that torch has, and how it spells each."""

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
    function="torch",
    functional="F",
    placement="device=device",
    tables=TABLES,
    modules=Modules(
        prefix="torch.nn",
        made="torch.manual_seed({seed}); {name} = {maker}.bfloat16().to(device, x.dtype).train(training)",
        frozen="module.requires_grad_(False)",
        loaded="torch.save(saved.state_dict(), file); module.load_state_dict(torch.load(io.BytesIO(file.getvalue())))",
        calls={**dict.fromkeys(("RNN", "GRU", "LSTM"), "module(x)[0]"), "MultiheadAttention": "module(x, x, x)[0]"},
        image_states={"channels-last": "module.to(memory_format=torch.channels_last)"},
    ),
    sparse_formats=("x.to_sparse()", "x.to_sparse_csr()", "x.to_sparse_csc()", "x.to_sparse(1)", "x.to_sparse_bsr(1)"),
    views={
        "transpose": {"x.transpose(0, -1)": "x.swapaxes(0, -1)"},
        "narrow": {"x.narrow(-1, 1, 1)": "x[..., 1:2]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
