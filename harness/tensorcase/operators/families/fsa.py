"""Weighted finite-state acceptors: their scores, the algorithms that make new ones, and CTC.

An operand gives the score of each arc. Without `graphs`, the arcs make a chain with two between each pair of states,
which can be long. Where an algorithm does not promise the order of its arcs, their scores are compared sorted.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Graphs = Sequence[Sequence[Sequence[int]]]  # each arc's source, destination and label. -1 enters the final state
Rows = Sequence[Sequence[int]]

BRAID = [[0, 1, 3], [0, 2, 1], [0, 1, 1], [1, 3, 2], [1, 2, 1], [2, 3, 2], [2, 3, 1], [3, 4, -1]]
TWO_ENDS = [[0, 1, 2], [0, 2, 1], [1, 3, -1], [2, 3, -1]]
ONE_ARC = [[0, 1, -1]]
WITH_EPSILONS = [[0, 1, 0], [0, 2, 1], [1, 2, 0], [2, 3, -1]]
WITH_DEAD_STATES = [[0, 2, 1], [0, 3, 2], [0, 3, 1], [1, 3, 1], [3, 4, -1]]  # 1 is never reached, and 2 is never left
OUT_OF_ORDER = [[0, 3, 1], [0, 2, 2], [1, 4, -1], [2, 1, 1], [3, 2, 1], [3, 1, 2]]
WITH_LOOPS = [[0, 0, 0], [0, 1, 0], [0, 0, 1], [1, 2, 1], [1, 1, 0], [2, 3, -1]]
WITHOUT_EPSILONS = ([BRAID], [TWO_ENDS, ONE_ARC, BRAID])
CONNECTED = (*WITHOUT_EPSILONS, [WITH_EPSILONS])
SORTED = (*CONNECTED, [WITH_DEAD_STATES, BRAID])  # topologically


def untied_scores(n: int, graphs: Graphs | None) -> Declared:
    """Return a few scores whose sums are small and distinct, so that no rounding chooses a path."""
    count = sum(map(len, graphs)) if graphs else 2 * min(n, 17) + 1
    return tensor("8 * np.sqrt(U) - 5", count)


def any_scores(n: int, graphs: Graphs | None) -> Declared:
    """Return scores of any kind for a chain, whose paths tie only where its scores do."""
    return untied_scores(n, graphs) if graphs else real(2 * min(n, 4099) + 1)


Scores = Annotated[Array, any_scores]
UntiedScores = Annotated[Array, untied_scores]
Connected = Annotated[Graphs | None, one_of(*CONNECTED)]
Sorted = Annotated[Graphs | None, one_of(*SORTED)]
Cyclic = Annotated[Graphs | None, one_of(*CONNECTED, [WITH_LOOPS, OUT_OF_ORDER])]
Log = Annotated[bool, one_of(True, False)]  # the log semiring, or else the tropical one


def arcs_of(scores: Array, graphs: Graphs | None) -> tuple[Array, Array, Array]:
    """Return the arcs of all the graphs, with their states numbered through; and each one's start and final state."""
    last = len(scores) // 2
    chain = [[arc // 2, arc // 2 + 1, 2 - arc % 2] for arc in range(2 * last)]
    tables = [np.array(each) for each in graphs or [[*chain, [last, last + 1, -1]]]]
    finals = np.cumsum([each[:, 1].max() + 1 for each in tables]) - 1
    starts = np.append(0, finals[:-1] + 1)
    arcs = np.concatenate([each + np.array([start, start, 0]) for each, start in zip(tables, starts)])
    return arcs, starts, finals


def topological_order(arcs: Array, states: int) -> Array:
    """Return an order of an acyclic graph's arcs in which each follows all that enter its source."""
    depths = np.zeros(states, int)
    while (depths[arcs[:, 0]] >= depths[arcs[:, 1]]).any():
        for source, destination, _ in arcs:
            depths[destination] = max(depths[destination], depths[source] + 1)
    return np.argsort(depths[arcs[:, 0]])


def state_scores(scores: Array, graphs: Graphs | None, log: bool) -> tuple[Array, Array]:
    """Return the score of all the paths from the start to each state, and from each state to the end."""
    arcs, starts, finals = arcs_of(scores, graphs)
    plus = np.logaddexp if log else np.maximum
    forward, backward = np.full((2, finals[-1] + 1), -np.inf)
    forward[starts] = backward[finals] = 0
    order = topological_order(arcs, len(forward))
    for (source, destination, _), score in zip(arcs[order], scores[order]):
        forward[destination] = plus(forward[destination], forward[source] + score)
    for (source, destination, _), score in zip(arcs[order[::-1]], scores[order[::-1]]):
        backward[source] = plus(backward[source], score + backward[destination])
    return forward, backward


def with_free_arcs(scores: Array, count: int) -> Array:
    """Return the sorted scores of a graph that has gained so many arcs of score 0."""
    return np.sort(np.append(scores, np.zeros(count)))


@specify.syntax("selects casts")
def get_tot_scores(scores: Scores, double: bool, log: Log, graphs: Sorted = None) -> Array:
    _, _, finals = arcs_of(scores, graphs)
    return state_scores(scores, graphs, log)[0][finals]


@specify.syntax("selects casts")
def get_forward_scores(scores: Scores, double: bool, log: Log, graphs: Connected = None) -> Array:
    return state_scores(scores, graphs, log)[0]


@specify.syntax("selects casts")
def get_backward_scores(scores: Scores, double: bool, log: Log, graphs: Connected = None) -> Array:
    return state_scores(scores, graphs, log)[1]


# A posterior near 0 is the difference of two totals, and has their rounding.
@specify.syntax("selects casts", precision=1e-5)
def get_arc_post(scores: UntiedScores, double: bool, log: Log, graphs: Connected = None) -> Array:
    arcs, _, finals = arcs_of(scores, graphs)
    forward, backward = state_scores(scores, graphs, log)
    totals = forward[finals[np.searchsorted(finals, arcs[:, 0])]]
    return forward[arcs[:, 0]] + scores + backward[arcs[:, 1]] - totals


@specify.syntax("selects casts")
def arc_sort(scores: Scores, ret_arc_map: bool = False, graphs: Cyclic = None) -> Array | tuple[Array, Array]:
    sources, destinations, labels = arcs_of(scores, graphs)[0].T
    order = np.lexsort((destinations, labels, sources))
    return (scores[order], order) if ret_arc_map else scores[order]


@specify.syntax("selects casts")
def top_sort(
    scores: Scores, graphs: Annotated[Graphs | None, one_of([OUT_OF_ORDER], [BRAID, OUT_OF_ORDER])] = None
) -> tuple[Array, Array]:
    """The arcs' scores, and the total of each graph."""
    return np.sort(scores), get_tot_scores(scores, False, True, graphs)


@specify.syntax("selects casts")
def connect(scores: Scores, graphs: Sorted = None) -> tuple[Array, Array]:
    """The scores of the arcs that lie on a whole path, and the total of each graph."""
    arcs, _, _ = arcs_of(scores, graphs)
    forward, backward = state_scores(np.zeros(len(scores)), graphs, False)
    is_on_a_path = np.isfinite(forward[arcs[:, 0]] + backward[arcs[:, 1]])
    return np.sort(scores[is_on_a_path]), get_tot_scores(scores, False, True, graphs)


@specify.syntax("selects casts")
def add_epsilon_self_loops(scores: Scores, graphs: Cyclic = None) -> Array:
    _, starts, finals = arcs_of(scores, graphs)
    return with_free_arcs(scores, (finals - starts).sum())


@specify.syntax("selects casts")
def remove_epsilon_self_loops(scores: Scores, graphs: Cyclic = None) -> Array:
    sources, destinations, labels = arcs_of(scores, graphs)[0].T
    return np.sort(scores[(sources != destinations) | (labels != 0)])


@specify.syntax("selects casts")
def shortest_path(scores: UntiedScores, double: bool, graphs: Sorted = None) -> Array:
    """The scores along each graph's best path, which is the one with the highest total."""
    arcs, starts, finals = arcs_of(scores, graphs)
    onward = scores + state_scores(scores, graphs, False)[1][arcs[:, 1]]
    path = []
    for state, final in zip(starts, finals):
        while state != final:
            path.append(np.where(arcs[:, 0] == state, onward, -np.inf).argmax())
            state = arcs[path[-1], 1]
    return scores[path]


@specify.syntax("selects casts")
def union(scores: Scores, graphs: Connected = None) -> tuple[Array, Array]:
    """The arcs' scores and their total. A new start state has an arc to each graph's."""
    totals = get_tot_scores(scores, False, True, graphs)
    return with_free_arcs(scores, len(totals)), np.logaddexp.reduce(totals, keepdims=True)


@specify.syntax("selects casts")
def closure(
    scores: Scores, graphs: Annotated[Graphs | None, one_of([BRAID], [TWO_ENDS], [WITH_LOOPS])] = None
) -> Array:
    """The final arcs lead back to the start state, from which one new arc ends a path."""
    return with_free_arcs(scores, 1)


@specify.syntax("selects casts")
def intersect(
    scores: Scores,
    treat_epsilons_specially: bool = True,
    graphs: Annotated[Graphs | None, one_of(*WITHOUT_EPSILONS)] = None,
) -> Array:
    """The total of each graph's intersection with itself: of all the pairs of paths that have the same labels."""
    arcs, starts, finals = arcs_of(scores, graphs)
    leaving: list[list[Any]] = [[] for _ in range(finals[-1] + 1)]
    for (source, destination, label), score in zip(arcs, scores):
        leaving[source].append((destination, label, score))
    forward = [{state: 0.0} if state in starts else {} for state in range(len(leaving))]  # by one state, then the other
    for one, partners in enumerate(forward):
        for other, so_far in partners.items():
            pairs = [(left, right) for left in leaving[one] for right in leaving[other] if left[1] == right[1]]
            for (row, _, first), (column, _, second) in pairs:
                forward[row][column] = np.logaddexp(forward[row].get(column, -np.inf), so_far + first + second)
    return np.array([forward[final][final] for final in finals])


@specify.syntax("selects casts")
def prune_on_arc_post(
    scores: UntiedScores,
    threshold_prob: Annotated[float, one_of(1e-30, 0.01, 0.3)],
    double: bool,
    graphs: Connected = None,
) -> Array:
    return np.sort(scores[get_arc_post(scores, double, True, graphs) >= np.log(threshold_prob)])


def frames_shape(b: int, t: int, c: int, transcripts: Rows) -> list[int]:
    """Return the shape of a network's output that has the classes of each transcript, and the frames for it."""
    longest, highest = max(map(len, transcripts)), max(map(max, transcripts))
    return [min(b, 67), min(t, 515) + 2 * longest - 1, max(c, highest) + 1]


def segments_of(pick: Pick, x: Declared, transcripts: Rows) -> Rows | None:
    """Return each segment's row, first frame and duration. The longest comes first, and each fits any transcript."""
    way = pick("whole rows", "shorter rows", "later frames of the rows in reverse")
    if way == "whole rows":
        return None
    rows, frames, _ = x.shape
    durations = [max(frames - 1 - number, 2 * max(map(len, transcripts)) - 1) for number in range(min(rows, 4))]
    if way == "shorter rows":
        return [[number, 0, duration] for number, duration in enumerate(durations)]
    return [[rows - 1 - number, frames - duration, duration] for number, duration in enumerate(durations)]


Frames = Annotated[Array, lambda b, t, c, transcripts: real(*frames_shape(b, t, c, transcripts))]
Transcripts = Annotated[Rows, one_of([[1]], [[1, 1]], [[2, 1, 2], [3], [1, 2, 2]])]  # the segments take them in turn
Segments = Annotated[Rows | None, segments_of]
Beam = Annotated[float, one_of(1000.0, 60.0)]  # so wide that what it prunes adds nothing to a total


def ctc_total(frames: Array, transcript: Sequence[int], modified: bool, delay_penalty: float) -> Any:
    """Return the total score of a transcript's alignments. A `modified` one needs no blank between equal symbols.

    A symbol's first frame gains the penalty for each frame by which it comes before the middle one.
    """
    labels = np.zeros(2 * len(transcript) + 1, int)
    labels[1::2] = transcript
    may_skip = (labels != 0) & (modified | (labels != np.roll(labels, 2)))
    forward = np.where(np.arange(len(labels)) == 0, 0.0, -np.inf)
    for time, frame in enumerate(frames):
        padded = np.append([-np.inf, -np.inf], forward)
        entering = np.logaddexp(padded[1:-1], np.where(may_skip, padded[:-2], -np.inf))
        gain = (labels != 0) * delay_penalty * (len(frames) // 2 - time)
        forward = np.logaddexp(forward, entering + gain) + frame[labels]
    return np.logaddexp(forward[-1], forward[-2])


def ctc_totals(x: Array, transcripts: Rows, segments: Rows | None, modified: bool, delay_penalty: float = 0.0) -> Array:
    """Return the total score of each segment."""
    pieces = list(x) if segments is None else [x[row, first : first + duration] for row, first, duration in segments]
    in_turn = zip(pieces, list(transcripts) * len(pieces))
    return np.array([ctc_total(frames, transcript, modified, delay_penalty) for frames, transcript in in_turn])


@specify.syntax("casts", precision=1e-5)
def intersect_dense(
    x: Frames, transcripts: Transcripts, output_beam: Beam, segments: Segments = None, modified: bool = False
) -> Array:
    """The total of each segment's intersection with its transcript's CTC graph."""
    return ctc_totals(x, transcripts, segments, modified)


@specify.syntax("casts", precision=1e-5)
def intersect_dense_pruned(
    x: Annotated[
        Array,
        lambda b, t, c, transcripts: tensor("8 * U - 4", *frames_shape(b, min(t, 67), c, transcripts), repeats=True),
    ],
    transcripts: Transcripts,
    search_beam: Annotated[float, one_of(1000.0, 700.0)],
    output_beam: Beam,
    min_active_states: Annotated[int, one_of(1, 0, 30)],
    max_active_states: Annotated[int, one_of(1000, 100)],
    segments: Segments = None,
    modified: bool = False,
) -> Array:
    """The same. The scores are so small and so few that the search prunes no state."""
    return ctc_totals(x, transcripts, segments, modified)


@specify.syntax("casts", precision=1e-5)
def ctc_loss(
    x: Frames,
    transcripts: Transcripts,
    output_beam: Beam,
    segments: Segments = None,
    modified: bool = False,
    delay_penalty: Annotated[float, one_of(0.25)] = 0.0,
    reduction: Literal["sum", "none", "mean"] = "sum",
    use_double_scores: bool = True,
) -> Array:
    """The mean is that of each loss divided by its transcript's length."""
    losses = -ctc_totals(x, transcripts, segments, modified, delay_penalty)
    if reduction == "mean":
        return np.mean(losses / np.resize([len(each) for each in transcripts], len(losses)))
    return losses.sum() if reduction == "sum" else losses
