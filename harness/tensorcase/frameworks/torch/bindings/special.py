"""How torch spells the special functions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_DTYPE = Binding(keywords={"dtype": "dtype=dtype and getattr(torch, dtype)"})

TABLE: Table = {
    **usual("""
        bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1
        scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0 airy_ai chebyshev_polynomial_t
        chebyshev_polynomial_u chebyshev_polynomial_v chebyshev_polynomial_w shifted_chebyshev_polynomial_t
        shifted_chebyshev_polynomial_u shifted_chebyshev_polynomial_v shifted_chebyshev_polynomial_w
        hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p gammaln zeta
    """),
    **dict.fromkeys(("softmax/special", "log_softmax/special"), _DTYPE),
}
