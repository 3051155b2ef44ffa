"""`tensorcase bisect`. Each step depends on the last, so it drives sessions itself rather than through pytest."""

from contextlib import closing
from dataclasses import replace

from packaging.version import InvalidVersion, Version

from tensorcase.commands.choice import INTERRUPTED, Choice, progress
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import observations, verdicts
from tensorcase.known_bugs.cases.bisection import Bisection
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.named_cases import cases_named
from tensorcase.plugin.plan import make_plan
from tensorcase.report import markdown, results_file, terminal
from tensorcase.report.documents import BisectResults, ChangeEntry, EnvironmentEntry
from tensorcase.runtime.environments import releases, targets, variables
from tensorcase.runtime.environments.recipes import FRAMEWORKS, check_framework
from tensorcase.runtime.environments.releases import Release
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.tools import shareable
from tensorcase.runtime.session import Facts, Session
from tensorcase.text import printable


def bisect(
    argument: str, choice: Choice, *, first: str | None, last: str | None, record: bool, catalogue: Folders = ()
) -> int:
    targets.check_extras(choice.extras)
    with cases_named([argument], catalogue, progress, record=record) as named:
        case = _one_case(argument, named.cases, choice, record=record)
        return _bisect(argument, case, choice, first=first, last=last, record=record)


def _bisect(argument: str, case: Case, choice: Choice, *, first: str | None, last: str | None, record: bool) -> int:
    given = variables.from_options(choice.variables)
    framework = _framework(case, choice.framework)
    blank = Target(framework, framework, extras=sorted({*choice.extras, *case.extras}), variables=given)
    make_plan([blank], device=choice.device, timeout=choice.timeout, record=record, json_file=choice.json_file)
    span = _releases(framework, first, last)
    found = Bisection(
        case, choice.device, [each.version for each in span], [each.version for each in span if not each.python]
    )
    built = [each.version for each in span if targets.is_cached(replace(blank, version=each.version), choice.device)]
    progress(f"{len(span)} releases of {framework}, {span[0].version} to {span[-1].version}; {len(built)} are built.")
    facts: dict[str, Facts] = {}

    def run(version: str) -> Result:
        target = targets.resolve(f"{framework}-{version}", progress, verify=False, device=choice.device)
        target = replace(target, extras=blank.extras, variables={**case.variables, **given})
        with closing(Session(target, choice.device, progress)) as session:
            result = verdicts.run(case, session, choice.timeout, repeat="always")
        facts[target.name] = session.facts
        if record and not observations.obstacle(case, result, session.facts):
            observations.record(case.path, [result])
        return result

    interrupted = False
    if choice.json_file:
        results_file.begin(choice.json_file, BisectResults())
    try:
        found.search(built, run, lambda result: progress(terminal.describe(result, news=False)))
    except KeyboardInterrupt:
        interrupted = True
    results = [found.results[position] for position in sorted(found.results)]
    builds = sum(found.versions[position] not in built for position in found.results)
    if choice.json_file:
        document = BisectResults(
            complete=not interrupted,
            environments=[EnvironmentEntry.of(facts[result.env]) for result in results],
            results=results,
            changes=[] if interrupted else _changes(found),
            builds=builds,
        )
        results_file.write(choice.json_file, document)
    if interrupted:
        progress("Interrupted. What has been built is kept, and the next bisection starts from it.")
        return INTERRUPTED
    progress(f"{len(results)} releases were run, of which {builds} had to be built.\n")
    if not any(result.verdict in ("ok", "reproduced") for result in results) and not found.reproducing():
        print(f"No release gave a verdict on {printable(case.id)}.")
        return 3 if all(result.verdict in ("broken", "not-run") for result in results) else 1
    options = [word for extra in choice.extras for word in ("--with", shareable(extra))] + variables.as_options(given)
    if choice.device == "cuda":
        options += ["--device", "cuda"]
    print(markdown.bisection(found, framework, ["tensorcase", "run", argument, *options]))
    return 0 if found.changes() else 1


def _changes(found: Bisection) -> list[ChangeEntry]:
    return [
        ChangeEntry(
            before=change.before.env.partition("-")[2],
            after=change.after.env.partition("-")[2],
            verdict_before=change.before.verdict,
            verdict_after=change.after.verdict,
            between=change.between,
        )
        for change in found.changes()
    ]


def _one_case(argument: str, cases: list[Case], choice: Choice, *, record: bool) -> Case:
    case, *others = [each for each in cases if choice.framework and each.runs_on(choice.framework)] or cases
    if others:
        raise UsageError(
            f"{argument} names several cases. Choose one of {', '.join(each.id for each in (case, *others))}."
        )
    if choice.device in ("cpu", "cuda") and choice.device not in case.devices:
        raise UsageError(f"{case.id} needs --device {case.devices[0]}")
    if record and case.plain:
        raise UsageError(f"--record: {case.path} is a plain script, with no [tool.tensorcase] table to record in")
    if record:
        observations.check_writable(case)
    return case


def _framework(case: Case, chosen: str | None) -> str:
    check_framework(chosen)
    framework = chosen or case.framework
    if framework is None:
        raise UsageError(
            f"the imports of {case.path} do not name one framework. Give --framework one of {', '.join(FRAMEWORKS)}."
        )
    if not (case.plain or case.runs_on(framework)):
        raise UsageError(f"--framework is {framework}, but {case.id} is a case of {case.framework}")
    return framework


def _releases(framework: str, first: str | None, last: str | None) -> list[Release]:
    def number(option: str, text: str) -> Version:
        text = text.removeprefix(f"{framework}-")
        try:
            return Version((releases.latest(framework) if text == "latest" else releases.find(framework, text)).version)
        except InvalidVersion:
            raise UsageError(f"{option} is {text!r}, but should be a release number or 'latest'") from None

    low = number("--from", first) if first else Version(FRAMEWORKS[framework].first)
    high = number("--to", last or "latest")
    if last in (None, "latest") and (failure := releases.unreachable(framework)):
        progress(f"{framework}'s own wheel pages cannot be reached, so the search stops at {high}\n{failure}")
    inside = [each for each in releases.published(framework) if low <= Version(each.version) <= high]
    span = [each for each in inside if not each.yanked and releases.is_final(framework, each.version)]
    if len(span) < 2:
        raise UsageError(f"there are not two releases of {framework} from {low} to {high}. --from is the older.")
    return span
