"""The independent reference of a user's call: that of the built-in operator which it is, given its own arguments.

A binding says how a framework spells a specification. Here that is read backwards, from the call to the parameters.
A reference is taken only for arguments of the sorts that a sweep draws, since only for those has it been tested.
"""

import ast
import contextlib
import functools
import itertools
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorcase.commands.audit.expectations import CASTS, literals
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.model import dtypes, names
from tensorcase.model.recorded_call import Argument, Items, Literal, RecordedArray, walk
from tensorcase.operators import built_in
from tensorcase.operators.choices import Choices, Question
from tensorcase.operators.signature import REQUIRED, Declared, Impossible, Scope
from tensorcase.operators.specification import Operator, short_name
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall

FAMILIES = (*built_in.GENERAL, "creation", "special", "rare_layers", "rare_losses")
DRAWS = 150  # calls of an operator, from which the sorts of its arguments are learnt
NO_TENSOR = "np.zeros(0)"  # in place of an operand that only lends a factory its dtype
UNMATCHED = object()
CONSTANT = re.compile(r"(?P<new>new_)?(?P<value>zeros|ones)(?P<like>_like)?")
OWN_TRAITS = frozenset(["finite", "resamples", "truncates"])


class Given(NamedTuple):
    """One argument of the call."""

    source: str
    node: Argument | None = None  # None for a default
    value: Any = UNMATCHED  # of one that holds no array


@dataclass(frozen=True)
class Reference:
    """A call's reference."""

    function: Callable[..., Any] | None  # None if NumPy's own syntax will do
    numpy: str  # source that calls it as `reference`, in the names of the call's operands
    specified: str  # the binding's own spelling with the same arguments, or "" for a factory
    options: Mapping[str, Any] = field(default_factory=dict)  # those that do not have their defaults
    traits: frozenset[str] = frozenset()  # that only this signature of its operator has


def of(call: NamedCall) -> Reference | None:
    """Return the reference of a call, if it has one. Of several, it is the one that takes in most of its arguments."""
    record = call.record
    if record.custom or record.source or any(isinstance(each, Items) and each.maker for each in record.nodes):
        return None
    if literals(call).get("hermitian") == "True":  # of any other matrix, it reads only one triangle
        return None
    if plain := _in_plain_numpy(call):
        return Reference(None, plain, "")
    matches = [_Match(entry, call) for entry in _index(record.framework).get(call.op, ())]
    best = min((each for each in matches if each.fits), key=lambda each: each.unused, default=None)
    return best.reference() if best else None


def specified(call: NamedCall) -> tuple[Operator, dict[str, Any]] | None:
    """Return a call's operator, and each of its plain arguments under the name that the specification has for it."""
    matches = [_Match(entry, call) for entry in _index(call.record.framework).get(call.op, ())]
    best = min((each for each in matches if each.is_bound), key=lambda each: (not each.fits, each.unused), default=None)
    return best.options() if best else None


def _in_plain_numpy(call: NamedCall) -> str | None:
    """Return the source of a constant, a cast or a filling of whole numbers, or indexing that NumPy shares."""
    first, arguments = next(iter(call.operands), ""), call.record.arguments
    if constant := CONSTANT.fullmatch(call.op):
        return _constant(call, constant)
    if not (arguments and isinstance(arguments[0], RecordedArray)):
        return None
    if CASTS.fullmatch(call.op):
        return f"{first} + 0" if dtypes.rank(arguments[0].dtype) < 2 else None
    last = _value(arguments[-1])
    if call.op == "new_tensor" and type(last) is float and "dtype" not in call.record.keywords:
        return f"np.array({last!r})" if arguments[0].dtype in dtypes.FLOATS and math.isfinite(last) else None
    if call.op == "masked_fill" and type(last) is int and arguments[0].dtype == "int64" and len(call.operands) == 2:
        return f"np.where({list(call.operands)[1]}, {calls.sources(call, call.sizes)[0][-1]}, {first})"
    if call.op not in ("getitem", "setitem"):
        return None
    index = list(walk(arguments[1:2]))
    arrays = [each for each in index if isinstance(each, RecordedArray)]
    has_lists = any(isinstance(each, Items) for each in index[1:]) or getattr(index[0], "is_tuple", True) is False
    has_numbers = any(isinstance(each, Literal) and type(_value(each)) in (int, bool) for each in index)
    # The frameworks differ in where the axes go of an array beside a number, and in which of several writes stays.
    is_placed_alike = not (arrays and has_numbers) and all(each.dtype != "uint8" and each.shape for each in arrays)
    if has_lists or not is_placed_alike or (call.op == "setitem" and any(each.dtype != "bool" for each in arrays)):
        return None
    return calls.spelling(call, call.sizes)


