"""How Paddle spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

LENT = {"x": "dtype=x.dtype"}
WINDOWS = ("bartlett_window", "blackman_window", "hamming_window", "hann_window", "kaiser_window")

TABLE: Table = {
    **usual("""
        new_zeros new_ones new_full asarray as_tensor bernoulli multinomial random alpha_dropout
        feature_alpha_dropout
    """),
    **dict.fromkeys(("zeros", "ones", "full", "linspace", "logspace", "fftfreq", "rfftfreq"), Binding(keywords=LENT)),
    **dict.fromkeys(("tril_indices", "triu_indices", "randint", *WINDOWS), Binding(keywords=LENT)),
    "empty": Binding("paddle.empty(size, dtype=x.dtype).fill_(1)", lacks="memory_format"),
    "eye": Binding(keywords={**LENT, "columns": "num_columns"}),
    "arange": Binding(
        "paddle.arange(start, end, step=step, dtype=x.dtype)", forms={"end": "paddle.arange(end, dtype=x.dtype)"}
    ),
    "arange/fractions": "paddle.arange(start, end, step, dtype=x.dtype)",
    **dict.fromkeys(("range", "range/fractions"), "paddle.range(start, end, step, dtype=x.dtype)"),
    "new_empty": "x.new_empty(size).fill_(1)",
    "empty_like": Binding("paddle.empty_like(x).fill_(1)", lacks="memory_format"),
    **{
        f"{name}/dtype": Binding(keywords={"dtype": "dtype"})
        for name in ("new_zeros", "new_ones", "new_full", "asarray", "randint_like")
    },
    "new_empty/dtype": "x.new_empty(size, dtype=dtype).fill_(1)",
    "empty_like/dtype": "paddle.empty_like(x, dtype=dtype).fill_(1)",
    "poisson": "paddle.poisson(0 * x)",
    "binomial": "paddle.binomial(x if count is None else count, x)",
    "normal": "paddle.normal(x, 0.0 if std is None else std)",
    "randint_like": Binding(lacks="memory_format"),
    "dropout1d": Binding(lacks="channels_last"),
    "dropout2d": Binding(keywords={"channels_last": "data_format='NHWC' if channels_last else 'NCHW'"}),
    "dropout3d": Binding(keywords={"channels_last": "data_format='NDHWC' if channels_last else 'NCDHW'"}),
}
