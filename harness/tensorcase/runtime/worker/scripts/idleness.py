"""Whether a script that passed has tested anything."""

from __future__ import annotations

import ast
import copy
import re
from typing import Container

from .syntax import FUNCTIONS, TopLevel, evaluated, is_action, last_name, names_read, required_parameters, top_level

ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
ENTRY = re.compile(r"main|run|repro\w*|bug|demo", re.I)  # a function that is the point of its file
# Calls that prepare for work, and do none.
SETTING_UP = re.compile(
    r"print|display|(manual_)?seed(_all|_everything)?|(set|get|is|has|use|enable|disable)_\w+|device(_count)?"
    r"|getLogger|basicConfig|filterwarnings|simplefilter|getenv|setdefault|insert|append|enable|use"
    r"|format|str|Path|join|dirname|abspath|resolve|ArgumentParser|add_argument|TypeVar|namedtuple"
)


def why_idle(script: TopLevel) -> str | None:
    """Say why running a script tests nothing, or return None if it may test something.

    Beside a function that could be called and never is, what the file does is taken for that function's setting.
    """
    if not all(isinstance(each, (*ASSIGNMENTS, ast.Expr)) for each in script.actions):
        return None
    unused = script.unused()
    functions = {name: each for name, each in script.defined.items() if isinstance(each, FUNCTIONS)}
    spare = [name for name, each in functions.items() if name in unused and not each.decorator_list]
    is_forgotten = len(spare) == len(functions) and any(not required_parameters(functions[name]) for name in spare)
    if is_forgotten or any(map(ENTRY.fullmatch, spare)):
        return _never_called(spare)

    targets = [target for each in script.actions if isinstance(each, ast.Assign) for target in each.targets]
    own = {*functions, *(target.id for target in targets if isinstance(target, ast.Name))}
    if any(_works(each, own, may_be_data=bool(unused)) for each in script.actions):
        return None
    return _never_called(list(unused)) if unused else "it only imports or sets things, so it tested nothing"


def _never_called(names: list[str]) -> str:
    return f"it defines {', '.join(names[:5])}, but never calls {'them' if len(names) > 1 else 'it'}"


def _works(action: ast.stmt, own: set[str], may_be_data: bool) -> bool:
    """Whether a statement computes something, and does not only prepare.

    `own` has the names that the script binds. With `may_be_data`, an assignment may only make a function's input.
    """
    nodes = list(evaluated(action))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    calls_a_model = any(getattr(each, "id", None) in own or isinstance(each, ast.Call) for each in called)
    if calls_a_model or any(isinstance(each, ast.Await) for each in nodes):
        return True
    computes = any(not SETTING_UP.fullmatch(last_name(each)) for each in called)
    arguments = {each.value.id for each in nodes if isinstance(each, ast.keyword) and isinstance(each.value, ast.Name)}
    if (names_read(action) - arguments) & own:  # as `device=device` does not
        return computes or _operates(nodes)
    return computes and not (may_be_data and isinstance(action, ASSIGNMENTS))


def _operates(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Compare)) for node in nodes)


def marked(tree: ast.Module, marker: str) -> ast.Module:
    """Return a copy that calls `marker` with a statement's place before it runs it. Functions are left as they are."""

    def mark(owner: ast.AST) -> None:
        for field in "body", "orelse", "finalbody":
            statements = []
            for each in getattr(owner, field, ()):
                if isinstance(each, (ast.If, ast.Try)):
                    for part in (each, *getattr(each, "handlers", ())):
                        mark(part)
                elif is_action(each, {}):
                    call = ast.parse(f"{marker}({_place(each)})").body[0]
                    statements.append(ast.increment_lineno(call, each.lineno - 1))
                statements.append(each)
            if statements:
                setattr(owner, field, statements)

    tree = copy.deepcopy(tree)
    mark(tree)
    return tree


def why_cut_short(tree: ast.Module, reached: Container[tuple[int, int]]) -> str | None:
    """Say where a script stopped, if all its work was behind a condition that did not hold, such as a GPU."""
    defined, actions = top_level(tree)
    actions = [each for each in actions if not _exits(each)]
    passed_over = [each for each in actions if hasattr(each, "lineno") and _place(each) not in reached]
    ran = [each for each in actions if each not in passed_over]
    if not why_idle(TopLevel(defined, actions)) and why_idle(TopLevel(defined, ran)):
        return f"it never reached line {passed_over[0].lineno}, and tested nothing else"
    return None


def _place(statement: ast.stmt) -> tuple[int, int]:
    return statement.lineno, statement.col_offset


def _exits(statement: ast.stmt) -> bool:
    """Whether a statement only ends the script, as `sys.exit(0)` does and `sys.exit(main())` does not."""
    if isinstance(statement, ast.Raise):
        return True
    value = getattr(statement, "value", None)
    calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call)]
    return calls == [value] and last_name(calls[0].func) in ("exit", "quit")
