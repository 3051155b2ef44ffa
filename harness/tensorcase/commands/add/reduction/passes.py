"""The passes that make a script smaller. Each yields the edits to try, the boldest first."""

import ast
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from tensorcase.known_bugs.posted import edits, names
from tensorcase.known_bugs.posted.edits import Edit

Pass = Callable[[ast.Module], Iterator[Edit]]
LONGEST_LINE = 100  # that putting a value in its variable's place may make
MOST_LOSSES = 12  # earlier values that are tried as one
SMALL_SIZES = (1, 2, 3, 4, 8)


def bodies(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield each list of statements, the outermost first."""
    for node in ast.walk(tree):
        for name in "body", "orelse", "finalbody":
            if isinstance(body := getattr(node, name, None), list) and body:
                yield body


def idle_statements(tree: ast.Module) -> Iterator[Edit]:
    """Remove together all that prints, and all definitions that nothing uses."""
    statements = [each for body in bodies(tree) for each in body]
    used = names.used([tree]) | {each.attr for each in ast.walk(tree) if isinstance(each, ast.Attribute)}
    printing = [each for each in statements if ast.unparse(each).startswith("print(")]
    unused = [each for each in statements if (made := _made_by(each)) and not made & used]
    docstrings = [each for each in statements if isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)]
    for group in [*printing, *unused, *docstrings], [*unused, *docstrings], printing:
        if group:
            yield dict.fromkeys(group, ())


def imports(tree: ast.Module) -> Iterator[Edit]:
    """Remove a name from an import, or else spell it out, if its package is imported too."""
    statements = [each for each in tree.body if isinstance(each, (ast.Import, ast.ImportFrom))]
    packages = {each.name for one in statements if isinstance(one, ast.Import) for each in one.names if not each.asname}
    for statement in statements:
        for alias in statement.names:
            path = ".".join(filter(None, [getattr(statement, "module", None), alias.name]))
            name = alias.asname or alias.name
            uses = [each for each in ast.walk(tree) if isinstance(each, ast.Name) and each.id == name]
            gone = statement if len(statement.names) == 1 else alias
            if not uses or (path != name and path.partition(".")[0] in packages):
                yield {gone: (), **{each: [edits.expression(path)] for each in uses}}


def _made_by(statement: ast.stmt) -> set[str]:
    """Return the names that a statement is there to define. A method may be called without being named."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        is_method = isinstance(statement, ast.FunctionDef) and statement.col_offset > 0
        return set() if is_method else {statement.name}
    if isinstance(statement, ast.Assign) and all(isinstance(each, ast.Name) for each in statement.targets):
        return names.defined(statement.targets)
    return names.defined([statement]) if isinstance(statement, (ast.Import, ast.ImportFrom)) else set()


def statements(tree: ast.Module) -> Iterator[Edit]:
    """Remove runs of statements, from the end, since later ones use earlier ones."""
    for body in bodies(tree):
        length = max(1, len(body) // 2)
        while length:
            for end in range(len(body), 0, -length):
                yield dict.fromkeys(body[max(0, end - length) : end], ())
            length //= 2


def blocks(tree: ast.Module) -> Iterator[Edit]:
    """Put a block's statements in its place, with a loop's variable at one of its values."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.If, ast.With, ast.While, ast.Try)):
            yield {node: node.body}
        if isinstance(node, ast.If) and node.orelse:
            yield {node: node.orelse}
        if isinstance(node, ast.For):
            listed = node.iter.elts[:8] if isinstance(node.iter, (ast.List, ast.Tuple)) else None
            yield {node: node.body}
            for value in listed or [ast.Constant(0), _first_of(node.iter)]:
                yield {node: [edits.assignment(node.target, value), *node.body]}
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and names.called(node.value) == "print":
            yield from ({node: [ast.Expr(each)]} for each in node.value.args if not isinstance(each, ast.Constant))
        if isinstance(node, ast.Assign):
            yield {node: [ast.Expr(node.value)]}


def structures(tree: ast.Module) -> Iterator[Edit]:
    """Take apart what only packs or picks values, such as starred lists, tuples, comprehensions and formatted texts."""
    formats = {each.format_spec for each in ast.walk(tree) if isinstance(each, ast.FormattedValue)}
    for node in ast.walk(tree):
        match node:
            case ast.Starred(value=ast.List(elts=members) | ast.Tuple(elts=members)):
                yield {node: members}
            case ast.keyword(arg=None, value=ast.Dict(keys=keys, values=values)):
                words = [getattr(each, "value", None) for each in keys]
                if all(isinstance(each, str) for each in words):
                    yield {node: [ast.keyword(*pair) for pair in zip(words, values, strict=True)]}
            case ast.Subscript(value=ast.Dict(values=members) | ast.List(elts=members) | ast.Tuple(elts=members)):
                yield from ({node: [each]} for each in members[:8])
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values) | ast.List(elts=values)):
                yield {node: [edits.assignment(*pair) for pair in zip(targets, values, strict=False)]}
            case ast.Expr(value=ast.Tuple(elts=members) | ast.List(elts=members) | ast.Dict(values=members)):
                yield {node: [ast.Expr(each) for each in members]}
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(name))]):
                yield {node: [ast.Attribute(owner, name, ast.Load())]}
            case ast.Call(func=ast.Name(id="next"), args=[ast.Call(func=ast.Name(id="iter"), args=[iterable])]):
                yield {node: [ast.Subscript(iterable, ast.Constant(0), ast.Load())]}
            case ast.IfExp(body=first, orelse=second):
                yield from ({node: [each]} for each in (first, second))
            case ast.JoinedStr(values=pieces) if node not in formats:
                yield from ({node: [each.value]} for each in pieces if isinstance(each, ast.FormattedValue))
    yield from _comprehensions(tree)


def _comprehensions(tree: ast.Module) -> Iterator[Edit]:
    """Keep only the first turn of a comprehension."""
    for statement in (each for body in bodies(tree) for each in body if not hasattr(each, "body")):
        for node in ast.walk(statement):
            if isinstance(node, (ast.ListComp, ast.GeneratorExp, ast.DictComp)):
                first = [edits.assignment(each.target, _first_of(each.iter)) for each in node.generators]
                only = (
                    ast.Dict([node.key], [node.value])
                    if isinstance(node, ast.DictComp)
                    else ast.List([node.elt], ast.Load())
                )
                yield {statement: [*first, statement], node: [only]}


def _first_of(iterable: ast.expr) -> ast.expr:
    return edits.call("next", edits.call("iter", iterable))


def variables(tree: ast.Module) -> Iterator[Edit]:
    """Put a variable's value in its place, if it is a plain constant or a name, or is used once."""
    stores, loads = Counter[str](), defaultdict(list)
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.Name)):
        if isinstance(node.ctx, ast.Store):
            stores[node.id] += 1
        else:
            loads[node.id].append(node)
    simple = [each for body in bodies(tree) for each in body if not hasattr(each, "body")]
    for statement, following in (pair for body in bodies(tree) for pair in itertools.pairwise(body)):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if stores[name] > 1:
                uses = [each for each in loads[name] if each in ast.walk(following)]
                if len(uses) == 1 and following in simple and _fits(value, uses[0], simple):
                    yield {statement: (), uses[0]: [value]}
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if stores[name] == 1 and loads[name]:
                if isinstance(value, (ast.Constant, ast.Name)):
                    yield {statement: (), **{each: [edits.expression(ast.unparse(value))] for each in loads[name]}}
                elif len(loads[name]) == 1 and _fits(value, loads[name][0], simple):
                    yield {statement: (), loads[name][0]: [value]}


