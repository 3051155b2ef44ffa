# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# op = "LayerNorm"
# workaround = "Use the plain call, not the frozen form."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""LayerNorm, in the frozen form: x.grad holds 1.35682, but should hold -0.211731 as from the plain call (nowhere
near right).
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def weights(name, *shape):
    """Return the values of the parameter or statistic with this name. bfloat16 holds them, and none is 0."""
    parts = [name.replace('in_proj', f'{each}_proj') for each in 'qkv'] if 'in_proj' in name else [name]
    count = int(np.prod(shape)) // len(parts)
    steps = [np.random.RandomState(list(each.encode())).randint(128, size=count) for each in parts]
    values = (np.concatenate(steps).reshape(shape) - 63.5) / 128
    return abs(values) + 0.5 if name.endswith('running_var') else values


def filled(module, salt=""):
    import re

    usual_names = {
        "^(scale|_weight)$": "weight",
        "^_(mean|var).*": r"running_\1",
        r"([qkv]_proj)\.": r"\1_",
        "weight_ho": "weight_hr",
        r"(\d+)\.cell(?:_fw)?\.(.*)": r"\2_l\1",
        r"(\d+)\.cell_bw\.(.*)": r"\2_l\1_reverse",
    }
    linear = paddle.nn.Linear, paddle.nn.MultiHeadAttention, paddle.nn.TransformerEncoderLayer
    for name, each in module.state_dict().items():
        for own, usual in usual_names.items():
            name = re.sub(own, usual, name)
        if each.stop_gradient and "running" not in name and np.isin(each.astype("float32").numpy(), (0, 1)).all():
            continue  # it stands in for a parameter that was not asked for
        is_transposed = isinstance(module, linear) or "weight_hr" in name
        values = weights(salt + name, *each.shape[::-1]).T if is_transposed else weights(salt + name, *each.shape)
        each.set_value(paddle.to_tensor(values.copy(), "float32").astype(each.dtype))
    return module


def trigger(device):
    x = paddle.to_tensor([[-3.75, 1.75, 1.25]])
    x.stop_gradient = False
    normalized_shape = 3
    affine = True
    bias = True
    training = True
    module = filled(paddle.nn.LayerNorm(normalized_shape, weight_attr=None if affine else False, bias_attr=None if affine and bias else False))
    module.to(dtype=x.dtype) if x.dtype != paddle.float32 else None
    module.train() if training else module.eval()
    [setattr(each, 'stop_gradient', True) for each in module.parameters()]
    result = module(x)
    gradient = paddle.to_tensor([[-0.375, -3.875, 2.625]])
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.numpy(), [[0.019247781, 0.19248274, -0.21173051]], rtol=8.4e-06, atol=0.00024)  # as from the plain call


def control(device):
    x = paddle.to_tensor([[-3.75, 1.75, 1.25]])
    x.stop_gradient = False
    normalized_shape = 3
    affine = True
    bias = True
    training = True
    module = filled(paddle.nn.LayerNorm(normalized_shape, weight_attr=None if affine else False, bias_attr=None if affine and bias else False))
    module.to(dtype=x.dtype) if x.dtype != paddle.float32 else None
    module.train() if training else module.eval()
    result = module(x)
    gradient = paddle.to_tensor([[-0.375, -3.875, 2.625]])
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.numpy(), [[0.019247781, 0.19248274, -0.21173051]], rtol=8.4e-06, atol=0.00024)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
