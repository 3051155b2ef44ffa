"""What may be expected of a user's call, and so which rules it is held to. For most operators the catalogue says."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tensorcase.frameworks import phrases
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.model import dtypes
from tensorcase.model.call_kinds import NOT_UNIQUE, RANDOM
from tensorcase.model.recorded_call import Literal
from tensorcase.operators import built_in
from tensorcase.operators.signature import Declared
from tensorcase.operators.specification import Operator, short_name
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall

# What no reference can speak for, by the operator's name.
UNCHECKABLE = {
    "its answer is not unique": NOT_UNIQUE.pattern,
    "it deals in memory, not values": r"(new_)?empty.*|as_strided.*|resize.*|set|new|detach|requires_grad|pin_memory"
    r"|record_stream|has_compatible.*|t_|transpose_|(un)?squeeze_|swap(axes|dims)_|reshape_|flatten_",
}
CASTS = re.compile(r"to|type|astype|cast|half|double|long|short|char|byte|bool|b?float\d*|u?int\d*|cuda|cpu")
LENDS_ITS_DTYPE = re.compile(r"new_.*|.*_like|type_as|fake_quantize.*|frexp|nan_to_num")
DTYPE = re.compile(
    rf"({phrases.pooled().dtype_module})\.(b?float|u?int|half|double|long|short|bool|complex)"
    r"|[\"'](b?float|u?int|bool|complex)"
)
# With one of these, an operator's gradient is by design not its slope.
OWN_GRADIENT = ("padding_idx", "scale_grad_by_freq", "max_norm", "sparse", "hermitian", "rtol", "atol", "rcond")
STRICT = {"elementwise"}  # traits that hold only if every signature has them
LENIENT = {
    "compound",
    "selects",
    "truncates",
    "casts",
    "by-dtype",
    "own-gradient",
    "stores",
    "resamples",
}  # and if any has
ALWAYS = (  # the rules that every call is held to
    "surroundings", "layout-form", "contiguous", "wider", "gradient-form", "other-operands", "differences",
    "form", "cpu", "numpy", "float64", "finite",
)  # fmt: skip


class Uncheckable(Exception):
    """A call cannot be checked. The message says why, in a few words."""


@dataclass(frozen=True)
class Expectations:
    """What a right answer to one call is like."""

    traits: frozenset[str]
    rules: Sequence[str]
    indices: frozenset[str]  # the operands that are indices or masks, and keep their dtype in a wider call
    overwrites: bool  # what a repeated index leaves is undefined
    catalogued: bool  # the catalogue has an operator of its name
    precision: float  # as an operator's specification has it


@functools.cache
def _index(framework: str) -> Mapping[str, list[Operator]]:
    """Return the catalogue's operators by every name that they have. The framework's own hide the others'."""
    own: dict[str, list[Operator]] = defaultdict(list)
    others: dict[str, list[Operator]] = defaultdict(list)
    for operator in built_in.operators(built_in.GENERAL):
        spelt = re.match(r"[\w.]+\.(\w+?)_?\(", operator.spellings.get(framework, ""))
        called = [spelt[1]] if spelt and is_one_call(operator.spellings[framework]) else []
        for name in {short_name(operator.name), *operator.aka.values(), *called}:
            (own if framework in operator.spellings else others)[name].append(operator)
    return {**others, **own}


def catalogue_names(framework: str, op: str) -> set[str]:
    """Return the names under which a sweep would report this operator."""
    return {op, *(short_name(each.named_for(framework).name) for each in _entries(framework, op))}


def _entries(framework: str, op: str) -> list[Operator]:
    """Return the catalogue's entries for an operator that a program has called."""
    return _index(framework).get("to" if CASTS.fullmatch(op) else re.sub("_(with_indices|ex)$", "", op), [])


def literals(call: NamedCall) -> dict[str, str]:
    """Return the source of each argument that is one literal, by its parameter's name."""
    record = call.record
    given = [*zip(record.parameters, record.arguments, strict=False), *record.keywords.items()]
    return {name: node.source for name, node in given if isinstance(node, Literal)}


def is_random(call: NamedCall) -> bool:
    """Whether a call's name and options say that it draws random numbers."""
    options = literals(call)
    if "False" in (options.get("training"), options.get("train")) or call.record.name == "apply":
        return False
    drops = any(name.startswith("dropout") and text not in ("0", "0.0", "None") for name, text in options.items())
    return drops or bool(RANDOM.fullmatch(call.op))


def of(call: NamedCall) -> Expectations:
    """Return what may be expected of a call. Raises Uncheckable."""
    record, options = call.record, literals(call)
    entries = [] if record.custom and record.name == "apply" else _entries(record.framework, call.op)
    names_a_dtype = bool(DTYPE.search(calls.spelling(call)))
    _refuse(call, options, names_a_dtype)
    traits = _catalogued_traits(call, entries) | _own_traits(call, options, catalogued=bool(entries))
    indices = _indices(call, entries, traits, names_a_dtype)
    if indices == call.operands.keys():
        traits -= {"selects", "stores"}
    accumulates = re.search("add|reduce", call.op) or options.get("accumulate") == "True" or "reduce" in options
    stores = not traits.isdisjoint(("assigns", "stores")) or "unpool" in call.op
    return Expectations(
        traits=frozenset(traits),
        rules=_rules(call, entries, names_a_dtype),
        indices=indices,
        overwrites=stores and not accumulates,
        catalogued=bool(entries),
        precision=max((each.precision for each in entries), default=0.0),
    )


