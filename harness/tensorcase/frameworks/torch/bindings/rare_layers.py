"""How torch spells the rarer layers."""

from __future__ import annotations

from ...bindings import Binding, Table, usual
from . import pooling


def _with_indices(rank: int) -> Binding:
    """Return a binding with the conventions of the usual max pooling."""
    plain = pooling.TABLE[f"max_pool{rank}d"]
    assert isinstance(plain, Binding)
    return Binding(conventions=plain.conventions)


def _fractional(rank: int) -> Binding:
    """Return a binding of fractional pooling. It takes a random number for each plane and axis."""
    samples = f"_random_samples=x.new_full([*x.shape[:2], {rank}], random_u)"
    return Binding(keywords={"random_u": samples}, refuses={"kernel_size": [None]})


TABLE: Table = {
    **usual("""
        conv_tbc native_channel_shuffle adaptive_max_pool1d_with_indices adaptive_max_pool2d_with_indices
        adaptive_max_pool3d_with_indices upsample_nearest upsample_bilinear
    """),
    **{f"max_pool{rank}d_with_indices": _with_indices(rank) for rank in (1, 2, 3)},
    **{f"fractional_max_pool{rank}d{suffix}": _fractional(rank) for rank in (2, 3) for suffix in ("", "_with_indices")},
    "upsample": Binding(
        keywords={"mode": "mode"},
        lacks="align_mode channels_last",
        refuses={"mode": ["nearest-exact", "inter-area"]},
    ),
}
