"""The controller's end of the confined process, which alone runs a report's code or reads what that has written."""

import json
import os
import site
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tensorcase.commands.add import confined
from tensorcase.commands.add.confined import ANSWER, CANNOT_CONFINE, PROGRESS, QUESTION
from tensorcase.commands.add.messages import Answer, Question
from tensorcase.errors import Broken
from tensorcase.known_bugs.cases import corpus
from tensorcase.runtime.environments import cache, environment
from tensorcase.runtime.guard import guarded
from tensorcase.streams import Progress

PASSED_ON = ("TENSORCASE_MEMORY_GB", "LD_LIBRARY_PATH")
MOST_BYTES = 20_000_000  # of one line


class Unconfinable(Exception):
    """The system cannot confine a stranger's code. None of it has been run."""


def ask(question: Question, roots: Sequence[Path], progress: Progress, *, is_confined: bool) -> Answer:
    """Have a question answered. `roots` are the folders of its environments. Raises Unconfinable or Broken."""
    needed = [*roots, corpus.PACKAGE.parent, corpus.ROOT, *question.catalogue]
    mode, has_begun = confined.CONFINED if is_confined else confined.UNCONFINED, False
    with cache.scratch() as folder, (folder / "log").open("w+", errors="replace") as log:
        (folder / QUESTION).write_text(json.dumps(msgspec.to_builtins(question)))
        command = [sys.executable, "-P", "-m", confined.__name__, mode, str(Path.home()), *map(str, needed)]
        with guarded(command, cwd=folder, env=_variables(folder), stdout=subprocess.PIPE, stderr=log) as process:
            assert process.stdout is not None
            with process.stdout as lines:
                while line := lines.readline(MOST_BYTES).decode(errors="replace"):
                    has_begun = True  # and so the report's code could have chosen its status
                    if line.startswith(ANSWER):
                        return msgspec.convert(json.loads(line.removeprefix(ANSWER)), Answer)
                    progress(line.removeprefix(PROGRESS).rstrip())
            if process.wait() == CANNOT_CONFINE and not has_begun:
                raise Unconfinable
        log.seek(0)
        raise Broken(f"tensorcase itself failed, with status {process.returncode}:\n{log.read()[-4000:]}")


def _variables(folder: Path) -> dict[str, str]:
    """Return the process's variables, which have none of the user's secrets. Its cache and its home are its own."""
    own = {"TENSORCASE_HOME": str(folder / "c"), "TMPDIR": str(folder)}
    python = {"PYTHONPATH": str(corpus.PACKAGE.parent), "PYTHONUSERBASE": site.getuserbase() or ""}
    passed_on = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    return environment.clean_variables(folder) | own | python | passed_on
