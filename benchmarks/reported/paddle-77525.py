"""The accuracy operator segfaults, instead of raising, when its tensors are left out."""

import paddle

try:
    paddle._C_ops.accuracy(k=2)
except Exception:
    pass
