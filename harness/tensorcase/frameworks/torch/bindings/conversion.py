"""How torch spells casts and conversions."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        type_as from_numpy as_tensor tensor numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy
    """),
    **dict.fromkeys(("to/float", "to/half", "to/integer"), "x.to(getattr(torch, dtype))"),
    "tensor/list": "torch.tensor(x.tolist(), dtype=getattr(torch, x.dtype.name))",
    "dlpack": "import torch.utils.dlpack as dlpack; dlpack.from_dlpack(dlpack.to_dlpack(x))",
    "save": "import io; file = io.BytesIO(); torch.save(x, file); torch.load(io.BytesIO(file.getvalue()))",
    "to_sparse": "x.to_sparse().to_dense()",
}
