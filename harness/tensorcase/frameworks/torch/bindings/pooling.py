"""How torch spells pooling."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table


def _trims(module: str) -> dict[str, Convention]:
    """Return the convention of ceil mode, as this module's page states it."""
    words = "In ceil mode a window may go off-bounds, but one that would start in the right padding is ignored."
    return {"trims": Convention(True, words, f"https://pytorch.org/docs/stable/generated/torch.nn.{module}.html")}


def _of_rank(rank: int) -> Table:
    """Return the bindings for this many spatial axes."""
    symmetric = Binding(refuses={"padding": ["same", "valid", [0, 1] * rank]})
    return {
        f"avg_pool{rank}d": symmetric._replace(
            lacks="channels_last divisor_override" if rank == 1 else "channels_last",
            conventions=_trims(f"AvgPool{rank}d"),
        ),
        f"max_pool{rank}d": symmetric._replace(lacks="channels_last", conventions=_trims(f"MaxPool{rank}d")),
        f"adaptive_avg_pool{rank}d": Binding(lacks="channels_last"),
        f"adaptive_max_pool{rank}d": Binding(),
        f"max_unpool{rank}d": Binding(),
        f"lp_pool{rank}d": Binding(lacks="padding channels_last", conventions=_trims(f"LPPool{rank}d")),
    }


TABLE: Table = {**_of_rank(1), **_of_rank(2), **_of_rank(3)}
