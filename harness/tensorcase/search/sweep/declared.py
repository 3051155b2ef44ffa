"""Operators of the user's own, from the header of the file that defines them. The file runs only in a worker."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import header, reader
from tensorcase.known_bugs.cases.header import Header
from tensorcase.model import dtypes, names
from tensorcase.operators.choices import answering
from tensorcase.operators.specification import TRAITS, Operator
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import make

TABLE = (*reader.OURS, "operators")
FIELDS = ("arguments", "call", "in-place", "out", "numpy", "traits", "indices", "dtypes", "precision")
OUR_NAMES = {"device", "out", "operators", "gradient", "form", "dtype", "seed"}  # given to a spelling, or choices


@dataclass(frozen=True)
class Declarations:
    """The operators that a sweep may choose from, and the further packages that they need."""

    operators: list[Operator]
    extras: list[str]


def read(path: Path) -> Declarations:
    file_header = header.read(path)
    tables = file_header.get(TABLE)
    if not tables or not isinstance(tables, dict):
        raise UsageError(f"{path} declares no operator. Give its header a table [tool.tensorcase.operators.NAME].")
    file_header.table(reader.OURS, ["operators"])
    named, extras = reader.dependencies(file_header)
    framework = reader.only_framework(file_header, named)
    reader.parse_python(file_header)
    if path.suffix != ".py":
        raise UsageError(f"{path} cannot be imported. End its name in .py.")
    return Declarations([_operator(file_header, name, framework) for name in tables], extras)


def misspelt(path: Path, name: str, field: str, problem: str) -> UsageError:
    return header.read(path).error((*TABLE, name, field), problem)


def _apart(texts: dict[str, str]) -> dict[str, str]:
    """Return the fields, with a new name for each argument that is named like one of ours."""
    call = ast.parse(f"f({texts['arguments']})", mode="eval").body
    keywords = [each for each in getattr(call, "keywords", ()) if each.arg]
    new = names.dodging(OUR_NAMES & {each.arg for each in keywords}, {each.arg for each in keywords})
    if not new:
        return texts
    arguments = (f"{new.get(each.arg, each.arg)}={names.renamed(ast.unparse(each.value), new)}" for each in keywords)
    return {
        **{key: names.renamed(texts[key], new) for key in texts.keys() - {"arguments"}},
        "arguments": ", ".join(arguments),
    }


def _operator(file_header: Header, name: str, framework: str) -> Operator:
    here = (*TABLE, name)
    given = file_header.table(here, FIELDS)
    if not name.replace("-", "_").isidentifier():
        raise file_header.error(here, "an operator's name is made of letters, digits, - and _")
    texts = {key: text.strip() for key in FIELDS[:5] if (text := file_header.text((*here, key)))}
    for key in "arguments", "call":
        if key not in texts:
            raise file_header.error((*here, key), "is missing")
    for key in FIELDS[1:5]:
        try:
            ast.parse(f"def spelling(): {texts.get(key, 'pass')}; pass")
            ast.parse(texts.get(key, ""))
        except (SyntaxError, ValueError):
            raise file_header.error((*here, key), "is not one line of Python") from None
    indices = file_header.get((*here, "indices")) if "indices" in given else []
    precision = file_header.get((*here, "precision")) if "precision" in given else 0.0
    if not (isinstance(indices, list) and all(isinstance(each, int) and each >= 0 for each in indices)):
        raise file_header.error((*here, "indices"), "should list positions among the results, as in [1]")
    if not (isinstance(precision, int | float) and 0 <= precision < 1):
        raise file_header.error((*here, "precision"), "should be a number from 0 to 1")
    with suppress(SyntaxError, ValueError):  # of the arguments, which are refused below
        texts = _apart(texts)
    operator = Operator(
        name,
        texts["arguments"],
        {framework: texts["call"]},
        texts.get("numpy"),
        file_header.texts((*here, "traits"), TRAITS),
        indices,
        file_header.texts((*here, "dtypes"), dtypes.ALL) or dtypes.ALL,
        {form: texts[form] for form in ("in-place", "out") if form in texts},
        precision,
        file=file_header.path.resolve(),
    )
    try:
        usual = make(BoundOperator(operator, framework), answering({}))
    except Exception as error:  # the arguments are the user's own Python
        raise file_header.error((*here, "arguments"), f"cannot be evaluated: {type(error).__name__}: {error}") from None
    if usual is None:
        raise file_header.error((*here, "arguments"), "make no valid call at the usual sizes")
    return operator
