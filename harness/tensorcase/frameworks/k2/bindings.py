"""The built-in operators that k2 has, and the helpers with which their spellings make FSAs and ragged tensors."""

from __future__ import annotations

from ..bindings import Binding, Bindings, Table, usual

LATTICE = '''def lattice(scores, graphs):
    """These graphs, or else a chain of states with two arcs between each pair, and one more to the final state."""
    last = len(scores) // 2
    chain = [[arc // 2, arc // 2 + 1, 2 - arc % 2] for arc in range(2 * last)] + [[last, last + 1, -1]]
    fsas = []
    for arcs in graphs or [chain]:
        lines = [f"{source} {destination} {label} 0" for source, destination, label in arcs]
        fsas.append(k2.Fsa.from_str("\\n".join([*lines, str(max(arc[1] for arc in arcs))])))
    fsas = k2.create_fsa_vec(fsas).to(scores.device)
    fsas.scores = scores
    return fsas'''

DENSE = '''def dense(x, transcripts, segments, modified):
    """The CTC graph of each segment's transcript, and the segments of a network's output."""
    if segments is None:
        segments = [[row, 0, x.shape[1]] for row in range(len(x))]
    graphs = k2.ctc_graph((transcripts * len(segments))[: len(segments)], modified)
    return k2.arc_sort(graphs).to(x.device), k2.DenseFsaVec(x, torch.tensor(segments, dtype=torch.int32))'''

RAGGED = '''def ragged(values, splits=None):
    """The rows between these splits, or else two rows, the second the longer."""
    splits = torch.tensor(splits or [0, len(values) // 3, len(values)], dtype=torch.int32, device=values.device)
    return k2.RaggedTensor(k2.ragged.create_ragged_shape2(splits, None, len(values)), values)'''

FSAS, ROWS = "lattice(scores, graphs)", "ragged(x, splits)"
FRAMES = "dense(x, transcripts, segments, modified)"
SORTED, TOTALS = "scores.sort()[0]", "get_tot_scores(False, True)"
PARTS = "rows.values, rows.shape.row_splits(1)"
STEPS = "symbols, termination_symbol, boundary=boundary, rnnt_type=rnnt_type"
ONE_STEP = "px.clamp(min=-1e4) if of_symbols else py"


def using(setup: str, spellings: dict[str, str]) -> dict[str, Binding]:
    """Return bindings for spellings that call the helper which `setup` defines."""
    return {name: Binding(spelling, setup=setup) for name, spelling in spellings.items()}


ON_A_LATTICE = {
    **{
        name: f"{FSAS}.{name}(use_double_scores=double, log_semiring=log)"
        for name in ("get_tot_scores", "get_forward_scores", "get_backward_scores", "get_arc_post")
    },
    **{name: f"k2.{name}({FSAS}).{SORTED}" for name in ("add_epsilon_self_loops", "remove_epsilon_self_loops")},
    **{name: f"made = k2.{name}({FSAS}); made.{SORTED}, made.{TOTALS}" for name in ("top_sort", "connect")},
    "arc_sort": (
        f"made = k2.arc_sort({FSAS}, ret_arc_map=ret_arc_map); "
        "(made[0].scores, made[1]) if ret_arc_map else made.scores"
    ),
    "shortest_path": f"k2.shortest_path({FSAS}, double).scores",
    "union": f"made = k2.union({FSAS}); made.{SORTED}, k2.create_fsa_vec([made]).{TOTALS}",
    "closure": f"k2.closure({FSAS}[0]).{SORTED}",
    "intersect": (
        f"fsas = k2.arc_sort({FSAS}); "
        "made = k2.intersect(fsas, fsas, treat_epsilons_specially=treat_epsilons_specially); "
        f"k2.top_sort(k2.connect(made)).{TOTALS}"
    ),
    "prune_on_arc_post": f"k2.prune_on_arc_post({FSAS}, threshold_prob, double).{SORTED}",
}
ON_FRAMES = {
    "intersect_dense": f"k2.intersect_dense(*{FRAMES}, output_beam).{TOTALS}",
    "intersect_dense_pruned": (
        f"k2.intersect_dense_pruned(*{FRAMES}, search_beam, output_beam, min_active_states, max_active_states).{TOTALS}"
    ),
    "ctc_loss": (
        f"graphs, frames = {FRAMES}; "
        "lengths = np.resize(list(map(len, transcripts)), graphs.shape[0]); "
        "k2.ctc_loss(graphs, frames, output_beam, delay_penalty=delay_penalty, reduction=reduction, "
        "use_double_scores=use_double_scores, target_lengths=torch.tensor(lengths, device=x.device))"
    ),
}
ON_ROWS = {
    **{f"ragged_{name}": f"{ROWS}.{name}(initial_value)" for name in ("sum", "logsumexp", "max", "min", "argmax")},
    "ragged_normalize": f"{ROWS}.normalize(log).values",
    "ragged_pad": f"{ROWS}.pad(mode, padding_value)",
    "ragged_sort": (
        "rows = ragged(x.clone(), splits); order = rows.sort_(descending, need_new2old_indexes); "
        "(rows.values, order) if need_new2old_indexes else rows.values"
    ),
    "ragged_unique": (
        f"rows, repeats, _ = {ROWS}.unique(need_num_repeats); values = rows.values.sort()[0]; "
        "(values, repeats.values.sort()[0]) if need_num_repeats else values"
    ),
    "ragged_clone": f"{ROWS}.clone().values",
    "ragged_tolist": f"np.array(sum({ROWS}.tolist(), []))",
    "ragged_cat": f"rows = k2.ragged.cat([ragged(x), ragged(y)], dim); {PARTS}",
    "ragged_remove_values_leq": f"rows = {ROWS}.remove_values_leq(cutoff); {PARTS}",
    "ragged_index": f"rows = {ROWS}.index(i, 0)[0]; {PARTS}",
    "index_and_sum": "k2.ragged.index_and_sum(x, ragged(i, splits))",
}

TABLES: dict[str, Table] = {
    "fsa": {**using(LATTICE, ON_A_LATTICE), **using(DENSE, ON_FRAMES)},
    "ragged": {
        **using(RAGGED, ON_ROWS),
        **usual("index_select"),
        "index_add": "k2.index_add(i, y, x)",
        "create_ragged_tensor": "k2.RaggedTensor(x).values",
    },
    "transducers": {
        **usual("""
            mutual_information_recursion rnnt_loss_simple rnnt_loss_smoothed rnnt_loss rnnt_loss_pruned do_rnnt_pruning
            swoosh_l swoosh_r swoosh_l_forward swoosh_r_forward
        """),
        "joint_mutual_information_recursion": "k2.joint_mutual_information_recursion([px], [py], boundary=boundary)",
        "get_rnnt_logprobs": f"px, py = k2.get_rnnt_logprobs(lm, am, {STEPS}); {ONE_STEP}",
        "get_rnnt_logprobs_joint": f"px, py = k2.get_rnnt_logprobs_joint(logits, {STEPS}); {ONE_STEP}",
    },
}

BINDINGS = Bindings(function="k2", tables=TABLES)
