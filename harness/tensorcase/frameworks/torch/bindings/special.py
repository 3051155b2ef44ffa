"""How torch spells the special functions and the rarer operators."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1
        scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0 airy_ai chebyshev_polynomial_t
        chebyshev_polynomial_u chebyshev_polynomial_v chebyshev_polynomial_w shifted_chebyshev_polynomial_t
        shifted_chebyshev_polynomial_u shifted_chebyshev_polynomial_v shifted_chebyshev_polynomial_w
        hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p gammaln zeta
        softmax/special log_softmax/special inv_ex solve_ex cholesky_ex lu_factor_ex lu/factors ldl_factor
        ldl_factor_ex triangular_solve eig svd/old polar/matrix matrix_sqrth tensorinv tensorsolve geqrf ormqr
        norm/linalg cross/linalg vander/linalg chain_matmul hfftn ihfftn istft histogram/edges histogramdd
        diff/padded segment_reduce conv_tbc max_pool1d_with_indices adaptive_max_pool1d_with_indices
        max_pool2d_with_indices adaptive_max_pool2d_with_indices max_pool3d_with_indices
        adaptive_max_pool3d_with_indices fractional_max_pool2d fractional_max_pool2d_with_indices
        fractional_max_pool3d fractional_max_pool3d_with_indices upsample upsample_nearest upsample_bilinear
        native_channel_shuffle fake_quantize_per_tensor_affine fake_quantize_per_channel_affine linear_cross_entropy
    """),
    "lu_solve/old": "torch.lu_solve(y, *torch.lu(x))",
    "lu_solve": "torch.linalg.lu_solve(*torch.linalg.lu_factor(x), y)",
    "lu_unpack": "torch.lu_unpack(*torch.linalg.lu_factor(x))",
    "ldl_solve": "torch.linalg.ldl_solve(*torch.linalg.ldl_factor(x), y)",
    "quantize_per_tensor": (
        "made = torch.quantize_per_tensor(x, 0.3, 16, torch.quint8); made.int_repr(), made.dequantize()"
    ),
}
