"""Fourier transforms."""

from tensorcase.operators.families.spelling import TWO, function

NORM = "norm=pick('backward', 'ortho', 'forward')"
ONE = f"x=real(*S1), dim=axis(S1), length=pick(None, 4, 7), {NORM}"
MANY = f"x=real(*S2), {NORM}"

OPERATORS = [
    *(
        function(f"fft.{name}(x, length, dim, norm)", TWO, ONE, numpy=f"np.fft.{name}(x, length, dim, norm)")
        for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    ),
    *(
        function(f"fft.{name}{rank}(x, norm=norm)", TWO, MANY, numpy=f"np.fft.{name}{rank}(x, norm=norm)")
        for name in ("fft", "ifft", "rfft", "irfft")
        for rank in "2n"
    ),
    *(function(f"fft.{name}(x, norm=norm)", TWO, MANY) for name in ("hfft2", "ihfft2")),
    *(
        function(f"fft.{name}(x)", TWO, "x=real(*S1)", "exact", numpy=f"np.fft.{name}(x)")
        for name in ("fftshift", "ifftshift")
    ),
    function(
        "stft(x, 4, 2, window=window, return_complex=True)",
        "torch",
        "x=real(b, n + 6), window=unit(4)",
        paddle="paddle.signal.stft(x, 4, 2, window=window)",
    ),
    function("signal.frame(x, 2, hop)", "paddle", "x=real(*B, n + 2), hop=pick(1, 2)", "exact"),
    function("signal.overlap_add(x, hop)", "paddle", "x=real(*B, m + 1, n), hop=pick(1, 2)"),
]
