"""How torch runs a call in each mode."""

from __future__ import annotations

from ..mode_support import ModeSupport, WrappedCall, double_backward

HELPERS = {
    "exported": """def exported(function, *examples):
    class Model(torch.nn.Module):
        def forward(self, *tensors):
            return function(*tensors)

    return torch.export.export(Model(), examples)""",
    "batch_of": '''def batch_of(first, second):
    """As torch.stack, but each keeps its strides."""
    span = 1 + sum((size - 1) * stride for size, stride in zip(first.shape, first.stride()))
    if not first.numel() or first.is_contiguous():
        return torch.stack([first, second])
    storage = torch.cat([each.as_strided((span,), (1,)) for each in (first, second)])
    return storage.as_strided((2, *first.shape), (span, *first.stride()))''',
    "stacked": """def stacked(rows):
    if isinstance(rows[0], (tuple, list)):
        return [torch.stack(parts) for parts in zip(*rows)]
    return torch.stack(rows)""",
    "tangent_of": """def tangent_of(result):
    if isinstance(result, (tuple, list)):
        return [tangent_of(each) for each in result]
    return torch.autograd.forward_ad.unpack_dual(result).tangent""",
    "gradients_of": '''def gradients_of(result, inputs):
    """Of half the result's squared length."""
    parts = [each for each in (result if isinstance(result, (tuple, list)) else [result]) if each.requires_grad]
    return torch.autograd.grad(parts, inputs, parts, create_graph=True, allow_unused=True)''',
}
VARIABLES = r"compiled|program|fake_mode|row|\w+_(batch|dual)"  # that the lines below bind
PACKED = "{}.clone(memory_format=torch.contiguous_format)"
DYNAMO_REASONS = (r"\): got \w+\(['\"](.{8,}?)(?:\\n|['\"]\)\n)", r"^backend=\S+ raised:\n(.+)")


def _compiled(call: WrappedCall, backend: str = "") -> list[str]:
    """Return the lines for torch.compile.

    With `fullgraph` nothing falls back to eager. The reset makes it forget the shapes of earlier checks.
    """
    dynamic = ", dynamic=True" if call.variant == "dynamic" else ""
    options = f"fullgraph=True{dynamic}{backend}"
    lines = ["torch._dynamo.reset()", f"compiled = torch.compile(call, {options})"]
    if call.variant == "after-contiguous":
        lines.append(f"compiled({call.each(PACKED)})")
    return [*lines, f"result = compiled({call.each()})"]


def _exported(call: WrappedCall) -> list[str]:
    is_packed = call.variant == "after-contiguous"
    program = f"exported(call, {call.each(PACKED if is_packed else '{}')})"
    if call.variant == "decomposed":
        program += ".run_decompositions()"
    return [f"program = {program}", f"result = program.module()({call.each()})"]


def _faked(call: WrappedCall) -> list[str]:
    fakes = call.each("fake_mode.from_tensor({})")
    return [f"with torch._subclasses.FakeTensorMode() as fake_mode:\n    result = call({fakes})"]


def _batches(call: WrappedCall) -> list[str]:
    """Return the lines that stack each paired operand with its second values."""
    form = "{0}_batch = torch.stack([{0}, {1}], -1)" if call.variant == "last" else "{0}_batch = batch_of({0}, {1})"
    return [form.format(each, second) for each, second in call.paired.items()]


def _vmapped(call: WrappedCall) -> list[str]:
    axis = -1 if call.variant == "last" else 0
    axes = tuple(axis if each in call.paired else None for each in call.arguments)
    mapped = f"torch.vmap(call, {axes})" if call.variant else "torch.vmap(call)"
    given = call.each_paired("{}_batch")
    return [*_batches(call), f"result = {mapped}({given})"]


def _looped(call: WrappedCall) -> list[str]:
    """Return the loop over a batch that vmap must agree with."""
    row = "{}_batch[..., row]" if call.variant == "last" else "{}_batch[row]"
    given = call.each_paired(row)
    return [*_batches(call), f"result = stacked([call({given}) for row in range(2)])"]


def _forward_ad(call: WrappedCall) -> list[str]:
    dual = "torch.autograd.forward_ad.make_dual({}, {})"
    lines = [f"{each}_dual = {dual.format(each, second)}" for each, second in call.paired.items()]
    given = call.each_paired("{}_dual")
    return [
        "\n    ".join(["with torch.autograd.forward_ad.dual_level():", *lines, f"result = tangent_of(call({given}))"])
    ]


def _autocast(call: WrappedCall) -> list[str]:
    return [f'with torch.autocast("{call.device}", torch.bfloat16):\n    result = {call}']


COMPILE = ModeSupport(
    _compiled,
    "hasattr(torch, 'compiler')",  # torch 2.0 has compile, but not for the Python that it is given
    ["after-contiguous", "written", "dynamic"],
    "import torch._dynamo",
    warms=True,
    fell_back="^Unsupported: ",  # a graph break
    reasons=DYNAMO_REASONS,
)
MODES = {
    "compile": COMPILE,
    # All of Inductor's decompositions, but no code is generated.
    "decomposed": COMPILE._replace(lines=lambda call: _compiled(call, ', backend="aot_eager_decomp_partition"')),
    "export": ModeSupport(
        _exported,
        "hasattr(torch, 'export')",
        ["after-contiguous", "decomposed"],
        warms=True,
        reasons=DYNAMO_REASONS,
    ),
    "fake": ModeSupport(_faked, "hasattr(torch, 'compile')", settings="import torch._subclasses", warms=True),
    "vmap": ModeSupport(
        _vmapped,
        "hasattr(torch, 'func')",
        ["first", "others", "last"],
        "import torch; torch._C._functorch._set_vmap_fallback_enabled(False)",  # which is the very loop
        fell_back="vmap fallback|Batching rule not implemented",
    ),
    "loop": ModeSupport(_looped),
    "jvp": ModeSupport(_forward_ad, "hasattr(torch.autograd, 'forward_ad') and hasattr(torch, 'autocast')"),
    "double-backward": ModeSupport(double_backward, variants=["one-asked"]),
    "autocast": ModeSupport(_autocast, "hasattr(torch, 'autocast')"),
}
