"""`python benchmarks [GROUP...]`: every figure of docs/speed.md, beside its target. Exits with 1 after a miss."""

import os
import platform
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))  # for the readers' worst inputs

import audit_models
import audit_overhead
import capture_overhead
import case_speed
import cold_jittor
import comparisons
import corpus_cost
import discovery
import first_run
import growth
import mutation
import plain_scripts
import reduction
import report_size
import start_up
import steadiness
import sweep_speed

GROUPS = {
    "cases": case_speed.rows,
    "corpus": corpus_cost.rows,
    "scripts": plain_scripts.rows,
    "grid": sweep_speed.against_baselines,
    "scaling": sweep_speed.against_itself,
    "discovery": discovery.rows,
    "mutants": mutation.rows,
    "jittor": cold_jittor.rows,
    "growth": growth.rows,
    "start": start_up.rows,
    "first": first_run.rows,
    "capture": capture_overhead.rows,
    "audit": audit_overhead.rows,
    "audit-long": audit_overhead.for_ten_minutes,
    "audit-135m": audit_overhead.of_a_large_model,
    "models": audit_models.right_models,
    "planted": audit_models.planted_faults,
    "reduction": reduction.rows,
    "compare-cases": comparisons.fixed_cases,
    "compare-ports": comparisons.planted_mistakes,
    "compare-right": comparisons.right_programs,
    "compare-cost": comparisons.costs,
    "browser": report_size.rows,
    "steady": steadiness.rows,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"error: no group is called {min(unknown)}. Choose from {', '.join(GROUPS)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy has its bytecode
    print(f"{platform.machine()}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}\n")
    missed = 0
    for group in sys.argv[1:] or GROUPS:
        for row in GROUPS[group]():
            print(row, flush=True)
            missed += not row.met
    sys.exit(bool(missed))
