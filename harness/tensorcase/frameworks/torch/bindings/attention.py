"""How torch spells attention and recurrent cells."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **dict.fromkeys(("scaled_dot_product_attention", "scaled_dot_product_attention/bias"), Binding(lacks="training")),
    **usual("rnn_tanh_cell rnn_relu_cell gru_cell"),
    "lstm_cell": "torch.lstm_cell(x, (state, cell), weight, recurrent, b_ih=b_ih, b_hh=b_hh)",
}
