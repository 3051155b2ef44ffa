"""What `check` needs to know of each framework, beyond its adapter. A text is source, in the emitter's names."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tensorcase import frameworks

# torch fills a tensor in the order of its memory, and in a way that depends on its dtype.
TORCH_DRAWS = """def draws_of(call):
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
# Paddle draws only contiguous tensors. A wider dtype takes more from the generator.
PADDLE_DRAWS = """def draws_of(call):
    paddle.seed(0)
    call()
    return repr(paddle.rand([4], "float32").tolist())"""


@dataclass(frozen=True)
class Framework:
    name: str
    layers: str  # `module` and all within it
    named_layers: str  # the same, each with its path
    state: str  # the parameters and buffers of `module`
    cast: str  # a copy of the tensor `each` in `dtype`, which needs a gradient if that does
    equal: str  # whether the tensors `a` and `b` have the same shape and elements
    training: str  # a module's attribute
    is_on_cpu: str  # of the tensor `each`
    random_state: str
    draws: str  # defines `draws_of(call)`: a text that is the same for two calls that draw the same random numbers
    default_dtype: str  # makes `{}` the dtype of tensors that are made without one
    after_fork: str  # undoes what a fork inherits from a process that has been computing

    @property
    def module(self) -> Any:
        return sys.modules[self.name]

    @property
    def adapter(self) -> frameworks.Adapter:
        adapter = frameworks.create(self.name, "cpu")
        adapter.module = self.module
        return adapter

    def evaluate(self, source: str, **names: Any) -> Any:
        return self.adapter.emitter().evaluate(source, **names)

    def is_layer(self, value: Any) -> bool:
        return isinstance(value, self.evaluate(self.adapter.emitter_class.layer))


FRAMEWORKS = (
    Framework(
        "torch",
        layers="module.modules()",
        named_layers="module.named_modules()",
        state="[*module.parameters(), *module.buffers()]",
        cast="each.detach().to(dtype, copy=True).requires_grad_(each.requires_grad)",
        equal="torch.equal(a, b)",
        training="training",
        is_on_cpu="each.device.type == 'cpu'",
        random_state="torch.get_rng_state().numpy()",
        draws=TORCH_DRAWS,
        default_dtype="torch.set_default_dtype({})",
        # Leaving inference mode also turns gradients on. It lasts as long as its object.
        after_fork="(torch.set_num_threads(1), (mode := torch.inference_mode(False)), mode.__enter__())",
    ),
    Framework(
        "paddle",
        layers="module.sublayers(include_self=True)",
        named_layers="module.named_sublayers(include_self=True)",
        state="[*module.parameters(), *module.buffers()]",
        cast="paddle.to_tensor(each.detach().astype(dtype), stop_gradient=each.stop_gradient)",
        equal="np.array_equal(a.numpy(), b.numpy())",
        training="training",
        is_on_cpu="each.place.is_cpu_place()",
        random_state="[word for word in str(paddle.get_rng_state('cpu')[0]).split() if 'x' not in word]",  # no address
        draws=PADDLE_DRAWS,
        default_dtype="paddle.set_default_dtype(str({}).rpartition('.')[2])",
        after_fork="paddle.set_grad_enabled(True).__enter__()",
    ),
    Framework(
        "jittor",
        layers="module.modules()",
        named_layers="module.named_modules()",
        state="module.parameters()",
        cast="each.detach().cast(dtype)",
        equal="np.array_equal(a.numpy(), b.numpy())",
        training="is_train",
        is_on_cpu="not jt.flags.use_cuda",
        random_state="None",  # it shows only its seed
        draws="def draws_of(call):\n    return ''",
        default_dtype="{}",  # it has none, so any other dtype counts as meant
        after_fork="setattr(jt.flags, 'use_parallel_op_compiler', 0)",  # the compiler's threads stay in the parent
    ),
)


def of(values: Iterable[Any]) -> Framework | None:
    """That of the first tensor, among those that the caller has imported."""
    emitters = [(each, each.adapter.emitter()) for each in FRAMEWORKS if sys.modules.get(each.name)]
    return next((each for value in values for each, emitter in emitters if emitter.is_tensor(value)), None)