def _constant(call: NamedCall, name: re.Match[str]) -> str | None:
    """Return the source of zeros or ones, if their shape is an operand's or is given by position."""
    record = call.record
    sources = calls.sources(call, call.sizes)[0]
    if name["like"]:
        return f"np.{name['value']}(np.shape({sources[0]}))" if sources else None
    sizes = [_value(each) for each in record.arguments[bool(name["new"]) :]]
    shape = sources[bool(name["new"]) :]
    if sizes and isinstance(sizes[0], list) and all(type(each) is int for each in sizes[0]):
        return f"np.{name['value']}({shape[0]})"
    return f"np.{name['value']}([{', '.join(shape)}])" if sizes and all(type(each) is int for each in sizes) else None


@functools.cache
def _index(framework: str) -> Mapping[str, list[Operator]]:
    """Return the framework's operators that have a reference and are one call, by each name that a call may have."""
    found = defaultdict(list)
    for operator in built_in.operators(FAMILIES):
        spelling = operator.spellings.get(framework)
        if operator.reference and spelling and is_one_call(spelling):
            called = names.paths_called(spelling)[0][-1].strip("_")
            symbols = [name for name, each in calls.SYMBOLS.items() if operator.forms.get("operator") == f"x {each} y"]
            inverts = ["invert"] if operator.forms.get("operator") == "~x" else []
            for name in {short_name(operator.name), called, *symbols, *inverts}:
                found[name].append(operator)
    return found


