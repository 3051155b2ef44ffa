"""The parameters of a release's functions. It runs inside an environment: dotted paths in, overloads out, as JSON."""

import functools
import importlib
import inspect
import json
import re
import sys


def from_documentation(name, text):
    """The overloads that a compiled function's documentation states, as in `sum(input, dim, *, dtype=None)`."""
    overloads = []
    for stated in re.findall(rf"^\s*(?:\.\. (?:function|method):: )?(?:[\w.]*\.)?{name}\((.*)", text, re.M):
        inside = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", stated).partition(")")[0]
        names = [re.match(r"[\\*]*\w*", each.strip())[0].replace("\\", "") for each in inside.split(",")]
        if all(re.fullmatch(r"\*|/|\*{0,2}[A-Za-z_]\w*|", each) for each in names):
            overloads.append([each for each in names if each])
        if not re.search(r"\.\. (function|method)::", text):
            break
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
