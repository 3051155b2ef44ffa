"""How torch spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

LENT = {"x": "dtype=x.dtype"}
PLACED = "dtype=x.dtype, device=device"
ASKED = "dtype=getattr(torch, dtype)"
FORMAT = "memory_format=getattr(torch, memory_format)"
LONE_IS_ONE = Convention(
    True, "A window of length 1 holds a 1.", "https://pytorch.org/docs/stable/generated/torch.hamming_window.html"
)


def sparse_forms(call: str) -> dict[str, str]:
    """Return the forms of a call, given up to its last argument, that make zeros in a sparse layout."""
    return {f"sparse-{kind}": f"{call}, layout=torch.sparse_{kind})" for kind in ("coo", "csr")}


TABLE: Table = {
    **usual("new_ones new_full new_tensor asarray bernoulli multinomial uniform random feature_dropout"),
    **dict.fromkeys(("ones", "full", "linspace", "logspace", "fftfreq", "rfftfreq", "randint"), Binding(keywords=LENT)),
    **dict.fromkeys(("tril_indices", "triu_indices"), Binding(keywords=LENT)),
    "zeros": Binding(keywords=LENT, forms=sparse_forms(f"torch.zeros(size, {PLACED}")),
    "empty": f"torch.empty(size, {PLACED}, {FORMAT}).fill_(1)",
    "eye": Binding(keywords={**LENT, "columns": "m"}),
    "arange": Binding(f"torch.arange(start, end, step=step, {PLACED})", forms={"end": f"torch.arange(end, {PLACED})"}),
    "arange/fractions": f"torch.arange(start, end, step, {PLACED})",
    **dict.fromkeys(("range", "range/fractions"), f"torch.range(start, end, step, {PLACED})"),
    **dict.fromkeys(("bartlett_window", "blackman_window", "hann_window"), Binding(keywords=LENT)),
    # These two take an option only after all those before it.
    "hamming_window": Binding(
        f"torch.hamming_window(window_length, periodic, alpha, beta, {PLACED})",
        conventions={"lone_is_one": LONE_IS_ONE},
    ),
    "kaiser_window": f"torch.kaiser_window(window_length, periodic, beta, {PLACED})",
    "new_zeros": Binding(forms=sparse_forms("x.new_zeros(size")),
    "new_empty": "x.new_empty(size).fill_(1)",
    "empty_like": f"torch.empty_like(x, {FORMAT}).fill_(1)",
    **{
        f"{name}/dtype": Binding(keywords={"dtype": ASKED})
        for name in ("new_zeros", "new_ones", "new_full", "new_tensor", "asarray", "randint_like")
    },
    "new_empty/dtype": f"x.new_empty(size, {ASKED}).fill_(1)",
    "empty_like/dtype": f"torch.empty_like(x, {ASKED}).fill_(1)",
    "frombuffer": (
        "torch.frombuffer(bytearray(x.tobytes()), dtype=torch.from_numpy(x.copy()).dtype, count=count, "
        "offset=offset * x.itemsize)"
    ),
    "poisson": "torch.poisson(0 * x)",
    "normal": "torch.normal(x, 0.0 if std is None else std)",
    "normal/size": f"torch.normal(mean, 0.0, size, {PLACED})",
    "randint_like": Binding(keywords={"memory_format": FORMAT}),
    **dict.fromkeys(("dropout1d", "dropout2d", "dropout3d"), Binding(lacks="channels_last")),
    **dict.fromkeys(("alpha_dropout", "feature_alpha_dropout"), Binding(defaults={"training": False})),
}