class _Match:
    """One operator's parameters, as a call's arguments give them."""

    def __init__(self, operator: Operator, call: NamedCall) -> None:
        self._operator, self._call = operator, call
        self._spelling = operator.spellings[call.record.framework]
        self._sorts, self._values, self._pairs = _drawn(operator.name, call.record.framework)
        self._given: dict[str, Given] = {}
        self.unused = 0  # arguments of the call that say something, and that no parameter takes
        self.is_bound = self._bind()
        self.fits = self.is_bound and all(map(self._is_drawn, self._given)) and self._go_together()

    def _bind(self) -> bool:
        """Give each parameter its argument. Returns whether all that the operator needs was there."""
        record, spelt = self._call.record, ast.parse(self._spelling, mode="eval").body
        assert isinstance(spelt, ast.Call)
        owner = spelt.func.value if isinstance(spelt.func, ast.Attribute) else None
        is_method = isinstance(owner, ast.Name) and owner.id in self._sorts
        by_position = [owner, *spelt.args] if is_method and owner else spelt.args
        given, by_name = self._arguments(by_position)
        keywords = {str(each.arg): each.value for each in spelt.keywords}
        signature = list(record.signature) if len(record.signature) >= len(given) else []
        pairs = list(zip(by_position, given, strict=False))
        spare = dict(zip(signature[len(by_position) :] or keywords, given[len(by_position) :], strict=False))
        pairs += [(node, by_name.pop(name)) for node, name in self._named(by_position, signature, len(given), by_name)]
        by_name |= spare
        pairs += [(node, by_name.pop(name)) for name, node in keywords.items() if name in by_name]
        self.unused = sum(
            each.node is not None and each.source != record.defaults.get(n) for n, each in by_name.items()
        )
        return all(self._take(node, each) for node, each in pairs) and self._complete()

    def _named(
        self, by_position: Sequence[ast.expr], signature: Sequence[str], count: int, by_name: Mapping[str, Given]
    ) -> list[tuple[ast.expr, str]]:
        """Return each further argument that the binding passes by position, with the call's keyword for it."""
        found = []
        for number, node in list(enumerate(by_position))[count:]:
            candidates = [*signature[number : number + 1], getattr(node, "id", "")]
            found += [(node, name) for name in dict.fromkeys(candidates) if name in by_name][:1]
        return found

    def _arguments(self, by_position: Sequence[ast.expr]) -> tuple[list[Given], dict[str, Given]]:
        """Return the call's positional arguments, and its others with the defaults of those that it leaves out."""
        call, record = self._call, self._call.record
        sources, by_keyword = calls.sources(call, call.sizes)
        given = [Given(source, node, _value(node)) for source, node in zip(sources, record.arguments, strict=True)]
        if record.name == f"__r{record.name[3:]}" and record.name[3:-2] in calls.SYMBOLS:
            given.reverse()
        if call.op == "arange" and len(given) == 1 and "end" not in record.keywords:
            given.insert(0, Given("0", Literal("0"), 0))
        if by_position:
            given = self._with_sizes_listed(given, len(by_position) - 1, getattr(by_position[-1], "id", ""))
        left_out = {name: each for name, each in record.defaults.items() if name not in record.signature[: len(given)]}
        by_name = {name: Given(source, None, _value(Literal(source))) for name, source in left_out.items()}
        return given, by_name | {
            key: Given(by_keyword[key], node, _value(node)) for key, node in record.keywords.items()
        }

    def _with_sizes_listed(self, given: list[Given], position: int, name: str) -> list[Given]:
        """Return the arguments with one list for the integers that stand for this parameter, as in `x.view(2, 3)`."""
        sizes, values = given[position:], self._values.get(name, [])
        takes_a_list = any(isinstance(each, (list, tuple)) for each in values)
        least = 2 if any(type(each) is int for each in values) else 1
        if not (takes_a_list and len(sizes) >= least and all(type(each.value) is int for each in sizes)):
            return given
        listed = Given(f"[{', '.join(each.source for each in sizes)}]", None, [each.value for each in sizes])
        return [*given[:position], listed]

    def _take(self, spelt: ast.expr, given: Given) -> bool:
        """Learn what an argument says of the parameters in this part of the spelling. Returns whether it fits."""
        mentioned = sorted(names.used(ast.unparse(spelt)) & self._sorts.keys())
        if isinstance(spelt, ast.Name) and mentioned:
            self._given[spelt.id] = given
            return True
        if isinstance(spelt, (ast.List, ast.Tuple)) and mentioned:
            return self._take_items(spelt.elts, given)
        if isinstance(spelt, ast.Constant):
            return spelt.value is None or spelt.value == given.value
        if len(mentioned) != 1 or given.value is UNMATCHED:
            return True
        for option in self._values[mentioned[0]]:  # as in `exclusive=not count_include_pad`
            with contextlib.suppress(NameError, TypeError, AttributeError, LookupError):
                if eval(ast.unparse(spelt), {}, {mentioned[0]: option}) == given.value:
                    self._given[mentioned[0]] = Given(repr(option), None, option)
                    return True
        return given.node is None or not self._values[mentioned[0]]

    def _take_items(self, parts: Sequence[ast.expr], given: Given) -> bool:
        if not isinstance(given.node, Items) or len(given.node.items) != len(parts):
            return False
        listed = ast.parse(given.source, mode="eval").body
        items = zip(parts, getattr(listed, "elts", ()), given.node.items, strict=True)
        return all(self._take(part, Given(ast.unparse(each), node, _value(node))) for part, each, node in items)

    def _complete(self) -> bool:
        """Give the parameters that the call says nothing of what the framework takes for them, if that is known."""
        binding, is_factory = self._operator.binding, not self._call.operands
        for parameter in self._operator.parameters:
            name = parameter.name
            unsaid = {**binding.defaults, **binding.fixed}.get(name, parameter.default)
            if name in self._given:
                continue
            if is_factory and not self._values[name]:
                self._given[name] = Given(NO_TENSOR)
            elif unsaid is not REQUIRED or None in self._values[name]:
                value = None if unsaid is REQUIRED else unsaid
                self._given[name] = Given(repr(value).replace("inf", "np.inf"), None, value)
            else:
                return False
        return True

    def _is_drawn(self, name: str) -> bool:
        """Whether a parameter's argument is of a sort that a sweep gives it."""
        given, sorts = self._given[name], self._sorts[name]
        if isinstance(given.node, RecordedArray):
            rank, group = len(given.node.shape), min(dtypes.rank(given.node.dtype), 2)
            return ("data", rank) in sorts or ("index", group, rank) in sorts
        if given.source == NO_TENSOR or given.value == self._operator.defaults.get(name, UNMATCHED):
            return given.value is not UNMATCHED or given.source == NO_TENSOR
        is_a_number = type(given.value) in (int, float) and "scalar" in sorts
        return (
            is_a_number
            or _sort(given.value) in sorts
            or (type(given.value) is int and _sort(float(given.value)) in sorts)
        )

    def _go_together(self) -> bool:
        """Whether a sweep gives each two of the switches together. One may hold only while another is set."""
        drawn = {name: each.value for name, each in self._given.items() if each.value in self._values[name]}
        return _pairs(drawn) <= self._pairs

    def options(self) -> tuple[Operator, dict[str, Any]]:
        return self._operator, {name: each.value for name, each in self._given.items() if each.value is not UNMATCHED}

    def reference(self) -> Reference:
        operator, given = self._operator, self._given
        assert operator.reference
        assert operator.numpy
        sources = {name: _as_listed(each.source) for name, each in given.items()}
        scalars = [
            name for name, each in given.items() if "scalar" in self._sorts[name] and each.value is not UNMATCHED
        ]
        numpy = names.renamed(operator.numpy, sources | {name: f"np.float64({sources[name]})" for name in scalars})
        usual = [name for name, each in operator.defaults.items() if given[name].value == each]
        spelling = names.without_keywords(self._spelling, set(usual) - operator.binding.defaults.keys())
        specified = names.renamed(spelling, {name: f"({each})" for name, each in sources.items()})
        options = {name: each.value for name, each in given.items() if name not in usual}
        traits = frozenset(operator.traits) & OWN_TRAITS
        return Reference(operator.reference, numpy, specified if self._call.operands else "", options, traits)


