"""A copy of a user's code as syntax trees, and those as source."""

import ast
import functools
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from tensorcase.model.code_copy import (
    BLANK,
    RESTORED,
    TEXT,
    Copy,
    Definition,
    Import,
    Uncopyable,
    definitions_in,
    is_decorated,
)

HELPERS = {
    BLANK: f"""
def {BLANK}(kind, base=object):
    instance = kind.__new__(kind)
    base.__init__(instance)
    return instance
""",
    RESTORED: f"""
def {RESTORED}(_instance, **attributes):
    if hasattr(type(_instance), "__setstate__"):
        _instance.__setstate__({{**getattr(_instance, "__dict__", {{}}), **attributes}})
    else:
        for name, value in attributes.items():
            object.__setattr__(_instance, name, value)
    return _instance
""",
}

Text = str | bytes


@dataclass
class Block:
    """Statements of a copy that are kept or left out together."""

    name: str | None  # that it binds or changes; None if it is always needed
    statements: list[ast.stmt]
    is_the_users: bool = False  # a definition of theirs, and not a value that we wrote
    abstract: Sequence[str] = field(default_factory=list)


def blocks_of(copy: Copy) -> list[Block]:
    """Parse a copy, leaving out comments, docstrings and the annotations that nothing reads. Raises Uncopyable."""
    blocks = [Block(name, ast.parse(source).body) for name, source in HELPERS.items()]
    for each in copy.blocks:
        if isinstance(each, Definition):
            blocks.append(_defined(each, copy.files[each.file]))
        else:
            blocks.append(Block(each.name, ast.parse(each.source).body))
    return blocks


def private(copy: Copy) -> str:
    """Return the whole of a copy as source, for checks that run on it. This must never be shown or saved."""
    return written(copy.imports, blocks_of(copy))


def written(imports: Sequence[Import], blocks: Sequence[Block], shown: Callable[[Text], Text] | None = None) -> str:
    """Return the source of imports and blocks. `shown` gives what stands for each marked text; by default, itself."""
    folders = sorted({each.folder for each in imports if each.folder})
    lines = sorted({each.line for each in imports if each.line}, key=lambda line: (not line.startswith("import"), line))
    paths = ["import sys", *(f"sys.path.insert(0, {folder!a})" for folder in folders)] if folders else []
    unmarked = _Unmarked(shown or (lambda text: text))
    text, is_spaced = "\n".join([*paths, *lines]), True
    for statement in (each for block in blocks for each in block.statements):
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        text += "\n\n\n" if is_definition or is_spaced else "\n"
        text += ast.unparse(ast.fix_missing_locations(unmarked.visit(deepcopy(statement))))
        is_spaced = is_definition
    return text.strip()


def marked_text(node: ast.AST) -> Text | None:
    """Return the text that a node marks as a value from run time, or None if it is no such mark."""
    match node:
        case ast.Call(ast.Name(name), [ast.Constant(str() | bytes() as text)]) if name == TEXT:
            return text
    return None


class _Unmarked(ast.NodeTransformer):
    """A transformer that replaces each marked text with the constant that may be shown for it."""

    def __init__(self, shown: Callable[[Text], Text]) -> None:
        self._shown = shown

    def visit_Call(self, node: ast.Call) -> ast.AST:
        text = marked_text(node)
        return self.generic_visit(node) if text is None else ast.Constant(self._shown(text))


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        raise Uncopyable("its file has syntax that is newer than tensorcase's own Python") from None


def _defined(definition: Definition, text: str) -> Block:
    """Return the block for a definition, from the text of its file."""
    tree = _parsed(text)
    node = deepcopy(list(definitions_in(tree))[definition.position])
    if not definition.keeps_decorators and not isinstance(node, ast.Lambda):
        node.decorator_list = []
    if isinstance(node, ast.ClassDef):
        for number, name in definition.bases.items():
            node.bases[int(number)] = ast.Name(name)
    elif definition.defaults:
        _give_defaults(node.args, {name: _expression(source) for name, source in definition.defaults.items()})
    is_wrapped = bool(definition.passed) or getattr(node, "name", definition.name) != definition.name
    futures = [each for each in tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    is_lazy = any(alias.name == "annotations" for each in futures for alias in each.names)
    node = _Detached({*definition.enclosed} - {*definition.passed}, is_lazy).visit(node)
    statements = _wrapped(definition, node) if is_wrapped else _bound(definition.name, node)
    return Block(definition.name, statements, is_the_users=True, abstract=definition.abstract)


def _give_defaults(spec: ast.arguments, values: dict[str, ast.expr]) -> None:
    spec.defaults = [values[each.arg] for each in (*spec.posonlyargs, *spec.args) if each.arg in values]
    spec.kw_defaults = [values.get(each.arg) for each in spec.kwonlyargs]


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _bound(name: str, node: ast.stmt | ast.Lambda) -> list[ast.stmt]:
    return [ast.Assign([ast.Name(name, ast.Store())], node) if isinstance(node, ast.Lambda) else node]


def _wrapped(definition: Definition, node: ast.stmt | ast.Lambda) -> list[ast.stmt]:
    """Return a definition inside a function, which is passed the names that the script has for something else."""
    name, own = definition.name, getattr(node, "name", "function")
    passed = {inner: outer for inner, outer in definition.passed.items() if inner != own and outer != name}
    lines = [f"def {name}({', '.join(passed)}): return {own}", f"{name} = {name}({', '.join(passed.values())})"]
    maker, call = ast.parse("\n".join(lines)).body
    assert isinstance(maker, ast.FunctionDef)
    maker.body[:0] = _bound(own, node)
    return [maker, call]


class _Detached(ast.NodeTransformer):
    """A transformer that takes from a definition what only means something where it was written."""

    def __init__(self, made_global: set[str], has_lazy_annotations: bool) -> None:
        self._made_global, self._is_lazy = made_global, has_lazy_annotations

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        kept = self._annotation if is_decorated(node) else lambda annotation: None
        node.returns = kept(node.returns)
        for argument in (each for each in ast.walk(node.args) if isinstance(each, ast.arg)):
            argument.annotation = kept(argument.annotation)
        return self.generic_visit(node)

    def _annotation(self, node: ast.expr | None) -> ast.expr | None:
        return ast.Constant(ast.unparse(node)) if node and self._is_lazy else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """Replace a variable's annotation. A dataclass needs only that there is one, and its marks."""
        marks = [each for each in ("ClassVar", "InitVar") if each in ast.unparse(node.annotation)]
        if marks[:1] == ["ClassVar"] and node.value:
            return self.generic_visit(ast.Assign([node.target], node.value))
        node.annotation = _expression("__import__('dataclasses').InitVar" if "InitVar" in marks else "object")
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.stmt:
        return ast.Global(node.names) if self._made_global.issuperset(node.names) else node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not isinstance(each, ast.Pass)] or body[:1]
        return node
