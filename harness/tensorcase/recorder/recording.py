"""One run of a user's program with the agent in it, as the controller sees it: a command, a folder and a journal."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tensorcase import frameworks
from tensorcase.model import wire
from tensorcase.model.events import CallsCounted, Event
from tensorcase.model.source_files import ENTRY
from tensorcase.recorder.agent.request import JOURNAL, VALUES, RunRequest
from tensorcase.runtime.environments import cache
from tensorcase.runtime.session import Session


@dataclass(frozen=True)
class Interpreter:
    """The Python that runs a user's program."""

    path: str
    own_home: bool = False  # HOME is left as this interpreter sets it

    @staticmethod
    def of(session: Session) -> "Interpreter":
        """Return a session's interpreter. A cached environment is started, so that it is held and checked first."""
        target = session.target
        if not target.interpreter:
            session.start()
        path = str(target.interpreter or session.facts.executable)
        return Interpreter(path, frameworks.adapter_class(target.framework).keeps_state_in_home)


class Recording:
    """The private folder of one run, with the request in it, and the controller's end of its journal."""

    def __init__(self, folder: Path, interpreter: Interpreter, request: RunRequest) -> None:
        self.folder = folder
        self.command = [interpreter.path, str(ENTRY), "recorder.agent.launcher", str(folder)]
        self.calls = 0  # that the events so far have counted
        self._position = 0
        if interpreter.own_home:
            request = request._replace(home=None)
        request.save(str(folder))
        (folder / JOURNAL).touch()

    def news(self) -> list[Event]:
        """Return the events that have been written since this was last called."""
        with (self.folder / JOURNAL).open("rb") as file:
            file.seek(self._position)
            whole, newline, _ = file.read().rpartition(b"\n")  # the rest is still being written
        self._position += len(whole + newline)
        events: list[Event] = list(map(wire.loads, whole.splitlines()))
        self.calls += sum(event.calls for event in events if isinstance(event, CallsCounted))
        return events

    @contextmanager
    def private_values(self) -> Iterator[None]:
        """Give the agent a folder for the program's values.

        A process apart removes it, even if this one is killed. So it does the journal, which has their ranges.
        """
        folder = self.folder / VALUES
        folder.mkdir(mode=0o700)
        command: list[str | Path] = [
            "/bin/sh",
            "-c",
            'read line; rm -rf -- "$@" || rm -rf -- "$@"',
            "sh",
            folder,
            self.folder / JOURNAL,
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True):
            yield

    def text(self, name: str) -> str:
        """Return what the agent has written to another file of the folder."""
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""


@contextmanager
def prepared(interpreter: Interpreter, request: RunRequest) -> Iterator[Recording]:
    """Prepare a run, whose command the block starts. Its folder is removed afterwards."""
    with cache.scratch() as folder:
        yield Recording(folder, interpreter, request)
