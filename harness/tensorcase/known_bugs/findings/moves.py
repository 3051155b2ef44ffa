"""The upgrade of a stored check whose built-in operator has since changed its name or its parameters.

The files in moved/ have a line for each such signature. It gives the same call as today's operator takes it:

    "leaky_relu" = "leaky_relu(negative_slope=0.25)"
    "avg_pool2d" = "avg_pool2d(kernel_size=kernel, ceil_mode=ceil)"
    "cross_entropy/weighted" = "cross_entropy(weight=weight)"

A value is Python in the old parameters and the operands' shapes. A parameter that no value mentions stays as it is,
and an operand keeps its name.
A table that is named after a framework overrides the other lines for it.
"""

import ast
import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path

from tensorcase.model import names
from tensorcase.model.cause import Condition
from tensorcase.model.finding import Finding
from tensorcase.model.program import Program
from tensorcase.operators import built_in
from tensorcase.operators.signature import Argument

FOLDER = Path(__file__).with_name("moved")


@functools.cache
def table(framework: str) -> Mapping[str, str]:
    """Return today's call for each of a framework's signatures that has moved."""
    calls: dict[str, str] = {}
    for path in sorted(FOLDER.glob("*.toml")):
        lines = tomllib.loads(path.read_text("utf-8"))
        calls |= {name: call for name, call in lines.items() if isinstance(call, str)} | lines.get(framework, {})
    return calls


def parts(call: str) -> tuple[str, dict[str, str]]:
    """Return the signature that a line calls, and the source of each of its keywords."""
    op, _, arguments = call.partition("(")
    parsed = ast.parse(f"f({arguments}", mode="eval").body
    assert isinstance(parsed, ast.Call)
    return op, {str(each.arg): ast.unparse(each.value) for each in parsed.keywords}


def upgraded(finding: Finding, framework: str) -> Finding:
    """Return a finding of a built-in operator as today's operator would give it. It keeps its id."""
    if finding.op not in table(framework):
        return finding
    op, keywords = parts(table(framework)[finding.op])
    new_names = {old: name for name, source in keywords.items() for old in names.used(source)}
    cause = {
        each._replace(subject=new_names.get(each.subject, each.subject)) if each.kind == "parameter" else each
        for each in finding.cause
    }
    check = _program(finding.check, op, keywords)
    if op != finding.op:  # what set its signature apart is now part of its cause, or it would stand for too much
        usual = _usual_arguments(op, framework)
        cause |= {Condition("parameter", name) for name in keywords if _is_unusual(check, name, usual.get(name))}
    return finding._replace(
        op=op,
        cause=frozenset(cause),
        check=check,
        control=finding.control and _program(finding.control, op, keywords),
    )


@functools.cache
def _usual_arguments(op: str, framework: str) -> Mapping[str, Argument]:
    """Return the arguments of a signature's usual call. There are none if the framework lacks it."""
    named = (each.named_for(framework) for each in built_in.operators() if framework in each.spellings)
    return next((each.usual_arguments() for each in named if each.name == op), {})


def _is_unusual(check: Program, name: str, usual: Argument) -> bool:
    """Whether a check has an operand that the usual call leaves out, or an option with another value."""
    return usual is None if name in check.operands else check.parameters[name] != usual


def _program(old: Program, op: str, keywords: Mapping[str, str]) -> Program:
    mentioned = {name for source in keywords.values() for name in names.used(source)}
    parameters = {name: value for name, value in old.parameters.items() if name not in mentioned}
    for name, source in keywords.items():
        if name not in old.operands:
            parameters[name] = eval(source, {"__builtins__": {}}, {**old.parameters, **old.operands})
    return old._replace(op=op, parameters=parameters)
