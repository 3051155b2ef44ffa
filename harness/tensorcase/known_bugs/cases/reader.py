"""Turn a file into a Case, or refuse it with its line and field. The file is never executed here."""

import ast
import difflib
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import header, stated_cause
from tensorcase.known_bugs.cases.case import DEVICES, FAILURES, KINDS, RECORDABLE, Case, Symptom
from tensorcase.known_bugs.cases.header import OPENING, Field, Header
from tensorcase.runtime.environments import variables
from tensorcase.runtime.environments.recipes import FRAMEWORKS, outermost
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.worker.scripts import outline

OURS = ("tool", "tensorcase")
FIELDS = ("report", "op", "cause", "kind", "workaround", "devices", "cpu-flags", "variables", "symptom", "observed")
SYMPTOM_FIELDS = ("outcome", "type", "patterns")
SYMPTOM_LINE = re.compile(r"#\s*symptom\s*[=.]")
DISTRIBUTIONS = {name: each.name for each in FRAMEWORKS.values() for name in (each.name, *each.distributions)}


def read(path: Path) -> Case:
    return from_header(header.read(path))


def is_meant_as_case(path: Path, lines: Sequence[str]) -> bool:
    """Whether a script's block holds a case, however that is written, or what can only be a failed attempt at one."""
    if OPENING not in map(str.rstrip, lines):
        return False
    try:
        block = header.read(path)
    except UsageError:
        return any(SYMPTOM_LINE.match(line) for line in lines)
    if block.get(OURS) is not None:
        return block.get((*OURS, "operators")) is None
    try:
        _refuse_misplaced_fields(block)
    except UsageError:
        return True
    return False


def from_header(block: Header) -> Case:
    if not block.source.strip():
        raise UsageError(f"{block.path} is empty, so it would pass without testing anything")
    named, extras = dependencies(block)
    if block.get(OURS) is None:
        _refuse_misplaced_fields(block)
        if re.match(r'\s*\{\s*"(cells|nbformat|metadata)"', block.source):
            raise UsageError(f"{block.path} is a notebook. End its name in .ipynb.")
        named = named or frameworks_imported(block.source)
        if "test" in block.source.lower() and (shape := outline_of(block.source, block.path)) and shape.needs_pytest:
            extras.append("pytest")
        return Case(
            block.path, named.pop() if len(named) == 1 else None, extras, plain=True, fresh=True, source=block.source
        )
    framework = only_framework(block, named)
    table = block.table(OURS, FIELDS)
    devices = block.texts((*OURS, "devices"), DEVICES) if "devices" in table else list(DEVICES)
    if not devices:
        raise block.error((*OURS, "devices"), "is empty, so the case could never run")
    block.table((*OURS, "observed"), devices)
    return Case(
        block.path,
        framework,
        extras,
        fresh="environ" in block.source,  # a variable that it sets must precede the framework's import
        report=block.text((*OURS, "report")),
        op=block.text((*OURS, "op")),
        cause=stated_cause.read(block, (*OURS, "cause")),
        kind=block.text((*OURS, "kind"), KINDS) or "bug",
        workaround=block.text((*OURS, "workaround")),
        devices=devices,
        cpu_flags=block.texts((*OURS, "cpu-flags")),
        variables=_variables(block),
        symptoms={device: _symptom(block, device) for device in devices},
        observed={device: _observed(block, device) for device in devices},
        source=block.source,
        summary=" ".join((ast.get_docstring(_code(block)) or "").split()),
    )


