"""Fourier transforms."""

from tensorcase.operators.families.shorthand import function

NORM = "norm=pick('backward', 'ortho', 'forward')"
ONE = f"x=real(*S1), dim=axis(S1), length=pick(None, 4, 7), {NORM}"
MANY = f"x=real(*S2), {NORM}"

SPECIFICATIONS = [
    *(
        function(f"fft.{name}(x, length, dim, norm)", ONE, numpy=f"np.fft.{name}(x, length, dim, norm)")
        for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    ),
    *(
        function(f"fft.{name}{rank}(x, norm=norm)", MANY, numpy=f"np.fft.{name}{rank}(x, norm=norm)")
        for name in ("fft", "ifft", "rfft", "irfft")
        for rank in "2n"
    ),
    *(function(f"fft.{name}(x, norm=norm)", MANY) for name in ("hfft2", "ihfft2")),
    *(
        function(f"fft.{name}(x)", "x=real(*S1)", "exact", numpy=f"np.fft.{name}(x)")
        for name in ("fftshift", "ifftshift")
    ),
    function("stft(x, 4, 2, window=window, return_complex=True)", "x=real(b, n + 6), window=unit(4)"),
    function("signal.frame(x, 2, hop)", "x=real(*B, n + 2), hop=pick(1, 2)", "exact"),
    function("signal.overlap_add(x, hop)", "x=real(*B, m + 1, n), hop=pick(1, 2)"),
]
