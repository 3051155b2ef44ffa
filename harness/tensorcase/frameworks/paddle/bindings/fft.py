"""How Paddle spells the Fourier transforms."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_ONE_AXIS = "fft ifft rfft irfft hfft ihfft"
_SEVERAL_AXES = "fft2 ifft2 rfft2 irfft2 hfft2 ihfft2 fftn ifftn rfftn irfftn"

TABLE: Table = {
    **dict.fromkeys(_ONE_AXIS.split(), Binding(keywords={"length": "n"})),
    **dict.fromkeys(
        _SEVERAL_AXES.split(),
        Binding(keywords={"lengths": "s", "dim": "axes"}, refuses={"lengths": [[-1, 5]]}),  # a length must be positive
    ),
    **dict.fromkeys(("fftshift", "ifftshift"), Binding(keywords={"dim": "axes"})),
    **usual("frame overlap_add"),
    "stft": Binding(
        "paddle.signal.stft(x, n_fft, hop_length=hop_length, win_length=win_length, window=window, center=center, "
        "pad_mode=pad_mode, normalized=normalized, onesided=onesided)",
        lacks="return_complex",
        refuses={"pad_mode": ["replicate", "circular"]},
    ),
}
