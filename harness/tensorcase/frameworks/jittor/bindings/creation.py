"""How Jittor spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("new_zeros new_ones new_full multinomial uniform"),
    **dict.fromkeys(("zeros", "ones", "full", "randint"), Binding(keywords={"x": "dtype=x.dtype"})),
    "empty": Binding("jt.empty(size, dtype=x.dtype).fill_(1)", lacks="memory_format"),
    "new_empty": "x.new_empty(size).fill_(1)",
    "eye": "jt.init.eye(rows if columns is None else (rows, columns), dtype=x.dtype)",
    **dict.fromkeys(("arange", "arange/fractions"), "jt.arange(start, end, step, dtype=x.dtype)"),
    "linspace/float32": "jt.linspace(start, end, steps).cast(x.dtype)",  # it takes no dtype
    "bernoulli": Binding(lacks="p"),
    "normal": "jt.normal(x, 0.0 if std is None else std, dtype=x.dtype)",
    "normal/size": "jt.normal(mean, 0.0, size, dtype=x.dtype)",
    "randint_like": Binding(lacks="memory_format"),
    "dropout2d": Binding(keywords={"training": "is_train"}, defaults={"training": False}, lacks="channels_last"),
}
