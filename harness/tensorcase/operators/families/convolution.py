"""Convolution, pooling and resampling."""

from collections.abc import Iterator

from tensorcase.operators.families.shorthand import functional, operator
from tensorcase.operators.specification import Specification

IMAGE = "x=real(n, c, h + 1, w + 1)"
SPACE = {1: "w + 2", 2: "h + 2, w + 2", 3: "min(d, 3) + 2, min(h, 3) + 2, w + 2"}
RESIZED = "size=pick(7, 2)"


def spatial(rank: int) -> Iterator[Specification]:
    """Yield the operators that exist for one, two and three spatial axes."""
    x = f"x=real(n, c, {SPACE[rank]})"
    window = "kernel=pick(2, 1, 3), stride=pick(1, 2, 3), padding=pick(0, 1)"
    grouped = f"groups=pick(1, 2), {window}, dilation=pick(1, 2), x=real(n, c * groups, {SPACE[rank]})"
    options = "stride=stride, padding=padding, dilation=dilation, groups=groups"
    filters = f"outputs=pick(2, 1, 17), sides=[kernel] * {rank}, bias=real(outputs * groups)"
    yield functional(
        f"conv{rank}d(x, weight, bias, {options})", f"{grouped}, {filters}, weight=real(outputs * groups, c, *sides)"
    )
    yield functional(
        f"conv_transpose{rank}d(x, weight, bias, {options})",
        f"{grouped}, {filters}, weight=real(c * groups, outputs, *sides)",
    )
    pooled = f"{x}, kernel=pick(2, 3), stride=pick(1, 2), padding=pick(0, 1), ceil=pick(False, True)"
    yield functional(f"avg_pool{rank}d(x, kernel, stride, padding, ceil_mode=ceil)", pooled, "truncates averages")
    yield functional(
        f"max_pool{rank}d(x, kernel, stride, padding, ceil_mode=ceil, return_indices=True)",
        pooled,
        "selects",
        indices=[1],
    )
    plain = f"max_pool{rank}d(x, kernel, stride, padding, ceil_mode=ceil)"
    yield functional(plain, pooled, "selects", name=f"max_pool{rank}d/values")
    yield functional(f"adaptive_avg_pool{rank}d(x, size)", f"{x}, size=pick(2, 1, 3)", "truncates averages")
    yield functional(f"adaptive_max_pool{rank}d(x, size, True)", f"{x}, size=pick(2, 1)", "selects", indices=[1])
    sides = ", ".join(["2"] * (rank - 1) + ["w"])
    places = (
        f"tensor('2 * np.arange(U[0, 0].size).reshape(U.shape[2:]) + 0 * U', n, c, {sides}, dtypes=['int64', 'int32'])"
    )
    yield functional(f"max_unpool{rank}d(x, i, 2)", f"x=real(n, c, {sides}), i={places}", "exact")
    modes = "'nearest', " + {1: "'linear'", 2: "'bilinear', 'bicubic'", 3: "'trilinear'"}[rank]
    yield functional(
        f"interpolate(x, [size] * {rank}, mode=mode, align_corners=corners or None)",
        f"{x}, {RESIZED}, mode=pick({modes}), corners=mode != 'nearest' and pick(False, True)",
        "truncates resamples",
        name=f"interpolate/{rank}d",
    )


SPECIFICATIONS = [
    *(each for rank in (2, 1, 3) for each in spatial(rank)),
    functional(
        "conv2d(x, weight, groups=x.shape[1])",
        f"{IMAGE}, weight=real(c * pick(1, 2), 1, 2, 2)",
        name="conv2d/depthwise",
    ),
    functional("conv2d(x, weight, padding='same')", f"{IMAGE}, weight=real(2, c, pick(3, 2), 3)", name="conv2d/same"),
    functional(
        "conv2d(x, weight, data_format='NHWC')",
        "x=real(n, h + 1, w + 1, c), weight=real(2, c, 2, 2)",
        name="conv2d/nhwc",
    ),
    functional("lp_pool1d(x, 2.0, 2)", "x=real(n, c, w + 1)", "truncates compound"),
    functional("lp_pool2d(x, 2.0, 2)", IMAGE, "truncates compound"),
    functional(
        "interpolate(x, size=[size, 3], mode=mode, antialias=True)",
        f"{IMAGE}, {RESIZED}, mode=pick('bilinear', 'bicubic')",
        "truncates by-dtype resamples",
        name="interpolate/antialias",
    ),
    functional("unfold(x, 2, 1, padding)", f"{IMAGE}, padding=pick(0, 1)", "exact", name="im2col"),
    functional("fold(x, size, 2)", "x=real(n, 4 * c, h * w), size=[h + 1, w + 1]"),
    functional(
        "grid_sample(x, grid, mode, outside, corners)",
        f"{IMAGE}, grid=tensor('2.5 * U - 1.25', n, 2, k, 2, repeats=True), mode=pick('bilinear', 'nearest'), "
        "outside=pick('zeros', 'border', 'reflection'), corners=pick(False, True)",
        dtypes=["float32", "float64", "float16", "bfloat16"],
    ),
    functional(
        "grid_sample(x, grid, align_corners=False)",
        "x=real(n, c, 2, 3, w), grid=tensor('2 * U - 1', n, 2, 1, k, 3, repeats=True)",
        name="grid_sample/3d",
        dtypes=["float32", "float64", "float16", "bfloat16"],
    ),
    functional(
        "affine_grid(x, size, corners)",
        "x=real(n, 2, 3), size=[n, 1, h + 1, w + 1], corners=pick(False, True)",
        "truncates",
    ),
    operator(
        "roi_align",
        "x=real(1, c, 4, 4), boxes=tensor('U + np.array([0, 0, 2, 2])', k, 4, grad=False)",
        dtypes=["float32", "float64"],
    ),
]
