# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/76785"
# op = "addr"
# kind = "bug"
# workaround = "Cast all three operands to one dtype."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["addmv input tensors must have the same dtype", "expected scalar type (Double but found Float|Float but found Double)"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""addr promotes a float32 and a float64 vector going forward, but its backward pass refuses the pair."""

import torch


def backward(row_dtype, device):
    column = torch.tensor([1.0, 2.0], dtype=torch.float64, device=device, requires_grad=True)
    row = torch.tensor([3.0, 4.0, 5.0], dtype=row_dtype, device=device)
    try:
        table = torch.addr(column.new_zeros(2, 3), column, row)
    except RuntimeError as error:
        if row_dtype != column.dtype and "scalar type" in str(error):
            return  # refusing the pair from the start is consistent
        raise
    table.sum().backward()
    assert column.grad.tolist() == [12, 12], f"the gradient is {column.grad.tolist()}, but should be [12, 12]"


def trigger(device):
    backward(torch.float32, device)


def control(device):
    backward(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
