"""Special functions, and the rarer decompositions, transforms and layers."""

from tensorcase.model.dtypes import FLOATS, INEXACT
from tensorcase.operators.families.linalg import DEFINITE, DOMINANT, RIGHT, SIDE, TALL, TRIANGULAR, solver
from tensorcase.operators.families.losses import PROBABILITIES, WEIGHTS, loss
from tensorcase.operators.families.spelling import TWO, function, functional
from tensorcase.operators.families.unary import ABOVE_ONE, POSITIVE, REAL, WITHIN_ONE, unary
from tensorcase.operators.specification import operator

BESSELS = "bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1"
BESSELS += " scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0 airy_ai"
POLYNOMIALS = [f"{shift}chebyshev_polynomial_{kind}" for shift in ("", "shifted_") for kind in "tuvw"]
POLYNOMIALS += ["hermite_polynomial_h", "hermite_polynomial_he", "laguerre_polynomial_l", "legendre_polynomial_p"]
SQUARE = DOMINANT.replace("*B, ", "")
SOLVED, INVERSE = "np.linalg.solve(x, y)", "np.linalg.inv(x)"
REFLECTORS = "side=min(n, 8), x=unit(side, side), tau=unit(side), y=real(side, k)"
IMAGE, VOLUME = "x=real(n, c, h + 2, w + 2)", "x=real(n, c, 4, 4, w + 3)"
ROWS = "x=real(n, k), y=real(n, k), z=real(n, k)"
FLAT = "x=real(m, n, grad=False)"

