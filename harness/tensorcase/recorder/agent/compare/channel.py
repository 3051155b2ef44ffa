"""The channel from the first side to the second: a pipe for records, and a ring of shared memory for their arrays.

The memory has no name and no file, so the values in it end with the two processes. The first side waits when the ring
is full. The ring grows only if the second side is waiting too, since it needs more at once than fits.
"""

from __future__ import annotations

import mmap
import os
import pickle
import select
from typing import Any, List, Tuple

import numpy as np

from .records import Block, Record, Value

HEADER, ALIGNMENT = 4096, 64
RELEASED, WAITING_AFTER = range(2)  # the header's numbers: a position in the ring, and a count of batches
FIRST_CAPACITY = 32 << 20
LARGEST_ARRAY = 1 << 30
BATCH_RECORDS, BATCH_BYTES = 32, 4 << 20
POLL_MILLISECONDS = 1
PROTOCOL = 4  # which every Python that runs here reads

Batch = List[Tuple[Record, int]]  # each record, with the position at which its arrays end


class Closed(Exception):
    """The other side has gone."""


class _End:
    def __init__(self, pipe: int, memory: int) -> None:
        self._pipe = pipe
        self._memory = mmap.mmap(memory, 0)
        self._header = np.ndarray(2, "int64", self._memory)
        self._batches = 0
        os.close(memory)
        os.set_inheritable(pipe, False)

    def close(self) -> None:
        """Close the pipe. A fork does so too, or the other side would wait for it."""
        if self._pipe >= 0:
            os.close(self._pipe)
            self._pipe = -1


class Writer(_End):
    """The first side's end."""

    def __init__(self, pipe: int, memory: int) -> None:
        super().__init__(pipe, memory)
        self._batch: Batch = []
        # A position counts all bytes so far. The ring lies at `_offset`, and has done so since position `_base`.
        self._position = self._base = self._flushed = 0
        self._offset, self._capacity = HEADER, FIRST_CAPACITY
        self._retired: list[tuple[int, int, int]] = []  # the last position, offset and size of each earlier ring
        self._poll = select.poll()
        self._poll.register(pipe, 0)  # which still tells of a reader that has gone

    def store(self, array: Any) -> Block | None:
        """Copy an array into the ring, with its axes in the order of its memory. None if it is too large."""
        if array is None or array.nbytes > LARGEST_ARRAY:
            return None
        strides = None if array.flags.c_contiguous else _packed_strides(array)
        offset = self._reserve(-(-array.nbytes // ALIGNMENT) * ALIGNMENT)
        np.ndarray(array.shape, array.dtype, self._memory, offset, strides)[...] = array
        return Block(offset, array.dtype.char, strides)

    def _reserve(self, size: int) -> int:
        while True:
            start = (self._position - self._base) % self._capacity
            skipped = self._capacity - start if start + size > self._capacity else 0
            end = self._position + skipped + size
            is_awaited = self._header[WAITING_AFTER] == self._batches + 1 and not self._batch
            if size <= self._capacity and end - max(int(self._header[RELEASED]), self._base) <= self._capacity:
                self._position = end
                return self._offset + (0 if skipped else start)
            if is_awaited:
                self._retired.append((self._position, self._offset, self._capacity))
                self._offset, self._base = self._offset + self._capacity, self._position
                self._capacity = 2 * max(self._capacity, size)
            elif self._batch:
                self.flush()
            elif self._poll.poll(POLL_MILLISECONDS):
                raise Closed

    def send(self, record: Record) -> None:
        self._batch.append((record, self._position))
        if len(self._batch) >= BATCH_RECORDS or self._position - self._flushed > BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        while self._retired and self._retired[0][0] <= self._header[RELEASED] and hasattr(mmap, "MADV_REMOVE"):
            self._memory.madvise(mmap.MADV_REMOVE, *self._retired.pop(0)[1:])
        data = memoryview(pickle.dumps(self._batch, PROTOCOL))
        self._batch, self._flushed = [], self._position
        self._batches += 1
        try:
            while data:
                data = data[os.write(self._pipe, data) :]
        except BrokenPipeError:
            raise Closed from None


class Reader(_End):
    """The second side's end."""

    def __init__(self, pipe: int, memory: int) -> None:
        super().__init__(pipe, memory)
        self._file = os.fdopen(pipe, "rb", closefd=False)

    def receive(self) -> Batch:
        """Wait for the next batch. Raises Closed."""
        self._header[WAITING_AFTER] = self._batches + 1
        try:
            batch: Batch = pickle.load(self._file)
        except (EOFError, pickle.UnpicklingError):
            raise Closed from None
        self._batches += 1
        return batch

    def array(self, value: Value) -> Any:
        """Return the values that came with a record. They last until its position is released."""
        block = value.block
        return block and np.ndarray(value.shape, block.carrier, self._memory, block.offset, block.strides)

    def release(self, position: int) -> None:
        self._header[RELEASED] = position


def _packed_strides(array: Any) -> list[int]:
    strides, step = [0] * array.ndim, array.itemsize
    for axis in sorted(range(array.ndim), key=lambda each: (abs(array.strides[each]), -each)):
        strides[axis] = step
        step *= array.shape[axis]
    return strides
