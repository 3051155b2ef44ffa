"""The record of a call that failed, with what the controller needs to make it fail again."""

from __future__ import annotations

import functools
import re
from types import FrameType
from typing import Any, Mapping, Sequence

from ....frameworks import Adapter
from ....frameworks.wrapping import Callee
from ....model.recorded_call import FailedCall, RecordedCall
from .. import callers
from ..records import MOST_ITEMS, CallWriter
from .origins import Origins

OVER_LISTS = re.compile(r"_foreach_|_fused_|merged_")  # an optimizer's, which do the same to each parameter


class Recording:
    def __init__(self, adapter: Adapter, origins: Origins) -> None:
        self._adapter, self._origins = adapter, origins
        self._writer = CallWriter(adapter, origins.describe)
        self._declared = functools.lru_cache(maxsize=None)(adapter.parameter_names)

    def call(
        self, callee: Callee, arguments: Sequence[Any], keywords: Mapping[str, Any], frame: FrameType
    ) -> RecordedCall:
        record = self._writer.call(callee, arguments, keywords)
        if len(record.parameters) < len(arguments):  # a native function, which has no signature
            names = self._declared(callee.name, len(arguments)) or record.parameters
            record = record._replace(
                parameters=[*names, *callers.names_for(arguments[len(names) :], frame, len(names))]
            )
        return record._replace(place=callers.of(frame), autocast=self._adapter.autocast() or "")

    def failure(
        self, callee: Callee, arguments: Sequence[Any], keywords: Mapping[str, Any], frame: FrameType
    ) -> FailedCall:
        """A call over lists of parameters has `parts`: the same call on one parameter of each kind."""
        record = self.call(callee, arguments, keywords, frame)
        if not (OVER_LISTS.match(callee.name) and arguments and isinstance(arguments[0], (list, tuple))):
            return FailedCall(record)
        count = len(arguments[0])
        parts: dict[Any, RecordedCall] = {}
        for number in range(count):
            own = [
                each[number : number + 1] if isinstance(each, (list, tuple)) and len(each) == count else each
                for each in arguments
            ]
            labels = [self._origins.label(each, None) for each in self._origins.finder.arrays(own)]
            kind = tuple((each.dtype, each.strided, each.shape == labels[0].shape) for each in labels)
            if kind not in parts and len(parts) < MOST_ITEMS:
                parts[kind] = self.call(callee, own, keywords, frame)
        return FailedCall(record, parts=list(parts.values()))
