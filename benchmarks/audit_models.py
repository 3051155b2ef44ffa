"""Audits of real models: that the right ones pass unchanged, and that a fault planted in a kernel is named."""

import json
import re
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import COMMAND, HERE, Row, cost, environment

MODELS = HERE / "inside/models"
FAULTS = runpy.run_path(str(MODELS / "faults.py"))["FAULTS"]  # by model: its kernel, and that kernel's faults
ON_TORCH = "torch-latest", "transformers", "peft", "accelerate", "timm", "torchvision", "lightning"
ON_PADDLE = "paddle-latest", "paddleseg", "opencv-python-headless", "setuptools"


def audited(python: object, script: Path, *arguments: object) -> tuple[str, dict]:
    """Return what an audit printed, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        command = [*COMMAND, "audit", script, "--python", python, "--json", results, "--", *arguments]
        output = cost(*command, allowed=(0, 1, 3)).output
        if not results.exists() or "fault" in json.loads(results.read_text()):
            raise SystemExit(f"error: the audit failed:\n{output[-3000:]}")
        return output, json.loads(results.read_text())


def losses(output: str) -> list[str]:
    return re.findall("^loss .*", output, re.MULTILINE)


def right_models() -> Iterator[Row]:
    shares, troubled = {}, []
    for script, packages in (MODELS / "on_torch.py", ON_TORCH), (MODELS / "on_paddle.py", ON_PADDLE):
        with environment(*packages) as built:
            python = built.executable
            for name in re.findall(r"^[a-z][\w-]*$", cost(python, script, "--list").output, re.MULTILINE):
                arguments = [name, "--fault", "none"] if name in FAULTS else [name]
                output, results = audited(python, script, *arguments)
                is_unchanged = losses(output) == losses(cost(python, script, *arguments).output)
                if results["findings"] or results["warnings"] or not (results["complete"] and is_unchanged):
                    troubled.append(name)
                shares[name] = 100 * results["share_checked"]
    detail = ", ".join(troubled) or f"none of {len(shares)}"
    yield Row("models with an alarm, no pass or other losses", len(troubled), "at most", 0, detail, "")
    detail = ", ".join(f"{name} {share:.1f}" for name, share in shares.items())
    yield Row("the least share of calls judged", min(shares.values()), "at least", 95, detail, "%")


def planted_faults() -> Iterator[Row]:
    planted, missed = [(name, kernel, each) for name, (kernel, faults) in FAULTS.items() for each in faults], []
    with environment(*ON_TORCH) as built:
        for name, kernel, fault in planted:
            _, results = audited(built.executable, MODELS / "on_torch.py", name, "--fault", fault, "--steps", 1)
            if kernel not in (each["op"] for each in results["findings"]):
                missed.append(f"{kernel} {fault}")
    detail = f"missed: {', '.join(missed) or 'none'}"
    yield Row(f"of {len(planted)} planted faults, those named", len(planted) - len(missed), "at least", 19, detail, "")
