"""How `tensorcase.check` handles Jittor's modules, tensors and settings."""

from __future__ import annotations

from ..check_support import CheckSupport

CHECK_SUPPORT = CheckSupport(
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
)
