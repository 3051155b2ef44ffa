"""Special functions, and the rarer decompositions, transforms and layers."""

from typing import Unpack

from tensorcase.model.dtypes import FLOATS, INEXACT
from tensorcase.operators.families.shorthand import Details, function, functional, operator
from tensorcase.operators.specification import Specification

REAL, POSITIVE, UNIT = "x=real(*S)", "x=positive(*S)", "x=unit(*S)"
WITHIN_ONE, ABOVE_ONE = "x=tensor('2 * U - 1', *S, repeats=True)", "x=tensor('4 * U + 1', *S, repeats=True)"


def unary(
    callee: str, reference: str = "", arguments: str = REAL, traits: str = "", **details: Unpack[Details]
) -> Specification:
    """Specify a function of `x`. `reference` is NumPy's name for it, or an expression."""
    details["numpy"] = f"np.{reference}(x)" if reference.isidentifier() else reference or None
    return function(f"{callee}(x)", arguments, f"elementwise {traits}", **details)


SIDE = "side=min(n, 33)"
DOMINANT = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side}})', *B, side, side)"
DEFINITE = f"{SIDE}, x=tensor(f'U + np.swapaxes(U, -1, -2) + {{2 * side}} * np.eye({{side}})', *B, side, side)"
TRIANGULAR = f"{SIDE}, x=tensor(f'np.tril(U) + {{side}} * np.eye({{side}})', *B, side, side)"
TALL = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side + 2}}, {{side}})', *B, side + 2, side)"
RIGHT = "y=real(*B, side, k)"
SCALED = "beta=pick(1, 2, 0), alpha=pick(1, 3)"
VECTORS = "x=real(n), y=real(n)"
BATCHES = "y=real(b, m, k), z=real(b, k, n)"


