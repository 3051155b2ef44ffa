"""The values that a script's expressions had when it ran. Once those are written out, what computed them can go."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tensorcase.commands.add.trials import PROBE
from tensorcase.known_bugs.posted import edits, names, snippets
from tensorcase.known_bugs.posted.edits import Edit
from tensorcase.runtime.environments.recipes import Posted
from tensorcase.runtime.worker.trial_log import TENSOR

AS_SOURCE = f"{PROBE}.as_source"
ARRAYS = ("np.ones({})", "np.zeros({})")
LONGEST = 80  # characters of a value
Seen = Mapping[ast.expr, Sequence[str]]  # the texts that each node has logged, in the order in which they first ran


def candidates(tree: ast.Module) -> list[ast.expr]:
    """Return the expressions that read a variable, and so may be simpler as a value."""
    texts = {
        each for node in ast.walk(tree) if isinstance(node, (ast.JoinedStr, ast.pattern)) for each in ast.walk(node)
    }
    left_alone = texts | names.callees(tree) | {each.value for each in ast.walk(tree) if isinstance(each, ast.Expr)}
    variables = (names.defined([tree]) | names.ALWAYS_THERE) - names.imported(tree)  # Python's own functions too
    read = [each for each in ast.walk(tree) if not isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del))]
    kinds = ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.Call
    found = [each for each in read if isinstance(each, kinds) and each not in left_alone]
    return [each for each in found if names.used([each]) & variables or not isinstance(each, ast.Call)]


def probes(nodes: Sequence[ast.expr], describe: str) -> Edit:
    """Return the edit that has a trial log each node's value, under its number."""
    keys = (ast.Constant(str(number)) for number in range(len(nodes)))
    return {
        node: [edits.call(PROBE, key, node, edits.expression(describe))] for node, key in zip(nodes, keys, strict=True)
    }


def plain_values(seen: Seen) -> Iterator[Edit]:
    """Yield edits that write out the nodes which had only one plain value: all of them, then those that are alike."""
    alike: dict[str, dict[ast.expr, list[ast.AST]]] = defaultdict(dict)
    for node, (value, *others) in seen.items():
        if not others and len(value) <= LONGEST and snippets.parsed(value):
            alike[ast.unparse(node)][node] = [edits.expression(value)]
    if alike:
        yield {node: value for group in alike.values() for node, value in group.items() if not _has_a_call(node)}
        yield from alike.values()


def _has_a_call(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call) for each in ast.walk(node))


def tensors(seen: Seen, tree: ast.Module, conventions: Posted) -> Iterator[Edit]:
    """Yield edits that make up a tensor of the same shape and dtype. The last to be computed frees the most."""
    targets = [each.targets[0] for each in ast.walk(tree) if isinstance(each, ast.Assign)]
    assigned = {each.id for each in targets if isinstance(each, ast.Name)}  # their values are candidates themselves
    for node, texts in reversed(list(seen.items())):
        if texts[-1].startswith(TENSOR) and not (isinstance(node, ast.Name) and node.id in assigned):
            _, shape, dtype, has_gradient = texts[-1].split("|")
            is_float = "float" in dtype or "complex" in dtype
            forms = conventions.floats if is_float else conventions.integers
            is_usual = dtype.endswith("float32") and not dtype.startswith("np.")
            for form in ARRAYS if dtype.startswith("np.") else forms:
                source = form.format(shape if is_usual else f"{shape}, dtype={dtype}")
                yield {node: [edits.expression(conventions.leaf.format(source) if has_gradient else source)]}
