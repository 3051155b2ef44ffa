from __future__ import annotations

from ..ways import Call, Way, second, twice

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
PACKED = "{}.clone(memory_format=torch.contiguous_format)"
DYNAMO_REASONS = (r"\): got \w+\(['\"](.{8,}?)(?:\\n|['\"]\)\n)", r"^backend=\S+ raised:\n(.+)")


def _compiled(call: Call, backend: str = "") -> list[str]:
    """With `fullgraph` nothing falls back to eager. The reset makes it forget the shapes of earlier checks."""
    options = "fullgraph=True" + (", dynamic=True" if call.variant == "dynamic" else "") + backend
    lines = ["torch._dynamo.reset()", f"compiled = torch.compile(call, {options})"]
    if call.variant == "after-contiguous":
        lines.append(f"compiled({call.each(PACKED)})")
    return [*lines, f"result = compiled({call.each()})"]


def _exported(call: Call) -> list[str]:
    is_packed = call.variant == "after-contiguous"
    program = f"exported(call, {call.each(PACKED if is_packed else '{}')})"
    program += ".run_decompositions()" if call.variant == "decomposed" else ""
    return [f"program = {program}", f"result = program.module()({call.each()})"]


def _faked(call: Call) -> list[str]:
    fakes = call.each("fake_mode.from_tensor({})")
    return [f"with torch._subclasses.FakeTensorMode() as fake_mode:\n    result = call({fakes})"]


def _batches(call: Call) -> list[str]:
    form = "{0}_batch = torch.stack([{0}, {1}], -1)" if call.variant == "last" else "{0}_batch = batch_of({0}, {1})"
    return [form.format(each, second(each)) for each in call.paired]


def _vmapped(call: Call) -> list[str]:
    axes = tuple((-1 if call.variant == "last" else 0) if each in call.paired else None for each in call.arguments)
    given = call.each_paired("{}_batch")
    return [*_batches(call), f"result = torch.vmap(call{f', {axes}' if call.variant else ''})({given})"]


def _looped(call: Call) -> list[str]:
    row = "{}_batch[..., row]" if call.variant == "last" else "{}_batch[row]"
    given = call.each_paired(row)
    return [*_batches(call), f"result = stacked([call({given}) for row in range(2)])"]


def _forward_ad(call: Call) -> list[str]:
    dual = "torch.autograd.forward_ad.make_dual({}, {})"
    lines = [f"{each}_dual = {dual.format(each, second(each))}" for each in call.paired]
    given = call.each_paired("{}_dual")
    return [
        "\n    ".join(["with torch.autograd.forward_ad.dual_level():", *lines, f"result = tangent_of(call({given}))"])
    ]


def _autocast(call: Call) -> list[str]:
    return [f'with torch.autocast("{call.device}", torch.bfloat16):\n    result = {call}']


COMPILE = Way(
    _compiled,
    "hasattr(torch, 'compiler')",  # torch 2.0 has compile, but not for the Python that it is given
    ["after-contiguous", "written", "dynamic"],
    "import torch._dynamo",
    warms=True,
    fell_back="^Unsupported: ",  # a graph break
    reasons=DYNAMO_REASONS,
)
WAYS = {
    "compile": COMPILE,
    # All of Inductor's decompositions, but no code is generated.
    "decomposed": COMPILE._replace(lines=lambda call: _compiled(call, ', backend="aot_eager_decomp_partition"')),
    "export": Way(
        _exported,
        "hasattr(torch, 'export')",
        ["after-contiguous", "decomposed"],
        warms=True,
        reasons=DYNAMO_REASONS,
    ),
    "fake": Way(_faked, "hasattr(torch, 'compile')", settings="import torch._subclasses", warms=True),
    "vmap": Way(
        _vmapped,
        "hasattr(torch, 'func')",
        ["first", "others", "last"],
        "import torch; torch._C._functorch._set_vmap_fallback_enabled(False)",  # which is the very loop
        fell_back="vmap fallback|Batching rule not implemented",
    ),
    "loop": Way(_looped),
    "jvp": Way(_forward_ad, "hasattr(torch.autograd, 'forward_ad') and hasattr(torch, 'autocast')"),
    "double-backward": Way(twice, variants=["one-asked"]),
    "autocast": Way(_autocast, "hasattr(torch, 'autocast')"),
}
