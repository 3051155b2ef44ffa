"""`recorded_sweep.py FILE ARGS...`: the real `tensorcase sweep`, which also leaves its checks in FILE."""

import sys
from pathlib import Path
from unittest.mock import patch

from tensorcase.cli import main
from tensorcase.model import wire
from tensorcase.search.checker import Checker
from tensorcase.search.sweep.rounds import Rounds

run, ran, operators = Checker.run, [], {}


def recording(checker, trials, **options):
    judgements = run(checker, trials, **options)
    if sys._getframe(1).f_code is Rounds._flush.__code__:  # not a replay or a step of shrinking, which are overhead
        ran.extend(zip(trials, map(is_safe, judgements), strict=False))
        operators.update(checker.operators)
    return judgements


def is_safe(judgement):
    return judgement.status != "inconclusive" and not judgement.failures


if __name__ == "__main__":
    path = Path(sys.argv.pop(1))
    try:
        with patch.object(Checker, "run", recording):
            main()
    finally:
        # An operator that fails may also write astray, which would end the bare loop. So its checks are left out.
        unsafe = {trial.program.op for trial, safe in ran if not safe}
        trials = [trial for trial, _ in ran if trial.program.op not in unsafe]
        descriptions = {name: each.description for name, each in operators.items()}
        path.write_text(wire.dumps({"operators": descriptions, "trials": trials}))