def _catalogued_traits(call: NamedCall, entries: Sequence[Operator]) -> set[str]:
    """Return the strict traits that every entry has, and the lenient ones that any has."""
    if not entries:
        return set()
    each_has = [set(each.traits) for each in entries]
    has_a_true_gradient = any("own-gradient" not in own for own in each_has)
    for entry, own in zip(entries, each_has, strict=True):
        if "exact" in own:
            own.add("elementwise")
        if has_a_true_gradient and not entry.defaults.keys().isdisjoint(OWN_GRADIENT):
            own.discard("own-gradient")  # it comes of an option, which the call itself shows
    shared = set.intersection(*each_has)
    traits = (STRICT & shared) | (LENIENT & set.union(*each_has))
    has_only_floats = all(dtypes.rank(each.dtype) > 1 for each in call.operands.values())
    if has_only_floats and "by-dtype" not in shared:  # it is only its entry for integers that has the trait
        traits.discard("by-dtype")
    return traits


def _own_traits(call: NamedCall, options: Mapping[str, str], *, catalogued: bool) -> set[str]:
    """Return the traits that the call itself shows."""
    record, traits = call.record, set()
    if record.writes or "out" in record.keywords:
        traits.add("assigns")
    if not catalogued and call.operands and any(dtypes.rank(each.dtype) < 2 for each in record.results):
        traits.add("selects")
    if any(name in call.operands or options.get(name, "None") not in ("None", "False") for name in OWN_GRADIENT):
        traits.add("own-gradient")
    if not catalogued and record.prefix.endswith("linalg"):  # it may take its operand to be symmetric
        traits.add("own-gradient")
    if LENDS_ITS_DTYPE.fullmatch(call.op) or (CASTS.fullmatch(call.op) and len(call.operands) > 1):
        traits.add("by-dtype")
    return traits


def _rules(call: NamedCall, entries: Sequence[Operator], names_a_dtype: bool) -> list[str]:
    """Return the rules that a call is held to."""
    record, rules = call.record, list(ALWAYS)
    if literals(call).get("sparse") == "True":  # the gradient may have only the rows that were used
        rules.remove("gradient-form")
    if record.custom or (entries and all(each.grad for each in _operands(entries))):
        rules.append("has-gradient")
    if entries and not (names_a_dtype or record.autocast or any(each.raw for each in call.operands.values())):
        rules.append("keeps-dtype")
    return rules


def _refuse(call: NamedCall, options: Mapping[str, str], names_a_dtype: bool) -> None:
    """Raise Uncheckable if no reference can speak for a call, or its arguments cannot be made up."""
    record = call.record
    if record.obstacle:
        raise Uncheckable(record.obstacle)
    for reason, pattern in UNCHECKABLE.items():
        if record.name != "apply" and (re.fullmatch(pattern, call.op) or re.fullmatch(pattern, record.name)):
            raise Uncheckable(reason)
    if options.get("sorted") == "False":
        raise Uncheckable("its answer is not unique")
    if call.op == "view" and names_a_dtype:
        raise Uncheckable("it deals in memory, not values")
    if call.opaque:
        raise Uncheckable(f"an argument ({call.opaque[0]}) cannot be repeated")
    given = [*(each.dtype for each in call.operands.values()), *(each.dtype for each in record.results)]
    if strange := [each for each in given if each not in dtypes.ALL]:
        raise Uncheckable(f"{strange[0]} cannot be compared")


def _indices(call: NamedCall, entries: Sequence[Operator], traits: set[str], names_a_dtype: bool) -> frozenset[str]:
    """Return the operands that are indices or masks.

    Integers are numbers, to be compared with floats, only where the catalogue says so and no cast is asked for.
    """
    whole = {name for name, each in call.operands.items() if dtypes.rank(each.dtype) < 2}
    takes_fractions = any(map(_takes_fractions, entries))
    stores = "assigns" in traits or "stores" in traits or call.op == "pad"
    drops_a_fraction = call.has_float and (stores or not takes_fractions)
    if not entries or names_a_dtype or drops_a_fraction or CASTS.fullmatch(call.op):
        return frozenset(whole)
    takes_indices = any(each.dtypes or each.raw for each in _operands(entries))
    return frozenset(name for name in whole if takes_indices or call.operands[name].dtype == "bool")


def _operands(entries: Sequence[Operator]) -> list[Declared]:
    """Return every operand that these operators may take."""
    return [each for entry in entries for each in entry.fullest_call()[0].values() if isinstance(each, Declared)]


def _takes_fractions(entry: Operator) -> bool:
    """Whether an operator is swept with a Python fraction among its arguments."""
    options = [each for question in entry.fullest_call()[1] for each in question.options]
    has_fraction = any(isinstance(each, float) and each % 1 > 0 for each in options)
    return has_fraction or any(each.scalar for each in _operands([entry]))
