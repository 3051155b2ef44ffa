"""Make a finding from a shrunk failure, and put it into words."""

from tensorcase.engine.rules import RULES
from tensorcase.known_bugs.findings import ids
from tensorcase.model import modes, wording
from tensorcase.model.finding import NO_WORKAROUND, Finding
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Program
from tensorcase.search.shrinker import Shrunk


def from_shrunk(shrunk: Shrunk) -> Finding:
    """A new finding, with its id. It gets its workaround when it is confirmed."""
    failure, program = _brief(shrunk.failure), shrunk.check.program
    finding = Finding(
        id="",
        group="",
        op=program.op,
        property=RULES[failure.rule].property or _property_by_cause(shrunk),
        circumstances=_circumstances(shrunk),
        problem=_problem(failure, program),
        workaround=NO_WORKAROUND,
        cause=shrunk.cause,
        failure=failure,
        check=program,
        control=shrunk.neighbour.program if shrunk.neighbour else None,
    )
    return ids.assigned(finding)


def as_seen(finding: Finding, failure: Failure) -> Finding:
    """A known finding with this release's own numbers, wording and exception type."""
    failure = _brief(failure)
    return finding._replace(
        property=RULES[failure.rule].property or finding.property,
        problem=_problem(failure, finding.check),
        failure=failure,
    )


def _brief(failure: Failure) -> Failure:
    """A failure as it is stored: the first line of its text, and two digits of its error."""
    error = failure.error and float(f"{failure.error:.2g}")
    return failure._replace(
        text=wording.first_line(failure.text)[: wording.MOST_TEXT], error=error, shapes_differ=False
    )


def _property_by_cause(shrunk: Shrunk) -> str:
    """The property of a failure whose rule has none of its own, as a crash's has not."""
    if any(each.is_of_memory for each in shrunk.cause):
        return "layout"
    return "gradient" if shrunk.failure.is_backward else "dtype"


def _circumstances(shrunk: Shrunk) -> str:
    """The mode and the cause in words, as in "under vmap, when x is expanded"."""
    conditions = ", ".join(shrunk.phrases)
    if conditions and not shrunk.starts_with_form:  # "in the out form" needs no "when"
        conditions = f"when {conditions}"
    return ", ".join(filter(None, [modes.EVERY[shrunk.check.program.mode].words, conditions]))


def _problem(failure: Failure, program: Program) -> str:
    """The failure in words, as in "result holds 1, but should hold 2 by its NumPy reference (off by 50%)"."""
    rule = RULES[failure.rule]
    if failure.outcome == "wrong-result":
        what = f"the storage of {failure.target}" if rule.property == "memory" and not rule.repeats else failure.target
        return f"{what} {failure.text} {rule.worded(program)}".strip() + _how_far(failure)
    if failure.outcome == "exception":
        return f"{failure.target} raises {failure.type}: {failure.text}".removesuffix(": ")
    return f"{failure.target} {'is ' if failure.text.startswith('killed') else ''}{failure.text}"


def _how_far(failure: Failure) -> str:
    if failure.error is None:
        return ""
    return f" ({'slightly ' if failure.slight else ''}{wording.off_by(failure.error)})"
