"""Inside an environment: `bare_loop.py WORKER CHECKS` judges recorded checks in one process, and gives the CPU time."""

import importlib
import json
import os
import sys
import time

worker, batches = sys.argv[1:]
sys.path.append(os.path.dirname(worker))
adapters, wire, judging = (
    importlib.import_module(f"tensorcase.{name}") for name in ("frameworks", "model.wire", "engine.batches")
)
with open(batches) as file:
    recorded = wire.loads(file.read())
answer = os.fdopen(os.dup(1), "w")  # the executor takes standard output
adapter = adapters.create("torch", "cpu")
executor = judging.start(adapter, recorded["operators"], lambda stage: None)
adapter.prepare_for_sweep(0)

started = time.process_time()
for trial in recorded["trials"]:
    judging.judge(executor, trial)
print(json.dumps({"checks": len(recorded["trials"]), "seconds": time.process_time() - started}), file=answer)
answer.flush()
