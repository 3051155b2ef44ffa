"""The attempts at one report, each in a confined process: on each device, and on more releases if need be."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import typer
from msgspec import structs
from packaging.version import Version

from tensorcase.commands.add import releases, sandbox
from tensorcase.commands.add.messages import Answer, Place, Question
from tensorcase.commands.add.releases import Attempt
from tensorcase.commands.add.source import Source
from tensorcase.commands.choice import Choice, progress
from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import corpus, reader
from tensorcase.known_bugs.posted import scripts
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.runtime.confinement import strangers
from tensorcase.runtime.environments import gpus
from tensorcase.runtime.session import Session
from tensorcase.text import counted

NO_CODE = "Taking the code failed: the report has no Python code."


@dataclass
class Examination:
    """One report, and how the user wants it tried."""

    given: Source
    report: Report
    choice: Choice
    bugs: Sequence[Bug]
    may_run_unconfined: bool
    is_confined: bool = True

    def answer(self) -> Answer:
        framework = self.report.framework
        if framework is None:
            if not self.given.blocks:
                return Answer(reason=NO_CODE)
            raise UsageError("the report names no framework. Give --framework or --env.")
        posted = scripts.of(self.given.blocks, framework)
        if not posted:
            return Answer(reason=NO_CODE)
        release = f"{framework} {self.report.version or '(no release is stated)'}"
        progress(f"The report has {counted(len(posted[0].source.splitlines()), 'line')} of code, for {release}.")
        on_cpu = [scripts.on_cpu(each, framework) for each in posted]
        if on_cpu != posted:
            if gpus.seems_present() and (answer := self._on("cuda", framework, posted)).reproduced:
                return answer
            progress("Its code names a GPU. It is tried on the CPU instead.")
        answer = self._on("cpu", framework, on_cpu)
        if on_cpu != posted and not answer.reproduced:
            answer.seen.append("The code names a GPU, and was changed to run on the CPU.")
        return answer

    def _on(self, device: str, framework: str, forms: list[Script]) -> Answer:
        extras = ["pytest"] if "pytest" in reader.imports(forms[0].source) else []
        answer = Answer(is_broken=True, reason=f"No release of {framework} can run on {device}.")
        for attempt in releases.attempts(framework, self.report.version, replace(self.choice, device=device), extras):
            later = self._attempt(attempt, device, framework, forms, extras)
            if later.reproduced:
                return later
            is_first = answer.is_broken
            answer = later if is_first else structs.replace(answer, seen=[*answer.seen, *later.seen])
        return answer

    def _attempt(self, attempt: Attempt, device: str, framework: str, forms: list[Script], extras: list[str]) -> Answer:
        places, roots, obstacles = [], list[Path](), []
        with ExitStack() as stack:
            for target in [*attempt.searched, *attempt.others]:
                try:
                    environment = stack.enter_context(closing(Session(target, device, progress))).hold()
                except (Broken, NotRun) as error:
                    obstacles.append(f"{target.name}: {error}")
                    progress(obstacles[-1])
                    continue
                places.append(Place(target.name, str(environment.executable), target in attempt.searched))
                roots += environment.roots
            if not any(each.is_searched for each in places):
                return Answer(is_broken=True, reason="Running the code failed.", seen=obstacles)
            own_cases = {bug.path for bug in self.bugs if bug.kind == "case" and bug.framework == framework}
            question = Question(
                framework=framework,
                series=Version(self.report.version).release[:2] if self.report.version else (),
                scripts=forms,
                places=places,
                device=device,
                timeout=self.choice.timeout,
                extras=[*self.choice.extras, *extras],
                title=self.given.title,
                text=self.given.text[: scripts.MOST_CHARACTERS],
                has_prose=self.given.blocks != [self.given.text],
                link=self.given.link,
                error_type=self.report.type,
                error_text=self.report.message,
                catalogue=sorted(each for each in own_cases if not Path(each).is_relative_to(corpus.ROOT)),
            )
            return self._ask(question, roots)

    def _ask(self, question: Question, roots: Sequence[Path]) -> Answer:
        try:
            return sandbox.ask(question, roots, progress, is_confined=self.is_confined)
        except sandbox.Unconfinable:
            self._get_consent(question.scripts[0].source)
            self.is_confined = False
            return self._ask(question, roots)

    def _get_consent(self, code: str) -> None:
        """Show the code, and raise UsageError unless the user agrees to run it with their own rights."""
        progress(f"\n{code}\nThis code cannot be confined, since {strangers.UNAVAILABLE}.")
        if self.may_run_unconfined:
            return
        question = "Run it with your own rights?"
        if not (sys.stdin.isatty() and typer.confirm(question, err=True)):
            raise UsageError("the report's code was not run. If you have read it and trust it, pass --unconfined.")
