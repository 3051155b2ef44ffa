"""How Paddle spells casts and conversions."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("type_as from_numpy numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy"),
    **renamed(tensor="to_tensor"),
    **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding(aka="astype", lacks="copy")),
    "to/signed": Binding(aka="astype"),
    "tensor/dtype": Binding(aka="to_tensor"),
    "tensor/list": Binding("paddle.to_tensor(x.tolist(), dtype=x.dtype.name)", aka="to_tensor"),
    "tensor/tensors": Binding("paddle.to_tensor(list(x))", aka="to_tensor"),
    "dlpack": "paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x), copy=copy)",
    "save": Binding(
        "import io; file = io.BytesIO(); paddle.save(x, file, protocol=protocol); "
        "paddle.load(io.BytesIO(file.getvalue()))",
        lacks="zipped weights_only",
    ),
    "to_sparse": Binding("x.to_sparse_coo(x.ndim).to_dense()", aka="to_sparse_coo"),
    "to_sparse/hybrid": Binding("x.to_sparse_coo(sparse_dim).to_dense()", aka="to_sparse_coo"),
}
