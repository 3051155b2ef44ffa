"""The plain values that a script's expressions had when it ran. Once those are written out, its options can go."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tensorcase.commands.add.trials import PROBE
from tensorcase.known_bugs.posted import edits, names, snippets
from tensorcase.known_bugs.posted.edits import Edit

PLAIN = "lambda value: repr(value) if type(value) in (int, float, bool, str) or value is None else '?'"
LONGEST = 24  # characters of a value


def candidates(tree: ast.Module) -> list[ast.expr]:
    """Return the expressions that may have such a value, the outermost first."""
    texts = {
        each for node in ast.walk(tree) if isinstance(node, (ast.JoinedStr, ast.pattern)) for each in ast.walk(node)
    }
    functions = names.callees(tree)
    read = [each for each in ast.walk(tree) if not isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del))]
    kinds = ast.Name, ast.Attribute, ast.Subscript, ast.BinOp
    return [each for each in read if isinstance(each, kinds) and each not in texts and each not in functions]


def probes(nodes: Sequence[ast.expr], describe: str = PLAIN) -> Edit:
    """Return the edit that has a trial log each node's value, under its number."""
    keys = (ast.Constant(str(number)) for number in range(len(nodes)))
    return {
        node: [edits.call(PROBE, key, node, edits.expression(describe))] for node, key in zip(nodes, keys, strict=True)
    }


def written_out(nodes: Sequence[ast.expr], probed: Mapping[str, Sequence[str]]) -> Iterator[Edit]:
    """Yield edits that write out the nodes which had only one value: all of them, then those that are alike."""
    alike: dict[str, dict[ast.expr, list[ast.AST]]] = defaultdict(dict)
    for number, node in enumerate(nodes):
        match probed.get(str(number)):
            case [value] if len(value) <= LONGEST and value not in ("nan", "inf", "-inf") and snippets.parsed(value):
                alike[ast.unparse(node)][node] = [edits.expression(value)]
    if alike:
        yield {node: value for group in alike.values() for node, value in group.items()}
        yield from alike.values()
