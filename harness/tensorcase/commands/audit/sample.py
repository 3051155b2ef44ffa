"""A sample as the controller has it: its two events, and the trial that judges the answers in them."""

import contextlib
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tensorcase.commands.audit.ledger import Kind, layout_of
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.model import samples
from tensorcase.model.judgement import Answer, Trial
from tensorcase.model.program import Program
from tensorcase.model.recorded_call import Gradient
from tensorcase.model.samples import SampleClosed, Sampled
from tensorcase.model.thinning import MOST_COMPARED

# The rules that need a call's answers whole, and many runs. A large call meets them on a corner of its operands.
COSTLY = ("numpy", "float64", "differences", "other-operands")
OF_MEMORY = ("surroundings", "layout-form")  # which the answers alone do not show


@dataclass(eq=False)
class Sample:
    """One call of the program, with its values in files."""

    kind: Kind
    event: Sampled
    closed: SampleClosed
    users: int = 0  # the tasks that still need those files

    @property
    def gradient(self) -> Gradient | None:
        """The first gradient that arrived. If one has an unusual layout, it is that."""
        found = [Gradient(each, int(re.sub(r"\D", "", name) or 0)) for name, each in self.closed.incoming.items()]
        return max(found, key=lambda each: each.array.strided, default=None)

    @property
    def layout(self) -> tuple[int, str] | None:
        return self.gradient and layout_of(self.gradient)

    @property
    def is_small(self) -> bool:
        """Whether its answers are whole, and every rule can be afforded."""
        call = self.event.call
        operands = () if call.name.startswith("new_") else call.operands.values()  # which only lends its dtype
        shapes = [*(each.shape for each in operands), *(each.shape for each in call.results)]
        return (
            all(math.prod(each) <= MOST_COMPARED for each in shapes)
            and sum(map(math.prod, shapes)) <= 4 * MOST_COMPARED
        )

    def staged(self, subject: AuditSubject) -> AuditSubject:
        """Return the subject in backward, if a gradient arrived."""
        return subject.in_backward(self.gradient) if self.gradient else subject

    def seeded(self, subject: AuditSubject) -> AuditSubject:
        """Return the subject that draws the random numbers which the program drew."""
        return replace(self.staged(subject), before=self.event.reseeding)

    def program(self, name: str, subject: AuditSubject) -> Program:
        program = samples.program_of(name, self.event, self.closed, subject.expected.indices, subject.target or "")
        sizes = {variable: size for size, variable in subject.call.sizes_in_source.items()}
        return program._replace(form=subject.form, parameters=sizes)

    def observed(self, subject: AuditSubject) -> Mapping[str, Answer]:
        results = list(self.event.results.items())
        return {**dict(results[:1] if subject.is_private else results), **self.closed.produced}

    def trial(self, name: str, subject: AuditSubject) -> Trial:
        """Return the trial of the answers that the program got."""
        left_out = {*OF_MEMORY, *(() if self.is_small else COSTLY)}
        program = self.program(name, subject)
        if program.dtypes <= {"float64"} and not subject.needs_scipy:  # nothing else could judge it
            left_out.discard("numpy")
        if "float64" not in program.dtypes:
            left_out.add("float64")
        if not program.needing_grad:
            left_out.add("has-gradient")
        return Trial(
            program, [each for each in subject.expected.rules if each not in left_out], observed=self.observed(subject)
        )

    def _paths(self) -> Iterator[str]:
        event, closed = self.event, self.closed
        yield from filter(None, (each.path for each in (*event.call.operands.values(), *closed.incoming.values())))
        yield from (each.path for each in (*event.results.values(), *closed.produced.values()))

    def release(self) -> None:
        """Note that a task is done with it, and remove its files after the last.

        They are emptied first, since a confined worker's view of the folder would keep them on the disk.
        """
        self.users -= 1
        for path in self._paths() if self.users <= 0 else ():
            with contextlib.suppress(FileNotFoundError):
                os.close(os.open(path, os.O_WRONLY | os.O_TRUNC))
                os.unlink(path)
