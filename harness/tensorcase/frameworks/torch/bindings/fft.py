"""How torch spells the Fourier transforms."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    fft ifft rfft irfft hfft ihfft fft2 fftn ifft2 ifftn rfft2 rfftn irfft2 irfftn hfft2 ihfft2 fftshift ifftshift
    stft
""")
