"""How Paddle spells the special functions and the rarer operators."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        swish swiglu eig hfftn ihfftn histogram_bin_edges diff/padded upsample zeropad2d softmax_with_cross_entropy
        npair_loss hsigmoid_loss sequence_mask shard_index
    """),
    "gammaln": "paddle.gammaln(x)",
    "lu_solve": "paddle.linalg.lu_solve(y, *paddle.linalg.lu(x))",
    "lu_unpack": "paddle.linalg.lu_unpack(*paddle.linalg.lu(x))",
    "ormqr": "paddle.linalg.ormqr(x, tau, y)",
    "istft": "paddle.signal.istft(x, 4, 2)",
    "histogramdd": "paddle.histogramdd(x, [2, 2], [-4, 4, -4, 4])[0]",
    "fractional_max_pool2d": "F.fractional_max_pool2d(x, 2, random_u=0.5)",
    "fractional_max_pool3d": "F.fractional_max_pool3d(x, 2, random_u=0.5)",
}
