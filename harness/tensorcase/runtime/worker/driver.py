"""As a script, print what the NVIDIA driver says of the visible GPUs. It needs no framework, and makes no context."""

from __future__ import annotations

import ctypes
import json
from typing import NamedTuple

MAJOR, MINOR = 75, 76  # the attributes that make up a device's compute capability
NO_DEVICE = 100


class Gpu(NamedTuple):
    """One CUDA device."""

    name: str
    architecture: int  # 90 for sm_90
    cuda: int | None = None  # the newest major version of CUDA that its driver runs

    def __str__(self) -> str:
        return f"{self.name} (sm_{self.architecture})"


class DriverReport(NamedTuple):
    """What the driver says."""

    gpus: list[Gpu]
    why_none: str  # what to tell the user if there are none


def ask() -> DriverReport:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return DriverReport([], "the NVIDIA driver is not installed")
    status = driver.cuInit(0)
    if status not in (0, NO_DEVICE):
        return DriverReport([], f"the NVIDIA driver does not start (CUDA error {status})")

    def number(function: str, *arguments: int) -> int:
        answer = ctypes.c_int()
        if getattr(driver, function)(ctypes.byref(answer), *arguments):
            raise OSError(f"{function} failed")
        return answer.value

    gpus = []
    for position in range(0 if status else number("cuDeviceGetCount")):
        device, name = number("cuDeviceGet", position), ctypes.create_string_buffer(256)
        driver.cuDeviceGetName(name, len(name), device)
        major, minor = (number("cuDeviceGetAttribute", attribute, device) for attribute in (MAJOR, MINOR))
        cuda = number("cuDriverGetVersion") // 1000
        gpus.append(Gpu(name.value.decode(errors="replace"), 10 * major + minor, cuda))
    return DriverReport(gpus, "the NVIDIA driver sees none")


if __name__ == "__main__":
    print(json.dumps(ask()))