def _as_listed(source: str) -> str:
    """Return an argument's source, with a list in place of a tuple."""
    node = ast.parse(source, mode="eval").body
    return ast.unparse(ast.List(node.elts, ast.Load())) if isinstance(node, ast.Tuple) else source


def _value(node: Argument) -> Any:
    """Return what an argument is, with a list for a tuple; or UNMATCHED if it holds an array, or is no plain value."""
    if isinstance(node, Items):
        items = [_value(each) for each in node.items]
        return UNMATCHED if UNMATCHED in items else items
    if not isinstance(node, Literal):
        return UNMATCHED
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(node.source.replace("np.inf", "1e999"))
    return UNMATCHED


def _sort(value: Any) -> Hashable:
    """Return the sort of an option's value. A reference that is right for one of a sort is taken to be for all."""
    if isinstance(value, (list, tuple)):
        return "list", frozenset(type(each) for each in value)
    if type(value) in (int, float):
        return type(value).__name__, value < 0, value == 0, math.isinf(value)
    return value if value is None or isinstance(value, (bool, str)) else UNMATCHED


class Drawn(NamedTuple):
    """What a sweep draws for one operator."""

    sorts: Mapping[str, set[Hashable]]  # of each parameter's arguments
    values: Mapping[str, list[Any]]  # of each option
    pairs: set[Hashable]  # of switches that are given together


def _pairs(arguments: Mapping[str, Any]) -> set[Hashable]:
    """Return each two of the arguments that are switches: a bool, a word or None."""
    switches = [(name, each) for name, each in arguments.items() if each is None or isinstance(each, (bool, str))]
    return set(map(frozenset, itertools.combinations(switches, 2)))


@functools.cache
def _drawn(name: str, framework: str) -> Drawn:
    (operator,) = (each for each in built_in.operators(FAMILIES) if each.name == name and framework in each.spellings)
    sorts: dict[str, set[Hashable]] = {each.name: set() for each in operator.parameters}
    values: dict[str, list[Any]] = {each.name: [] for each in operator.parameters}
    pairs: set[Hashable] = set()
    source = random.Random(0)

    def answer(question: Question) -> Any:
        is_varied = question.kind != "size" and source.random() < 0.6
        return source.choice(question.options) if is_varied else question.usual

    for _ in range(DRAWS):
        with contextlib.suppress(Impossible):
            arguments = Scope(Choices(answer), least_rank=0).evaluate(operator.parameters)
            pairs |= _pairs(arguments)
            for parameter, each in arguments.items():
                sorts[parameter] |= _sorts_of(each)
                if not isinstance(each, Declared) and each not in values[parameter]:
                    values[parameter].append(each)
    return Drawn(sorts, values, pairs)


def _sorts_of(argument: Any) -> set[Hashable]:
    if not isinstance(argument, Declared):
        return {_sort(argument)}
    rank = len(argument.shape)
    if argument.dtypes:
        return {("index", min(dtypes.rank(each), 2), rank) for each in argument.dtypes}
    return {("data", rank), *(["scalar"] if argument.scalar else [])}
