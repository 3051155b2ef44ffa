"""How `tensorcase.check` handles Paddle's modules, tensors and settings."""

from __future__ import annotations

from ..check_support import CheckSupport

# Paddle draws only contiguous tensors. A wider dtype takes more from the generator.
DRAWS = """def draws_of(call):
    paddle.seed(0)
    call()
    return repr(paddle.rand([4], "float32").tolist())"""

CHECK_SUPPORT = CheckSupport(
    layers="module.sublayers(include_self=True)",
    named_layers="module.named_sublayers(include_self=True)",
    state="[*module.parameters(), *module.buffers()]",
    cast="paddle.to_tensor(each.detach().astype(dtype), stop_gradient=each.stop_gradient)",
    equal="np.array_equal(a.numpy(), b.numpy())",
    training="training",
    is_on_cpu="each.place.is_cpu_place()",
    random_state="[word for word in str(paddle.get_rng_state('cpu')[0]).split() if 'x' not in word]",  # no address
    draws=DRAWS,
    default_dtype="paddle.set_default_dtype(str({}).rpartition('.')[2])",
    after_fork="paddle.set_grad_enabled(True).__enter__()",
)
