"""How Paddle spells its modules."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("Linear GroupNorm LayerNorm PReLU GRU LSTM TransformerEncoderLayer"),
    **renamed(Conv1d="Conv1D", Conv2d="Conv2D", Conv3d="Conv3D", ConvTranspose2d="Conv2DTranspose"),
    **renamed(BatchNorm1d="BatchNorm1D", BatchNorm2d="BatchNorm2D", InstanceNorm2d="InstanceNorm2D"),
    **renamed(RNN="SimpleRNN", MultiheadAttention="MultiHeadAttention"),
}
