"""The parameters of a release's functions. It runs inside an environment: dotted paths in, overloads out, as JSON."""

import functools
import importlib
import inspect
import json
import re
import sys


def from_documentation(name, text):
    """The overloads that a compiled function's documentation states, as in `sum(input, dim, *, dtype=None)`."""
    first = re.match(rf"\s*(?:[\w.]*\.)?(?:{name}|__init__)\((.*)", text)
    further = re.findall(rf"^\s*\.\. (?:function|method):: (?:[\w.]*\.)?{name}\((.*)", text, re.M)
    overloads = []
    for stated in [*(first.groups() if first else ()), *further]:
        inside = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", stated.partition(" -> ")[0]).partition(")")[0]
        parts = (re.sub(r"[=:].*|\\", "", each).split() for each in inside.split(","))
        overloads.append([words[-1] for words in parts if words and words[-1] != "..."])  # a type may come first
    return overloads


def overloads_of(path):
    root, *rest = path.split(".")
    function = functools.reduce(lambda owner, name: getattr(owner, name, None), rest, importlib.import_module(root))
    if function is None:
        return []
    documented = from_documentation(rest[-1], inspect.getdoc(function) or "")
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return documented
    names = [("*" if each.kind == each.VAR_POSITIONAL else "**" if each.kind == each.VAR_KEYWORD else "") + each.name
             for each in parameters]  # fmt: skip
    if documented and any(each.startswith("*") for each in names):
        return documented
    return [names[1:] if rest[0] == "Tensor" else names]


if __name__ == "__main__":
    print(json.dumps({path: overloads_of(path) for path in json.load(sys.stdin)}))
