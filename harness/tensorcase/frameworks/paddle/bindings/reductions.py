"""How Paddle spells reductions."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

PAGE = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/{}_en.html"

TABLE: Table = {
    **usual("""
        sum nansum mean nanmean prod prod/whole all any count_nonzero logsumexp max min amax amin argmax argmin var
        vector_norm norm dist allclose
    """),
    **renamed(equal="equal_all"),
    "std": Binding(lacks="correction"),
}
