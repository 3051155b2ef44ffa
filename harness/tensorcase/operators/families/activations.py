"""Activations."""

from tensorcase.operators.families.shorthand import functional

X = "x=real(*S)"
ALONG = "x=real(*S1), dim=axis(S1)"
SOFTMAX = "np.exp(x) / np.exp(x).sum(dim, keepdims=True)"

SPECIFICATIONS = [
    functional("relu(x)", X, "elementwise exact", numpy="np.maximum(x, 0)"),
    functional("relu6(x)", X, "elementwise", numpy="np.clip(x, 0, 6)"),
    functional("leaky_relu(x, 0.25)", X, "elementwise", numpy="np.where(x > 0, x, x / 4)"),
    functional(
        "elu(x, alpha)", f"{X}, alpha=pick(1.0, 0.5)", "elementwise", numpy="np.where(x > 0, x, alpha * np.expm1(x))"
    ),
    functional("celu(x, alpha)", f"{X}, alpha=pick(1.0, 2.0)", "elementwise"),
    functional("selu(x)", X, "elementwise"),
    functional("gelu(x)", X, "elementwise"),
    functional("gelu(x, approximate='tanh')", X, "elementwise", name="gelu/tanh"),
    functional("silu(x)", X, "elementwise", numpy="x / (1 + np.exp(-x))"),
    functional("mish(x)", X, "elementwise", numpy="x * np.tanh(np.logaddexp(x, 0))"),
    functional("hardtanh(x, 0.0, 2.0)", X, "elementwise", numpy="np.clip(x, 0, 2)"),
    # A framework may document its slope as 0.1666667.
    functional("hardsigmoid(x)", X, "elementwise", numpy="np.clip(x / 6 + 0.5, 0, 1)", precision=2e-7),
    functional("hardswish(x)", X, "elementwise", numpy="x * np.clip(x / 6 + 0.5, 0, 1)"),
    functional("hardshrink(x, 1.5)", X, "elementwise", numpy="np.where(abs(x) > 1.5, x, 0)"),
    functional("softshrink(x, 1.5)", X, "elementwise", numpy="x - np.clip(x, -1.5, 1.5)"),
    functional("tanhshrink(x)", X, "elementwise", numpy="x - np.tanh(x)"),
    functional("softsign(x)", X, "elementwise", numpy="x / (1 + abs(x))"),
    functional("softplus(x, beta)", f"{X}, beta=pick(1, 2)", "elementwise", numpy="np.logaddexp(beta * x, 0) / beta"),
    functional("logsigmoid(x)", X, "elementwise", numpy="-np.logaddexp(-x, 0)"),
    functional("threshold(x, 1.0, 3.0)", X, "elementwise", numpy="np.where(x > 1, x, 3)"),
    functional("thresholded_relu(x, 1.0)", X, "elementwise", numpy="np.where(x > 1, x, 0)"),
    functional("rrelu(x, 0.25, 0.5, training=False)", X, "elementwise", numpy="np.where(x > 0, x, 0.375 * x)"),
    functional("prelu(x, weight)", "x=real(n, c, *B), weight=real(pick(c, 1))"),
    functional("glu(x, dim)", "x=real(2 * m, 2 * n, 2 * k), dim=pick(-1, 0, 1)"),
    functional("maxout(x, 2)", "x=real(n, 2 * c, h, w)", "exact selects"),
    functional("softmax(x, dim)", ALONG, numpy=SOFTMAX),
    functional("log_softmax(x, dim)", ALONG, numpy=f"np.log({SOFTMAX})"),
    functional("softmin(x, dim)", ALONG),
    # Of the random operators, only the settings whose answer is certain.
    functional("dropout(x, p, training=True)", f"{X}, p=pick(0.0, 1.0)", "elementwise", numpy="x * (1 - p)"),
]
