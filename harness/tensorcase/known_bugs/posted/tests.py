"""Posted tests as a plain script, which calls each of them itself and so can be cut down like any other."""

import ast
import re
from collections.abc import Iterator

from tensorcase.known_bugs.posted import names

RUNNER = re.compile(r"(unittest|pytest)\.main\(|(\w+\.)?run_tests\(|(sys\.)?exit\(pytest\.main")
PREFIX = "run_"  # for the name of a test, so that no runner finds it again


def as_calls(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements with a call of each test, and of each function that nothing else would call."""
    body = [each for each in body if not RUNNER.match(ast.unparse(each))]
    used, calls = names.used(body), list[str]()
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test") and node.name not in used:
            calls += _calls(node, "{}")
        elif isinstance(node, ast.ClassDef) and node.name not in used:
            calls += _calls_of_methods(node)
    if not (calls or any(map(_does_work, body))):
        idle = [each for each in body if isinstance(each, ast.FunctionDef) and each.name not in used]
        calls = [f"{each.name}()" for each in idle if len(each.args.args) == len(each.args.defaults)]
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            _rename(body, node.name)
    return [*body, *ast.parse("\n".join(calls)).body]


def _does_work(statement: ast.stmt) -> bool:
    is_a_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
    return not is_a_definition and any(isinstance(each, ast.Call) for each in ast.walk(statement))


def _rename(body: list[ast.stmt], name: str) -> None:
    for node in (each for top in body for each in ast.walk(top)):
        if isinstance(node, ast.Name) and node.id == name:
            node.id = PREFIX + name
        elif isinstance(node, ast.FunctionDef) and node.name == name:
            node.name = PREFIX + name


def _calls_of_methods(node: ast.ClassDef) -> Iterator[str]:
    is_unittests = any("TestCase" in ast.unparse(each) for each in node.bases)
    for method in node.body if is_unittests or node.name.startswith("Test") else ():
        if isinstance(method, ast.FunctionDef) and method.name.startswith("test"):
            yield from _calls(method, f"{node.name}('{{}}').debug" if is_unittests else f"{node.name}().{{}}")


def _calls(test: ast.FunctionDef, spelling: str) -> Iterator[str]:
    """Yield the source that calls a test, in a loop for each of pytest's `parametrize`, and give it its new name."""
    loops, parameters = [], []
    for mark in [each for each in test.decorator_list if ".mark." in ast.unparse(each)]:
        test.decorator_list.remove(mark)
        if isinstance(mark, ast.Call) and names.called(mark) == "parametrize" and len(mark.args) > 1:
            own = re.findall(r"\w+", ast.unparse(mark.args[0]))
            loops.append(f"for {', '.join(own)} in {ast.unparse(mark.args[1])}:")
            parameters += own
    test.name = PREFIX + test.name
    lines = [*loops, f"{spelling.format(test.name)}({', '.join(f'{each}={each}' for each in parameters)})"]
    yield "\n".join("    " * depth + line for depth, line in enumerate(lines))