def _fits(value: ast.expr, use: ast.Name, simple: list[ast.stmt]) -> bool:
    lines = [ast.unparse(each) for each in simple if use in ast.walk(each)]
    return all(len(line) + len(ast.unparse(value)) <= LONGEST_LINE for line in lines)


def layers(tree: ast.Module) -> Iterator[Edit]:
    """Put one of its operands in the place of a call or an operation."""
    functions = names.callees(tree)
    for node in ast.walk(tree):
        operands: list[ast.expr] = []
        match node:
            case ast.Call(func=function, args=arguments):
                operands = [*([function.value] if isinstance(function, ast.Attribute) else []), *arguments[:3]]
                operands += [one for each in arguments[:1] for one in getattr(each, "elts", ())[:3]]  # as of `cat`
            case ast.BinOp(left=left, right=right):
                operands = [left, right]
            case ast.Subscript(value=value, ctx=ast.Load()) | ast.UnaryOp(operand=value):
                operands = [value]
            case ast.Dict(values=members) | ast.List(elts=[_] as members, ctx=ast.Load()):
                operands = members[:4]
        for each in operands:
            is_operand = not isinstance(each, (ast.Constant, ast.Starred)) and not _is_a_module(each, tree)
            if is_operand and (node not in functions or isinstance(node, ast.Call)):
                yield {node: [each]}


