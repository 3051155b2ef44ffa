"""A call that the engine can run: one of a sweep's operators, or a call that a user made."""

from dataclasses import dataclass
from pathlib import Path

from tensorcase.frameworks import Emitter
from tensorcase.model.judgement import Trial
from tensorcase.model.program import Description


@dataclass(eq=False)
class Checkable:
    """What a checker needs in order to have the programs of one call judged, and to write their scripts."""

    name: str  # the `op` of its programs
    description: Description
    emitter: Emitter
    file: Path | None = None  # the user's file of operators, which its scripts import or hold a copy of

    def completed(self, trial: Trial) -> Trial:
        """Return a trial with all that a worker needs from the controller in order to judge it."""
        return trial
