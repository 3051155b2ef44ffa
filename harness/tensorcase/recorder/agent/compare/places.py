"""The place of each call. Finding its layer's path is slow, so a place is looked up by the little that decides it."""

from __future__ import annotations

import os
import sys
from types import CodeType, FrameType
from typing import Any

from ....frameworks.hooks import Hooks
from ....model.recorded_call import CallSite
from ....model.source_files import is_ours
from .. import callers

MOST_KEPT = 50_000
START = os.getcwd()


class Places:
    """The places that a program's calls have had."""

    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks
        self._codes: dict[int, tuple[str | None, bool, CodeType]] = {}  # its owner, and whether it is a method's
        self._places: dict[Any, CallSite] = {}

    def current(self) -> tuple[CallSite, bool]:
        """Return the place of the call that is being made, and whether the user's line makes it directly."""
        frame: FrameType | None = sys._getframe(2)
        user = library = layer = None
        is_direct = True
        while frame and not (user and layer):
            owner, is_method, code = self._codes.get(id(frame.f_code)) or self._learn(frame)
            if is_method and not layer:
                candidate = frame.f_locals.get("self")
                if isinstance(candidate, self._hooks.layer_class):
                    layer = id(candidate), type(candidate)
            if not user:
                if owner == "user":
                    user = id(code), frame.f_lasti
                elif owner or layer:
                    is_direct = False
                    library = library or (owner and (id(code), frame.f_lasti))
            frame = frame.f_back
        place = self._places.get((user, library, layer))
        if place is None:
            if len(self._places) > MOST_KEPT:
                self._places.clear()
            place = callers.place_of(sys._getframe(2), self._hooks)
            if place.line:  # before Python 3.9, a script is known by the path that was typed
                place = place._replace(
                    line=place.line._replace(file=os.path.normpath(os.path.join(START, place.line.file)))
                )
            self._places[user, library, layer] = place
        return place, is_direct and user is not None

    def _learn(self, frame: FrameType) -> tuple[str | None, bool, CodeType]:
        code = frame.f_code
        owner = callers.owner_of(code, str(frame.f_globals.get("__name__")).partition(".")[0])
        is_method = code.co_varnames[:1] == ("self",) and (code.co_name == "heard" or not is_ours(code.co_filename))
        self._codes[id(code)] = owner, is_method, code
        return self._codes[id(code)]
