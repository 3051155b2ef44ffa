# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/173946"
# op = "LSTM"
# workaround = "Give both states one entry for each layer."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""torch.lstm does not check that the cell state has as many layers as the hidden state, and reads past its end."""

import torch


def run(cell_layers, device):
    steps, weights = torch.ones(2, 1, device=device), [torch.zeros(4, 1, device=device)] * 2
    state = [torch.zeros(1, 1, 1, device=device), torch.zeros(cell_layers, 1, 1, device=device)]
    try:
        got = torch.lstm(steps, torch.tensor([1, 1]), state, weights, False, 1, 0.0, False, False)[0].tolist()
    except (RuntimeError, IndexError) as error:
        if cell_layers or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [[0], [0]], f"the output is {got}, but should be [[0], [0]]"


def trigger(device):
    run(0, device)


def control(device):
    run(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
