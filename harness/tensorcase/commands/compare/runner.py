"""The two runs of a comparison. They run at once, each confined, and joined by a pipe and by shared memory."""

import fcntl
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO

from tensorcase import frameworks
from tensorcase.commands.compare.ledger import Ledger
from tensorcase.commands.compare.sides import Side
from tensorcase.recorder.agent import request
from tensorcase.recorder.recording import Interpreter, Recording, prepared
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.environment import NO_SPINNING
from tensorcase.runtime.session import Session
from tensorcase.streams import Progress

POLL_SECONDS, PROGRESS_SECONDS = 0.05, 10
ADDRESS_SPACE = 32 << 30  # of the shared memory, which takes room only where it is written
PIPE_BYTES = 1 << 20
LAST_LINES, LONGEST_LINE = 15, 2000
DEVICE_VARIABLE = "TENSORCASE_DEVICE"


@dataclass
class Program:
    """One side's process, and the end of what it has printed."""

    recording: Recording
    process: subprocess.Popen[bytes]
    printed: deque[bytes] = field(default_factory=lambda: deque(maxlen=LAST_LINES))

    def listen(self, stream: IO[bytes]) -> None:
        self.printed.extend(iter(lambda: stream.readline(LONGEST_LINE), b""))

    @property
    def output(self) -> str:
        return b"".join(list(self.printed)).decode(errors="replace")

    def stop(self) -> None:
        """End it and all that it has started. It is confined, so it has nothing to save."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def compared(sides: Sequence[Side], ledger: Ledger, progress: Progress) -> Iterator[list[Session]]:
    """Run both programs to their ends, and yield a session of each side while the differing operands still exist."""
    with ExitStack() as stack:
        sessions = [
            stack.enter_context(closing(Session(each.target, each.device or "cpu", progress))) for each in sides
        ]
        interpreters = list(map(_interpreter, sessions))
        programs: list[Program] = []
        try:
            with ExitStack() as running:
                programs = _start(sides, interpreters, stack, running)
                _watch(programs, ledger, progress)
        finally:
            for number, program in enumerate(programs):
                ledger.note(number, program.recording.news())
                ledger.outputs[number] = program.output
        cache.check_space()  # on a full disk, a journal has lost lines
        yield sessions


def _interpreter(session: Session) -> Interpreter:
    """Return a side's interpreter. Only for a GPU is it worth a worker's start to see that it is healthy."""
    if session.device == "cuda":
        session.start()
        session.close()
    own_home = frameworks.adapter_class(session.target.framework).keeps_state_in_home
    return Interpreter(str(session.hold().executable), own_home)


def _start(
    sides: Sequence[Side], interpreters: Sequence[Interpreter], kept: ExitStack, running: ExitStack
) -> list[Program]:
    with ExitStack() as descriptors:
        (reading, writing), memory = os.pipe(), os.memfd_create("tensorcase-compare")
        for each in reading, writing, memory:
            descriptors.callback(os.close, each)
        os.ftruncate(memory, ADDRESS_SPACE)
        with suppress(PermissionError):  # the system's limit is lower
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        programs = []
        for side, interpreter, pipe in zip(sides, interpreters, (writing, reading), strict=True):
            asked = side.launch.request("compare")._replace(confined=True, side=_role(sides, side, pipe, memory))
            recording = kept.enter_context(prepared(interpreter, asked))
            kept.enter_context(recording.private_values())
            programs.append(running.enter_context(_running(side, recording, (pipe, memory))))
        return programs


def _role(sides: Sequence[Side], own: Side, pipe: int, memory: int) -> request.Role:
    first, second = sides
    is_across = first.framework != second.framework
    is_port = is_across or first.launch != second.launch
    return request.Role(
        framework=own.framework,
        is_first=own is first,
        pipe=pipe,
        memory=memory,
        is_port=is_port,
        is_across_frameworks=is_across,
        draws_alike=not is_port and first.device == second.device,
        device=own.device,
    )


@contextmanager
def _running(side: Side, recording: Recording, descriptors: Sequence[int]) -> Iterator[Program]:
    # The two share the cores, so no thread may spin. Equal hashes give their sets one order.
    variables = {**NO_SPINNING, "KMP_BLOCKTIME": "0", "PYTHONHASHSEED": "0", **os.environ, "PYTHONUNBUFFERED": "1"}
    if side.device:
        variables[DEVICE_VARIABLE] = side.device
    if side.device == "cpu":
        variables["CUDA_VISIBLE_DEVICES"] = ""
    process = subprocess.Popen(
        recording.command,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=descriptors,
        start_new_session=True,
    )
    program = Program(recording, process)
    listener = threading.Thread(target=program.listen, args=[process.stdout], daemon=True)
    listener.start()
    try:
        yield program
    finally:
        program.stop()
        listener.join(1)


def _watch(programs: Sequence[Program], ledger: Ledger, progress: Progress) -> None:
    """Wait until both have ended, or nothing more can come of going on."""
    told_at = time.monotonic()
    while True:
        first, second = ledger.statuses = [each.process.poll() for each in programs]
        for number, program in enumerate(programs):
            ledger.note(number, program.recording.news())
        has_caught_up = second is not None or ledger.is_complete
        if ledger.faults or (first is not None and second is not None) or second or (first and has_caught_up):
            return
        if time.monotonic() > told_at + PROGRESS_SECONDS:
            progress(f"compare: {ledger.so_far()}")
            told_at = time.monotonic()
        time.sleep(POLL_SECONDS)
