"""Capture's first run, and the whole capture of a late failure, against the script's own time."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import COMMAND, HERE, Row, cost, environment
from tensorcase.commands.capture.observer import Observer
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter

# Many tiny operators, which is the worst case for anything that watches calls.
SCRIPT = """import torch
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2))
for step in range(5000):
    torch.nn.functional.cross_entropy(model(torch.ones(4, 8)), torch.zeros(4).long()).backward()
"""
BERT = HERE / "inside/bert.py"
SECONDS = 60


def rows() -> Iterator[Row]:
    yield first_run()
    yield late_failure()


def steps_for_a_minute(python: object) -> int:
    _, few, more = (cost(python, BERT, steps).cpu_seconds for steps in (1, 1, 101))  # the first warms up
    return round(SECONDS / ((more - few) / 100))


def late_failure() -> Row:
    with environment("torch-latest", "transformers") as torch, tempfile.TemporaryDirectory() as folder:
        python, results = str(torch.executable), Path(folder, "results.json")
        steps = steps_for_a_minute(python)
        alone = cost(python, BERT, steps, "--fail", allowed=(1,))
        captured = cost(*COMMAND, "capture", BERT, "--python", python, "--json", results, "--", steps, "--fail")
        origin = json.loads(results.read_text())["origin"]
    if not (origin and origin["file"] == str(BERT) and "# origin" in BERT.read_text().splitlines()[origin["line"] - 1]):
        raise SystemExit(f"error: capture did not name the mistake:\n{captured.output[-3000:]}")
    detail = (
        f"{steps} steps: {captured.seconds:.0f} s against {alone.seconds:.0f} s; "
        f"of CPU time, {captured.cpu_seconds:.0f} s against {alone.cpu_seconds:.0f} s"
    )
    return Row("capture of a BERT's late failure, against it", captured.seconds / alone.seconds, "at most", 2, detail)


def first_run() -> Row:
    with environment("torch-1.12.1") as torch, tempfile.TemporaryDirectory() as folder:
        python, script = str(torch.executable), Path(folder, "train.py")
        script.write_text(SCRIPT)
        ratios = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run([python, script], check=True)
            between = time.perf_counter()
            Observer(Interpreter(python), progress=print).plain(Launch(script))
            ratios.append((time.perf_counter() - between) / (between - started))
    return Row(
        "capture's first run, against the script", statistics.median(ratios), "at most", 1.5, "median of 5 pairs"
    )
