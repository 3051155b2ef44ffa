"""How Paddle spells products, distances and covariances."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn/functional/{}_en.html"
INPUTS_FIRST = Convention(True, "The weight has the shape (in_features, out_features).", DOCS.format("linear"))
BIAS_IS_ROW = Convention(True, "The bias has the shape (1, out_features).", DOCS.format("bilinear"))

TABLE: Table = {
    **usual("""
        matmul matmul/vector matmul/row mm bmm mv dot dot/rows vecdot inner outer kron cross einsum einsum/one
        einsum/three trace addmm addmm/fractions baddbmm baddbmm/fractions cdist renorm
    """),
    "tensordot": Binding(keywords={"dims": "axes"}),
    "multi_dot": "paddle.linalg.multi_dot([x, y, z])",
    "linear": Binding(conventions={"inputs_first": INPUTS_FIRST}),
    "bilinear": Binding(conventions={"bias_is_row": BIAS_IS_ROW}),
    "pdist": "paddle.pdist(x, p=p)",
    "cov": Binding(
        "paddle.linalg.cov(x, rowvar=rowvar, ddof=bool(correction), fweights=fweights, aweights=aweights)",
        refuses={"correction": [2]},  # its `ddof` is a flag
    ),
    "corrcoef": "paddle.linalg.corrcoef(x, rowvar=rowvar)",
    "vander": Binding(keywords={"columns": "n"}),
}
