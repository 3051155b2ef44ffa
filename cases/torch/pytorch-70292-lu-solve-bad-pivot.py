# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/70292"
# op = "lu_solve"
# workaround = "Pass only pivots from 1 to the matrix's size, as an LU factorization returns them."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""lu_solve hands its pivots to LAPACK unchecked, so one far out of range kills the process."""

import torch


def solve(pivot, device):
    factors, right = 2 * torch.eye(2, device=device)[None], torch.ones(1, 2, 1, device=device)
    pivots = torch.tensor([[pivot, 2]], dtype=torch.int32, device=device)
    try:
        got = torch.lu_solve(right, factors, pivots).flatten().tolist()
    except RuntimeError as error:
        if pivot == 1 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [0.5, 0.5], f"the solution is {got}, but should be [0.5, 0.5]"


def trigger(device):
    solve(2**31 - 1, device)


def control(device):
    solve(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
