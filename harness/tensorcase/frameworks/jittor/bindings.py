"""The built-in operators that Jittor has, how it spells each, and what it calls it."""

from __future__ import annotations

from ..bindings import Binding, Bindings, Table, renamed, usual

TABLES: dict[str, Table] = {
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
    "activations": {
        **usual("relu relu6 elu silu mish hardtanh softmax log_softmax"),
        **renamed(logsigmoid="log_sigmoid"),
        "leaky_relu": Binding(keywords={"negative_slope": "scale"}),
        "gelu": Binding(lacks="approximate"),
        "softplus": Binding(lacks="threshold"),  # past its own, it goes on along a line with another offset
        "dropout": Binding(keywords={"training": "is_train"}, defaults={"training": False}, lacks="mode"),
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
    "convolution": {
        **usual("""
            conv2d conv_transpose2d avg_pool2d max_pool2d/values conv2d/depthwise im2col fold grid_sample affine_grid
        """),
        "interpolate/2d": "nn.interpolate(x, [size] * 2, mode=mode, align_corners=corners)",
    },
    "normalisation": {
        **usual("layer_norm batch_norm instance_norm group_norm"),
        "normalize": "jt.normalize(x, 2, dim)",
    },
    "losses": {
        **usual("l1_loss/mean mse_loss smooth_l1_loss nll_loss/2d"),
        "binary_cross_entropy_with_logits": "nn.binary_cross_entropy_with_logits(x, y)",
        "cross_entropy/weighted": "nn.cross_entropy_loss(x, y, weight, reduction=reduction)",
    },
    "conversion": {
        **usual("numpy tolist item deepcopy"),
        **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding("x.cast(dtype)", aka="cast")),
        "tensor": Binding("jt.array64(x)", aka="array"),
    },
}

BINDINGS = Bindings(function="jt", functional="nn", tables=TABLES)
