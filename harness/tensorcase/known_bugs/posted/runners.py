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
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            is_called = node.name in used
            _rename(body, node)
            calls += [] if is_called else _calls(node, node.name)
        elif isinstance(node, ast.ClassDef) and node.name not in used:
            calls += _calls_of_methods(node)
    if not (calls or any(map(_does_work, body))):
        idle = [each for each in body if isinstance(each, ast.FunctionDef) and each.name not in names.used(body)]
        calls = [line for each in idle for line in _calls(each, each.name)]
    return [*body, *ast.parse("\n".join(calls)).body]


def _does_work(statement: ast.stmt) -> bool:
    is_a_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
    return not is_a_definition and any(isinstance(each, ast.Call) for each in ast.walk(statement))


def _rename(body: list[ast.stmt], test: ast.FunctionDef) -> None:
    for node in (each for top in body for each in ast.walk(top)):
        if isinstance(node, ast.Name) and node.id == test.name:
            node.id = PREFIX + test.name
    test.name = PREFIX + test.name


def _calls_of_methods(node: ast.ClassDef) -> Iterator[str]:
    is_unittests = any("TestCase" in ast.unparse(each) for each in node.bases)
    for method in node.body if is_unittests or node.name.startswith("Test") else ():
        if isinstance(method, ast.FunctionDef) and method.name.startswith("test"):
            method.name = PREFIX + method.name
            called = f"{node.name}({method.name!r}).debug" if is_unittests else f"{node.name}().{method.name}"
            yield from _calls(method, called)


def _calls(test: ast.FunctionDef, called: str) -> list[str]:
    """Return the source that calls a test, and take pytest's marks off it. There is none if it needs a fixture."""
    marks = [each for each in test.decorator_list if ".mark." in ast.unparse(each)]
    test.decorator_list = [each for each in test.decorator_list if each not in marks]
    loops, given = list[str](), dict[str, str]()
    for mark in marks:
        if isinstance(mark, ast.Call) and names.called(mark) == "parametrize" and len(mark.args) > 1:
            own = re.findall(r"[^\W\d]\w*", ast.unparse(mark.args[0]))
            loops.append(f"for {', '.join(own) or '_'} in {ast.unparse(mark.args[1])}:")
            given |= {name: name for name in own}
    parameters = [each.arg for each in test.args.args if each.arg != "self"]
    needed = parameters[: len(parameters) - len(test.args.defaults)]
    if "device" in needed:
        given.setdefault("device", "'cpu'")
    if not set(needed) <= given.keys() <= set(parameters):
        return []
    lines = [*loops, f"{called}({', '.join(f'{name}={value}' for name, value in given.items())})"]
    return ["    " * depth + line for depth, line in enumerate(lines)]
