"""How Paddle spells casts and conversions."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy"),
    **renamed(tensor="to_tensor"),
    **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding("x.astype(dtype)", aka="astype")),
    "tensor/list": Binding("paddle.to_tensor(x.tolist(), dtype=x.dtype.name)", aka="to_tensor"),
    "tensor/tensors": Binding("paddle.to_tensor(list(x))", aka="to_tensor"),
    "dlpack": "paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x))",
    "save": "import io; file = io.BytesIO(); paddle.save(x, file); paddle.load(io.BytesIO(file.getvalue()))",
    "to_sparse": Binding("x.to_sparse_coo(x.ndim).to_dense()", aka="to_sparse_coo"),
}
