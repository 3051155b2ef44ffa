"""The command `tensorcase add`: it reads a report, has its code examined in confinement, and writes the case."""

import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import typer
from msgspec import structs

from tensorcase.commands.add import releases, sandbox, source
from tensorcase.commands.add.messages import Answer, Place, Question
from tensorcase.commands.add.releases import Attempt
from tensorcase.commands.add.source import Source
from tensorcase.commands.choice import Choice, check_seconds, progress
from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import corpus, reader, writer
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.posted import link as links
from tensorcase.known_bugs.posted import scripts
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.known_bugs.triage import paste
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.report import bug_text, results_file, terminal
from tensorcase.report.documents import AddResults
from tensorcase.runtime.confinement import strangers
from tensorcase.runtime.environments import gpus, targets
from tensorcase.runtime.environments.names import split_name
from tensorcase.runtime.environments.recipes import check_framework
from tensorcase.runtime.session import Session
from tensorcase.text import command_line, counted, printable

NO_CODE = "Taking the code failed: the report has no Python code."


def add(argument: str, choice: Choice, out: Path, *, link: str | None, unconfined: bool, catalogue: Folders) -> int:
    """Make a case of a report, print what came of it, and return the exit status."""
    _check_options(argument, choice, out, link)
    given = source.read(argument)
    given = replace(given, link=link or given.link)
    bugs = _known(catalogue, out)
    if choice.json_file:
        results_file.begin(choice.json_file, AddResults())
    if duplicate := links.case_with(given.link, bugs):
        answer = Answer(duplicate_of=duplicate.id, op=duplicate.op)
    else:
        report = paste.read(given.text, _framework(given, choice))
        answer = _Examination(given, report, choice, bugs, may_run_unconfined=unconfined).answer()
    results = _tell(answer, given, out, bugs)
    if choice.json_file:
        results_file.write(choice.json_file, results)
    if results.case or results.duplicate_of:
        return 0
    return 3 if answer.is_broken else 1


def _check_options(argument: str, choice: Choice, out: Path, link: str | None) -> None:
    check_framework(choice.framework)
    targets.check_extras(choice.extras)
    for name in choice.envs:
        split_name(name)
    check_seconds("--timeout", choice.timeout)
    if link and not re.fullmatch(r"https?://\S+", link):
        raise UsageError(f"--link is {link!r}, but should be an address that starts with https://")
    results_file.check_folder(out, "--out")
    if choice.json_file:
        results_file.check_writable(choice.json_file, inputs=[Path(argument)])


def _known(catalogue: Folders, out: Path) -> list[Bug]:
    """Return the known bugs, with the cases that lie in the folder to which the new one would go."""
    beside = []
    for path in sorted(out.glob("*.py")):
        try:
            if "[tool.tensorcase]" in path.read_text(errors="replace") and not reader.read(path).plain:
                beside.append(path)
        except (UsageError, OSError):  # it is no case, and none of our business
            continue
    return index.load([*catalogue, *beside])


def _framework(given: Source, choice: Choice) -> str | None:
    """Return the framework that the options or the code name. Failing that, the prose will tell."""
    chosen = {split_name(name)[0] for name in choice.envs}
    if choice.framework or len(chosen) == 1:
        return choice.framework or chosen.pop()
    imported = reader.frameworks_imported("\n".join(given.blocks))
    return imported.pop() if len(imported) == 1 else None


@dataclass
class _Examination:
    """The attempts at one report: on each device, and on more releases if the first do not show it."""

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
                version=self.report.version,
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


def _tell(answer: Answer, given: Source, out: Path, bugs: Sequence[Bug]) -> AddResults:
    """Write the case or the best script, print what came of the report, and return the same for the results file."""
    results = AddResults(op=answer.op, environments=answer.environments, results=answer.results)
    duplicate = next((bug for bug in bugs if bug.id == answer.duplicate_of), None)
    if duplicate:
        results.duplicate_of, results.reason = duplicate.id, f"It is a duplicate of {duplicate.id}."
        print(printable(f"It is a duplicate, so no case is written.\n{bug_text.describe(duplicate, [])}"))
    elif answer.case:
        path = _save(out, f"{given.stem}-{source.slug(answer.op or 'case')}", answer.case)
        results.case = str(path.absolute())
        results.results = [replace(each, case=path.stem) for each in answer.results]
        print(printable("\n".join(_about_the_case(answer, results, path))))
    else:
        results.reason = "\n  ".join([answer.reason, *answer.seen])
        print(printable(f"There is no case. {results.reason}"))
        if answer.script:
            path = _save(out, f"{given.stem}-script", answer.script)
            results.script = str(path.absolute())
            print(printable(f"The best script so far is {path}. Read it before you run it."))
    return results


def _save(out: Path, stem: str, text: str) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    return writer.save_among(out, stem, text)


def _about_the_case(answer: Answer, results: AddResults, path: Path) -> list[str]:
    lines = [f"\n{answer.case}"]
    for each in results.results:
        lines += [terminal.describe(each, news=False) if not each.recorded else terminal.headline(each, news=False)]
    if answer.similar:
        lines.append(f"\nCompare it with {' and '.join(answer.similar)}, which it is much like.")
    if answer.finding:
        lines.append(f"\nA sweep has found it too: `tensorcase show {answer.finding}`.")
    lines.append(f"\nSaved {path}. `run` and `bisect` do not confine a case, so read it first. To find its releases:")
    return [*lines, f"    {command_line(['tensorcase', 'bisect', str(path)])}"]
