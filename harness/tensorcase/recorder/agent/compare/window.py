"""The second side's view of the first: the records that it has read and not yet let go."""

from __future__ import annotations

from collections import Counter, deque
from typing import Any, Iterator

from ....model.partings import BACKWARD, FORWARD, STEP
from .channel import Closed, Reader
from .records import BackwardEnded, Called, Ended, Record, SentGradient, Stepped, Value, computes

MOST_AHEAD, MOST_BEHIND = 4000, 300  # records
MOST_BYTES = 1 << 30
LAYERS_AHEAD, LAYERS_FAR_AHEAD = 8, 32  # the calls with weights that a search goes past, and one for a weight
# How far behind a record is kept, in bytes: once it has been paired, and until then.
KEPT_ALIKE, KEPT_IN_A_PORT = (2 << 20, 64 << 20), (48 << 20, 512 << 20)


class Entry:
    """One of the first side's records."""

    __slots__ = ("end", "is_settled", "is_taken", "number", "parents", "record", "stage")

    def __init__(self, record: Record, number: int, end: int) -> None:
        self.record: Any = record
        self.number, self.end = number, end
        self.stage = _stage_of(record)  # under which it is counted, if it is
        self.is_taken = False  # it has been paired
        self.is_settled = False  # it has been compared, by itself or through what was computed from it
        self.parents: list[Entry] = []  # the calls that gave its operands

    @property
    def has_weights(self) -> bool:
        return bool(self.record.results) and any(each.is_weight for each in self.record.operands)

    def unsettled(self) -> list[Entry]:
        """Return this call and those that led to it, as far as nothing has been compared, earliest first."""
        found: dict[int, Entry] = {}
        waiting = [self]
        while waiting:
            entry = waiting.pop()
            if not entry.is_settled and entry.number not in found:
                found[entry.number] = entry
                waiting += entry.parents
        return [found[number] for number in sorted(found)]


