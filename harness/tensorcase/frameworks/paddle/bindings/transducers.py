"""How Paddle spells the RNN-T loss."""

from __future__ import annotations

from ...bindings import Binding, Table

LENGTHS = '''def lengths(logits, boundary):
    """The number of frames in each row, and the number of symbols."""
    rows, frames, positions, _ = logits.shape
    if boundary is None:
        return paddle.full([rows], frames, "int32"), paddle.full([rows], positions - 1, "int32")
    return boundary[:, 3].astype("int32"), boundary[:, 2].astype("int32")'''

TABLE: Table = {
    # It takes log-probabilities. FastEmit, which is on by default, changes the gradient by design.
    "rnnt_loss": Binding(
        "frames, counts = lengths(logits, boundary); "
        "normalised = logits - paddle.logsumexp(logits, -1, keepdim=True); "
        "F.rnnt_loss(normalised, symbols.astype('int32'), frames, counts, termination_symbol, "
        "fastemit_lambda=0.0, reduction=reduction)",
        setup=LENGTHS,
        lacks="rnnt_type delay_penalty",
    ),
}
