"""How Paddle spells the rarer Fourier transforms."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    **dict.fromkeys(("hfftn", "ihfftn"), Binding(keywords={"dim": "axes"}, refuses={"s": [[-1, 5]]})),
    "istft": (
        "paddle.signal.istft(x, n_fft, hop_length=hop_length, win_length=win_length, window=window, center=center, "
        "normalized=normalized, onesided=onesided, length=length, return_complex=return_complex)"
    ),
}
