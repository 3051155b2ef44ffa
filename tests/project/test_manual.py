"""Each command of the README and the walk-through, typed into a shell, gives the output that the page shows."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from helpers import CHECKOUT, TORCH, call

README, WALKTHROUGH = ((CHECKOUT / name).read_text() for name in ("README.md", "docs/walkthrough.md"))
RED = ("tensorcase audit", "tensorcase compare", "tensorcase run train.py")  # they are there to show a failure
QUICK_TEST = "tests/known_bugs/test_recording.py::test_record_accepts_a_fix_but_not_a_changed_failure"


def commands(page):
    """Each with the lines of output that follow it."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        lines = [line for line in block.splitlines() if line]
        yield from [(line, []) for line in lines] if kind == "sh" else [(lines[0].removeprefix("$ "), lines[1:])]


def follow(command, shown, folder, programs, **variables):
    done = call("bash", "-c", command, cwd=folder, PATH=f"{programs}:{os.environ['PATH']}", **variables)
    assert done.status == command.startswith(RED), f"{command}\n{done.out}{done.err}"
    excerpt = ".*".join(re.escape(line).replace(r"\.\.\.", ".*") for line in shown)
    assert re.search(excerpt, done.out, re.DOTALL), f"{command}\n{done.out}"


@pytest.mark.extended
def test_the_readme_from_a_fresh_copy(tmp_path, launcher):
    """The tests' own command is held to one quick test, or it would start this one again."""
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).out.splitlines():
        if (CHECKOUT / name).exists():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / name)
    (tmp_path / "my-build/bin").mkdir(parents=True)
    (tmp_path / "my-build/bin/python").symlink_to(launcher(TORCH))
    typed = list(commands(README))
    assert len(typed) > 10
    for command, shown in typed:
        only = {"PYTEST_ADDOPTS": QUICK_TEST} if command == "tests/run" else {}
        follow(command, shown, tmp_path, tmp_path / ".venv/bin", **only)


@pytest.mark.extended
def test_the_walkthrough_in_an_empty_folder(tmp_path):
    (tmp_path / "train.py").write_text(WALKTHROUGH.partition("```python\n")[2].partition("```")[0])
    typed = list(commands(WALKTHROUGH))
    assert len(typed) > 4
    for command, shown in typed:
        follow(command, shown, tmp_path, Path(sys.executable).parent)


@pytest.mark.parametrize("page", [README, WALKTHROUGH], ids=["README", "walkthrough"])
def test_no_command_hides_in_the_prose(page):
    prose = re.sub(r"^```.*?^```", "", page, flags=re.MULTILINE | re.DOTALL)
    assert re.findall(r"`(?:tensorcase|tox|pytest|python3?) [^`]*`", prose) == []
