"""`recorded_sweep.py FILE ARGS...`: the real `tensorcase sweep`, which also leaves its grid's checks in FILE."""

import json
import sys
from pathlib import Path
from unittest.mock import patch

from tensorcase.cli import main
from tensorcase.sweep.bench import Bench
from tensorcase.sweep.rounds import Sweep

DIED = ("crash", "timeout")
run, batches = Bench.run, []


def recording(bench, trials, **options):
    reports = run(bench, trials, **options)
    if sys._getframe(1).f_code is Sweep.flush.__code__:  # not a replay or a step of shrinking, which are overhead
        batches.append(([(each.subject, each.check, each.rules) for each in trials], list(map(survived, reports))))
    return reports


def survived(report):
    return report["status"] != "inconclusive" and not any(each["outcome"] in DIED for each in report["failures"])


if __name__ == "__main__":
    path = Path(sys.argv.pop(1))
    try:
        with patch.object(Bench, "run", recording):
            main()
    finally:
        # A check that ends its process would end the bare loop, so it counts on neither side.
        kept = [trial for trials, alive in batches for trial, lived in zip(trials, alive, strict=False) if lived]
        subjects = {subject.name: subject for subject, _, _ in kept}
        operators = {name: subject.description() for name, subject in subjects.items()}
        checks = [{**check, "rules": rules} for _, check, rules in kept]
        path.write_text(json.dumps({"operators": operators, "checks": checks}))