def losses(tree: ast.Module) -> Iterator[Edit]:
    """Take the gradient of an earlier value's sum, in the place of the loss."""
    for body in bodies(tree):
        for position, statement in enumerate(body):
            match getattr(statement, "value", None):
                case (
                    ast.Call(func=ast.Attribute(value=loss, attr="backward"))
                    | ast.Call(func=ast.Attribute(attr="grad"), args=[loss, *_])
                ):
                    earlier = [each.targets[0] for each in body[:position] if isinstance(each, ast.Assign)]
                    values = [
                        edits.expression(each.id) for each in earlier[-MOST_LOSSES:] if isinstance(each, ast.Name)
                    ]
                    inner = [each for each in ast.walk(loss) if isinstance(each, ast.Call)][1:]
                    for value in [*values, *reversed(inner)]:
                        total = edits.expression(f"({ast.unparse(value)}).sum().backward()")
                        yield {statement: [ast.Expr(total)]}


def numbered_names(tree: ast.Module) -> Iterator[Edit]:
    """Take off a variable the number that kept it apart from another, once that has gone."""
    variables = [each for each in ast.walk(tree) if isinstance(each, ast.Name)]
    for name in sorted({each.id for each in variables if isinstance(each.ctx, ast.Store)}):
        plain = re.sub(r"(_\d+)+$", "", name)
        if plain and plain != name and names.unused(plain, tree) == plain:
            yield {each: [ast.Name(plain, each.ctx)] for each in variables if each.id == name}


def _is_a_module(node: ast.expr, tree: ast.Module) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in names.imported(tree)


def arguments(tree: ast.Module) -> Iterator[Edit]:
    """Remove arguments, parameters, decorators and the members of lists."""
    used = names.used([tree])
    for node in ast.walk(tree):
        members: list[ast.AST] = []
        if isinstance(node, ast.Call):
            members = [*node.args, *node.keywords] if len(node.args) > 1 else [*node.keywords]
        elif isinstance(node, (ast.List, ast.Tuple)) and len(node.elts) > 1:
            members = [*node.elts]
        elif isinstance(node, ast.FunctionDef):
            members = [*node.decorator_list]
            pairs = zip(reversed(node.args.args), reversed(node.args.defaults), strict=False)
            yield from ({name: (), default: ()} for name, default in pairs if name.arg not in used)
        if len(members) > 4:
            yield dict.fromkeys(members[len(members) // 2 :], ())
            yield dict.fromkeys(members[: len(members) // 2], ())
        yield from ({each: ()} for each in reversed(members[:16]))


def sizes(tree: ast.Module) -> Iterator[Edit]:
    """Make whole numbers smaller: all that are equal together, since sizes must match, and then each alone."""
    equal = defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
            equal[node.value].append(node)
    groups = sorted(equal.items(), reverse=True)
    alone = [(value, [each]) for value, nodes in groups if len(nodes) > 1 and value > SMALL_SIZES[-1] for each in nodes]
    for value, nodes in [*groups, *alone]:
        for smaller in (each for each in (*SMALL_SIZES, value // 16, value // 2) if 0 < each < value):
            yield {each: [ast.Constant(smaller)] for each in nodes}
