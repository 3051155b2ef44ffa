"""Capture's first run, against the script's own time: `python benchmarks/capture_overhead.py [ENV]`."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tensorcase.intake.observing import observe
from tensorcase.runner.selection import select
from tensorcase.runner.session import Session

# Many tiny operators, which is the worst case for anything that watches calls.
SCRIPT = """import torch
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2))
for step in range(5000):
    torch.nn.functional.cross_entropy(model(torch.ones(4, 8)), torch.zeros(4).long()).backward()
"""

if __name__ == "__main__":
    (target,) = select(print, envs=sys.argv[1:2] or ["torch-1.12.1"])
    with closing(Session(target, "cpu", print)) as session, tempfile.TemporaryDirectory() as folder:
        session.start()
        python, script = str(session.facts.executable), Path(folder, "train.py")
        script.write_text(SCRIPT)
        ratios = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run([python, script], check=True)
            between = time.perf_counter()
            observe(python, script, [], watch=None, own_home=False)
            ratios.append((time.perf_counter() - between) / (between - started))
    print(f"first run / plain python: {statistics.median(ratios):.2f} (median of 5 pairs; the target is at most 1.5)")
