"""How Jittor spells products."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("matmul/vector matmul/row outer einsum einsum/one einsum/three linear"),
    "matmul": Binding(lacks="transpose_x transpose_y"),
    "bmm": "nn.bmm(x, y)",
    "kron": "nn.kron(x, y)",
    "cross": Binding(defaults={"dim": -1}, refuses={"dim": [None]}),
    "tensordot": "nn.tensordot(x, y, dims=dims)",
    **dict.fromkeys(("baddbmm", "baddbmm/fractions"), "nn.baddbmm(x, y, z, beta=beta, alpha=alpha)"),
    "bilinear": "nn.bilinear(x, y, weight, bias)",  # its bias has no default
}
