"""The scripts that a report's blocks of code make: complete, and in each form that may show the bug."""

import ast
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tensorcase.errors import UsageError
from tensorcase.known_bugs.posted import edits, names, runners, snippets
from tensorcase.known_bugs.posted.edits import Edit
from tensorcase.runtime.environments.recipes import FRAMEWORKS, Posted

MOST_CHARACTERS = 200_000  # of all the blocks
MOST_BLOCKS = 6  # that are also tried one by one
MODULES = ("math", "os", "sys", "time", "random", "copy", "itertools", "functools", "warnings", "unittest", "pickle")
USUAL_IMPORTS = {"np": "import numpy as np", **{name: f"import {name}" for name in (*MODULES, "numpy", "pytest")}}
AGREEMENT = re.compile(r"allclose|equal|array_equal|equal_all|gradcheck|gradgradcheck")
IMPORTS = ast.Import, ast.ImportFrom


class Script(NamedTuple):
    """One way to run a report's code."""

    source: str
    change: str = ""  # how it differs from the code as it was posted


def conventions(framework: str) -> Posted:
    """Return how a framework's posted code is completed, with what holds of the frameworks that it builds on."""
    family = [*FRAMEWORKS[framework].builds_on, framework]
    own = [FRAMEWORKS[name].posted for name in family]
    imports = {name: f"import {name}" for name in family}
    imports |= {name: line for each in own for name, line in each.imports.items()}
    on_cpu = {pattern: text for each in own for pattern, text in each.on_cpu.items()}
    base = next((each for each in own if each.seed), own[-1])
    return replace(base, imports=USUAL_IMPORTS | imports, on_cpu=on_cpu)


def of(blocks: Sequence[str], framework: str) -> list[Script]:
    """Return all the code as one script, and then each block after the earlier ones' definitions. Raises UsageError."""
    if sum(map(len, blocks)) > MOST_CHARACTERS:
        raise UsageError(f"the report has over {MOST_CHARACTERS:,} characters of code and logs. Keep what shows it.")
    usual = conventions(framework)
    others = FRAMEWORKS.keys() - usual.imports.keys()
    try:
        parts = _code_among([snippets.statements(each) for each in blocks], set(usual.imports))
        forms = [([each for part in parts for each in part], "")] if parts else []
        for number, part in enumerate(parts[:MOST_BLOCKS] if len(parts) > 1 else ()):
            earlier = [each for before in parts[:number] for each in before if _defines(each)]
            forms.append(([*earlier, *part], f"block {number + 1} alone"))
        return _distinct([Script(_completed(_without(body, others), usual), change) for body, change in forms])
    except RecursionError:
        raise UsageError("the report's code is nested too deeply to be read") from None


def on_cpu(script: Script, framework: str) -> Script:
    """Return a script with the CPU wherever it asks for a GPU."""
    source = script.source
    for pattern, replacement in conventions(framework).on_cpu.items():
        source = re.sub(pattern, replacement, source)
    return script if snippets.parsed(source) is None else script._replace(source=source)


def without_handlers(scripts: Sequence[Script]) -> list[Script]:
    """Return those that catch errors, as they would be if they did not."""
    return _edited(scripts, _unhandled, "with its errors not caught")


def with_assertions(scripts: Sequence[Script]) -> list[Script]:
    """Return those that print whether two results agree, with that asserted."""
    return _edited(scripts, _asserted, "with the agreement that it prints asserted")


