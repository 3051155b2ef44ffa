"""How torch spells the Fourier transforms."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_ONE_AXIS = "fft ifft rfft irfft hfft ihfft"
_SEVERAL_AXES = "fft2 ifft2 rfft2 irfft2 hfft2 ihfft2 fftn ifftn rfftn irfftn"

TABLE: Table = {
    **dict.fromkeys(_ONE_AXIS.split(), Binding(keywords={"length": "n"})),
    **dict.fromkeys(_SEVERAL_AXES.split(), Binding(keywords={"lengths": "s"})),
    **usual("fftshift ifftshift"),
    "stft": Binding(defaults={"return_complex": None}),  # which it refuses for a real signal
}
