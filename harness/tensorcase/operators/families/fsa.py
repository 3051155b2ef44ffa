"""k2: the scores of FSAs, ragged tensors, and RNN-T losses."""

from typing import Any

from tensorcase.operators.specification import Operator, operator

LATTICE = '''def lattice(scores):
    """A chain of states with two arcs between each pair, and one more to the final state."""
    last = len(scores) // 2
    arcs = [f"{arc // 2} {arc // 2 + 1} {2 - arc % 2} 0" for arc in range(2 * last)]
    text = "\\n".join([*arcs, f"{last} {last + 1} -1 0", str(last + 1)])
    fsas = k2.create_fsa_vec([k2.Fsa.from_str(text)]).to(scores.device)
    fsas.scores = scores
    return fsas'''

DENSE = """def dense(x):
    segments = torch.tensor([[row, 0, x.shape[1]] for row in range(len(x))], dtype=torch.int32)
    graphs = k2.arc_sort(k2.ctc_graph([[1]] * len(x))).to(x.device)
    return graphs, k2.DenseFsaVec(x, segments)"""

RAGGED = '''def ragged(values):
    """Two rows, the second the longer."""
    splits = torch.tensor([0, len(values) // 3, len(values)], dtype=torch.int32, device=values.device)
    return k2.RaggedTensor(k2.ragged.create_ragged_shape2(splits, None, len(values)), values)'''

SCORES = "scores=real(2 * n + 1)"
SEMIRING = f"{SCORES}, double=pick(False, True), log=pick(True, False)"
FRAMES = "x=real(b, t + 1, c + 1)"
VALUES = "x=real(n + 2)"
INDEX = "tensor(f'np.floor(U * {{{}}})', k, dtypes=['int32', 'int64'], repeats=True)"
SYMBOLS = "symbols=tensor(f'np.floor(U * {c}) + 1', b, s, dtypes=['int64', 'int32'], repeats=True)"
BOUNDARY = "boundary=tensor(f'0 * U + np.array([0, 0, {s}, {frames}])', b, 4, dtypes=['int64', 'int32'])"
LENGTHS = "s=min(length, 33), frames=t + s"
SIMPLE = f"{LENGTHS}, lm=real(b, s + 1, c + 1), am=real(b, frames, c + 1), {SYMBOLS}, {BOUNDARY}"
JOINT = f"{LENGTHS}, logits=real(b, frames, s + 1, c + 1), {SYMBOLS}, {BOUNDARY}"
RANGES = "ranges=tensor(f'0 * U + np.arange({s + 1})', b, frames, s + 1, dtypes=['int64', 'int32'])"


def in_k2(name: str, arguments: str, spelling: str, traits: str = "", **more: Any) -> Operator:
    helpers = {"lattice(": LATTICE, "dense(x": DENSE, "ragged(": RAGGED}
    setup = "\n\n\n".join(source for call, source in helpers.items() if call in spelling)
    return operator(name, arguments, traits, k2=spelling, setup=setup, **more)


def transform(name: str, spelling: str = "") -> Operator:
    """An algorithm that carries the scores over to a new FSA."""
    return in_k2(name, SCORES, f"{spelling or f'k2.{name}(lattice(scores))'}.scores", "selects casts")


