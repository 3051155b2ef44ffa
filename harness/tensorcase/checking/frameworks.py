"""What `check` needs to know of each framework, beyond its adapter. A text is source, in the emitter's names."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tensorcase.worker import adapters


@dataclass(frozen=True)
class Framework:
    name: str
    layers: str  # `module` and all within it
    state: str  # the parameters and buffers of `module`
    cast: str  # a copy of the tensor `each` in `dtype`, which needs a gradient if that does
    training: str  # a module's attribute
    is_on_cpu: str  # of the tensor `each`
    random_state: str
    default_dtype: str  # makes `{}` the dtype of tensors that are made without one
    after_fork: str  # undoes what a fork inherits from a process that has been computing

    @property
    def module(self) -> Any:
        return sys.modules[self.name]

    @property
    def adapter(self) -> adapters.Adapter:
        adapter = adapters.create(self.name, "cpu")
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
        state="[*module.parameters(), *module.buffers()]",
        cast="each.detach().to(dtype, copy=True).requires_grad_(each.requires_grad)",
        training="training",
        is_on_cpu="each.device.type == 'cpu'",
        random_state="torch.get_rng_state().numpy()",
        default_dtype="torch.set_default_dtype({})",
        # Leaving inference mode also turns gradients on. It lasts as long as its object.
        after_fork="(torch.set_num_threads(1), (mode := torch.inference_mode(False)), mode.__enter__())",
    ),
    Framework(
        "paddle",
        layers="module.sublayers(include_self=True)",
        state="[*module.parameters(), *module.buffers()]",
        cast="paddle.to_tensor(each.detach().astype(dtype), stop_gradient=each.stop_gradient)",
        training="training",
        is_on_cpu="each.place.is_cpu_place()",
        random_state="[word for word in str(paddle.get_rng_state('cpu')[0]).split() if 'x' not in word]",  # no address
        default_dtype="paddle.set_default_dtype(str({}).rpartition('.')[2])",
        after_fork="paddle.set_grad_enabled(True).__enter__()",
    ),
    Framework(
        "jittor",
        layers="module.modules()",
        state="module.parameters()",
        cast="each.detach().cast(dtype)",
        training="is_train",
        is_on_cpu="not jt.flags.use_cuda",
        random_state="None",  # it shows only its seed
        default_dtype="{}",  # it has none, so any other dtype counts as meant
        after_fork="setattr(jt.flags, 'use_parallel_op_compiler', 0)",  # the compiler's threads stay in the parent
    ),
)


def of(values: Iterable[Any]) -> Framework | None:
    """That of the first tensor, among those that the caller has imported."""
    emitters = [(each, each.adapter.emitter()) for each in FRAMEWORKS if sys.modules.get(each.name)]
    return next((each for value in values for each, emitter in emitters if emitter.is_tensor(value)), None)
