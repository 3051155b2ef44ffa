"""The trimmer, which takes out of a copy all that a run of its script did not use."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from tensorcase.model.code_copy import RESTORED, Copy, Import
from tensorcase.recorder.publisher import source, usage
from tensorcase.recorder.publisher.source import Block
from tensorcase.recorder.publisher.usage import Usage

LEFT_OUT = "raise NotImplementedError('these lines did not run, and were left out')"


class Trimmed(NamedTuple):
    """What is left of a copy."""

    imports: list[Import]
    blocks: list[Block]
    roots: set[str]  # the names that the rest of the script needs
    words: set[str]  # every name and string that is left in the user's code, or is in the rest of the script


def trimmed(copy: Copy, used: Usage, rest: ast.Module) -> Trimmed:
    """Return a copy without what its script did not use. `rest` is that script without the copy."""
    blocks = source.blocks_of(copy)
    idle = _leave_out_what_did_not_run(blocks, used)
    others = [each for each in rest.body if not isinstance(each, ast.Expr)]  # less its docstring
    roots = {*copy.roots, *_names(others)}
    while True:  # each cut may leave something else unused
        size = _size(blocks)
        blocks = _needed(blocks, roots)
        words = set(_words([*_statements(each for each in blocks if each.is_the_users), *others]))
        used_words = words | used.read
        blocks = [each for each in blocks if not _sets_an_unused_attribute(each, used_words)]
        for block in blocks:
            for node in [node for statement in block.statements for node in ast.walk(statement)]:
                _trim(node, used_words, idle, block)
        if _size(blocks) == size:
            break
    names = roots | _names(_statements(blocks))
    imports = [each for each in copy.imports if each.name in (names if each.line else words)]
    paths = {part for word in _words(others) for part in word.split(".")}  # as of a parameter that is an operand
    return Trimmed(imports, blocks, roots, words | paths)


def without_unknown_entries(kept: Trimmed, options: Collection[str]) -> Trimmed:
    """Return a copy without the entries of dicts that no line can have asked for.

    Their keys are texts that nothing else in the script has.
    """
    blocks = deepcopy(kept.blocks)
    nodes = [node for statement in _statements(blocks) for node in ast.walk(statement)]
    tables = [node for node in nodes if isinstance(node, ast.Dict)]
    keys = {id(key) for table in tables for key in table.keys}
    known = {None, *kept.words, *options, *(source.marked_text(node) for node in nodes if id(node) not in keys)}
    for table in tables:
        entries = [pair for pair in zip(table.keys, table.values, strict=True) if _text_of(pair[0]) in known]
        table.keys, table.values = [key for key, _ in entries], [value for _, value in entries]
    return kept._replace(blocks=_needed(blocks, kept.roots))


def _text_of(key: ast.expr | None) -> str | bytes | None:
    return source.marked_text(key) if key else None


def _statements(blocks: Iterable[Block]) -> list[ast.stmt]:
    return [each for block in blocks for each in block.statements]


def _size(blocks: Iterable[Block]) -> int:
    return sum(len(ast.dump(each)) for each in _statements(blocks))


def _sets_an_unused_attribute(block: Block, used: set[str]) -> bool:
    match block.statements:
        case [ast.Expr(ast.Call(ast.Name("setattr"), [_, ast.Constant(str(name)), _]))]:
            return used.isdisjoint([name, f"__{name.rpartition('__')[2]}"])  # a private name has its class before it
    return False


def _leave_out_what_did_not_run(blocks: Sequence[Block], used: Usage) -> list[ast.FunctionDef]:
    """Replace each stretch that did not run with a `raise`, and return the functions that were never called."""
    idle = []
    for number, stretch in enumerate(usage.stretches(blocks)):
        if number not in used.ran and len(stretch.body) > stretch.start and not _is_left_out(stretch.body[-1]):
            stretch.body[stretch.start :] = ast.parse(LEFT_OUT).body
            if stretch.function:
                idle.append(stretch.function)
    return idle


def _is_left_out(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) and ast.unparse(statement) == LEFT_OUT


def _needed(blocks: Sequence[Block], names: set[str]) -> list[Block]:
    """Return the blocks that bind these names, and all that those need in turn."""
    needed: list[Block] = []
    pending = list(blocks)
    while found := [each for each in pending if each.name is None or each.name in names]:
        needed += found
        pending = [each for each in pending if each.name is not None and each.name not in names]
        names = names | _names(_statements(found))
    kept = set(map(id, needed))
    return [each for each in blocks if id(each) in kept]


def _names(statements: Iterable[ast.AST]) -> set[str]:
    return {node.id for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)}


def _words(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield each name, attribute and string that the nodes mention, except the marked texts."""
    for node in nodes:
        match node:
            case ast.Name(word, ast.Load()) | ast.Attribute(_, word) | ast.Constant(str(word)):
                yield word
            case ast.keyword(str(word)):
                yield word
            case ast.alias(str(word)) | ast.ImportFrom(str(word)):
                yield word.partition(".")[0]
        if source.marked_text(node) is None:
            yield from _words(ast.iter_child_nodes(node))


def _trim(node: ast.AST, used: set[str], idle: Sequence[ast.FunctionDef], block: Block) -> None:
    """Take the unused members, defaults or attributes out of one node. `used` has every name mentioned or read."""
    match node:
        case ast.ClassDef():
            members = (_member(each, {*used, *block.abstract}, idle) for each in node.body)
            node.body = [each for each in members if each] or [ast.Pass()]
        case ast.FunctionDef() | ast.Lambda() if block.is_the_users:
            _clear_unused_defaults(node)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if not block.is_the_users:
            if name in (RESTORED, "SimpleNamespace"):
                node.keywords = [each for each in node.keywords if _key(each) in used]


def _member(statement: ast.stmt, used: set[str], idle: Sequence[ast.FunctionDef]) -> ast.stmt | None:
    """Return what is left of a statement in a class, or None.

    A library may read a flag unseen, so an attribute that nothing asked for goes only if it holds text.
    """
    match statement:
        case ast.FunctionDef(name) if statement in idle and name not in used:
            return None
        case ast.Assign(targets, value) if _holds_text(value):
            names = _names(targets) - {"__doc__"}
            return statement if any(each in used or each.endswith("__") for each in names) else None
        case ast.AnnAssign(ast.Name(name), _, ast.expr() as value) if name not in used and _holds_text(value):
            return ast.AnnAssign(statement.target, statement.annotation, ast.Constant(None), statement.simple)
    return statement


def _holds_text(value: ast.expr) -> bool:
    nodes = list(ast.walk(value))
    is_method = any(isinstance(each, ast.Lambda) for each in nodes) and "field" not in _words([value])
    has_text = any(isinstance(each, ast.Constant) and isinstance(each.value, str | bytes) for each in nodes)
    return has_text and not is_method


def _clear_unused_defaults(function: ast.FunctionDef | ast.Lambda) -> None:
    """Replace with None the default of each parameter that the function's body does not mention."""
    spec = function.args
    mentioned = _names(function.body if isinstance(function.body, list) else [function.body])
    positional = [*spec.posonlyargs, *spec.args]
    pairs = zip(positional[len(positional) - len(spec.defaults) :], spec.defaults, strict=True)
    spec.defaults = [value if each.arg in mentioned else ast.Constant(None) for each, value in pairs]
    named = zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
    spec.kw_defaults = [value if each.arg in mentioned or not value else ast.Constant(None) for each, value in named]


def _key(keyword: ast.keyword) -> str:
    match keyword:
        case ast.keyword(None, ast.Dict([ast.Constant(str(key))])):
            return key
    return str(keyword.arg)
