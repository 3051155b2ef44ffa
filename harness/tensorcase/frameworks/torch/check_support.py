"""How `tensorcase.check` handles torch's modules, tensors and settings."""

from __future__ import annotations

from ..check_support import CheckSupport

# torch fills a tensor in the order of its memory, and in a way that depends on its dtype.
DRAWS = """def draws_of(call):
    drawn = []

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            generator = (keywords or {}).get("generator") or torch.default_generator
            before = generator.get_state()
            made = function(*arguments, **(keywords or {}))
            if isinstance(made, torch.Tensor) and not torch.equal(before, generator.get_state()):
                axes = [axis for axis, size in enumerate(made.shape) if size > 1]
                drawn.append((made.dtype, made.shape, sorted(axes, key=made.stride)))
            return made

    with Recorder():
        call()
    return repr(drawn)"""

CHECK_SUPPORT = CheckSupport(
    layers="module.modules()",
    named_layers="module.named_modules()",
    state="[*module.parameters(), *module.buffers()]",
    cast="each.detach().to(dtype, copy=True).requires_grad_(each.requires_grad)",
    equal="torch.equal(a, b)",
    training="training",
    is_on_cpu="each.device.type == 'cpu'",
    random_state="torch.get_rng_state().numpy()",
    draws=DRAWS,
    default_dtype="torch.set_default_dtype({})",
    # Leaving inference mode also turns gradients on. It lasts as long as its object.
    after_fork="(torch.set_num_threads(1), (mode := torch.inference_mode(False)), mode.__enter__())",
)
