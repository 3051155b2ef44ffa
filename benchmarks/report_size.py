"""How the report's cost grows: 1,000 cases on 50 environments against 100, rendered and then filtered in Chromium."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from measuring import Row

ENVIRONMENTS = 50
FILTER = """text => new Promise(done => {
    const started = performance.now(), field = document.querySelector("[name=q]");
    field.value = text;
    field.dispatchEvent(new Event("input", {bubbles: true}));
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
})"""


def write_night(folder: Path, cases: int, seed: int) -> None:
    folder.mkdir()
    rare, described = random.Random(seed), [{"id": f"case-{n}", "source": "import torch\n" * 40} for n in range(cases)]
    for minor in range(ENVIRONMENTS):
        name, packages = f"torch-2.{minor}.0", {f"package-{n}": "1.0" for n in range(30)}
        results = [
            {"case": f"case-{n}", "env": name, "device": "cpu", "message": "RuntimeError: " + "words " * 20}
            | {"verdict": "reproduced" if (n + minor) % 3 == 0 or rare.random() < 0.001 else "ok"}
            for n in range(cases)
        ]
        environment = {"name": name, "version": f"2.{minor}.0", "python": "3.12", "packages": packages}
        document = {"schema": 1, "environments": [environment], "results": results, "cases": described}
        (folder / f"{name}.json").write_text(json.dumps(document))


def measure(cases: int) -> list[float]:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        for seed, night in enumerate(["before", "tonight"]):
            write_night(folder / night, cases, seed)
        started = time.perf_counter()
        command = [sys.executable, "-m", "tensorcase", "report", "tonight", "--previous", "before", "--out", "site"]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
        rendered = time.perf_counter() - started
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto((folder / "site/index.html").as_uri())
        loaded = time.perf_counter() - started
        return [rendered, loaded, max(page.evaluate(FILTER, text) for text in ("case-9", "case-", "7", "")) / 1000]


def rows() -> Iterator[Row]:
    for step, small, large in zip(["render", "load", "filter"], measure(100), measure(1000), strict=True):
        detail = f"1,000 cases on {ENVIRONMENTS} environments in {large:.2f} s against 100 in {small:.2f} s"
        yield Row(f"ten times the site: {step}", large / small, "at most", 11, detail)
