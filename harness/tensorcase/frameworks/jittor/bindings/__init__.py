"""The built-in operators that Jittor has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Binding, Bindings, Table, renamed, usual
from . import activations, attention, convolution, losses, normalisation, optimizers, pooling, resampling

TABLES: dict[str, Table] = {
    "activations": activations.TABLE,
    "losses": losses.TABLE,
    "convolution": convolution.TABLE,
    "pooling": pooling.TABLE,
    "resampling": resampling.TABLE,
    "normalisation": normalisation.TABLE,
    "attention": attention.TABLE,
    "optimizers": optimizers.TABLE,
    "unary": {
        **usual("""
            abs floor ceil round sqrt rsqrt exp expm1 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh
            atanh sigmoid erf erfinv deg2rad rad2deg isnan isinf isfinite logical_not bitwise_not clamp
        """),
        "neg": "jt.negative(x)",
        "sign": "nn.sign(x)",
        "square": "jt.sqr(x)",
    },
    "binary": {
        **usual("""
            add floor_divide pow maximum minimum logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
        """),
        **renamed(sub="subtract", mul="multiply", div="divide", remainder="mod"),
        **renamed(eq="equal", ne="not_equal", lt="less", le="less_equal", gt="greater", ge="greater_equal"),
        "atan2": "jt.arctan2(x, y)",
        "bitwise_left_shift": "jt.left_shift(x, y)",
        "bitwise_right_shift": "jt.right_shift(x, y)",
        "where": "jt.ternary(condition, x, y)",
    },
    "reductions": {
        **usual("""
            sum/whole mean/whole max/whole min/whole sum/axes mean/axes prod prod/whole var/biased std/whole norm/p
            cumsum cumprod sort topk kthvalue searchsorted
        """),
        **{name: f"jt.{name}(x, dim, keepdims=keepdim)" for name in ("sum", "mean", "max", "min")},
        "all": "jt.all(x, dim)",
        "any": "jt.any(x, dim)",
        "argmax": "jt.argmax(x, dim, keepdim)[0]",
        "argmin": "jt.argmin(x, dim, keepdim)[0]",
        "logsumexp": "nn.logsumexp(x, dim, keepdim)",
        "argsort": "jt.argsort(x, dim)[0]",
        "unique": "jt.unique(x)",
    },
    "indexing": {
        **usual("""
            getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask
            setitem/integer setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask
            setitem/masked-update index_select gather masked_fill nonzero embedding one_hot
        """),
        "scatter": "jt.scatter(x, x.ndim - 1, i, y)",
        "scatter_add": "jt.scatter(x, dim % x.ndim, i, y, 'add')",
    },
    "shapes": {
        **usual("""
            reshape flatten unsqueeze permute expand expand/keep repeat repeat_interleave stack split chunk unbind flip
            roll tril triu diag meshgrid clone zeros_like ones_like full_like pad
        """),
        **renamed(cat="concat"),
        "pixel_shuffle": "nn.PixelShuffle(2)(x)",
    },
    "linalg": {
        **usual("matmul matmul/vector outer cross linear inv det solve cholesky"),
        "bmm": "nn.bmm(x, y)",
    },
    "conversion": {
        **usual("numpy tolist item deepcopy"),
        **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding("x.cast(dtype)", aka="cast")),
        "tensor": Binding("jt.array64(x)", aka="array"),
    },
}

BINDINGS = Bindings(function="jt", functional="nn", tables=TABLES)
