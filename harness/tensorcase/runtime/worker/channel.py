"""JSON lines on a descriptor. Frameworks write to stdout from C, so results cannot travel there."""

from __future__ import annotations

import json
import os
from typing import Any


def send(descriptor: int, record: Any) -> None:
    data = json.dumps(record).encode() + b"\n"
    while data:
        data = data[os.write(descriptor, data) :]