class Window:
    """The records around the point that the second side has reached, which is the cursor."""

    def __init__(self, reader: Reader, *, is_port: bool) -> None:
        self._reader = reader
        self._is_port, self._is_between_passes = is_port, False  # of the last record that was read
        self._kept = KEPT_IN_A_PORT if is_port else KEPT_ALIKE
        self._entries: deque[Entry] = deque()
        self._first = self.cursor = 0  # numbers of records
        self._searched = 0  # the number up to which gradients have been noted
        self._released = 0
        self._values: dict[int, tuple[Value, Entry]] = {}  # the latest that came with each token
        self._gradients: dict[int, Entry] = {}
        self.producers: dict[int, Entry] = {}
        self.lengths: dict[int, float] = {}  # of values, by token, as far as they have been needed
        self.has_gpu = False  # either side has computed on one
        self.ending: Ended | None = None  # once it has been read
        self.made: Counter[str] = Counter()
        self.compared: Counter[str] = Counter()
        self.dropouts: dict[int, Entry] = {}  # the calls whose dropout has not been paired, by number

    def array(self, value: Value) -> Any:
        """Return a value's array, or None if it is no longer here."""
        if value.block is None:
            value = self._values.get(value.token, (value,))[0]
        return self._reader.array(value)

    def at(self, number: int) -> Entry | None:
        """Return a record, waiting for it if need be. None if it is too far ahead."""
        entries = self._entries
        while number - self._first >= len(entries):
            if self.ending:
                return entries[-1]
            if number > self.cursor and entries and entries[-1].end - self._released > MOST_BYTES:
                return None
            self._read()
        return entries[number - self._first]

    def _read(self) -> None:
        try:
            batch = self._reader.receive()
        except Closed:
            batch = [(Ended(has_failed=True), self._entries[-1].end if self._entries else self._released)]
        for record, end in batch:
            entry = Entry(record, self._first + len(self._entries), end)
            self._entries.append(entry)
            if type(record) is BackwardEnded or (type(record) is Called and record.is_layer):
                self._is_between_passes = self._is_port and type(record) is BackwardEnded
            if self._is_between_passes and entry.stage == FORWARD:
                entry.stage = None
            if entry.stage:
                self.made[entry.stage] += 1
            if type(record) is Called:
                self._index(entry, record)
            elif type(record) is Ended:
                self.ending = record

    def _index(self, entry: Entry, record: Called) -> None:
        producers = self.producers
        self.has_gpu |= record.has_gpu
        entry.parents = [producers[each.token] for each in record.operands if each.token in producers]
        if record.dropout:
            self.dropouts[entry.number] = entry
        for value in record.operands:
            if value.block:
                self._values[value.token] = value, entry
        for value in record.results:
            if not value.is_weight:
                producers.setdefault(value.token, entry)
                if value.block:
                    self._values[value.token] = value, entry

    def ahead(self, layers: int = LAYERS_AHEAD) -> Iterator[Entry]:
        """Yield the calls from the cursor on, until so many have had weights, or a backward pass or a step comes."""
        for number in range(self.cursor, self.cursor + MOST_AHEAD):
            entry = self.at(number)
            if entry is None or type(entry.record) is not Called or layers < 0:
                return
            layers -= entry.has_weights
            yield entry

    def behind(self) -> list[Entry]:
        """Return the calls before the cursor, earliest first."""
        entries = list(self._entries)[: self.cursor - self._first]
        return [each for each in entries if type(each.record) is Called]

    def untaken(self, layers: int = LAYERS_AHEAD) -> Iterator[Entry]:
        """Yield the calls that have not been paired: those that were passed over, and then those ahead."""
        yield from (each for each in self.behind() if not each.is_taken)
        yield from (each for each in self.ahead(layers) if not each.is_taken)

    def skip_to_weights(self) -> None:
        """Pass over the calls before the next one with weights, if there are too many to look past."""
        while True:
            calls = list(self.ahead(layers=0))
            following = self.at(self.cursor + len(calls))
            if (
                not calls
                or any(each.has_weights for each in calls)
                or (following and type(following.record) is not Called)
            ):
                return
            self.move_to(self.cursor + (len(calls) + 1) // 2)

    def take(self, entry: Entry, *, moves: bool = True) -> None:
        entry.is_taken = True
        if entry.number >= self.cursor and (moves or entry.number == self.cursor):
            self.move_to(entry.number + 1)

    def settle(self, entry: Entry | None, *, is_compared: bool = True) -> None:
        """Note that nothing more can be learnt of a record, nor of the calls that led to it."""
        if entry and not entry.is_settled:
            has_more = any(not each.is_settled for each in entry.parents)
            for each in entry.unsettled() if has_more else (entry,):
                each.is_settled = True
                if is_compared and each.stage:
                    self.compared[each.stage] += 1

    def next_boundary(self) -> Entry:
        """Pass over the calls before the next backward pass, step or end, and return the record of that."""
        while True:
            entry = self.at(self.cursor)
            assert entry is not None
            if type(entry.record) not in (Called, SentGradient, BackwardEnded, Value):
                return entry
            self.move_to(self.cursor + 1)

    def step_ahead(self) -> Entry | None:
        """Return the first side's step, if it takes one before its next layer or backward pass."""
        for number in range(self.cursor, self.cursor + MOST_AHEAD):
            entry = self.at(number)
            if entry is None or type(entry.record) is not Called or entry.record.is_layer:
                return entry if entry and type(entry.record) is Stepped else None
        return None

    def next(self) -> Entry:
        """Return the record at the cursor. It is let go only once the cursor has been moved on."""
        entry = self.at(self.cursor)
        assert entry is not None
        return entry

    def gradient(self, token: int) -> Entry | None:
        """Return the gradient of a result in the pass that is under way, if the first side has one."""
        number = max(self.cursor, self._searched)
        while token not in self._gradients:
            entry = self.at(number)
            if entry is None or type(entry.record) is not SentGradient or entry.record.value.is_weight:
                break
            self._gradients[entry.record.value.token] = entry
            number += 1
        self._searched = number
        return self._gradients.pop(token, None)

    def move_to(self, number: int) -> None:
        """Move the cursor on, and let go of what lies too far behind."""
        entries, (if_taken, if_not) = self._entries, self._kept
        self.cursor = min(number, self._first + len(entries) - bool(self.ending))
        passed = self.cursor - self._first
        if passed < 2:
            return
        reached = entries[passed - 1].end
        while passed > 1:
            entry = entries[0]
            is_done = entry.is_taken or entry.is_settled
            if passed <= MOST_BEHIND and reached - entry.end <= (if_taken if is_done else if_not):
                break
            self._forget(entries.popleft())
            self._first += 1
            passed -= 1
        self._reader.release(self._released)

    def _forget(self, entry: Entry) -> None:
        record, self._released, entry.parents = entry.record, entry.end, []
        if type(record) is SentGradient:
            self._gradients.pop(record.value.token, None)
        if type(record) is not Called:
            return
        for value in (*record.operands, *record.results):
            if self._values.get(value.token, (None, None))[1] is entry:
                del self._values[value.token]
                self.lengths.pop(value.token, None)
            if self.producers.get(value.token) is entry:
                del self.producers[value.token]


def _stage_of(record: Any) -> str | None:
    if type(record) is Called:
        draws = record.is_random or (record.dropout and not record.dropout.is_inner)
        results = [(each.dtype, each.shape) for each in record.results]
        return FORWARD if record.operands and not draws and computes(record.kind, results) else None
    if type(record) is SentGradient:
        return BACKWARD
    return STEP if type(record) is Value and record.token and record.is_tapped else None
