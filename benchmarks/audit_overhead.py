"""An audit of a model's training, against the training alone and under torch's DebugMode."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from audit_models import MODELS, ON_TORCH, losses
from capture_overhead import BERT, steps_for_a_minute
from measuring import COMMAND, Cost, Row, cost, environment

WEIGHING_SECONDS = 0.5
LARGE_STEPS = 100  # about a minute


def rows() -> Iterator[Row]:
    with environment("torch-latest", "transformers") as torch:
        python = torch.executable
        steps = steps_for_a_minute(python)
        alone, audited, compared = against_itself("a BERT", 1.3, python, BERT, steps)
        yield from compared
        debugged = cost(python, BERT, steps, "--debug-mode")
    ours, theirs = audited.seconds - alone.seconds, debugged.seconds - alone.seconds
    yield Row(
        "time added, against DebugMode with hashes", ours / theirs, "at most", 0.5, f"{ours:.0f} s, {theirs:.0f} s"
    )


def for_ten_minutes() -> Iterator[Row]:
    with environment("torch-latest", "transformers") as torch:
        steps = 10 * steps_for_a_minute(torch.executable)
        yield from against_itself("a BERT for ten minutes", 1.1, torch.executable, BERT, steps)[2]


def of_a_large_model() -> Iterator[Row]:
    arguments = MODELS / "on_torch.py", "smollm2-lora", "--steps", LARGE_STEPS
    with environment(*ON_TORCH) as torch:
        yield from against_itself("SmolLM2-135M with LoRA", 1.3, torch.executable, *arguments)[2]


def against_itself(
    name: str, most: float, python: object, script: Path, *arguments: object
) -> tuple[Cost, Cost, list[Row]]:
    """Return the costs of a training alone and audited, and the rows that compare them."""
    alone, own = weighed(python, script, *arguments)
    audited, together = weighed(*COMMAND, "audit", script, "--python", python, "--", *arguments)
    if losses(alone.output) != losses(audited.output):
        raise SystemExit(f"error: the audit changed the loss:\n{alone.output}\n{audited.output}")
    detail = f"{audited.seconds:.0f} s against {alone.seconds:.0f} s; {audited.output.splitlines()[-1]}"
    time = Row(f"audit of {name}", audited.seconds / alone.seconds, "at most", most, detail)
    memory = Row("the same, in memory", together / own, "at most", 2, f"{together:.0f} MB against {own:.0f} MB")
    return alone, audited, [time, memory]


def weighed(*command: object) -> tuple[Cost, float]:
    """With the peak of all its processes together, in megabytes."""
    peak, done = 0.0, threading.Event()

    def weigh() -> None:
        nonlocal peak
        while not done.wait(WEIGHING_SECONDS):
            peak = max(peak, sum(map(_megabytes, _descendants(os.getpid()))))

    thread = threading.Thread(target=weigh)
    thread.start()
    try:
        return cost(*command), peak
    finally:
        done.set()
        thread.join()


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):  # it has just ended
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, file.read_text().split()):
                yield from (child, *_descendants(child))


def _megabytes(pid: int) -> float:
    """A page that several processes share counts once among them."""
    with suppress(OSError):
        if found := re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE):
            return int(found[1]) * 1024 / 1e6
    return 0.0
