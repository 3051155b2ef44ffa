"""The passes that first run the script, to learn what it does."""

import ast
from collections.abc import Iterator

from tensorcase.commands.add.reduction import inlining, literals, passes
from tensorcase.commands.add.reduction.subject import Subject
from tensorcase.known_bugs.posted import edits, scripts
from tensorcase.known_bugs.posted.edits import Edit


class Observed:
    """Those passes, for one script."""

    def __init__(self, subject: Subject) -> None:
        self._observe = subject.observe
        self._conventions = scripts.conventions(subject.framework)

    def unreached(self, tree: ast.Module) -> Iterator[Edit]:
        """Remove together the statements that it never comes to, and the functions that it never calls."""
        markers = {each: ast.Constant(0) for body in passes.bodies(tree) for each in body}
        with edits.applied(tree, {each: [ast.Expr(marker), each] for each, marker in markers.items()}):
            reached = self._observe(list(markers.values()), "repr")
        first = {each: each.body[0] if isinstance(each, ast.FunctionDef) else each for each in markers}
        yield {each: () for each in markers if markers[first[each]] not in reached}

    def plain_values(self, tree: ast.Module) -> Iterator[Edit]:
        return literals.plain_values(self._observe(literals.candidates(tree), literals.AS_SOURCE))

    def tensors(self, tree: ast.Module) -> Iterator[Edit]:
        return literals.tensors(self._observe(literals.candidates(tree), literals.AS_SOURCE), tree, self._conventions)

    def methods(self, tree: ast.Module) -> Iterator[Edit]:
        return inlining.methods(tree, self._observe(inlining.receivers(tree), inlining.CLASS_NAME))
