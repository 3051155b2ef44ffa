"""The passes that put a function's, a method's or a constructor's body in the place of its one call.

They make a script flat, so that each of its steps is a statement that can be left out.
"""

import ast
import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tensorcase.commands.add.reduction.passes import bodies
from tensorcase.known_bugs.posted import edits, names
from tensorcase.known_bugs.posted.edits import Edit

CALL_METHODS = ("forward", "execute", "__call__")  # one of which runs when an instance is called
CLASS_NAME = "lambda value: type(value).__name__"


def functions(tree: ast.Module) -> Iterator[Edit]:
    """Inline each function that is named only once."""
    uses = Counter(each.id for each in ast.walk(tree) if isinstance(each, ast.Name))
    defined = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef) and uses[each.name] == 1}
    for call, statement in _calls(tree):
        if function := defined.get(getattr(call.func, "id", "")):
            yield from _inlined(tree, function, call, statement, call.args)


def receivers(tree: ast.Module) -> list[ast.expr]:
    """Return the expressions that are called, or have a method called, and may be of the script's own classes."""
    own = {each.name for node in _classes(tree).values() for each in node.body if isinstance(each, ast.FunctionDef)}
    calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call)] if own else []
    not_instances = names.imported(tree) | names.ALWAYS_THERE
    found = [_receiver(each, own) for each in calls]
    return [each for each in found if ast.unparse(each).partition(".")[0] not in not_instances]


def _receiver(call: ast.Call, methods: set[str]) -> ast.expr:
    return call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr in methods else call.func


def methods(tree: ast.Module, class_names: Mapping[ast.expr, Sequence[str]]) -> Iterator[Edit]:
    """Inline each method that is short or has one call. `class_names` are what each receiver was in a run."""
    classes, sites = _classes(tree), defaultdict(list)
    for call, statement in _calls(tree):
        receiver = call.func if call.func in class_names else getattr(call.func, "value", call.func)
        wanted = CALL_METHODS if receiver is call.func else (names.called(call),)
        for owner in (classes[name] for name in class_names.get(receiver, ()) if name in classes):
            for method in (each for each in owner.body if isinstance(each, ast.FunctionDef) and each.name in wanted):
                sites[method].append((call, statement, receiver))
    for method, found in sites.items():
        call, statement, receiver = found[0]
        if len(found) == 1:
            yield from _inlined(tree, method, call, statement, [receiver, *call.args])
        elif len(method.body) == 1 and statement not in ast.walk(method):
            twin = copy.deepcopy(method)
            for edit in _inlined(tree, twin, call, statement, [receiver, *call.args]):
                edits.apply(twin, edit)  # its names, which are not yet in the tree
                yield edit


def constructors(tree: ast.Module) -> Iterator[Edit]:
    """Put an instance of its base in the place of a class's only one, if it has no method but its constructor."""
    classes = _classes(tree)
    made = [(call, statement) for call, statement in _calls(tree) if getattr(call.func, "id", "") in classes]
    counts = Counter(names.called(call) for call, _ in made)
    for call, statement in made:
        owner = classes[names.called(call)]
        match owner.body:
            case [ast.FunctionDef(name="__init__") as init] if counts[owner.name] == 1:
                name = names.unused(owner.name.lower(), tree)
                empty = ast.Call(owner.bases[0], [], []) if owner.bases else edits.expression("lambda: None")
                instance, start = ast.Name(name, ast.Load()), edits.assignment(ast.Name(name, ast.Store()), empty)
                for edit in _inlined(tree, init, call, statement, [instance, *call.args]):
                    steps = [each for each in edit[statement] if ".__init__(" not in ast.unparse(each)]
                    rest = [] if statement in steps else [statement]
                    yield {**edit, owner: (), statement: [start, *steps, *rest], call: [instance]}


