"""Normalisation, distances, attention and recurrent cells."""

from tensorcase.operators.families.shorthand import function, functional

AFFINE = "weight=real(c), bias=real(c)"
CHANNELS = "x=real(n, c, *pick([h, w], [w], [2, h, w]))"
STATISTICS = "mean=real(c, grad=False), variance=tensor('U + 0.5', c, grad=False, repeats=True)"
ROWS = "x=real(*S2), y=real(*S2)"
HEADS = "q=real(b, heads, m, d), k=real(b, heads, n, d), v=real(b, heads, n, d)"
CELL = "x=real(b, k), state=unit(b, n), weight=unit({0} * n, k), recurrent=unit({0} * n, n)"

SPECIFICATIONS = [
    functional(
        "layer_norm(x, shape, weight, bias)",
        "x=real(*S1), shape=S1[-pick(1, 2) :], weight=real(*shape), bias=real(*shape)",
        "compound",
    ),
    functional("layer_norm(x, shape)", "x=real(*S1), shape=S1[-1:]", "compound", name="layer_norm/plain"),
    functional("rms_norm(x, shape, weight, 1e-5)", "x=real(*S1), shape=S1[-1:], weight=real(*shape)"),
    functional("batch_norm(x, mean, variance, weight, bias)", f"{CHANNELS}, {STATISTICS}, {AFFINE}", "compound"),
    functional(
        "batch_norm(x, None, None, weight, bias, True)", f"{CHANNELS}, {AFFINE}", "compound", name="batch_norm/training"
    ),
    functional("instance_norm(x, None, None, weight, bias)", f"{CHANNELS}, {AFFINE}", "compound"),
    functional(
        "group_norm(x, groups, weight=weight, bias=bias)",
        "groups=pick(2, 1), x=real(n, c * groups, *pick([h, w], [w])), weight=real(c * groups), bias=real(c * groups)",
        "compound",
    ),
    functional("local_response_norm(x, 3, 0.5)", CHANNELS, "compound"),
    functional("normalize(x, p, dim)", "x=real(*S1), p=pick(2, 1), dim=axis(S1)", "compound"),
    function("_weight_norm(x, y, 0)", "x=real(m, n), y=real(m, 1)", name="weight_norm"),
    functional("cosine_similarity(x, y, dim)", f"{ROWS}, dim=axis(S2)", "compound"),
    functional("pairwise_distance(x, y, p)", "x=real(m, n), y=real(m, n), p=pick(2.0, 1.0)", "selects compound"),
    functional("scaled_dot_product_attention(q, k, v, is_causal=causal)", f"{HEADS}, causal=pick(False, True)"),
    functional(
        "scaled_dot_product_attention(q, k, v, bias)",
        f"{HEADS}, bias=real(*broadcast([b, heads]), m, n, grad=pick(False, True))",
        name="scaled_dot_product_attention/bias",
        dtypes=["float32", "float64", "float16", "bfloat16"],
    ),
    functional(
        "scaled_dot_product_attention(q, k, v, is_causal=causal)",
        "q=real(b, m, heads, d), k=real(b, m, heads, d), v=real(b, m, heads, d), causal=pick(False, True)",
        name="scaled_dot_product_attention/heads-last",
    ),
    function("rnn_tanh_cell(x, state, weight, recurrent)", CELL.format(1)),
    function("gru_cell(x, state, weight, recurrent)", CELL.format(3)),
    function("lstm_cell(x, (state, cell), weight, recurrent)", f"{CELL.format(4)}, cell=real(b, n)"),
]
