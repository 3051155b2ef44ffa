"""The options and conventions in which two calls of one operator differ."""

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tensorcase.commands.audit import references
from tensorcase.model.call_kinds import kind_of
from tensorcase.model.recorded_call import RecordedArray, RecordedCall, walk
from tensorcase.operators import counterparts
from tensorcase.operators.specification import Operator, short_name
from tensorcase.search import calls

OF_LAYOUT = ("channels_last", "data_format", "inplace", "name", "return_indices", "return_mask")  # change no value
STATISTICS = "/running"  # ends the name of the signature that updates them


def differing(records: Sequence[RecordedCall], labels: Sequence[str], what: str) -> Iterator[str]:
    """Yield a sentence for each. `what` is the answer that differs."""
    if kind_of(records[0].name) != kind_of(records[1].name) and calls.op_of(records[0]) != calls.op_of(records[1]):
        return
    own = list(map(_own_options, records))
    specified = [references.specified(calls.from_record(each._replace(gradient=None))) for each in records]
    operators = [each[0] if each else None for each in specified]
    options = [{**given, **(found[1] if found else {})} for given, found in zip(own, specified, strict=True)]
    settings = [name for each in operators if each for name in each.binding.conventions]
    names = [name for name in options[0] if name in options[1] and name not in (*OF_LAYOUT, *settings)]
    names = [name for name in names if not _are_equal(name, options, records)]
    for name in names:
        shown = [_shown(name, *each) for each in zip(options, own, operators, strict=True)]
        yield f"{name} is {shown[0]} on {labels[0]}, and {shown[1]} on {labels[1]}."
    is_of_statistics = what.startswith("running")
    if is_of_statistics or not names:
        yield from _conventions(records, labels, options, is_of_statistics=is_of_statistics)


def _own_options(record: RecordedCall) -> dict[str, Any]:
    """Return a call's plain arguments and defaults, under its own names for them."""
    named = calls.from_record(record._replace(gradient=None))
    positional, by_keyword = calls.sources(named)
    nodes = {**dict(zip(record.parameters, record.arguments, strict=False)), **record.keywords}
    sources = {**record.defaults, **dict(zip(record.parameters, positional, strict=False)), **by_keyword}
    options = {}
    for name, source in sources.items():
        if name in nodes and any(isinstance(each, RecordedArray) for each in walk([nodes[name]])):
            options[name] = "a tensor"
        else:
            with contextlib.suppress(ValueError, SyntaxError):
                options[name] = ast.literal_eval(source)
    return {name: each for name, each in options.items() if not re.fullmatch(r"argument\d+", name)}


def _are_equal(name: str, options: Sequence[Mapping[str, Any]], records: Sequence[RecordedCall]) -> bool:
    """Whether two values of an option mean the same, as 3 and (3, 3) do, or an axis that is counted from either end."""

    def plain(own: Mapping[str, Any], record: RecordedCall) -> Any:
        value = own[name] if own[name] not in (None, []) or name != "stride" else own.get("kernel_size")
        if isinstance(value, (list, tuple)):
            value = value[0] if len(set(map(repr, value))) == 1 else list(value)
        rank = len(next((each.shape for each in record.operands.values()), ()))
        return value % rank if name in ("dim", "axis") and type(value) is int and rank else value

    first, second = map(plain, options, records)
    return bool(first == second) or (name == "ignore_index" and None in (first, second))


def _shown(name: str, options: Mapping[str, Any], own: Mapping[str, Any], operator: Operator | None) -> str:
    """Return an option's value, with the framework's own argument if that has another name."""
    value = options[name] if options[name] == "a tensor" else repr(options[name])
    spelling = next(iter(operator.spellings.values()), "") if operator else ""
    keyword = re.search(rf"(\w+)=[^,]*\b{name}\b", spelling)
    is_other = keyword and keyword[1] in own and (keyword[1] != name or own[name] != options[name])
    return f"{value} ({keyword[1]}={own[keyword[1]]!r})" if keyword and is_other else str(value)


def _conventions(
    records: Sequence[RecordedCall],
    labels: Sequence[str],
    options: Sequence[Mapping[str, Any]],
    *,
    is_of_statistics: bool,
) -> Iterator[str]:
    """Yield what each framework documents that it does differently, with the values of the options that this names."""
    kind, told = kind_of(records[0].name), set()
    for name, group in counterparts.by_name().items():
        if kind_of(short_name(name)) != kind or name.endswith(STATISTICS) != is_of_statistics:
            continue
        pair = [group.get(each.framework) for each in records]
        for number, operator in enumerate(pair):
            other = pair[1 - number]
            for setting, convention in operator.binding.conventions.items() if operator else ():
                is_shared = other and other.defaults.get(setting) == convention.value
                mentioned = [each for each in options[number] if re.search(rf"\b{each}\b", convention.words)]
                if not is_shared and convention.words not in told and (mentioned or not is_of_statistics):
                    told.add(convention.words)
                    equal = [
                        f"{each} is {options[0][each]!r} on both. " for each in mentioned if _is_shared(each, options)
                    ]
                    yield f"{''.join(equal)}On {labels[number]}: {convention.words} See {convention.link}"


def _is_shared(name: str, options: Sequence[Mapping[str, Any]]) -> bool:
    return isinstance(options[0].get(name), float) and options[0][name] == options[1].get(name)
