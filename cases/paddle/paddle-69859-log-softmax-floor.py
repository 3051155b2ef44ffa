# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/69859"
# op = "log_softmax"
# workaround = "Compute x - logsumexp(x) instead."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the log-probability is -64"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""log_softmax cuts a log-probability off at -64."""

import paddle
import paddle.nn.functional as F


def log_probability(logit, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    got = F.log_softmax(paddle.to_tensor([0.0, logit])).tolist()[1]
    assert abs(got - logit) < 1e-3, f"the log-probability is {got}, but should be {logit}"


def trigger(device):
    log_probability(-200.0, device)


def control(device):
    log_probability(-50.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
