"""Records as lines on a descriptor. Frameworks write to stdout from C, so results cannot travel there."""

from __future__ import annotations

import os

from ...model import wire


def send(descriptor: int, record: object) -> None:
    """Write a record as one line."""
    write(descriptor, line_of(record))


def line_of(record: object) -> bytes:
    return wire.dumps(record).encode() + b"\n"


def write(descriptor: int, data: bytes) -> None:
    """Write all the data, though a signal may cut a write short."""
    while data:
        data = data[os.write(descriptor, data) :]
