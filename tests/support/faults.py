"""Ways to make things go wrong for a real process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from helpers import COMMAND, call, is_running, wait_until

STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
NOT_ROOT = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]  # it owns our files, and has no privilege

# The real command, which sends itself a signal just before the Nth rename into a folder.
AT_A_RENAME = """
import os, sys
from tensorcase.cli import main

folder, left, number = sys.argv.pop(1), int(sys.argv.pop(1)), int(sys.argv.pop(1))

def hook(event, arguments):
    global left
    if event == "os.rename" and os.fspath(arguments[1]).startswith(folder):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), number)

sys.addaudithook(hook)
main()
"""


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it


def signalled_at_rename(folder, count, stop, *arguments):
    command = [sys.executable, "-c", AT_A_RENAME, folder, str(count), str(int(stop)), *arguments]
    return subprocess.run(command, capture_output=True, preexec_fn=heed_ctrl_c).returncode


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def assert_gone(pids):
    wait_until(lambda: not any(map(is_running, pids)), 30)


class Running:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None, 600)
        assert self.process.poll() is None, self.output

    def finish(self):
        return self.process.wait(600)

    def stop(self, number, *, whole_group=False):
        """Send the signal, and see that nothing which the command started stays behind."""
        started = descendants(self.process.pid)
        assert started, self.output
        (os.killpg if whole_group else os.kill)(self.process.pid, number)
        status = self.finish()
        assert_gone(started)
        assert "Traceback" not in self.output
        return status


@contextmanager
def running(*arguments, command=COMMAND, cwd=None, **variables):
    with tempfile.NamedTemporaryFile() as log:
        options = {"stdout": log, "stderr": log, "preexec_fn": heed_ctrl_c, "start_new_session": True, "cwd": cwd}
        with subprocess.Popen([*command, *map(str, arguments)], env={**os.environ, **variables}, **options) as process:
            try:
                yield Running(process, Path(log.name))
            finally:
                process.kill()


def read(path):
    return json.loads(path.read_text())


@contextmanager
def small_disk(folder, options):
    """A file system of its own on `folder`. Gives the words that start a command which sees it."""
    folder.mkdir(exist_ok=True)
    with subprocess.Popen(["unshare", "-rm", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdin.write(b"\n")
        holder.stdin.flush()
        assert holder.stdout.readline(), "the tests need user namespaces: see docs/development.md"
        inside = ["nsenter", "--user", "--mount", "--preserve-credentials", f"--target={holder.pid}"]
        mounted = call(*inside, "mount", "-t", "tmpfs", "-o", options, "small", folder)
        assert mounted.status == 0, mounted.err
        yield inside
