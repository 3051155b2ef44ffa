"""How Jittor spells solvers and decompositions."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

DOCS = "https://cg.cs.tsinghua.edu.cn/jittor/assets/docs/jittor.linalg.html"
SAME_BATCH = {"broadcasts": Convention(False, "Both operands have the same batch axes.", DOCS)}
ONLY_SQUARE = {"only_square": Convention(True, "It takes only square matrices.", DOCS)}

TABLE: Table = {
    **usual("inv det"),
    "slogdet": "jt.linalg.slogdet(x)[1]",
    "slogdet/sign": "jt.linalg.slogdet(x)[0]",
    "solve": Binding(lacks="left", conventions=SAME_BATCH),
    "cholesky": Binding(lacks="upper"),
    "cholesky/symmetrised": Binding("jt.linalg.cholesky(x + x.transpose(-1, -2))", lacks="upper"),
    "eigh": Binding("jt.linalg.eigh(x)[0]", lacks="UPLO"),
    "eigh/factors": Binding(
        "w, v = jt.linalg.eigh(x + x.transpose(-1, -2)); (v * w.unsqueeze(-2)) @ v.transpose(-1, -2)", lacks="UPLO"
    ),
    "qr": Binding(lacks="mode", conventions=ONLY_SQUARE),
    "qr/factors": Binding("q, r = jt.linalg.qr(x); q @ r, r.abs()", lacks="mode", conventions=ONLY_SQUARE),
    "svd": Binding("jt.linalg.svd(x)[1]", lacks="full_matrices"),
    "svd/factors": Binding(
        "u, s, vh = jt.linalg.svd(x); (u * s.unsqueeze(-2)) @ vh, (u * u).sum(-2), (vh * vh).sum(-1)",
        lacks="full_matrices",
    ),
    "pinv": Binding(lacks="atol rtol hermitian"),
}
