"""Whether a script that passed has tested anything."""

from __future__ import annotations

import ast
import copy
import re
from typing import Any, Container

from .syntax import DEFINITIONS, FUNCTIONS, evaluated, names_read, never_used, parts, required, starts_nothing

ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
ENTRY = re.compile(r"main|run|repro\w*|bug|demo", re.I)  # a function that is the point of its file
# Calls that prepare for work, and do none.
SETTING_UP = re.compile(
    r"print|display|(manual_)?seed(_all|_everything)?|(set|get|is|has|use|enable|disable)_\w+|device(_count)?"
    r"|getLogger|basicConfig|filterwarnings|simplefilter|getenv|setdefault|insert|append|enable|use"
    r"|format|str|Path|join|dirname|abspath|resolve|ArgumentParser|add_argument|TypeVar|namedtuple"
)


def why_idle(actions: list[Any], defined: dict[str, Any]) -> str | None:
    """Beside a function that could be called and never is, what the file does is taken for that function's setting."""
    unused = never_used(actions, defined)
    functions = {name: each for name, each in defined.items() if isinstance(each, FUNCTIONS)}
    spare = [name for name, each in functions.items() if name in unused and not each.decorator_list]
    plain = all(isinstance(each, (*ASSIGNMENTS, ast.Expr)) for each in actions)
    forgotten = [name for name in spare if not required(functions[name]) and len(spare) == len(functions)]
    if plain and (forgotten or any(map(ENTRY.fullmatch, spare))):
        return f"it defines {', '.join(spare[:5])}, but never calls {'them' if len(spare) > 1 else 'it'}"
    targets = [target for each in actions for target in getattr(each, "targets", ())]
    own = {*functions, *(target.id for target in targets if isinstance(target, ast.Name))}
    if not plain or any(_works(each, own, bool(unused)) for each in actions):
        return None
    if not unused:
        return "it only imports or sets things, so it tested nothing"
    return f"it defines {', '.join(list(unused)[:5])}, but never calls {'them' if len(unused) > 1 else 'it'}"


def _works(action: Any, own: set[str], may_be_data: bool) -> bool:
    nodes = list(evaluated(action))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    calls_a_model = any(getattr(each, "id", None) in own or isinstance(each, ast.Call) for each in called)
    if calls_a_model or any(isinstance(each, ast.Await) for each in nodes):
        return True
    computes = any(not SETTING_UP.fullmatch(getattr(each, "attr", getattr(each, "id", ""))) for each in called)
    arguments = {each.value.id for each in nodes if isinstance(each, ast.keyword) and isinstance(each.value, ast.Name)}
    if (names_read(action) - arguments) & own:  # as `device=device` does not
        return computes or _operates(nodes)
    return computes and not (may_be_data and isinstance(action, ASSIGNMENTS))


def _operates(nodes: list[Any]) -> bool:
    return any(isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Compare)) for node in nodes)


def marked(tree: ast.Module, marker: str) -> ast.Module:
    """A copy that calls `marker` with a statement's place before it runs it. Functions are left as they are."""

    def mark(owner: Any) -> None:
        for field in "body", "orelse", "finalbody":
            statements = []
            for each in getattr(owner, field, ()):
                if isinstance(each, (ast.If, ast.Try)):
                    for part in (each, *getattr(each, "handlers", ())):
                        mark(part)
                elif not (isinstance(each, DEFINITIONS) or starts_nothing(each, {})):
                    call = ast.parse(f"{marker}({_place(each)})").body[0]
                    statements.append(ast.increment_lineno(call, each.lineno - 1))
                statements.append(each)
            if statements:
                setattr(owner, field, statements)

    tree = copy.deepcopy(tree)
    mark(tree)
    return tree


def why_cut_short(tree: ast.Module, reached: Container[tuple[int, int]]) -> str | None:
    """Whether all its work was behind a condition that did not hold, such as a GPU."""
    defined, actions = parts(tree)
    actions = [each for each in actions if not _exits(each)]
    passed_over = [each for each in actions if hasattr(each, "lineno") and _place(each) not in reached]
    if not why_idle(actions, defined) and why_idle([each for each in actions if each not in passed_over], defined):
        return f"it never reached line {passed_over[0].lineno}, and tested nothing else"
    return None


def _place(statement: Any) -> tuple[int, int]:
    return statement.lineno, statement.col_offset


def _exits(statement: Any) -> bool:
    called = getattr(getattr(statement, "value", None), "func", None)
    is_exit = getattr(called, "attr", getattr(called, "id", "")) in ("exit", "quit")
    return isinstance(statement, ast.Raise) or (
        is_exit and sum(isinstance(each, ast.Call) for each in ast.walk(statement)) == 1
    )
