"""Inside an environment: `bare_loop.py WORKER CHECKS` judges recorded checks in one process, and gives the CPU time."""

import importlib
import json
import os
import sys
import time

worker, batches = sys.argv[1:]
sys.path.append(os.path.dirname(worker))
adapters, calls, judging = (
    importlib.import_module(f"worker.{name}") for name in ("adapters", "sweep.calls", "sweep.batches")
)
with open(batches) as file:
    recorded = json.load(file)
answer = os.fdopen(os.dup(1), "w")  # the executor takes standard output
adapter = adapters.create("torch", "cpu")
executor = judging.start(adapter, lambda stage: None)
adapter.prepare_for_sweep()
operators = {name: calls.Operator(description) for name, description in recorded["operators"].items()}

started = time.process_time()
for check in recorded["checks"]:
    judging.judge(executor, operators[check["op"]], check)
print(json.dumps({"checks": len(recorded["checks"]), "seconds": time.process_time() - started}), file=answer)
answer.flush()
