"""A finding's script, made to stand alone, and the error that holds it."""

import hashlib
import itertools
import re
from dataclasses import replace

from tensorcase.commands.check.processes import Unfit
from tensorcase.commands.check.subject import CheckSubject
from tensorcase.files import write_whole
from tensorcase.known_bugs.cases import writer
from tensorcase.model.code_copy import Uncopyable
from tensorcase.model.finding import Finding
from tensorcase.recorder.publisher import scripts
from tensorcase.recorder.publisher.scripts import Public, Template
from tensorcase.runtime.environments.home import cache_folder

HINTS = {  # by rule, the trait that waives it
    "accepts-layout": "refuses-layouts",
    "differences": "own-gradient",
    "has-gradient": "own-gradient",
    "keeps-dtype": "casts",
    "wider": "by-dtype",
}


class Failed(Exception):
    """A check has failed. It becomes the caller's AssertionError, for which one of our own must not pass."""

    def __init__(self, message: str, script: str | None = None) -> None:
        super().__init__(message if script is None else f"{message}\n\n{script}")
        self.script = script


def error(subject: CheckSubject, finding: Finding, script: str) -> Failed:
    """Save a finding's script, and return the error that tells of it.

    A hang may be the fork's doing. So Unfit is raised if a new interpreter lacks it, and ValueError if none can tell.
    """
    script = subject.call_objects.with_lasting_files(_standalone(subject, finding, script))
    name = re.sub(r"\W+", "_", subject.call.title).strip("_")
    path = cache_folder("checks") / f"{name}-{hashlib.sha256(script.encode()).hexdigest()[:8]}.py"
    write_whole(path, script.encode())
    lines = [f"{finding.op}, {finding.message}", finding.workaround]
    if trait := HINTS.get(finding.failure.rule):
        lines.append(f'If that is by design, pass sweep_traits=["{trait}"].')
    if finding.failure.rule in ("assertion", "has-result") and not finding.check.strided:
        lines.append("If it is not meant for that dtype, name those that it is meant for in sweep_dtypes.")
    if finding.failure.outcome == "timeout":
        lines.append(
            f"It was given {subject.checker.limit:.0f} s. If it is only slow, or compiles, raise sweep_timeout."
        )
    return Failed("\n".join([*lines, f"This script is saved as {path}"]), script)


def _with_each_symptom(finding: Finding, script: str) -> list[str]:
    """Return the script with each symptom that its failure may have when it is run as a case.

    A case's own failed assertion is a wrong result, and a library's is an exception. The user's may be either.
    """
    if finding.failure.type != "AssertionError":
        return [script]
    own = re.sub(r"(?m)^# symptom = .*$", f"# symptom = {writer.symptom('wrong-result')}", script, count=1)
    return [own, script]


def _standalone(subject: CheckSubject, finding: Finding, script: str) -> str:
    """Return the first form of the script that fails in a new interpreter, or else one that says what it lacks."""
    hangs = finding.failure.outcome == "timeout"
    limit = subject.checker.hang_seconds(subject.call.title)
    examples = {}
    for name, stored in subject.programs.stored.items():  # only this check's worker has those files
        if stored.source in script:
            script = script.replace(stored.source, f"{name}_example")
            examples[f"{name}_example"] = subject.call.examples[name].values
    template = Template(script, subject.objects, subject.session, limit if hangs else None)
    tried: list[Public] = []
    why = ""
    for local, text in itertools.product(subject.call_objects.homes, _with_each_symptom(finding, script)):
        try:
            tried.append(scripts.publish(replace(template, text=text), subject.call_objects.copy(local, examples)))
        except Uncopyable as reason:
            why = str(reason)
        if tried and not tried[-1].lack:
            return tried[-1].script
    if hangs and any(each.passes for each in tried) and subject.session.forked:
        raise Unfit(f"{finding.op} hangs in a fork of this process, and not in a new one")
    if hangs and subject.behaviour.death:
        raise ValueError(
            f"{finding.op} does not finish on the example in {limit:g} s. It was called in a fork, which has none of "
            "this process's threads, and no script could try it elsewhere. If it is only slow, raise sweep_timeout."
        )
    if tried:
        return tried[0].noted()
    names = ", ".join([*subject.call.objects, *examples])
    lacking = template.filled(f"raise NotImplementedError({f'define {names} here'!r})")
    return scripts.with_note(lacking, f"{finding.op} cannot be imported or copied: {why}")
