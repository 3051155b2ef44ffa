"""Our standard input, which a program gets in its first run, and gets again in its second."""

import fcntl
import os
import select
import stat
import struct
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from tensorcase.runtime.confinement import libc

MOST_KEPT_BYTES = 1_000_000_000
CHUNK_BYTES = 1 << 20
DO_NOT_BLOCK = 2  # a flag of tee


class StandardInput:
    """The input for a program's two runs.

    A file is read again, and what came through a pipe is kept. A terminal's input cannot be had twice.
    """

    def __init__(self, folder: Path) -> None:
        self._again, self._position, self._is_pipe = Path(os.devnull), 0, False
        self.is_whole = True  # False if the copy has only the start of it
        with suppress(OSError):  # it may be closed
            mode = os.fstat(0).st_mode
            if stat.S_ISREG(mode):
                self._again, self._position = Path("/proc/self/fd/0"), os.lseek(0, 0, os.SEEK_CUR)
            elif stat.S_ISFIFO(mode):
                self._again, self._is_pipe = folder / "standard-input", True
        if self._is_pipe:
            self._again.touch()

    @contextmanager
    def first(self) -> Iterator[int | None]:
        """Yield the descriptor for the first run, or None if it inherits our own."""
        if not self._is_pipe:
            yield None
            return
        reader, writer = os.pipe()
        ended = threading.Event()
        relay = threading.Thread(target=self._relay, args=(reader, writer, ended), daemon=True)
        relay.start()
        try:
            yield reader
        finally:
            ended.set()
            relay.join()
            os.close(reader)

    @contextmanager
    def again(self) -> Iterator[IO[bytes]]:
        """Yield the same input for the second run."""
        with self._again.open("rb", buffering=0) as file:
            file.seek(self._position)
            yield file

    def _relay(self, reader: int, writer: int, ended: threading.Event) -> None:
        """Pass our pipe on to the program's, and keep a copy.

        Bytes are taken from ours only once the program has read them, so the next command gets the rest.
        """
        with open(writer, "wb"):
            while not ended.is_set():
                if not select.select([0], [], [], 0.05)[0]:
                    continue
                try:
                    offered = libc.call("tee", 0, writer, CHUNK_BYTES, DO_NOT_BLOCK)
                except BlockingIOError:  # another reader was quicker
                    continue
                if not offered:
                    return
                pause = 0.0001
                while _waiting_in(reader) and not ended.is_set():
                    time.sleep(pause)
                    pause = min(2 * pause, 0.01)
                self._keep(os.read(0, offered - _waiting_in(reader)))

    def _keep(self, data: bytes) -> None:
        """Append to the copy. If that fails the copy is given up, since the real run's input must go on."""
        if self.is_whole:
            try:
                with self._again.open("ab") as kept:
                    kept.write(data)
                    self.is_whole = kept.tell() < MOST_KEPT_BYTES
            except OSError:
                self.is_whole = False


def _waiting_in(pipe: int) -> int:
    (count,) = struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
    return int(count)
