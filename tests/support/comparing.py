"""Running `tensorcase compare`, and reading its differences."""

import json
import tempfile
from pathlib import Path

from helpers import tensorcase


def compare(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        done = tensorcase("compare", f"--json={path}", *arguments, **options)
        assert path.exists(), done.out + done.err
        done.document = json.loads(path.read_text())
    assert "fault" not in done.document, done.out
    return done


def places(difference):
    """The code on each side's line."""
    lines = (difference["file"], difference["line"]), (difference["other_file"], difference["other_line"])
    return [Path(file).read_text().splitlines()[line - 1].strip() for file, line in lines]
