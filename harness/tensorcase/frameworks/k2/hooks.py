from __future__ import annotations

from .. import wrapping
from ..hooks import Listener
from ..torch.hooks import TorchTap


class K2Tap(TorchTap):
    def install(self, listener: Listener) -> None:
        """torch has a tap of its own, which also hears what k2's functions call."""
        places = [place for place in self.adapter.operators_to_watch() if place[0] in (self.module, self.module.Fsa)]
        wrapping.wrap(places, listener.call)


TAP = K2Tap
