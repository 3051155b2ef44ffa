"""How torch spells its modules."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("Linear Conv1d Conv2d Conv3d ConvTranspose2d BatchNorm1d BatchNorm2d GroupNorm LayerNorm RMSNorm PReLU"),
    **{name: f"torch.nn.{name}(width, 3, batch_first=True)" for name in ("RNN", "GRU", "LSTM")},
    "InstanceNorm2d": "torch.nn.InstanceNorm2d(width, affine=True, track_running_stats=True)",
    "MultiheadAttention": "torch.nn.MultiheadAttention(width, 2 - width % 2, batch_first=True)",
    "TransformerEncoderLayer": (
        "torch.nn.TransformerEncoderLayer(width, 2 - width % 2, 4, 0.0, 'gelu', batch_first=True)"
    ),
}
