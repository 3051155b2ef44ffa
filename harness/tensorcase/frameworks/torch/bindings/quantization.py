"""How torch spells quantization."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("fake_quantize_per_tensor_affine fake_quantize_per_channel_affine"),
    "quantize_per_tensor": (
        "made = torch.quantize_per_tensor(x, scale, zero_point, getattr(torch, kind)); "
        "made.int_repr(), made.dequantize()"
    ),
}
