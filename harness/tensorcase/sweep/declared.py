"""Operators of the user's own, from the header of the file that defines them. The file runs only in a worker."""

import ast
from dataclasses import dataclass
from pathlib import Path

from tensorcase.cases import header as headers
from tensorcase.cases import reading
from tensorcase.cases.header import Header
from tensorcase.errors import UsageError
from tensorcase.sweep.checks import Subject, make
from tensorcase.sweep.choices import answering
from tensorcase.sweep.operators import TRAITS, Operator
from tensorcase.worker.sweep import dtypes

TABLE = (*reading.OURS, "operators")
FIELDS = ("arguments", "call", "in-place", "out", "numpy", "traits", "indices", "dtypes", "precision")


@dataclass(frozen=True)
class Declarations:
    operators: list[Operator]
    extras: list[str]


def read(path: Path) -> Declarations:
    header = headers.read(path)
    tables = header.get(TABLE)
    if not tables or not isinstance(tables, dict):
        raise UsageError(f"{path} declares no operator. Give its header a table [tool.tensorcase.operators.NAME].")
    header.table(reading.OURS, ["operators"])
    named, extras = reading.dependencies(header)
    framework, setup = reading.only_framework(header, named), _setup(header)
    return Declarations([_operator(header, name, framework, setup) for name in tables], extras)


def _setup(header: Header) -> str:
    """The file's code, for pasting into scripts: without the header, the docstring or a `__main__` block."""
    module, lines = reading.parse_python(header), header.source.split("\n")
    dropped = (
        set(range(header.first + len(header.lines)))
        if not module.body or header.first < module.body[0].lineno
        else set()
    )
    dropped |= set(range(header.first - 2, header.first + len(header.lines)))
    for node in module.body:
        is_main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        if is_main or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            dropped |= set(range(node.lineno - 1, node.end_lineno or 0))
    return "\n".join(line for number, line in enumerate(lines) if number not in dropped).strip()


def _operator(header: Header, name: str, framework: str, setup: str) -> Operator:
    here = (*TABLE, name)
    table = header.table(here, FIELDS)
    if not name.replace("-", "_").isidentifier():
        raise header.error(here, "an operator's name is made of letters, digits, - and _")
    texts = {key: text for key in FIELDS[:5] if (text := header.text((*here, key)))}
    for key in "arguments", "call":
        if key not in texts:
            raise header.error((*here, key), "is missing")
    for key in FIELDS[1:5]:
        try:
            ast.parse(f"def spelling(): {texts.get(key, 'pass')}; pass")
        except (SyntaxError, ValueError):
            raise header.error((*here, key), "is not one line of Python") from None
    indices, precision = table.get("indices", []), table.get("precision", 0.0)
    if not (isinstance(indices, list) and all(isinstance(each, int) and each >= 0 for each in indices)):
        raise header.error((*here, "indices"), "should list positions among the results, as in [1]")
    if not (isinstance(precision, int | float) and 0 <= precision < 1):
        raise header.error((*here, "precision"), "should be a number from 0 to 1")
    operator = Operator(
        name,
        texts["arguments"],
        {framework: texts["call"]},
        texts.get("numpy"),
        header.texts((*here, "traits"), TRAITS),
        indices,
        header.texts((*here, "dtypes"), dtypes.ALL) or dtypes.ALL,
        {form: texts[form] for form in ("in-place", "out") if form in texts},
        precision,
        setup,
    )
    try:
        usual = make(Subject(operator, framework), answering({}))
    except Exception as error:  # the arguments are the user's own Python
        raise header.error((*here, "arguments"), f"cannot be evaluated: {type(error).__name__}: {error}") from None
    if usual is None:
        raise header.error((*here, "arguments"), "make no valid call at the usual sizes")
    return operator
