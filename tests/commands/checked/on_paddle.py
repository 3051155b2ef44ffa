"""A user's tests. test_check.py runs them in an interpreter that has both tensorcase and Paddle."""

import paddle
import pytest
from paddle import nn

import tensorcase


class Cube(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * x * x

    @staticmethod
    def backward(context, gradient):
        (x,) = context.saved_tensor()
        return gradient * 2 * x * x


def test_a_layer_with_dropout_and_batch_norm_passes_and_is_unchanged():
    paddle.seed(0)
    net, image = (
        nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.Dropout(), nn.Tanh()),
        paddle.randn([2, 3, 6, 6]),
    )
    net(image).sum().backward()
    before = {name: each.tolist() for name, each in net.state_dict().items()}
    result = tensorcase.check(net, image, sweep_budget=0.001)
    assert before == {name: each.tolist() for name, each in net.state_dict().items()}
    assert ("float64" in result.dtypes, "channels_last" in result.layouts, len(result.gradients)) == (True, True, 5)


def test_a_layers_wrong_backward_is_found_with_a_script_that_stands_alone():
    class Net(nn.Layer):
        def __init__(self):
            super().__init__()
            self.linear = nn.Linear(4, 3)

        def forward(self, x):
            return Cube.apply(self.linear(x))

    paddle.seed(0)
    with pytest.raises(AssertionError, match="by finite differences") as raised:
        tensorcase.check(Net(), paddle.randn([2, 4]))
    assert "does not show the failure" not in raised.value.script


def test_a_wrong_buffer_is_found():
    class Observer(nn.Layer):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", paddle.zeros([4]))

        def forward(self, x):
            self.total = x.detach().sum(0) + (not x.is_contiguous())
            return x * 2

    with pytest.raises(AssertionError, match=r'result\[1\]\["total"\] holds'):
        tensorcase.check(Observer(), paddle.randn([3, 4]))


def test_a_seeded_function_passes_though_another_dtype_draws_other_numbers():
    def noisy(x):
        paddle.seed(0)
        return x + paddle.rand(x.shape, x.dtype)

    assert "transposed" in tensorcase.check(noisy, paddle.randn([3, 4]), sweep_budget=0.001).layouts


def test_a_plain_function_passes():
    assert tensorcase.check(lambda x: {"y": x * 2}, paddle.randn([3, 4]), sweep_budget=0.001).gradients == ("x",)


def test_a_random_function_does_not_pass():
    with pytest.raises(ValueError, match="different answers"):
        tensorcase.check(nn.functional.dropout, paddle.randn([3, 4]))
