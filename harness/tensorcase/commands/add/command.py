"""The command `tensorcase add`: it reads a report, has its code examined in confinement, and writes the case."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tensorcase.commands.add import source
from tensorcase.commands.add.examination import Examination
from tensorcase.commands.add.messages import Answer
from tensorcase.commands.add.source import Source
from tensorcase.commands.choice import Choice, check_seconds
from tensorcase.errors import UsageError
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import reader, writer
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.posted import link as links
from tensorcase.known_bugs.triage import paste
from tensorcase.report import bug_text, results_file, terminal
from tensorcase.report.documents import AddResults
from tensorcase.runtime.environments import targets
from tensorcase.runtime.environments.names import split_name
from tensorcase.runtime.environments.recipes import check_framework
from tensorcase.text import command_line, printable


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
        answer = Examination(given, report, choice, bugs, may_run_unconfined=unconfined).answer()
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
