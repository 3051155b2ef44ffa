"""How Jittor spells scans."""

from __future__ import annotations

from ...bindings import Binding, Table

# Without an axis they take the last one, and flatten nothing.
TABLE: Table = dict.fromkeys(("cumsum", "cumprod"), Binding(refuses={"dim": [None]}, defaults={"dim": -1}))
