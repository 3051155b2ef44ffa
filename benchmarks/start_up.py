"""The commands that must answer at once."""

import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from measuring import COMMAND, Row, cost
from tensorcase.known_bugs.cases import corpus

LOG = """Traceback (most recent call last):
  File "/env/site-packages/torch/nn/functional.py", line 3014, in cross_entropy
RuntimeError: expected scalar type Long but found Int
"""


def median(*command: object, **options: object) -> float:
    return statistics.median(cost(*command, **options).seconds for _ in range(11))


def fill(folder: Path) -> None:
    """Copies of the real cases and findings, under other names, until there are 1,000 and 5,000 in all."""
    for number, path in enumerate(islice(cycle(corpus.paths()), 1000 - len(corpus.paths()))):
        shutil.copy(path, folder / f"{path.stem}-{number}.py")
    files = {path.stem: path.read_text().splitlines() for path in (corpus.ROOT / "findings").glob("*.jsonl")}
    (schema, *lines), count = files["paddle"], 5000 - sum(len(each) - 1 for each in files.values())
    copies = [json.loads(line) for line in islice(cycle(lines), count)]
    renamed = [
        json.dumps(each | {"op": f"n{number}_{each['op']}", "id": f"{number:08x}"})
        for number, each in enumerate(copies)
    ]
    (folder / "paddle.jsonl").write_text("\n".join([schema, *renamed]))


def large_catalogue(bare: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        fill(Path(folder))
        settings = {**os.environ, "TENSORCASE_CATALOGUE": folder, "TENSORCASE_HOME": home}
        first = cost(*COMMAND, "list", env=settings).seconds
        for words in "list", "list gradient --env torch-latest", "show 0a3b71ab":
            seconds = median(*COMMAND, *words.split(), env=settings)
            detail = (
                f"1,000 cases and 5,000 findings; {seconds / bare:.1f} times an empty Python; indexed in {first:.1f} s"
            )
            yield Row(f"tensorcase {words}", seconds, "under", 0.5, detail, "s")


def rows() -> Iterator[Row]:
    with tempfile.NamedTemporaryFile("w") as log:
        print(LOG, file=log, flush=True)
        bare = median(sys.executable, "-c", "pass")
        for arguments in ["--help"], ["triage", log.name]:
            seconds = median(*COMMAND, *arguments)
            detail = f"{seconds / bare:.1f} times an empty Python's {bare:.3f} s"
            yield Row(f"tensorcase {arguments[0]}", seconds, "under", 0.5, detail, "s")
    yield from large_catalogue(bare)
