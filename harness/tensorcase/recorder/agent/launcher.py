"""The first step of a watched run. It sets up the process, and then becomes `python SCRIPT` itself.

It runs in the user's interpreter, and so after any wrapper script that would replace our variables.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile

from ... import frameworks
from ...model.events import Confined
from ...model.source_files import ENTRY
from ...runtime import confinement
from ...runtime.worker import reaper
from .journal import Journal
from .request import FIRST_PROCESS_VARIABLE, FOLDER_VARIABLE, PREFIX_VARIABLE, RunRequest

STARTUP = os.path.join(os.path.dirname(__file__), "startup")
IGNORE_VARIABLES = ("-I", "-E")  # options of Python's with which the recorder could not join


def main(folder: str) -> None:
    """Set this process up as the request in the folder asks, and replace it with the program."""
    request = RunRequest.load(folder)
    if request.home:
        os.environ["HOME"] = request.home
    if request.confined:
        confine(folder)
    reaper.end_with_parent(signal.SIGINT)  # if tensorcase is killed, the program can still save its work
    if request.has_budget:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell starts a background job with it ignored
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))
    os.environ[FOLDER_VARIABLE] = folder
    os.environ[PREFIX_VARIABLE] = os.path.realpath(sys.prefix)
    os.environ[FIRST_PROCESS_VARIABLE] = str(os.getpid())
    options = [each for each in vars(subprocess)["_args_from_interpreter_flags"]() if each not in IGNORE_VARIABLES]
    words = request.words if request.cells is None else [ENTRY, "recorder.agent.notebook", folder]
    os.execv(sys.executable, [sys.executable, *options, *words])


def confine(folder: str) -> None:
    """Confine this process, or exit: a program that should be confined is not started otherwise."""
    caches = [path for name in frameworks.NAMES for path in frameworks.create(name, "cpu").cache_folders()]
    journal, kind = Journal(folder), None
    with journal.own_work():
        kind = confinement.confine(folder, caches)
    journal.write(Confined(kind))
    if kind is None:
        sys.exit(1)
    if kind == confinement.REFUSES:
        os.environ["TMPDIR"] = tempfile.mkdtemp(dir=folder)