OPERATORS = [
    *(
        in_k2(name, SEMIRING, f"lattice(scores).{name}(use_double_scores=double, log_semiring=log)", "selects casts")
        for name in ("get_tot_scores", "get_forward_scores", "get_backward_scores", "get_arc_post")
    ),
    *map(transform, ("arc_sort", "top_sort", "connect", "add_epsilon_self_loops", "remove_epsilon_self_loops")),
    transform("shortest_path", "k2.shortest_path(lattice(scores), False)"),
    transform("union"),
    transform("closure", "k2.closure(lattice(scores)[0])"),
    transform("intersect", "k2.intersect(k2.arc_sort(lattice(scores)), k2.arc_sort(lattice(scores)))"),
    transform("prune_on_arc_post", "k2.prune_on_arc_post(lattice(scores), 1e-30, False)"),
    in_k2(
        "intersect_dense",
        FRAMES,
        "k2.intersect_dense(*dense(x), 1000.0).get_tot_scores(False, True)",
        "casts",
        precision=1e-5,
    ),
    in_k2(
        "intersect_dense_pruned",
        FRAMES,
        "k2.intersect_dense_pruned(*dense(x), 1000.0, 1000.0, 1, 1000).get_tot_scores(False, True)",
        "casts",
        precision=1e-5,
    ),
    in_k2("ctc_loss", FRAMES, "k2.ctc_loss(*dense(x), 1000.0, reduction='none')", "casts", precision=1e-5),
    in_k2(
        "index_select",
        f"x=real(n + 1, *B[:1]), i={INDEX.format('n + 1')}",
        "k2.index_select(x, i)",
        "exact",
        numpy="x[i]",
    ),
    in_k2(
        "index_add",
        f"x=real(n + 1), i={INDEX.format('n + 1')}, y=real(k, grad=False)",
        "k2.index_add(i, y, x)",
        "assigns",
    ),
    # A ragged operation has a gradient only where its documentation says so.
    in_k2("ragged_sum", VALUES, "ragged(x).sum()"),
    in_k2("ragged_logsumexp", VALUES, "ragged(x).logsumexp()"),
    in_k2("ragged_max", VALUES, "ragged(x).max(-100)", "selects own-gradient"),
    in_k2("ragged_min", VALUES, "ragged(x).min(100)", "selects own-gradient"),
    in_k2("ragged_argmax", VALUES, "ragged(x).argmax(-100)", "selects", indices=[0]),
    in_k2("ragged_normalize", "x=positive(n + 2), log=pick(True, False)", "ragged(x).normalize(log).values"),
    in_k2("ragged_pad", VALUES, "ragged(x).pad('constant', 0)", "exact own-gradient"),
    in_k2("ragged_sort", VALUES, "rows = ragged(x.clone()); rows.sort_(); rows.values", "selects own-gradient"),
    in_k2("ragged_unique", VALUES, "ragged(x).unique()[0].values", dtypes=["int32", "int64"]),
    in_k2("ragged_clone", VALUES, "ragged(x).clone().values", "exact own-gradient", numpy="np.array(x)"),
    in_k2("ragged_tolist", VALUES, "np.array(sum(ragged(x).tolist(), []))", "exact", numpy="np.array(x)"),
    in_k2(
        "ragged_cat",
        f"{VALUES}, y=real(k), dim=pick(0, 1)",
        "k2.ragged.cat([ragged(x), ragged(y)], dim).values",
        "exact own-gradient",
    ),
    in_k2(
        "ragged_remove_values_leq", VALUES, "ragged(x).remove_values_leq(0).values", "own-gradient", numpy="x[x > 0]"
    ),
    in_k2("ragged_index", f"{VALUES}, i={INDEX.format('2')}", "ragged(x).index(i, 0)[0].values", "exact own-gradient"),
    in_k2("index_and_sum", f"x=real(n + 1), i={INDEX.format('n + 1')}", "k2.ragged.index_and_sum(x, ragged(i))"),
    in_k2("create_ragged_tensor", "x=real(*S2)", "k2.RaggedTensor(x).values", "exact own-gradient", numpy="x.ravel()"),
    in_k2(
        "mutual_information_recursion",
        f"{LENGTHS}, px=real(b, s, frames + 1), py=real(b, s + 1, frames), {BOUNDARY}",
        "k2.mutual_information_recursion(px, py, boundary)",
    ),
    in_k2(
        "joint_mutual_information_recursion",
        f"{LENGTHS}, px=real(b, s, frames + 1), py=real(b, s + 1, frames), {BOUNDARY}",
        "k2.joint_mutual_information_recursion([px], [py], boundary)",
    ),
    in_k2("get_rnnt_logprobs", SIMPLE, "k2.get_rnnt_logprobs(lm, am, symbols, 0, boundary=boundary)[1]", "compound"),
    in_k2(
        "get_rnnt_logprobs_joint",
        JOINT,
        "k2.get_rnnt_logprobs_joint(logits, symbols, 0, boundary=boundary)[1]",
        "compound",
    ),
    in_k2(
        "rnnt_loss_simple",
        SIMPLE,
        "k2.rnnt_loss_simple(lm, am, symbols, 0, boundary=boundary, reduction='none')",
        "compound",
    ),
    in_k2(
        "rnnt_loss_smoothed",
        SIMPLE,
        "k2.rnnt_loss_smoothed(lm, am, symbols, 0, boundary=boundary, reduction='none')",
        "compound",
    ),
    in_k2("rnnt_loss", JOINT, "k2.rnnt_loss(logits, symbols, 0, boundary=boundary, reduction='none')", "compound"),
    in_k2(
        "rnnt_loss_pruned",
        f"{JOINT}, {RANGES}",
        "k2.rnnt_loss_pruned(logits, symbols, ranges, 0, boundary=boundary, reduction='none')",
        "compound",
    ),
    in_k2(
        "do_rnnt_pruning",
        f"{LENGTHS}, am=real(b, frames, c), lm=real(b, s + 1, c), {RANGES}",
        "k2.do_rnnt_pruning(am, lm, ranges)",
        "exact",
    ),
    # Backward keeps the derivative in 8 bits, rounded at random.
    *(in_k2(name, "x=real(*S1)", f"k2.{name}(x)", "elementwise", precision=0.05) for name in ("swoosh_l", "swoosh_r")),
    *(
        in_k2(f"{name}_forward", "x=real(*S1)", f"k2.{name}_forward(x)", "elementwise own-gradient")
        for name in ("swoosh_l", "swoosh_r")
    ),
]
