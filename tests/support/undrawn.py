"""Which parameters of the swept functions and layers are drawn, by the signatures of an installed release.

    python tests/support/undrawn.py torch-latest [FAMILY...]

lists those that are not. A parameter is drawn if some call passes it a value that the sweep chooses.
"""

import ast
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import helpers
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.model import names
from tensorcase.operators import built_in
from tensorcase.operators.specification import short_name
from tensorcase.search.bound import BoundOperator

# These label a call, or say where its result lives. None changes a value.
NO_OPTIONS = {"name", "device", "place", "pin_memory", "requires_grad", "stop_gradient", "generator", "non_blocking"}


class Call(NamedTuple):
    """One call in a spelling: whether each of its arguments is drawn."""

    positional: list[bool]
    keywords: dict[str, bool]


def calls_by_path(framework, operators):
    """The calls that these operators are about, by their function's dotted path."""
    found = defaultdict(list)
    for operator in operators:
        forms = BoundOperator(operator, framework).description.forms
        plain = {name for _, call in _calls(framework, operator, forms["call"]) for name in call.keywords}
        for path, call in (pair for each in forms.values() for pair in _calls(framework, operator, each)):
            # A keyword that only some form passes, as `out` is, is drawn with the form.
            keywords = {name: is_drawn or name not in plain for name, is_drawn in call.keywords.items()}
            found[path].append(call._replace(keywords=keywords))
    return found


def _calls(framework, operator, spelling):
    drawn = {each.name for each in operator.parameters}
    statements = ast.parse(spelling).body
    for statement in statements:  # a variable that is made from what is drawn varies too
        if isinstance(statement, ast.Assign) and names.used(ast.unparse(statement.value)) & drawn:
            drawn |= names.bound(ast.unparse(statement))

    def is_drawn(node):
        return bool(names.used(ast.unparse(node)) & drawn)

    own = {short_name(operator.name).rpartition(".")[2], *operator.aka.values()}
    for node in (node for each in statements for node in ast.walk(each) if isinstance(node, ast.Call)):
        root, *rest = ast.unparse(node.func).split(".")
        is_whole = is_one_call(spelling) and node is getattr(statements[0], "value", None)
        if not rest or rest[-1].endswith("_") > operator.spellings[framework].count(f"{rest[-1]}("):
            continue  # an in-place form is the same function
        if root != "np" and (is_whole or rest[-1].rstrip("_") in own):
            prefixes = {framework: [framework], "F": [framework, "nn", "functional"]}
            path = [*prefixes[root], *rest] if root in prefixes else [framework, "Tensor", rest[-1]]
            keywords = {each.arg: is_drawn(each.value) for each in node.keywords}
            yield ".".join(path), Call([*map(is_drawn, node.args)], keywords)


def parameters(python, framework, operators):
    """For each function that the release has, whether each of its parameters is drawn."""
    calls = calls_by_path(framework, operators)
    script = Path(__file__).with_name("signatures.py")
    done = subprocess.run([python, script], input=json.dumps(list(calls)), capture_output=True, text=True, check=True)
    found = {}
    for path, overloads in json.loads(done.stdout.splitlines()[-1]).items():
        drawn = {name for call in calls[path] for name in _drawn_by(call, overloads)}
        stated = (name for each in overloads for name in each if not name.startswith("*") and name != "/")
        found[path] = {name: name in drawn for name in stated}
    return found


def _drawn_by(call, overloads):
    """The parameters that a call draws. Its arguments go by position to the first overload that takes them all."""

    def by_position(overload):
        return [each for each in overload[: [*overload, "*"].index("*")] if each != "/"]

    fitting = (
        each for each in overloads if len(by_position(each)) >= len(call.positional) and call.keywords.keys() <= {*each}
    )
    overload = next(fitting, next(iter(overloads), []))
    passed = dict(zip(by_position(overload), call.positional, strict=False)) | call.keywords
    return [name for name, is_drawn in passed.items() if is_drawn]


def share(found, left_out=NO_OPTIONS):
    """How many parameters are drawn, and how many there are."""
    counted = [drawn for each in found.values() for name, drawn in each.items() if name not in left_out]
    return sum(counted), len(counted)


def main(env, *families):
    framework = env.partition("-")[0]
    tables = built_in.bindings()[framework].tables
    wanted = {short_name(name) for family in families for name in tables.get(family, ())}
    operators = [each for each in built_in.operators() if framework in each.spellings]
    operators = [each for each in operators if not families or short_name(each.name) in wanted]
    python = helpers.tensorcase("env", "build", env).out.splitlines()[-1].strip()
    found = parameters(python, framework, operators)
    for path, each in sorted(found.items()):
        if undrawn := [name for name, drawn in each.items() if not drawn and name not in NO_OPTIONS]:
            print(f"{path}: {' '.join(undrawn)}")
    print("Drawn: {} of {}. With those that change no value: {} of {}.".format(*share(found), *share(found, ())))
    print(f"No signature was found for {sum(not each for each in found.values())} of {len(found)} functions.")


if __name__ == "__main__":
    main(*sys.argv[1:])
