"""How a program is written for k2."""

from __future__ import annotations

from typing import ClassVar

from ..torch.emitter import TorchEmitter


class K2Emitter(TorchEmitter):
    """torch's emitter, without the modes and the other forms, which k2's functions do not have."""

    distribution = "k2"
    index_dtype = "int32"
    modes: ClassVar = {}
    imports: ClassVar = {"k2": "import k2", **TorchEmitter.imports}

    def other_forms(self, spelling: str, first: str) -> dict[str, str]:
        return {}
