"""What capture says when a run gives it no failing call."""

from tensorcase.commands.capture.observer import RunEnding
from tensorcase.errors import Broken
from tensorcase.recorder.agent.request import Watch
from tensorcase.runtime import confinement

NOT_IN_A_CALL = "The failure is not in a call of an operator, so there is no case."
ASK_TO_RERUN = "If its side effects may happen twice, pass --rerun."
LIMITS = {
    confinement.DISCARDS: "The second run has no network, and starts from the files that the first run left.",
    confinement.REFUSES: "The second run has no network, and on this system cannot write outside its temporary folder.",
}


def no_failure(first: RunEnding, has_framework: bool) -> str | None:
    """Return why the first run gives no case, or None if a second run has to tell."""
    raised = first.raised
    if not first.failed:
        return _with_unwatched("The script succeeded, so there is nothing to capture.", first)
    if raised and has_framework and raised.may_be_an_operators:
        return None
    if raised and raised.exited and first.orderly:
        return _chose(first)
    if raised and (raised.not_a_tensors or not has_framework):
        failed = f"{raised.test or 'The script'} failed with {raised.kind}"
        return _with_unwatched(f"{failed}, which is not a tensor's doing. There is no case.", first)
    if raised:
        return _with_unwatched(NOT_IN_A_CALL, first)
    if first.orderly and (first.chose or not has_framework):
        return _chose(first)
    return None if has_framework else _with_unwatched(NOT_IN_A_CALL, first)  # it died, or did not say why it exits


def not_recordable(framework: str) -> str:
    return f"The script failed, but the calls of {framework} cannot be recorded. There is no case."


def no_call(first: RunEnding, second: RunEnding, watch: Watch, *, rerun: bool) -> str:
    """Return why the second run names no call. Raises Broken if watching may have disturbed it."""
    if not (rerun or second.confinement):
        return f"It was not run again, since {confinement.UNAVAILABLE}. {ASK_TO_RERUN}"
    limits = f"\n{LIMITS[second.confinement]} {ASK_TO_RERUN}" if second.confinement else ""
    raised = second.raised
    if second.stalled:
        return f"The second run stopped making calls, and was ended after {second.seconds:.0f} s.{limits}"
    if not second.failed:
        return (
            f"The script did not fail again. When it is watched, compilers are off and loaders have no workers.{limits}"
        )
    unforeseen = raised and raised.may_be_an_operators and raised.backward and not watch.backward
    if _how(second) == _how(first) and not unforeseen:
        if raised:
            return _with_unwatched(NOT_IN_A_CALL, first)
        return _chose(first) if first.orderly else "It died, but not twice in the same call. There is no case."
    told = raised.traceback.rstrip() if raised else f"It ended with status {second.status}."
    if limits and raised and raised.not_a_tensors:
        return f"The second run did not get as far as the failure, so there is no case.\n{told}{limits}"
    raise Broken(
        f"watched, the script fails in another way. Either watching disturbs it, or its first run did.\n{told}{limits}"
    )


def another_error(first: RunEnding, second: RunEnding) -> str | None:
    """Return a remark if the two runs failed with different errors, or None.

    A loader or a compiler wraps errors in its own, and neither is used in the second run.
    """
    if _how(second) in {_how(first), *(each.kind for each in first.failures)}:
        return None
    return f"It first failed with {_how(first)}; watched, with {_how(second)}."


def fail_alike(first: RunEnding, second: RunEnding) -> bool:
    """Whether both runs died, or raised the very same error."""
    if first.raised and second.raised:
        return (first.raised.kind, first.raised.text) == (second.raised.kind, second.raised.text)
    return not (first.raised or second.raised or first.orderly or second.orderly)


def _chose(ending: RunEnding) -> str:
    return _with_unwatched(f"The script chose to exit with status {ending.status}. There is no case.", ending)


def _with_unwatched(answer: str, ending: RunEnding) -> str:
    return "\n".join([answer, *(f"Not watched: {each}" for each in ending.unwatched)])


def _how(ending: RunEnding) -> str:
    """Return what ended a run, in a word or two."""
    if ending.raised:
        return ending.raised.kind
    return "an exit" if ending.orderly else "a crash"
