"""How k2 is loaded and driven inside an environment."""

from __future__ import annotations

import importlib
import re
from typing import Any, ClassVar

from ..adapter import Operators, operator_names
from ..torch.adapter import Torch
from .emitter import K2Emitter


class K2(Torch):
    """The adapter for k2. It is an extension of torch, so `module` is k2 and its tensors are `torch`'s."""

    name = "k2"
    title = "k2"
    emitter_class = K2Emitter
    check_support = None  # its tensors are torch's, and are checked as such
    abbreviations: ClassVar = {"RaggedTensor": "ragged"}
    native_operator = ""  # those are torch's
    has_strategies = False  # its tensors are torch's

    def version(self) -> str:
        # Not every release has k2.__version__.
        return str(importlib.import_module("_k2").version.__version__)

    def operators_to_watch(self) -> list[Operators]:
        k2 = self.module
        scores = [name for name in operator_names(k2.Fsa, private=True) if re.match("get_.*(scores|post)$", name)]
        functions = [name for name in operator_names(k2, private=True) if not name.startswith("create_")]
        return [*super().operators_to_watch(), Operators(k2, "k2", functions), Operators(k2.Fsa, "", scores)]

    def source_for(self, value: Any) -> str | None:
        if not isinstance(value, self.module.Fsa):
            return super().source_for(value)
        fsa = r'k2.Fsa.from_str("0 1 1 0.5\n0 1 2 2.0\n1 2 -1 0.25\n2")'  # a small graph in place of the user's
        if len(value.shape) == 3:
            fsa = f"k2.create_fsa_vec([{fsa}])"
        return f"{fsa}.requires_grad_(True)" if value.requires_grad else fsa

    def public_functions(self) -> list[Operators]:
        return []  # torch's are not k2's, and most of its own take graphs rather than tensors

    def has_cuda(self) -> bool:
        return super().has_cuda() and bool(getattr(self.module, "with_cuda", True))

    def reason(self, text: str, output: str) -> str:
        # The exception only says that "some bad things happened"; the failed check is printed natively.
        checks = re.findall(r"^\[F\] (.*)", output, re.MULTILINE)
        if checks and ("Some bad things happened" in text or text.startswith("killed by")):
            return str(checks[-1][max(0, checks[-1].find("Check failed")) :].strip())
        return text

    def own_health_comparisons(self) -> list[tuple[str, Any, Any]]:
        fsa = self.module.Fsa.from_str("0 1 1 0.5\n0 1 2 2.0\n1 2 -1 0.25\n2")
        fsas = self.module.create_fsa_vec([fsa]).to(self.device)
        fsas.requires_grad_(True)
        best = fsas.get_tot_scores(use_double_scores=False, log_semiring=False)
        best.backward(self.torch.ones_like(best))
        return [
            ("the best path's score", best.detach().cpu().numpy(), [2.25]),
            ("its gradient", fsas.scores.grad.cpu().numpy(), [0.0, 1.0, 1.0]),
        ]


ADAPTER = K2