def outline_of(source: str, path: Path) -> outline.Outline | None:
    """None where this Python cannot parse it. The environment's may be newer."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return outline.of(ast.parse(source), str(path))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def dependencies(block: Header) -> tuple[set[str], list[str]]:
    """The frameworks, whose releases the run chooses, and the other packages."""
    named, extras = set(), []
    for text in block.texts(("dependencies",)):
        try:
            name = text if text in DISTRIBUTIONS else _distribution(text)
        except (ValueError, RecursionError):
            raise block.error(("dependencies",), f"{text!r} is not a requirement") from None
        if name in DISTRIBUTIONS:
            named.add(DISTRIBUTIONS[name])
        elif text.lower() != "numpy":  # every environment has it
            extras.append(text)
    return outermost(named), extras


def _distribution(requirement: str) -> str:
    from packaging.requirements import Requirement  # late, for `triage`
    from packaging.utils import canonicalize_name

    return canonicalize_name(Requirement(requirement).name)


def only_framework(block: Header, named: set[str]) -> str:
    if len(named) != 1:
        raise block.error(("dependencies",), f"should name exactly one of {', '.join(FRAMEWORKS)}")
    return next(iter(named))


def frameworks_imported(source: str) -> set[str]:
    return outermost(imports(source) & set(FRAMEWORKS))


def imports(source: str) -> set[str]:
    """The first part of the name of each module that it imports."""
    names = set(re.findall(r"^[ \t]*from[ \t]+(\w++)[\w.]*[ \t]+import\b", source, re.MULTILINE))
    for modules in re.findall(r"^[ \t]*import[ \t]+([^#;\n]*)", source, re.MULTILINE):
        names.update(re.findall(r"(?:^|,)[ \t]*(\w+)", modules))
    return names


def _refuse_misplaced_fields(block: Header) -> None:
    """A case whose table is missing or misspelt must not pass for a plain script."""
    outer = _tables(block, ())
    tables = [*outer, *(inner for place in outer for inner in _tables(block, place))]
    for field in [("symptom",), ("variables",), *((*place, "symptom") for place in tables)]:
        if block.get(field) is not None:
            raise block.error(field, "belongs under [tool.tensorcase]")
    for place in tables:
        if difflib.get_close_matches(place[-1][:50].lower(), OURS[-1:], cutoff=0.85):
            raise block.error(place, "no such table. Did you mean [tool.tensorcase]?")


def _tables(block: Header, place: Field) -> list[Field]:
    return [(*place, key) for key, value in block.get(place).items() if isinstance(value, dict)]


def _variables(block: Header) -> dict[str, str]:
    field = (*OURS, "variables")
    found = {name: str(block.text((*field, name))) for name in block.table(field)}
    for name, value in found.items():
        if problem := variables.problem(name, value):
            raise block.error((*field, name), problem)
    return found


def _symptom(block: Header, device: str) -> Symptom:
    base: Field = (*OURS, "symptom")
    override = (*base, "cuda")
    general = block.table(base, (*SYMPTOM_FIELDS, "cuda"))
    specific = block.table(override, SYMPTOM_FIELDS)
    if not general:
        raise block.error(base, 'is missing. Say how the trigger fails, as in symptom = { outcome = "wrong-result" }')

    def field(key: str) -> Field:
        return (*override, key) if device == "cuda" and (key in specific or "outcome" in specific) else (*base, key)

    outcome = block.text(field("outcome"), FAILURES)
    if outcome is None:
        raise block.error(field("outcome"), f"is missing, and should be one of {', '.join(FAILURES)}")
    types, patterns = block.texts(field("type")), block.texts(field("patterns"))
    for key, values in ("type", types), ("patterns", patterns):
        if outcome == "exception" and not values:
            raise block.error(field(key), "is missing. Without it, an unrelated exception would count as the bug.")
    if types and outcome in ("crash", "timeout"):
        raise block.error(field("type"), f"a {outcome} has no exception type")
    for pattern in patterns:
        try:
            if re.search(pattern, "") and re.search(pattern, "\0"):
                raise block.error(field("patterns"), f"{pattern!r} matches any message")
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            raise block.error(field("patterns"), f"{pattern!r} is not a regular expression: {error}") from None
    return Symptom(outcome, [name.rpartition(".")[2] for name in types], patterns)


def _observed(block: Header, device: str) -> dict[Version, str]:
    seen: dict[Version, str] = {}
    for verdict in block.table((*OURS, "observed", device), RECORDABLE):
        field = (*OURS, "observed", device, verdict)
        for text in block.texts(field):
            try:
                version = public(text)
            except ValueError:
                raise block.error(field, f"{text!r} is not a release number") from None
            if seen.setdefault(version, verdict) != verdict:
                raise block.error(field, f"{text} is also listed as {seen[version]}")
    return seen


def parse_python(block: Header) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(block.source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        raise UsageError(f"{block.path}:{line}: not valid Python: {getattr(error, 'msg', error)}") from None


def _code(block: Header) -> ast.Module:
    module = parse_python(block)
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for name in "trigger", "control":
        if name not in functions:
            raise UsageError(f"{block.path}:{block.first}: {name}: is missing. A case has a `def {name}(device)`.")
        node = functions[name]
        arguments = [*node.args.posonlyargs, *node.args.args]
        if not arguments or len(arguments) - len(node.args.defaults) > 1:
            raise UsageError(f"{block.path}:{node.lineno}: {name}: should take one argument, the device")
        if "yield" in block.source and _yields(node):
            raise UsageError(f"{block.path}:{node.lineno}: {name}: yields, so calling it would run nothing")
    return module


def _yields(function: ast.FunctionDef) -> bool:
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending.extend(ast.iter_child_nodes(node))
    return False
