"""The sizes at which a call is tried. The real ones cost too much, and not all can change on their own."""

import math
from collections.abc import Iterator, Sequence

from tensorcase.search.builder import Sizes
from tensorcase.search.calls import NamedCall

CAPS = (4104, 520, 136, 72, 40, 24, 16, 8)
PERIOD = 8  # a size keeps its remainder, on which a kernel's last window or last vector depends
CHECKED = 1 << 15  # elements of the largest tensor in a check
VERIFIED = 1 << 20  # and when an alarm is raised, or no smaller call is accepted
MOST_TRIES = 8


def candidates(call: NamedCall, elements: int) -> Iterator[Sizes]:
    """Return the sizes to try, for tensors of about this many elements.

    All the large sizes are cut first, then all but one, and then each alone.
    """
    large = sorted((size for size in call.sizes if size > CAPS[-1]), reverse=True)
    groups = [large, *([size for size in large if size != kept] for kept in large), *([size] for size in large), []]
    found: list[Sizes] = []
    for group in groups:
        options = [
            {size: _cut(size, cap) if size in group else size for size in call.sizes} for cap in (math.inf, *CAPS)
        ]
        sizes = next((each for each in options if _largest(call, each) <= elements), options[-1])
        if sizes not in found and _largest(call, sizes) <= 2 * VERIFIED:
            found.append(sizes)
    return iter(sorted(found, key=lambda each: _largest(call, each) > elements)[:MOST_TRIES])


def real(call: NamedCall) -> Sizes | None:
    """Return the call's own sizes, unless it is too large to be shrunk from them."""
    sizes = {size: size for size in call.sizes}
    return sizes if _largest(call, sizes) <= 2 * VERIFIED else None


def _cut(size: int, cap: float) -> int:
    """Return the largest size up to the cap that has the same remainder."""
    period = PERIOD if cap > PERIOD else PERIOD // 2
    return size if size <= cap else int(cap) - (int(cap) - size) % period


def _largest(call: NamedCall, sizes: Sizes) -> int:
    """Return the number of elements in the call's largest operand or result, at these sizes."""
    shapes: list[Sequence[int]] = [each.shape for each in call.operands.values()]
    shapes += [each.shape for each in call.record.results]
    return max(math.prod(sizes.get(size, size) for size in shape) for shape in shapes or [()])
