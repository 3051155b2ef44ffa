"""What a finished item has for the controller's ledgers, and how that travels from one of xdist's workers."""

import json
from typing import Any

import msgspec
import pytest
from msgspec import Struct

from tensorcase.known_bugs.cases.result import Result
from tensorcase.model import wire
from tensorcase.report.documents import CaseEntry
from tensorcase.runtime.session import Facts
from tensorcase.search.sweep.outcome import Entry, PartialOutcome

ATTRIBUTE = "tensorcase"  # of a pytest report


class CasePayload(Struct, tag=True):
    """The result of one case in one environment."""

    result: Result
    facts: Facts
    case: CaseEntry
    path: str  # of the case, from pytest's root: a worker's checkout may be elsewhere
    obstacle: str | None  # why --record cannot accept the result


class SweepPayload(Struct, tag=True):
    """What one process's share of a sweep came to."""

    facts: Facts
    outcome: PartialOutcome


Payload = CasePayload | SweepPayload
PAYLOAD = pytest.StashKey[Payload]()  # on an item, until its report takes it


def of(report: pytest.TestReport) -> Payload | None:
    """Return the payload that a report carries, if it is of one of our items."""
    return getattr(report, ATTRIBUTE, None)


def dumps(payload: Payload) -> str:
    """Return a payload as JSON. The standard library's keeps NaN and lone surrogates, which msgspec's does not."""
    return json.dumps(msgspec.to_builtins(payload, enc_hook=_encode_entry))


def loads(text: str) -> Payload:
    """Read what `dumps` wrote."""
    payload: Payload = msgspec.convert(json.loads(text), Payload, dec_hook=_decode_entry)
    return payload


def _encode_entry(entry: Entry) -> object:
    return [wire.dumps(entry.finding), entry.status, entry.script]


def _decode_entry(kind: type, fields: Any) -> Entry:
    finding, status, script = fields
    return Entry(wire.loads(finding), status, script)
