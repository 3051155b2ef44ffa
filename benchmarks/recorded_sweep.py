"""`recorded_sweep.py FILE ARGS...`: the real `tensorcase sweep`, which also leaves its grid's checks in FILE."""

import json
import sys
from pathlib import Path
from unittest.mock import patch

from tensorcase.cli import main
from tensorcase.sweep.bench import Bench
from tensorcase.sweep.rounds import Sweep

UNSAFE = ("survives", "surroundings")
run, batches = Bench.run, []


def recording(bench, trials, **options):
    reports = run(bench, trials, **options)
    if sys._getframe(1).f_code is Sweep.flush.__code__:  # not a replay or a step of shrinking, which are overhead
        batches.append(([(each.subject, each.check, each.rules) for each in trials], list(map(is_safe, reports))))
    return reports


def is_safe(report):
    return report["status"] != "inconclusive" and not any(each["rule"] in UNSAFE for each in report["failures"])


if __name__ == "__main__":
    path = Path(sys.argv.pop(1))
    try:
        with patch.object(Bench, "run", recording):
            main()
    finally:
        # An operator that crashes or writes astray would end the bare loop, so its checks are left out.
        ran = [pair for trials, safe in batches for pair in zip(trials, safe, strict=False)]
        unsafe = {subject.name for (subject, _, _), safe in ran if not safe}
        kept = [trial for trial, _ in ran if trial[0].name not in unsafe]
        subjects = {subject.name: subject for subject, _, _ in kept}
        operators = {name: subject.description() for name, subject in subjects.items()}
        checks = [{**check, "rules": rules} for _, check, rules in kept]
        path.write_text(json.dumps({"operators": operators, "checks": checks}))
