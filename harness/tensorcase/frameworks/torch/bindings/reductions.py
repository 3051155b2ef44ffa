"""How torch spells reductions."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

PAGE = "https://pytorch.org/docs/stable/generated/torch.{}.html"
ONE_AXIS = Binding(refuses={"dim": [[0], [0, -1], [-1, -2], [0, 1, 2]]})  # it takes no list of axes
NEEDS_AN_AXIS = Binding(refuses={"dim": [None]})


def with_indices(name: str) -> Binding:
    """Return the binding of a reduction that selects one element along one axis, and says which."""
    convention = Convention(True, "Along an axis, it returns the indices with the values.", PAGE.format(name))
    return ONE_AXIS._replace(conventions={"with_indices": convention})


TABLE: Table = {
    **usual("""
        sum nansum mean nanmean prod/whole all any amax amin max/pair min/pair aminmax var std var_mean std_mean
        vector_norm norm dist equal allclose
    """),
    "prod": ONE_AXIS,
    "count_nonzero": Binding(lacks="keepdim"),
    "logsumexp": NEEDS_AN_AXIS,
    **dict.fromkeys(("argmax", "argmin"), Binding(lacks="dtype")),
    **{name: with_indices(name) for name in ("max", "min")},
}
