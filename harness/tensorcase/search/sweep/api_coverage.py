"""How much of a release's public API a sweep has called, and why it left out the rest."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tensorcase.model import names
from tensorcase.search.sweep.records import ApiCoverage, Coverage

NAMESPACES = ("linalg", "special", "fft", "signal", "sparse")  # whose functions are named with them
NO_ENTRY = "the catalogue has no entry for it"
REASONS = {
    "its answer is random, whatever it is given": r"randn?(_like)?|randperm|cauchy|exponential|geometric|log_normal"
    r"|normal|uniform|gumbel_softmax|standard_\w+|class_center_sample|top_p_sampling|.*_lowrank",
    "it works on quantized tensors": r"q_.*|qscheme|quantize.*",
    "it needs an accelerator": r"cuda|ipu|mtia|xpu|pin_memory|record_stream|(scaled|grouped)_\w*mm|.*semi_structured"
    r"|flash.*|moe_.*|sparse_attention|sparse\.(addmm|masked_matmul|mv)|margin_cross_entropy",
    "its answer is meant to depend on the layout, or on unwritten memory": r"as_strided_scatter|(sparse_)?resize.*"
    r"|.*empty_(strided|permuted)|dim_order",
    "it computes on no values": r"broadcast_shapes?|can_cast|promote_types|result_type|nelement|(dense|sparse)_dim|nnz"
    r"|rank|shape|.*data_ptr|as_subclass|boolean_dispatch|sdp_kernel|create_\w+|from_file|module_load|reconstruct_from",
    "it calls a Python function of the user's": r"apply|map",
}


def functions_called(spellings: Iterable[str]) -> set[str]:
    """Return the usual names of what is called: `linalg.inv` for `torch.linalg.inv(x)`, `add` for `x.add_(y)`."""
    paths = (path for each in spellings for path in names.paths_called(each) if len(path) > 1 and path[0] != "np")
    return {(f"{path[-2]}." if path[-2] in NAMESPACES else "") + path[-1].rstrip("_") for path in paths}


def measure(functions: Mapping[str, Sequence[str]], coverage: Mapping[str, Coverage]) -> ApiCoverage:
    """Compare a sweep's coverage with the public functions, each of which is given with all its names.

    A function is swept only if a check that calls it has run.
    """
    swept, refused, unreached = (
        {name for each in coverage.values() for name, state in each.functions.items() if state == wanted}
        for wanted in ("ran", "refused", "unreached")
    )

    def reason(name: str) -> str:
        if not refused.isdisjoint(functions[name]):
            return "every check was refused"
        if not unreached.isdisjoint(functions[name]):
            return "the budget ended"
        return next((why for why, pattern in REASONS.items() if re.fullmatch(pattern, name)), NO_ENTRY)

    left_out = {name: reason(name) for name in sorted(functions) if swept.isdisjoint(functions[name])}
    return ApiCoverage(len(functions), len(functions) - len(left_out), left_out)
