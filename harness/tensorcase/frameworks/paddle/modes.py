"""How Paddle runs a call in each mode."""

from __future__ import annotations

from ..mode_support import ModeSupport, WrappedCall, double_backward

HELPERS = {
    "gradients_of": '''def gradients_of(result, inputs):
    """Of half the result's squared length."""
    parts = [each for each in (result if isinstance(result, (tuple, list)) else [result]) if not each.stop_gradient]
    return paddle.grad(parts, inputs, parts, create_graph=True, allow_unused=True)''',
}
VARIABLES = "static"  # that the lines below bind


def _static(call: WrappedCall) -> list[str]:
    """Return the lines for to_static. Without `full_graph`, what it cannot translate would run eagerly."""
    return ["static = paddle.jit.to_static(call, full_graph=True)", f"result = static({call.each()})"]


def _amp(call: WrappedCall) -> list[str]:
    return [f'with paddle.amp.auto_cast(level="{call.variant or "O1"}"):\n    result = {call}']


MODES = {
    "static": ModeSupport(
        _static,
        "not paddle.__version__.startswith('2.5.')",  # which has no full_graph
        stated="static.concrete_program.outputs{}",
        reasons=[r"\n\s+\w+(?:Error|Exception): (.+)"],
    ),
    "double-backward": ModeSupport(double_backward, variants=["one-asked"]),
    # On the CPU it warns, and casts nothing.
    "autocast": ModeSupport(_amp, variants=["O2"], on_cpu=False),
}