def split(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Return the imports that a script starts with, and the variables for them to read; and then all the rest."""
    count = next((number for number, each in enumerate(body) if not _is_a_setting(each)), len(body))
    return body[:count], body[count:]


def _is_a_setting(statement: ast.stmt) -> bool:
    return isinstance(statement, IMPORTS) or ast.unparse(statement).startswith("os.environ")


def _code_among(parts: list[list[ast.stmt]], importable: set[str]) -> list[list[ast.stmt]]:
    """Return the blocks that are code, less the lines of output that happen to be Python."""
    unknown = names.undefined([each for part in parts for each in part]) - importable
    parts = [part for part in parts if part and not isinstance(part[0], ast.Raise)]  # the end of a traceback
    kept = [[each for each in part if not _is_output(each, unknown)] for part in parts]
    return [part for part in kept if any(_looks_like_code(each, unknown) for each in part)]


def _is_output(statement: ast.stmt, unknown: set[str]) -> bool:
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    if not isinstance(statement, ast.Expr):
        return False
    value = statement.value
    is_printed = isinstance(value, ast.Call) and isinstance(value.func, ast.Name) and value.func.id in unknown
    has_a_call = any(isinstance(each, ast.Call) for each in ast.walk(value))
    used = names.used([statement])
    return is_printed or isinstance(value, ast.Name) or not used or (bool(used & unknown) and not has_a_call)


def _looks_like_code(statement: ast.stmt, unknown: set[str]) -> bool:
    """Whether a statement shows that its block is code."""
    if isinstance(statement, (*IMPORTS, ast.FunctionDef, ast.ClassDef)):
        return True
    has_work = any(isinstance(each, (ast.Call, ast.BinOp, ast.Subscript)) for each in ast.walk(statement))
    return has_work and bool(names.used([statement]) - unknown)


def _defines(statement: ast.stmt) -> bool:
    return isinstance(statement, (*IMPORTS, ast.FunctionDef, ast.ClassDef, ast.Assign))


def _without(body: list[ast.stmt], frameworks: set[str]) -> list[ast.stmt]:
    """Return the statements that do not depend on these frameworks, which a report uses only to compare with."""
    theirs, kept = set(frameworks), []
    for statement in body:
        if isinstance(statement, IMPORTS):
            modules = [getattr(statement, "module", None) or each.name for each in statement.names]
            depends = all(each.partition(".")[0] in frameworks for each in modules)
        else:
            depends = bool(names.used([statement]) & theirs)
        is_a_function = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
        made = {getattr(statement, "name", "")} if is_a_function else names.defined([statement])
        theirs = theirs | made if depends else theirs - made
        kept += [] if depends else [statement]
    return kept


def _completed(body: list[ast.stmt], usual: Posted) -> str:
    """Return the source of a script that calls its tests, and starts with just the imports that it needs."""
    tree = ast.parse(ast.unparse(ast.Module(body, [])))  # a copy, since the forms share their statements
    edits.apply(tree, _as_assertions(tree))
    body = runners.as_calls([one for each in tree.body for one in _as_main(each)])
    variables, rest = split([each for each in body if not isinstance(each, IMPORTS)])
    attributes = {each.attr for top in rest for each in ast.walk(top) if isinstance(each, ast.Attribute)}
    used = names.used([*rest, *variables]) | attributes  # an extension is reached through the framework's own names
    imports = [one for each in body if isinstance(each, IMPORTS) for one in _needed(each, used)]
    missing = sorted(names.undefined([*imports, *variables, *rest]) & usual.imports.keys())
    lines = dict.fromkeys([*map(ast.unparse, imports), *(usual.imports[name] for name in missing)])
    first = [line for line in lines if line.split()[1].partition(".")[0] in sys.stdlib_module_names]
    ordered = [*first, *map(ast.unparse, variables), *(line for line in lines if line not in first)]
    return "\n".join([*ordered, ast.unparse(ast.Module(rest, []))]) + "\n"


def _as_assertions(tree: ast.Module) -> Edit:
    """Return the edit that makes an `assert` of each `if` that only raises, where that is how results are checked."""
    compares = any(isinstance(each, ast.Call) and _is_an_agreement(each) for each in ast.walk(tree))
    edit = {}
    for node in ast.walk(tree):
        match node:
            case ast.If(body=[ast.Raise() as raising], orelse=[]):
                if "raise AssertionError" in ast.unparse(raising) or (compares and node in tree.body):
                    edit[node] = [ast.Assert(ast.UnaryOp(ast.Not(), node.test), None)]
    return edit


def _as_main(statement: ast.stmt) -> list[ast.stmt]:
    is_guard = isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"
    return statement.body if is_guard and isinstance(statement, ast.If) else [statement]


def _needed(statement: ast.Import | ast.ImportFrom, used: set[str]) -> Iterator[ast.stmt]:
    """Yield an import for each of its names that is used. A framework's submodule may be imported for its effect."""
    for alias in statement.names:
        is_for_effect = alias.name == "*" or (not alias.asname and alias.name.partition(".")[0] in FRAMEWORKS)
        if is_for_effect or names.defined([alias]) & used:
            yield type(statement)(**{**vars(statement), "names": [alias]})


def _edited(scripts: Sequence[Script], edit_of: Callable[[ast.Module], Edit], change: str) -> list[Script]:
    found = []
    for script in scripts:
        tree = ast.parse(script.source)
        if edit_of(tree):
            while edit := edit_of(tree):  # one that lay within another is made in the next round
                edits.apply(tree, edit)
            found.append(Script(ast.unparse(tree) + "\n", ", ".join(filter(None, [script.change, change]))))
    return found


def _unhandled(tree: ast.Module) -> Edit:
    return {node: [*node.body, *node.orelse, *node.finalbody] for node in ast.walk(tree) if isinstance(node, ast.Try)}


def _asserted(tree: ast.Module) -> Edit:
    edit = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            fields = [each.value for each in ast.walk(node) if isinstance(each, ast.FormattedValue)]
            printed = [*node.value.args, *fields]
            calls = [each for each in printed if isinstance(each, ast.Call) and _is_an_agreement(each)]
            if calls and names.called(node.value) == "print":
                edit[node] = [ast.Assert(each, None) for each in calls]
    return edit


def _is_an_agreement(call: ast.Call) -> bool:
    """Whether a call says if two results agree, as `allclose(a, b)` and `(a == b).all()` do."""
    if names.called(call) == "item" and isinstance(inner := getattr(call.func, "value", None), ast.Call):
        return _is_an_agreement(inner)
    if names.called(call) != "all":
        return bool(AGREEMENT.fullmatch(names.called(call)))
    return bool(re.search(r" == |\b(eq|isclose)\(", ast.unparse(call)))


def _distinct(scripts: list[Script]) -> list[Script]:
    first: dict[str, Script] = {}
    return [each for each in scripts if first.setdefault(each.source, each) is each]
