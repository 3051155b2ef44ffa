"""What the name of a program's call says about it, in any framework."""

from __future__ import annotations

import re

RANDOM = re.compile(
    r".*(dropout|rand(n|int|om|perm|_|$)|bernoulli|multinomial|gumbel|fractional).*|rrelu|class_center_sample"
    r"|normal|gaussian|uniform|poisson|binomial|exponential|geometric|cauchy|log_normal|(standard_gamma|sample_).*"
)
NOT_UNIQUE = re.compile(r"svd.*(?<!vals)|.*lowrank|(sym)?eig(h|vals)?|lobpcg|lstsq|geqrf|(lu|ldl)(_factor.*)?")

# The rest are kinds, as `kind_of` gives them. Each of these has further names, which no framework's bindings give.
SYNONYMS = {
    "tensor": "to_tensor as_tensor from_numpy array array64 asarray",
    "reshape": "view view_as reshape_as flatten unflatten squeeze unsqueeze",
    "transpose": "t permute swapaxes swapdims movedim moveaxis",
    "cast": "to astype type type_as float double half long int bool float16 float32 float64 int32 int64 cpu cuda",
    "clone": "copy detach contiguous assign",
    "expand": "expand_as broadcast broadcast_to repeat tile",
    "getitem": "slice narrow select",
    "split": "chunk unbind",
    "cat": "concat concatenate",
    "add": "radd iadd",
    "sub": "subtract rsub isub",
    "mul": "multiply rmul imul scale",
    "div": "divide truediv true_divide rtruediv itruediv",
    "matmul": "mm bmm matmul_transpose bmm_transpose",
    "conv": "depthwise_conv",
    "max_pool": "max_pool_with_indices",
    "interpolate": "resize upsample",
    "silu": "swish",
    "cross_entropy": "cross_entropy_loss",
    "randn": "normal gaussian standard_normal randn_like",
    "rand": "uniform rand_like",
    "read": "item numpy tolist __repr__ __str__ __format__ __float__ __array__",
}
_KINDS = {name: kind for kind, names in SYNONYMS.items() for name in names.split()}

MOVES = frozenset(["reshape", "transpose", "cast", "clone", "expand", "getitem", "split", "cat", "stack"])
ARITHMETIC = frozenset(["add", "sub", "mul", "div", "neg", "pow", "matmul", "einsum", "where", "masked_fill", "sum"])
SELECTS = frozenset(["sort", "argsort", "topk", "unique"])  # as many as they are given, in an order that a tie decides
# What a program does to a weight without using it.
HANDLES = frozenset(["cast", "clone", "read", "zeros_like", "norm", "isnan", "isfinite"])
HAS_STATISTICS = frozenset(["batch_norm", "instance_norm"])
# The calls of layers with weights. However two programs are written, these must get the same operands.
LAYER = re.compile(r"linear|conv(_transpose)?|(batch|layer|group|instance|rms)_norm|embedding|bilinear|prelu")
# The calls that mean one thing. With the same operands, they must give the same result.
WHOLE = re.compile(
    rf"{LAYER.pattern}|.*pool|.*[es]lu6?|glu|mish|hard\w+|soft\w+|log_softmax|tanh|sigmoid|interpolate|grid_sample"
    r"|normalize|local_response_norm|pixel_(un)?shuffle|dropout|scaled_dot_product_attention"
)
ACCUMULATES = re.compile(r"norm|softmax|cum|conv|linear|mat|attention|fft|pool|solve|inv|einsum|lstm|gru|rnn|apply")


def kind_of(name: str) -> str:
    """Return what a call has in common with its like in other frameworks, as `conv` for `conv2d`."""
    plain = re.sub(r"[123]d", "", name.strip("_"))
    return _KINDS.get(name) or _KINDS.get(plain, plain)