def solver(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify a function that takes only floats and complex numbers, as a decomposition does."""
    details["dtypes"] = INEXACT
    return function(call, arguments, traits, **details)


BESSELS = "bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1"
BESSELS += " scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0 airy_ai"
POLYNOMIALS = [f"{shift}chebyshev_polynomial_{kind}" for shift in ("", "shifted_") for kind in "tuvw"]
POLYNOMIALS += ["hermite_polynomial_h", "hermite_polynomial_he", "laguerre_polynomial_l", "legendre_polynomial_p"]
SQUARE = DOMINANT.replace("*B, ", "")
SOLVED, INVERSE = "np.linalg.solve(x, y)", "np.linalg.inv(x)"
REFLECTORS = "side=min(n, 8), x=unit(side, side), tau=unit(side), y=real(side, k)"
IMAGE, VOLUME = "x=real(n, c, h + 2, w + 2)", "x=real(n, c, 4, 4, w + 3)"
FLAT = "x=real(m, n, grad=False)"

SPECIFICATIONS = [
    *(unary(f"special.{name}", arguments=POSITIVE, traits="own-gradient") for name in BESSELS.split()),
    *(function(f"special.{name}(x, 3)", WITHIN_ONE, "elementwise own-gradient") for name in POLYNOMIALS),
    unary("special.gammaln", arguments=POSITIVE),
    function("special.zeta(x, 2)", ABOVE_ONE, "elementwise own-gradient"),
    *(function(f"special.{name}(x, -1)", "x=real(*S1)", name=f"{name}/special") for name in ("softmax", "log_softmax")),
    functional("swish(x)", REAL, "elementwise", numpy="x / (1 + np.exp(-x))"),
    functional("swiglu(x, y)", "x=real(*S1), y=real(*S1)", numpy="x / (1 + np.exp(-x)) * y"),
    solver("linalg.inv_ex(x)[0]", DOMINANT, numpy=INVERSE),
    solver("linalg.solve_ex(x, y)[0]", f"{DOMINANT}, {RIGHT}", numpy=SOLVED),
    solver("linalg.cholesky_ex(x)[0]", DEFINITE, "own-gradient", numpy="np.linalg.cholesky(x)"),
    solver("linalg.lu_factor_ex(x)", DOMINANT),
    solver("linalg.lu(x)", DOMINANT, name="lu/factors"),
    operator("lu_solve/old", f"{DOMINANT}, {RIGHT}", numpy=SOLVED, dtypes=INEXACT),
    operator("lu_solve", f"{DOMINANT}, {RIGHT}", numpy=SOLVED, dtypes=INEXACT),
    operator("lu_unpack", DOMINANT, dtypes=INEXACT),
    *(solver(f"linalg.{name}(x)", DEFINITE, "own-gradient") for name in ("ldl_factor", "ldl_factor_ex")),
    operator("ldl_solve", f"{DEFINITE}, {RIGHT}", "own-gradient", numpy=SOLVED, dtypes=INEXACT),
    solver("triangular_solve(y, x, False)[0]", f"{TRIANGULAR}, {RIGHT}", numpy=SOLVED),
    solver("linalg.eig(x)[0].sum(-1)", DOMINANT, numpy="np.trace(x, 0, -2, -1)"),
    solver("svd(x)[1]", TALL, name="svd/old", numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.polar(x)", TALL, name="polar/matrix"),
    solver("linalg.matrix_sqrth(x)", DEFINITE, "own-gradient"),
    solver("linalg.tensorinv(x, 1)", SQUARE, numpy=INVERSE),
    solver("linalg.tensorsolve(x, y)", f"{SQUARE}, y=real(side)", numpy=SOLVED),
    solver("geqrf(x)", TALL, "own-gradient"),
    solver("ormqr(x, tau, y)", REFLECTORS),
    function("linalg.norm(x)", "x=real(*S1)", "compound", name="norm/linalg", numpy="np.linalg.norm(x.ravel())"),
    function("linalg.cross(x, y)", "x=real(n, 3), y=real(n, 3)", name="cross/linalg", numpy="np.cross(x, y)"),
    function("linalg.vander(x, N=3)", "x=real(n)", name="vander/linalg", numpy="np.vander(x, 3, True)"),
    function("chain_matmul(x, y, y)", f"{SIDE}, x=real(m, side), y=real(side, side)", numpy="x @ y @ y"),
    *(function(f"fft.{name}(x)", "x=real(*S2)") for name in ("hfftn", "ihfftn")),
    function("istft(x, 4, 2)", "x=real(b, 3, n + 2)", dtypes=INEXACT[4:]),
    function("histogram(x, 4, range=(-4, 4))", FLAT, "casts", name="histogram/edges"),
    function("histogram_bin_edges(x, 4)", FLAT, "casts"),
    function("histogramdd(x, [2, 2], range=[-4, 4, -4, 4])[0]", "x=real(m, 2, grad=False)", "casts"),
    function(
        "diff(x, 1, -1, y, y)", "x=real(*B, n), y=real(*B, 1)", name="diff/padded", numpy="np.diff(x, 1, -1, y, y)"
    ),
    function(
        "segment_reduce(x, 'sum', lengths=sizes)",
        "x=real(3, n), sizes=tensor('[1, 2] + 0 * U', 2, dtypes=['int64', 'int32'])",
    ),
    function("conv_tbc(x, weight, bias)", "x=real(m + 1, b, c), weight=real(2, c, k), bias=real(k)"),
    *(
        functional(f"{name}_with_indices(x, 2)", arguments, "selects", indices=[1])
        for rank, arguments in enumerate(("x=real(n, c, w + 2)", IMAGE, VOLUME), 1)
        for name in (f"max_pool{rank}d", f"adaptive_max_pool{rank}d")
    ),
    *(
        functional(
            f"fractional_max_pool{rank}d{indexed}(x, 2, 2, _random_samples=x.new_full([*x.shape[:2], {rank}], 0.5))",
            arguments,
            "selects",
            indices=[1],
        )
        for rank, arguments in ((2, IMAGE), (3, VOLUME))
        for indexed in ("", "_with_indices")
    ),
    functional("upsample(x, [7, 3])", IMAGE, "exact"),
    *(functional(f"upsample_{name}(x, [7, 3])", IMAGE, "truncates resamples") for name in ("nearest", "bilinear")),
    functional("zeropad2d(x, [1, 2, 0, 1])", IMAGE, "exact"),
    function("native_channel_shuffle(x, 2)", "x=real(n, 2 * c, h, w)", "exact own-gradient"),
    function("fake_quantize_per_tensor_affine(x, 0.3, 8, 0, 31)", REAL, "own-gradient", dtypes=FLOATS),
    function(
        "fake_quantize_per_channel_affine(x, scales, zeros, 0, 0, 31)",
        "x=real(m, n), scales=tensor('0.3 + 0 * U', m, dtypes=['float32']), zeros=tensor('8 * U', m, dtypes=['int32'])",
        "own-gradient",
        dtypes=FLOATS,
    ),
    operator("quantize_per_tensor", FLAT, "casts by-dtype eager"),
    functional("softmax_with_cross_entropy(x, y)", "x=real(n, c), y=index(n, 1, below=c)", dtypes=FLOATS),
    functional("npair_loss(x, y, z)", "x=real(n, k), y=real(n, k), z=index(n, below=2)", dtypes=FLOATS),
    functional(
        "hsigmoid_loss(x, y, 4, weight)",
        "x=unit(n, min(k, 8)), y=index(n, below=4), weight=real(3, min(k, 8))",
        dtypes=FLOATS,
    ),
    functional(
        "linear_cross_entropy(x, weight, y)", "x=real(n, k), weight=real(c, k), y=index(n, below=c)", dtypes=FLOATS
    ),
    functional("sequence_mask(x, 5)", "x=index(*S1, below=5)", dtypes=["float32"], numpy="np.arange(5) < x[..., None]"),
    function("shard_index(x, 8, 2, 0)", "x=index(n, 1, below=8)", dtypes=["float32"]),
]
