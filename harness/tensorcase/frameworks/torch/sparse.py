"""A sparse tensor of torch, as the dense tensors that it is made of."""

from __future__ import annotations

from typing import Any

# The methods that give the indices of each compressed layout.
COMPRESSED = {
    "csr": ("crow_indices", "col_indices"),
    "bsr": ("crow_indices", "col_indices"),
    "csc": ("ccol_indices", "row_indices"),
    "bsc": ("ccol_indices", "row_indices"),
}


def parts(tensor: Any) -> tuple[str, list[Any]] | None:
    """Return the source that makes a sparse tensor, with {} for each of its parts, and those. None for another."""
    layout = str(tensor.layout).partition("torch.sparse_")[2]
    if layout == "coo":
        coalesced = ".coalesce()" if tensor.is_coalesced() else ""
        maker = f"torch.sparse_coo_tensor({{}}, {{}}, {tuple(tensor.shape)}){coalesced}"
        return maker, [tensor._indices(), tensor._values().detach()]
    if layout in COMPRESSED:
        indices = [getattr(tensor, name)() for name in COMPRESSED[layout]]
        return f"torch.sparse_{layout}_tensor({{}}, {{}}, {{}}, {tuple(tensor.shape)})", [
            *indices,
            tensor.detach().values(),
        ]
    return None
