"""As a script, print what the NVIDIA driver says of the visible GPUs. It needs no framework, and makes no context."""

from __future__ import annotations

import ctypes
import json
from typing import Any

MAJOR, MINOR = 75, 76  # the attributes that make up a device's compute capability
NO_DEVICE = 100


def ask() -> dict[str, Any]:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return {"absent": "the NVIDIA driver is not installed"}
    status = driver.cuInit(0)
    if status not in (0, NO_DEVICE):
        return {"absent": f"the NVIDIA driver does not start (CUDA error {status})"}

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
        gpus.append({"name": name.value.decode(errors="replace"), "architecture": 10 * major + minor, "cuda": cuda})
    return {"gpus": gpus, "absent": "the NVIDIA driver sees none"}


if __name__ == "__main__":
    print(json.dumps(ask()))
