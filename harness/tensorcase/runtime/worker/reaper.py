"""Find and kill every descendant of this process.

As a script, `reaper.py FD COMMAND...` guards a command: when the command ends or the far end of FD closes, all that
the command started is killed. The kernel closes FD however the controller dies, so this also holds after SIGKILL.
SIGTERM is passed on to the command.
"""

from __future__ import annotations

import ctypes
import glob
import os
import select
import signal
import sys
from collections.abc import Set as AbstractSet
from contextlib import suppress

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def end_with_parent(number: int) -> None:
    """Have this signal sent to this process when its parent dies."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(number), 0, 0, 0)


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent dies, so that daemons can be found too."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children() -> set[int]:
    """Return the ids of this process's children."""
    found: set[int] = set()
    try:
        if sys.platform == "linux":
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:  # there are none, and the search would cost a quarter of a fork
        return found
    for path in glob.glob("/proc/[0-9]*/stat"):
        with suppress(OSError, IndexError), open(path, "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.add(int(path.split("/")[2]))
    return found


def kill_descendants(leader: int, spare: AbstractSet[int] = frozenset()) -> None:
    """Kill the leader's process group, then whatever had left it."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(leader, 0)
    kill_children(spare)


def kill_children(spare: AbstractSet[int] = frozenset()) -> None:
    """Kill this process's children, then each generation of orphans that this hands to us."""
    while True:
        doomed = children() - spare
        if not doomed:
            return
        for pid in doomed:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def exit_code(status: int) -> int:
    """Return a wait status as subprocess gives it: the exit status, or minus the signal."""
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def guard(lifeline: int, command: list[str]) -> int:
    """Run a command until it ends or the lifeline closes, then kill all that it started. Returns a shell's status."""
    adopt_orphans()
    with suppress(OSError), open("/proc/self/autogroup", "w") as group:  # a new session would lose its niceness
        group.write(str(os.nice(0)))
    os.set_inheritable(lifeline, False)
    pid = os.fork()
    if pid == 0:
        os.setpgid(0, 0)
        end_with_parent(signal.SIGTERM)  # the guard can be killed too
        try:
            os.execv(command[0], command)
        except OSError as error:
            print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(127)
    return outlast(pid, lifeline)


def outlast(pid: int, lifeline: int) -> int:
    """Wait until a child ends or the lifeline closes, then kill all that it started. Returns a shell's status."""
    signal.signal(signal.SIGTERM, lambda number, frame: os.kill(pid, number))
    # The command's pipes must close when it dies, so the guard keeps none of them.
    os.dup2(lifeline, 0)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    try:
        while not select.select([0], [], [], 0.02)[0]:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                code = exit_code(status)
                return 128 - code if code < 0 else code
        return 1
    finally:
        kill_descendants(pid)


if __name__ == "__main__":
    sys.exit(guard(int(sys.argv[1]), sys.argv[2:]))
