"""compare's job in each process of a program: start one side's run when its framework has been imported."""

from __future__ import annotations

import random
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ....model.events import Uncaught
from ..import_hook import after_import
from ..process import AgentJob

if TYPE_CHECKING:
    from .side import SideRun

SEED = 0  # of every generator, until the program chooses its own


class CompareJob(AgentJob):
    """The job that gives both sides the same seeds, and starts the leader or the follower."""

    def start(self) -> None:
        self._run: SideRun | None = None
        self._has_failed = False
        if self.process.is_first:
            random.seed(SEED)
            after_import("numpy.random", _seed_numpy)

    def on_import(self, framework: str) -> None:
        # Late, as most processes import no framework. The program may also want to set NumPy's threads first.
        from ....frameworks import hooks, steering
        from .follower import Follower
        from .leader import Leader
        from .side import SideRun

        side = self.process.request.side
        assert side is not None
        if not hooks.can_record(framework):
            return
        kind = hooks.class_for(framework)
        if self._run and issubclass(kind, type(self._run.hooks)):  # it builds on the framework that is compared
            hooks.create(framework, hooks.Interception.UNOBTRUSIVE).install(self._run)
        if framework != side.framework:
            return
        is_new = kind.can_be_unobtrusive(sys.modules[framework])
        own = hooks.create(framework, hooks.Interception.UNOBTRUSIVE if is_new else hooks.Interception.THOROUGH)
        if self.process.is_first:
            own.adapter.seed(SEED)
        if side.device:
            own.adapter.device = side.device
            own.adapter.after_import()
        steered = steering.create(own)
        if self.process.is_first:
            self._run = (Leader if side.is_first else Follower)(steered, self.journal, side)
        else:
            self._run = SideRun(steered, self.journal, side, has_a_part=False)
        steered.listen(self._run, is_port=side.is_port)
        if not is_new:
            own.wrap_steps(steered.optimizer_class, self._run)

    def describe(self, error: Exception) -> Uncaught:
        self._has_failed |= error is getattr(sys, "last_value", None)
        return Uncaught(type(error).__name__)

    def on_exit(self) -> None:
        if self._run:
            self._run.end(self._has_failed)


def _seed_numpy(module: ModuleType) -> None:
    """Seed NumPy's own generator, and each that the program makes without a seed."""
    numpy_random: Any = module
    numpy_random.seed(SEED)
    numpy_random.bit_generator.randbits = random.Random(SEED).getrandbits


JOB = CompareJob
