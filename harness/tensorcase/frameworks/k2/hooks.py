"""How k2's calls reach the recorder. Its tensors are torch's."""

from __future__ import annotations

from .. import wrappers
from ..hooks import Receiver
from ..torch.hooks import TorchHooks


class K2Hooks(TorchHooks):
    """The hooks for k2, which are torch's with k2's own functions wrapped."""

    hangs_at_exit = True  # 1.14 can

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        """Wrap only k2's own functions. torch has hooks of its own, which also hear what those functions call."""
        places = [each for each in self.adapter.operators_to_watch() if each.owner in (self.module, self.module.Fsa)]
        wrappers.wrap(places, receiver.on_call)


HOOKS = K2Hooks
