"""How torch spells casts and conversions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("from_numpy as_tensor tensor numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy"),
    **dict.fromkeys(("to/float", "to/half", "to/integer"), "x.to(getattr(torch, dtype), copy=copy)"),
    "to/signed": "x.to(getattr(torch, dtype))",
    "to/format": "x.to(getattr(torch, dtype), copy=copy, memory_format=getattr(torch, memory_format))",
    "type_as": Binding(forms={"to": "x.to(y)"}),
    "as_tensor/dtype": "torch.as_tensor(x, dtype=getattr(torch, dtype))",
    "tensor/dtype": "torch.tensor(x, dtype=getattr(torch, dtype))",
    "tensor/list": "torch.tensor(x.tolist(), dtype=getattr(torch, x.dtype.name))",
    "numpy/forced": Binding(keywords={"force": "force"}),
    # It takes `copy` only with an array, and not with a capsule.
    "dlpack": Binding("import torch.utils.dlpack as dlpack; dlpack.from_dlpack(dlpack.to_dlpack(x))", lacks="copy"),
    "save": (
        "import io; file = io.BytesIO(); "
        "torch.save(x, file, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped); "
        "torch.load(io.BytesIO(file.getvalue()), weights_only=weights_only)"
    ),
    "to_sparse": "x.to_sparse().to_dense()",
    "to_sparse/hybrid": "x.to_sparse(sparse_dim).to_dense()",
    "to_sparse/compressed": (
        "x.to_sparse(layout=getattr(torch, 'sparse_' + layout), blocksize=blocksize, dense_dim=dense_dim).to_dense()"
    ),
}
