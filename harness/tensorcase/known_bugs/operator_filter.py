"""The bugs of the operators that `--op` names, in each framework under its own name for them."""

from collections.abc import Sequence

from tensorcase.known_bugs.bug import Bug
from tensorcase.operators import built_in, operator_names
from tensorcase.operators.specification import Operator, short_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS


def select(bugs: Sequence[Bug], names: Sequence[str]) -> tuple[list[Bug], list[str]]:
    """Those bugs, and a note on each name that is unknown."""
    listed = {bug.op for bug in bugs if bug.op}
    wanted: set[tuple[str, str]] = set()
    notes = []
    for name in names:
        found = {(framework, op) for framework in FRAMEWORKS for op in _ops(name, listed, framework)}
        if not found:
            known = listed | {short_name(operator.name) for operator in built_in.operators()}
            notes.append(f"No case or sweep knows an operator {name}.{operator_names.nearest(name, known)}")
        wanted |= found
    return [bug for bug in bugs if (bug.framework, bug.op) in wanted], notes


def _ops(name: str, listed: set[str], framework: str) -> set[str]:
    """What a bug of this framework may call that operator. A case's, or a user's own, need not be a sweep's."""
    meant = _names(operator_names.find(name, built_in.operators(), framework), framework)
    alike = {op for each in meant for op in listed if operator_names.folded(op) == operator_names.folded(each)}
    return meant | alike | (operator_names.closest(name, listed) - _names(built_in.operators(), framework))


def _names(operators: Sequence[Operator], framework: str) -> set[str]:
    return {each.aka.get(framework, short_name(each.name)) for each in operators if framework in each.spellings}