def attributes(tree: ast.Module) -> Iterator[Edit]:
    """Make a variable of an attribute that the script sets. If that is all that its owner holds, it stands for that."""
    every = [each for each in ast.walk(tree) if isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name)]
    for stored in (each for each in every if isinstance(each.ctx, ast.Store)):
        owner, name = ast.unparse(stored.value), names.unused(stored.attr, tree)
        alike = [each for each in every if ast.unparse(each) == ast.unparse(stored)]
        edit: dict[ast.AST, Sequence[ast.AST]] = {each: [ast.Name(name, each.ctx)] for each in alike}
        made = [each for each in tree.body if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == owner]
        others = [each for each in ast.walk(tree) if isinstance(each, ast.Name) and each.id == owner]
        if made:
            yield {**edit, **{each: [ast.Name(name, each.ctx)] for each in others}, made[0]: ()}
            yield edit


def _classes(tree: ast.Module) -> dict[str, ast.ClassDef]:
    return {each.name: each for each in tree.body if isinstance(each, ast.ClassDef)}


def _calls(tree: ast.Module) -> Iterator[tuple[ast.Call, ast.stmt]]:
    """Yield each call that is in a simple statement, with that statement. An inner call comes first, as it runs."""
    for statement in (each for body in bodies(tree) for each in body if not hasattr(each, "body")):
        yield from ((each, statement) for each in reversed(list(ast.walk(statement))) if isinstance(each, ast.Call))


def _inlined(
    tree: ast.Module, function: ast.FunctionDef, call: ast.Call, statement: ast.stmt, arguments: Sequence[ast.expr]
) -> Iterator[Edit]:
    """Yield the edit that moves a function's body to its call, unless it returns early or is more than a function."""
    *steps, last = function.body
    inner = [each for step in function.body for each in ast.walk(step)]
    leaves_early = any(isinstance(each, (ast.Return, ast.Yield)) and each is not last for each in inner)
    if leaves_early or function.decorator_list or statement in inner:
        return
    given = _bound(function.args, arguments, call.keywords)
    stored = names.defined(function.body)
    aliases = {name: each.id for name, each in given.items() if isinstance(each, ast.Name) and name not in stored}
    with edits.applied(tree, {function: ()}):
        taken = names.defined([tree])
    clashing = (stored | given.keys()) & taken
    renames = {name: names.unused(name, tree) for name in clashing} | aliases
    edit: dict[ast.AST, Sequence[ast.AST]] = {
        each: [ast.Name(renames[each.id], each.ctx)]
        for each in inner
        if isinstance(each, ast.Name) and each.id in renames
    }
    passed = [(renames.get(name, name), value) for name, value in given.items() if name not in aliases]
    start = [edits.assignment(ast.Name(name, ast.Store()), value) for name, value in passed]
    if isinstance(last, ast.Return) and last.value:
        yield {**edit, function: (), statement: [*start, *steps, statement], call: edit.get(last.value, [last.value])}
    elif getattr(statement, "value", None) is call and isinstance(statement, ast.Expr):
        yield {**edit, function: (), statement: [*start, *function.body]}
    else:
        yield {**edit, function: (), statement: [*start, *function.body, statement], call: [ast.Constant(None)]}


def _bound(
    parameters: ast.arguments, arguments: Sequence[ast.expr], keywords: Sequence[ast.keyword]
) -> dict[str, ast.expr]:
    """Return the expression that a call gives each parameter."""
    ordered = [each.arg for each in parameters.args]
    given = dict(zip(reversed(ordered), reversed(parameters.defaults), strict=False))
    given |= {one.arg: value for one, value in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True) if value}
    given |= dict(zip(ordered, arguments, strict=False))
    named = {each.arg: each.value for each in keywords if each.arg}
    if parameters.kwarg:
        others = {name: named.pop(name) for name in list(named) if name not in (*ordered, *given)}
        given[parameters.kwarg.arg] = ast.Dict([*map(ast.Constant, others)], [*others.values()])
    return given | named
