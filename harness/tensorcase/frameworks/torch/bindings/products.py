"""How torch spells products, distances and covariances."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual


def _accumulating(name: str) -> Binding:
    """Return the binding of a function that adds a scaled product to a scaled input."""
    words = "If beta is 0 the input is ignored, so its NaN and infinities do not reach the result."
    link = f"https://pytorch.org/docs/stable/generated/torch.{name.partition('/')[0]}.html"
    return Binding(conventions={"skips_input": Convention(True, words, link)})


TABLE: Table = {
    **usual("""
        matmul/vector matmul/row mm bmm mv dot vdot vecdot inner outer kron cross tensordot einsum einsum/one
        einsum/three linear bilinear cdist pdist renorm
    """),
    **{
        name: _accumulating(name)
        for name in ("addmm", "addmm/fractions", "addmv", "addr", "baddbmm", "baddbmm/fractions", "addbmm")
    },
    "matmul": Binding(lacks="transpose_x transpose_y"),
    "trace": Binding(lacks="offset axis1 axis2"),
    "multi_dot": "torch.linalg.multi_dot([x, y, z])",
    **dict.fromkeys(("cov", "corrcoef"), Binding(lacks="rowvar")),
    "vander": Binding(keywords={"columns": "N"}),
}
