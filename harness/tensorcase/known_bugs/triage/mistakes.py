"""The everyday mistake that a pasted error's words usually mean."""

from collections.abc import Collection

from tensorcase.frameworks import advice
from tensorcase.frameworks.advice import Advice
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.runtime.environments.recipes import FRAMEWORKS


def frameworks(report: Report) -> Collection[str]:
    return [report.framework, *FRAMEWORKS[report.framework].builds_on] if report.framework else FRAMEWORKS


def of(report: Report) -> tuple[str | None, Advice | None]:
    """With the framework whose words they are."""
    place = report.place
    calls = " ".join([*place.calls, *(["@"] if " @ " in place.line else [])])
    where = " ".join(filter(None, [place.inside or calls, report.operator]))
    # NumPy and JAX refuse with ValueError and TypeError.
    in_framework = bool(report.framework) or report.type in ("RuntimeError", "NotImplementedError")
    error = advice.PastedError(report.said, where, place.backward, in_framework, place.in_a_model)
    advised = ((name, advice.of(name, error)) for name in frameworks(report))
    return next((pair for pair in advised if pair[1]), (None, None))
