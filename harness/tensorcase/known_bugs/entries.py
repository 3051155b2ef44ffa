"""The catalogue's entries for one file. This is the slow part, whose results the index keeps."""

import ast
import re
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs import ranking
from tensorcase.known_bugs.bug import Bug, Clues
from tensorcase.known_bugs.cases import header, reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.findings import store
from tensorcase.model.finding import NO_WORKAROUND
from tensorcase.operators import built_in
from tensorcase.operators.specification import short_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS

OF_BACKWARD = re.compile(r"backward|derivative|(incoming|the|a|its) gradient|-grad")
SPELLINGS = {
    (name, each.named_for(name).name): text for each in built_in.operators() for name, text in each.spellings.items()
}


def read(path: Path) -> list[Bug]:
    """A file's bugs. A plain script or a file that declares operators has none, and a malformed case is refused."""
    if path.suffix == ".jsonl":
        lines = store.by_line(path)
        framework = _framework_of(path, [each.script for each in lines.values() if each.script]) if lines else ""
        return [from_known(each, framework)._replace(path=str(path), line=number) for number, each in lines.items()]
    text = path.read_text("utf-8-sig", errors="replace").splitlines()
    if not (any(map(header.OUR_TABLE.match, text)) or reader.is_meant_as_case(path, text)):
        return []
    block = header.read(path)
    if block.get((*reader.OURS, "operators")) is not None:
        block.table(reader.OURS, ["operators"])  # a case's fields beside them would be lost
        return []
    case = reader.from_header(block)
    return [] if case.plain else [from_case(case)]


def from_case(case: Case) -> Bug:
    observed = {device: {str(v): seen[v] for v in sorted(seen)} for device, seen in case.observed.items() if seen}
    nodes = [node.func for node in ast.walk(ast.parse(case.source)) if isinstance(node, ast.Call)]
    calls = list(dict.fromkeys(each.attr for each in nodes if isinstance(each, ast.Attribute)))
    symptoms = list(dict.fromkeys((each.outcome, tuple(each.patterns)) for each in case.symptoms.values()))
    outcome = symptoms[0][0]
    return Bug(
        case.id,
        "case",
        str(case.framework),
        case.op or _likely_op(case, calls),
        outcome,
        case.summary,
        case.workaround,
        case.id,
        observed,
        case.devices,
        case.report,
        misuse=case.kind == "misuse",
        rank=ranking.of_case(case, outcome, observed),
        path=str(case.path),
        clues=Clues(symptoms, calls, backward=bool(OF_BACKWARD.search(f"{case.id} {case.summary}"))),
    )


def _likely_op(case: Case, calls: list[str]) -> str:
    """The first of its calls that its summary names, or else its id."""
    words = re.findall(r"\w+", f"{case.summary} {case.id}")
    return next((word for word in words if word in calls or f"{word}_" in calls), "")


def from_known(stored: store.Known, framework: str) -> Bug:
    finding, failure, observed = stored.finding, stored.finding.failure, stored.observed
    calls = re.findall(r"\.(\w+)\(", SPELLINGS.get((framework, finding.op), ""))
    text = "" if failure.outcome == "wrong-result" else failure.text
    return Bug(
        finding.id,
        "finding",
        framework,
        short_name(finding.op),
        failure.outcome,
        finding.summary(),
        None if finding.workaround == NO_WORKAROUND else finding.workaround,
        finding.group,
        observed,
        list(observed),
        stored.report,
        stored.searched,
        mode=finding.check.mode,
        varies_with="stray memory" if finding.stray else "the processor" if finding.by_machine else None,
        others=stored.others,
        rank=ranking.of_finding(finding, observed),
        clues=Clues((), calls if text else (), text, failure.is_backward, finding.check.form),
    )


def _framework_of(path: Path, scripts: list[str]) -> str:
    if path.stem in FRAMEWORKS:
        return path.stem
    operators = path.with_name(path.name.removesuffix(".findings.jsonl") + ".py")
    if not (operators.exists() or scripts):
        raise UsageError(f"{path}: its framework cannot be told, since {operators.name} is not beside it")
    block = header.read(operators) if operators.exists() else header.parse(path, scripts[0].encode())
    return reader.only_framework(block, reader.dependencies(block)[0])
