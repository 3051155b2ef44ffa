"""Shorthand for the many operators that several frameworks spell alike."""

from typing import Any

from tensorcase.operators.specification import Operator, operator

TOP_LEVEL = {"torch": "torch", "paddle": "paddle", "jittor": "jt"}
FUNCTIONAL = {"torch": "F", "paddle": "F", "jittor": "nn"}

ALL_THREE = "torch paddle jittor"
TWO = "torch paddle"


def function(call: str, frameworks: str, arguments: str, traits: str = "", **fields: Any) -> Operator:
    """`torch.CALL` and its likes. A keyword gives another framework's spelling; `name` overrides the call's."""
    return _spelt(TOP_LEVEL, call, frameworks, arguments, traits, fields)


def functional(call: str, frameworks: str, arguments: str, traits: str = "", **fields: Any) -> Operator:
    """`F.CALL` and its likes."""
    return _spelt(FUNCTIONAL, call, frameworks, arguments, traits, fields)


def method(call: str, frameworks: str, arguments: str, traits: str = "", **fields: Any) -> Operator:
    """`x.CALL`."""
    return _spelt(dict.fromkeys(TOP_LEVEL, "x"), call, frameworks, arguments, traits, fields)


def _spelt(
    prefixes: dict[str, str], call: str, frameworks: str, arguments: str, traits: str, fields: dict[str, Any]
) -> Operator:
    name = fields.pop("name", call.partition("(")[0].rpartition(".")[2])
    spellings = {framework: f"{prefixes[framework]}.{call}" for framework in frameworks.split()}
    return operator(name, arguments, traits, **{**spellings, **fields})
