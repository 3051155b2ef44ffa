"""The built-in operators that k2 has, and the helpers with which their spellings make FSAs and ragged tensors."""

from __future__ import annotations

from ..bindings import Binding, Bindings, usual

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


def using(setup: str, spellings: dict[str, str]) -> dict[str, Binding]:
    """Return bindings for spellings that call the helper which `setup` defines."""
    return {name: Binding(spelling, setup=setup) for name, spelling in spellings.items()}


ON_A_LATTICE = {
    **{
        name: f"lattice(scores).{name}(use_double_scores=double, log_semiring=log)"
        for name in ("get_tot_scores", "get_forward_scores", "get_backward_scores", "get_arc_post")
    },
    **{
        name: f"k2.{name}(lattice(scores)).scores"
        for name in ("arc_sort", "top_sort", "connect", "add_epsilon_self_loops", "remove_epsilon_self_loops", "union")
    },
    "shortest_path": "k2.shortest_path(lattice(scores), False).scores",
    "closure": "k2.closure(lattice(scores)[0]).scores",
    "intersect": "k2.intersect(k2.arc_sort(lattice(scores)), k2.arc_sort(lattice(scores))).scores",
    "prune_on_arc_post": "k2.prune_on_arc_post(lattice(scores), 1e-30, False).scores",
}
ON_FRAMES = {
    "intersect_dense": "k2.intersect_dense(*dense(x), 1000.0).get_tot_scores(False, True)",
    "intersect_dense_pruned": (
        "k2.intersect_dense_pruned(*dense(x), 1000.0, 1000.0, 1, 1000).get_tot_scores(False, True)"
    ),
    "ctc_loss": "k2.ctc_loss(*dense(x), 1000.0, reduction='none')",
}
ON_ROWS = {
    "ragged_sum": "ragged(x).sum()",
    "ragged_logsumexp": "ragged(x).logsumexp()",
    "ragged_max": "ragged(x).max(-100)",
    "ragged_min": "ragged(x).min(100)",
    "ragged_argmax": "ragged(x).argmax(-100)",
    "ragged_normalize": "ragged(x).normalize(log).values",
    "ragged_pad": "ragged(x).pad('constant', 0)",
    "ragged_sort": "rows = ragged(x.clone()); rows.sort_(); rows.values",
    "ragged_unique": "ragged(x).unique()[0].values",
    "ragged_clone": "ragged(x).clone().values",
    "ragged_tolist": "np.array(sum(ragged(x).tolist(), []))",
    "ragged_cat": "k2.ragged.cat([ragged(x), ragged(y)], dim).values",
    "ragged_remove_values_leq": "ragged(x).remove_values_leq(0).values",
    "ragged_index": "ragged(x).index(i, 0)[0].values",
    "index_and_sum": "k2.ragged.index_and_sum(x, ragged(i))",
}

BINDINGS = Bindings(
    function="k2",
    tables={
        "fsa": {
            **using(LATTICE, ON_A_LATTICE),
            **using(DENSE, ON_FRAMES),
            **using(RAGGED, ON_ROWS),
            "create_ragged_tensor": "k2.RaggedTensor(x).values",
            **usual("""
                index_select index_add mutual_information_recursion joint_mutual_information_recursion
                get_rnnt_logprobs get_rnnt_logprobs_joint rnnt_loss_simple rnnt_loss_smoothed rnnt_loss
                rnnt_loss_pruned do_rnnt_pruning swoosh_l swoosh_r swoosh_l_forward swoosh_r_forward
            """),
        },
    },
)
