"""What the page for people who port models says of each operator: its spellings, and where the frameworks differ."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tensorcase.frameworks.bindings import Convention
from tensorcase.known_bugs import timeline
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.differences import Comparison, Difference, DtypeSupport
from tensorcase.model import dtypes, names
from tensorcase.operators import counterparts
from tensorcase.operators.specification import Operator, short_name


class Column(NamedTuple):
    """One framework's way with an operator."""

    framework: str
    spelling: str
    notes: list[str]  # its own defaults, and the options and values that it lacks
    conventions: list[Convention]

    @property
    def callee(self) -> str:
        """The names of the functions that the spelling calls, for a search."""
        return " ".join(".".join(path) for path in names.paths_called(self.spelling))


class Entry(NamedTuple):
    """One operator that several frameworks have."""

    name: str
    defaults: list[str]  # of its options, in a framework that has none of its own
    columns: list[Column]
    dtypes: list[str]  # a sentence for each way in which they treat some dtypes differently
    differences: list[Difference]
    bugs: list[Bug]  # silent wrong results in a newest release, which another framework gets right

    @property
    def differs_in(self) -> list[str]:
        """The kinds of difference that it has."""
        kinds = {
            "options": any(each.notes != self.columns[0].notes for each in self.columns),
            "dtypes": self.dtypes,
            "answers": self.differences or self.bugs or any(each.conventions for each in self.columns),
        }
        return [name for name, has in kinds.items() if has]


def entries(comparison: Comparison, bugs: Iterable[Bug]) -> list[Entry]:
    """Return an entry for each operator that two frameworks or more have, by name."""
    differences, support, wrong = defaultdict(list), defaultdict(list), defaultdict(list)
    for difference in comparison.differences:
        differences[difference.op].append(difference)
    for each in comparison.dtypes:
        support[each.op].append(each)
    for bug in bugs:
        if bug.outcome == "wrong-result" and "right" in bug.others.values() and not timeline.is_fixed(bug.observed):
            wrong[bug.framework, bug.op].append(bug)

    def entry(name: str, operators: Mapping[str, Operator]) -> Entry:
        own_names = [(framework, short_name(each.named_for(framework).name)) for framework, each in operators.items()]
        return Entry(
            name,
            _defaults(next(iter(operators.values()))),
            [_column(framework, each) for framework, each in operators.items()],
            list(_dtype_sentences(support[name])),
            differences[name],
            [bug for key in own_names for bug in wrong.pop(key, ())],
        )

    shared = {name: group for name, group in counterparts.by_name().items() if not _is_derived(name, group)}
    return [entry(name, shared[name]) for name in sorted(shared, key=str.lower)]


def reason(difference: Difference) -> str:
    """Return why a difference is no finding."""
    if difference.kind == "undefined":
        return f"Nothing defines {difference.target} in this call, which has {difference.about}."
    if difference.kind == "undecided":
        return f"No reference can judge {difference.target} in this call, so one side may be wrong."
    operators = counterparts.by_name().get(difference.op, {})
    sides = (each.framework for each in difference.sides if each.framework in operators)
    stated = ((each, operators[each].binding.conventions.get(difference.about)) for each in sides)
    return " ".join(f"{framework}: {convention.words}" for framework, convention in stated if convention)


def conventions(signatures: Iterable[str], frameworks: Collection[str]) -> list[tuple[str, str]]:
    """Return each convention that just one of two frameworks has in these signatures: its operator, and its words."""
    stated: dict[tuple[str, str], None] = {}
    for name in signatures:
        pair = {each: counterparts.by_name()[name][each] for each in frameworks}
        differing = counterparts.differing_conventions(*pair.values())
        for framework, operator in pair.items():
            own = (each.words for setting, each in operator.binding.conventions.items() if setting in differing)
            stated |= dict.fromkeys((short_name(name), f"{framework}: {words}") for words in own)
    return list(stated)


def _is_derived(name: str, operators: Mapping[str, Operator]) -> bool:
    """Whether a signature is only another way to test a layer, as with gradients turned off."""
    return any(each.specification and each.specification.name != name for each in operators.values())


def _defaults(operator: Operator) -> list[str]:
    settings = operator.specification.settings if operator.specification else {}
    return [f"{name}={value!r}" for name, value in operator.defaults.items() if name not in settings]


def _column(framework: str, operator: Operator) -> Column:
    binding = operator.binding
    notes = [
        f"{name} has another default." if value is None else f"{name} defaults to {value!r}."
        for name, value in binding.defaults.items()
    ]
    if binding.lacks:
        notes.append(f"It has no {', '.join(binding.lacks.split())}.")
    notes += [f"It always behaves as with {name}={value!r}." for name, value in binding.fixed.items()]
    notes += [
        f"It does not take {name} with values such as {', '.join(map(repr, values))}."
        for name, values in binding.refuses.items()
    ]
    spelling = "\n".join(ast.unparse(each) for each in ast.parse(operator.spellings[framework]).body)
    return Column(framework, spelling, notes, list(binding.conventions.values()))


def _dtype_sentences(support: Sequence[DtypeSupport]) -> Iterator[str]:
    """Yield a sentence for each set of dtypes that the frameworks treat differently, and all in one way."""
    results = {each.framework: each.results for each in support}
    alike: dict[str, list[str]] = defaultdict(list)
    for dtype in dtypes.ALL:
        outcomes = {framework: each[dtype] for framework, each in results.items() if dtype in each}
        if len(set(outcomes.values())) > 1:
            alike["; ".join(f"{name} {_outcome(dtype, each)}" for name, each in outcomes.items())].append(dtype)
    return (f"{', '.join(given)}: {told}." for told, given in alike.items())


def _outcome(dtype: str, result: str | None) -> str:
    if result is None:
        return "refuses it"
    return "keeps the dtype" if result == dtype else f"gives {result}"
