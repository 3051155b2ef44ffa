"""Finite-state automata and their scores, ragged tensors, and RNN-T losses."""

from tensorcase.operators.families.shorthand import function, operator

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
LATTICES = f"{LENGTHS}, px=real(b, s, frames + 1), py=real(b, s + 1, frames), {BOUNDARY}"
# The algorithms that carry the scores over to a new FSA.
TRANSFORMS = (
    "arc_sort top_sort connect add_epsilon_self_loops remove_epsilon_self_loops shortest_path union closure intersect "
    "prune_on_arc_post"
)

SPECIFICATIONS = [
    *(
        operator(name, SEMIRING, "selects casts")
        for name in ("get_tot_scores", "get_forward_scores", "get_backward_scores", "get_arc_post")
    ),
    *(operator(name, SCORES, "selects casts") for name in TRANSFORMS.split()),
    *(
        operator(name, FRAMES, "casts", precision=1e-5)
        for name in ("intersect_dense", "intersect_dense_pruned", "ctc_loss")
    ),
    function("index_select(x, i)", f"x=real(n + 1, *B[:1]), i={INDEX.format('n + 1')}", "exact", numpy="x[i]"),
    function("index_add(i, y, x)", f"x=real(n + 1), i={INDEX.format('n + 1')}, y=real(k, grad=False)", "assigns"),
    # A ragged operation has a gradient only where its documentation says so.
    operator("ragged_sum", VALUES),
    operator("ragged_logsumexp", VALUES),
    operator("ragged_max", VALUES, "selects own-gradient"),
    operator("ragged_min", VALUES, "selects own-gradient"),
    operator("ragged_argmax", VALUES, "selects", indices=[0]),
    operator("ragged_normalize", "x=positive(n + 2), log=pick(True, False)"),
    operator("ragged_pad", VALUES, "exact own-gradient"),
    operator("ragged_sort", VALUES, "selects own-gradient"),
    operator("ragged_unique", VALUES, dtypes=["int32", "int64"]),
    operator("ragged_clone", VALUES, "exact own-gradient", numpy="np.array(x)"),
    operator("ragged_tolist", VALUES, "exact", numpy="np.array(x)"),
    operator("ragged_cat", f"{VALUES}, y=real(k), dim=pick(0, 1)", "exact own-gradient"),
    operator("ragged_remove_values_leq", VALUES, "own-gradient", numpy="x[x > 0]"),
    operator("ragged_index", f"{VALUES}, i={INDEX.format('2')}", "exact own-gradient"),
    operator("index_and_sum", f"x=real(n + 1), i={INDEX.format('n + 1')}"),
    operator("create_ragged_tensor", "x=real(*S2)", "exact own-gradient", numpy="x.ravel()"),
    function("mutual_information_recursion(px, py, boundary)", LATTICES),
    function("joint_mutual_information_recursion([px], [py], boundary)", LATTICES),
    function("get_rnnt_logprobs(lm, am, symbols, 0, boundary=boundary)[1]", SIMPLE, "compound"),
    function("get_rnnt_logprobs_joint(logits, symbols, 0, boundary=boundary)[1]", JOINT, "compound"),
    function("rnnt_loss_simple(lm, am, symbols, 0, boundary=boundary, reduction='none')", SIMPLE, "compound"),
    function("rnnt_loss_smoothed(lm, am, symbols, 0, boundary=boundary, reduction='none')", SIMPLE, "compound"),
    function("rnnt_loss(logits, symbols, 0, boundary=boundary, reduction='none')", JOINT, "compound"),
    function(
        "rnnt_loss_pruned(logits, symbols, ranges, 0, boundary=boundary, reduction='none')",
        f"{JOINT}, {RANGES}",
        "compound",
    ),
    function(
        "do_rnnt_pruning(am, lm, ranges)", f"{LENGTHS}, am=real(b, frames, c), lm=real(b, s + 1, c), {RANGES}", "exact"
    ),
    # Backward keeps the derivative in 8 bits, rounded at random.
    *(function(f"swoosh_{side}(x)", "x=real(*S1)", "elementwise", precision=0.05) for side in "lr"),
    *(function(f"swoosh_{side}_forward(x)", "x=real(*S1)", "elementwise own-gradient") for side in "lr"),
]