OPERATORS = [
    *(unary(f"special.{name}", "torch", arguments=POSITIVE, traits="own-gradient") for name in BESSELS.split()),
    *(function(f"special.{name}(x, 3)", "torch", WITHIN_ONE, "elementwise own-gradient") for name in POLYNOMIALS),
    unary("special.gammaln", "torch", arguments=POSITIVE, paddle="paddle.gammaln(x)"),
    function("special.zeta(x, 2)", "torch", ABOVE_ONE, "elementwise own-gradient"),
    *(
        function(f"special.{name}(x, -1)", "torch", "x=real(*S1)", name=f"{name}/special")
        for name in ("softmax", "log_softmax")
    ),
    functional("swish(x)", "paddle", REAL, "elementwise", numpy="x / (1 + np.exp(-x))"),
    functional("swiglu(x, y)", "paddle", "x=real(*S1), y=real(*S1)", numpy="x / (1 + np.exp(-x)) * y"),
    solver("linalg.inv_ex(x)[0]", "torch", DOMINANT, numpy=INVERSE),
    solver("linalg.solve_ex(x, y)[0]", "torch", f"{DOMINANT}, {RIGHT}", numpy=SOLVED),
    solver("linalg.cholesky_ex(x)[0]", "torch", DEFINITE, "own-gradient", numpy="np.linalg.cholesky(x)"),
    solver("linalg.lu_factor_ex(x)", "torch", DOMINANT),
    solver("linalg.lu(x)", "torch", DOMINANT, name="lu/factors"),
    solver("lu_solve(y, *torch.lu(x))", "torch", f"{DOMINANT}, {RIGHT}", name="lu_solve/old", numpy=SOLVED),
    solver(
        "linalg.lu_solve(*torch.linalg.lu_factor(x), y)",
        "torch",
        f"{DOMINANT}, {RIGHT}",
        paddle="paddle.linalg.lu_solve(y, *paddle.linalg.lu(x))",
        numpy=SOLVED,
    ),
    solver(
        "lu_unpack(*torch.linalg.lu_factor(x))",
        "torch",
        DOMINANT,
        paddle="paddle.linalg.lu_unpack(*paddle.linalg.lu(x))",
    ),
    *(solver(f"linalg.{name}(x)", "torch", DEFINITE, "own-gradient") for name in ("ldl_factor", "ldl_factor_ex")),
    solver(
        "linalg.ldl_solve(*torch.linalg.ldl_factor(x), y)",
        "torch",
        f"{DEFINITE}, {RIGHT}",
        "own-gradient",
        numpy=SOLVED,
    ),
    solver("triangular_solve(y, x, False)[0]", "torch", f"{TRIANGULAR}, {RIGHT}", numpy=SOLVED),
    solver("linalg.eig(x)[0].sum(-1)", TWO, DOMINANT, numpy="np.trace(x, 0, -2, -1)"),
    solver("svd(x)[1]", "torch", TALL, name="svd/old", numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.polar(x)", "torch", TALL, name="polar/matrix"),
    solver("linalg.matrix_sqrth(x)", "torch", DEFINITE, "own-gradient"),
    solver("linalg.tensorinv(x, 1)", "torch", SQUARE, numpy=INVERSE),
    solver("linalg.tensorsolve(x, y)", "torch", f"{SQUARE}, y=real(side)", numpy=SOLVED),
    solver("geqrf(x)", "torch", TALL, "own-gradient"),
    solver("ormqr(x, tau, y)", "torch", REFLECTORS, paddle="paddle.linalg.ormqr(x, tau, y)"),
    function(
        "linalg.norm(x)", "torch", "x=real(*S1)", "compound", name="norm/linalg", numpy="np.linalg.norm(x.ravel())"
    ),
    function("linalg.cross(x, y)", "torch", "x=real(n, 3), y=real(n, 3)", name="cross/linalg", numpy="np.cross(x, y)"),
    function("linalg.vander(x, N=3)", "torch", "x=real(n)", name="vander/linalg", numpy="np.vander(x, 3, True)"),
    function("chain_matmul(x, y, y)", "torch", f"{SIDE}, x=real(m, side), y=real(side, side)", numpy="x @ y @ y"),
    *(function(f"fft.{name}(x)", TWO, "x=real(*S2)") for name in ("hfftn", "ihfftn")),
    function(
        "istft(x, 4, 2)", "torch", "x=real(b, 3, n + 2)", paddle="paddle.signal.istft(x, 4, 2)", dtypes=INEXACT[4:]
    ),
    function("histogram(x, 4, range=(-4, 4))", "torch", FLAT, "casts", name="histogram/edges"),
    function("histogram_bin_edges(x, 4)", "paddle", FLAT, "casts"),
    function(
        "histogramdd(x, [2, 2], range=[-4, 4, -4, 4])[0]",
        "torch",
        "x=real(m, 2, grad=False)",
        "casts",
        paddle="paddle.histogramdd(x, [2, 2], [-4, 4, -4, 4])[0]",
    ),
    function(
        "diff(x, 1, -1, y, y)", TWO, "x=real(*B, n), y=real(*B, 1)", name="diff/padded", numpy="np.diff(x, 1, -1, y, y)"
    ),
    function(
        "segment_reduce(x, 'sum', lengths=sizes)",
        "torch",
        "x=real(3, n), sizes=tensor('[1, 2] + 0 * U', 2, dtypes=['int64', 'int32'])",
    ),
    function("conv_tbc(x, weight, bias)", "torch", "x=real(m + 1, b, c), weight=real(2, c, k), bias=real(k)"),
    functional("lp_pool3d(x, 2.0, 2)", "torch", VOLUME, "truncates compound"),
    *(
        functional(f"{name}_with_indices(x, 2)", "torch", arguments, "selects", indices=[1])
        for rank, arguments in enumerate(("x=real(n, c, w + 2)", IMAGE, VOLUME), 1)
        for name in (f"max_pool{rank}d", f"adaptive_max_pool{rank}d")
    ),
    *(
        functional(
            f"fractional_max_pool{rank}d{indexed}(x, 2, 2, _random_samples=x.new_full([*x.shape[:2], {rank}], 0.5))",
            "torch",
            arguments,
            "selects",
            indices=[1],
            paddle=None if indexed else f"F.fractional_max_pool{rank}d(x, 2, random_u=0.5)",
        )
        for rank, arguments in ((2, IMAGE), (3, VOLUME))
        for indexed in ("", "_with_indices")
    ),
    functional("upsample(x, [7, 3])", TWO, IMAGE, "exact"),
    *(
        functional(f"upsample_{name}(x, [7, 3])", "torch", IMAGE, "truncates resamples")
        for name in ("nearest", "bilinear")
    ),
    functional("zeropad2d(x, [1, 2, 0, 1])", "paddle", IMAGE, "exact"),
    functional(
        "affine_grid(x, size, False)",
        TWO,
        "x=real(n, 3, 4), size=[n, 1, 2, h + 1, w + 1]",
        "truncates",
        name="affine_grid/3d",
    ),
    function("native_channel_shuffle(x, 2)", "torch", "x=real(n, 2 * c, h, w)", "exact own-gradient"),
    function("fake_quantize_per_tensor_affine(x, 0.3, 8, 0, 31)", "torch", REAL, "own-gradient", dtypes=FLOATS),
    function(
        "fake_quantize_per_channel_affine(x, scales, zeros, 0, 0, 31)",
        "torch",
        "x=real(m, n), scales=tensor('0.3 + 0 * U', m, dtypes=['float32']), zeros=tensor('8 * U', m, dtypes=['int32'])",
        "own-gradient",
        dtypes=FLOATS,
    ),
    operator(
        "quantize_per_tensor",
        FLAT,
        "casts by-dtype eager",
        torch="made = torch.quantize_per_tensor(x, 0.3, 16, torch.quint8); made.int_repr(), made.dequantize()",
    ),
    loss("triplet_margin_with_distance_loss(x, y, z)", TWO, ROWS),
    loss(
        "multi_margin_loss(x, y, weight=weight)",
        TWO,
        f"x=real(n, c), y=index(n, below=c), {WEIGHTS}",
        name="multi_margin_loss/weighted",
    ),
    loss(
        "binary_cross_entropy_with_logits(x, y, weight, pos_weight=weight)",
        TWO,
        f"x=real(*S1), {PROBABILITIES}, weight=unit(S1[-1], grad=False)",
        name="binary_cross_entropy_with_logits/weighted",
    ),
    loss(
        "multi_label_margin_loss(x, y)", "paddle", "x=real(n, c), y=tensor('np.argsort(U) - 1', n, c, dtypes=['int64'])"
    ),
    functional("softmax_with_cross_entropy(x, y)", "paddle", "x=real(n, c), y=index(n, 1, below=c)", dtypes=FLOATS),
    functional("npair_loss(x, y, z)", "paddle", "x=real(n, k), y=real(n, k), z=index(n, below=2)", dtypes=FLOATS),
    functional(
        "hsigmoid_loss(x, y, 4, weight)",
        "paddle",
        "x=unit(n, min(k, 8)), y=index(n, below=4), weight=real(3, min(k, 8))",
        dtypes=FLOATS,
    ),
    functional(
        "linear_cross_entropy(x, weight, y)",
        "torch",
        "x=real(n, k), weight=real(c, k), y=index(n, below=c)",
        dtypes=FLOATS,
    ),
    functional(
        "sequence_mask(x, 5)",
        "paddle",
        "x=index(*S1, below=5)",
        dtypes=["float32"],
        numpy="np.arange(5) < x[..., None]",
    ),
    function("shard_index(x, 8, 2, 0)", "paddle", "x=index(n, 1, below=8)", dtypes=["float32"]),
]
