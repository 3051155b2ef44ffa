"""The messages of the jobs that sweep, check, audit and capture ask of a worker. Each request precedes its reply."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from .behaviour import Behaviour
from .code_copy import Copy
from .judgement import Failure, Judgement, Trial
from .messages import WorkerJob
from .program import Description, Program


class JudgeTrials(NamedTuple):
    """Judge a batch of trials in order, for as long as there is time. The first is always judged."""

    operators: Mapping[str, Description]
    trials: Sequence[Trial]
    seconds: float  # for the whole batch
    limit: float  # seconds for one call
    share: int = 0  # which of a sweep's processes asks
    until_failure: bool = False
    dirty: bool = False  # new memory holds no zeros, so that a read of what was never written cannot pass by luck
    fresh: bool = False  # in a new interpreter, and not in a fork
    show: bool = False  # each judgement carries the answers
    resume: bool = False  # the child of the last request, which must have been for this operator, may take it
    deadline: float = 0.0  # when `seconds` are up, which the worker sets for its children

    @property
    def job(self) -> WorkerJob[Judgements]:
        return WorkerJob("engine.batches", Judgements)


class Judgements(NamedTuple):
    """A judgement of each trial that there was time for."""

    judgements: Sequence[Judgement]


class WriteScript(NamedTuple):
    """Write the trigger and the control of a failure's script."""

    operators: Mapping[str, Description]
    trial: Trial
    failure: Failure
    neighbour: Trial | None  # a near call that passes
    reseed: bool  # the control has other values than the trigger

    @property
    def job(self) -> WorkerJob[Script]:
        return WorkerJob("engine.script", Script)


class Script(NamedTuple):
    """The functions of a failure's script. There are none if its claim did not come up, or the process died."""

    functions: Sequence[str] = ()
    control: Program | None = None  # None: no neighbouring call is right
    problem: str | None = None  # what was wrong with the answer while the script was written


class PrepareMode(NamedTuple):
    """Get the worker ready for a mode, if its release has that."""

    mode: str
    share: int  # which of a sweep's processes asks

    @property
    def job(self) -> WorkerJob[ModePresence]:
        return WorkerJob("engine.mode_setup", ModePresence)


class ModePresence(NamedTuple):
    """Whether a release has a mode on the worker's device."""

    present: bool


class ListFunctions(NamedTuple):
    """List the release's public tensor functions."""

    @property
    def job(self) -> WorkerJob[Functions]:
        return WorkerJob("engine.surface", Functions)


class Functions(NamedTuple):
    """A release's public tensor functions."""

    names: dict[str, list[str]]  # for the main name of each, all its names


class LoadOperators(NamedTuple):
    """Import the user's file that these operators are declared in, and look up each name that they use."""

    operators: Mapping[str, Description]

    @property
    def job(self) -> WorkerJob[Loaded]:
        return WorkerJob("engine.declaration_check", Loaded)


class Misspelling(NamedTuple):
    """A name in a declaration that is not defined."""

    op: str
    field: str
    problem: str


class Loaded(NamedTuple):
    """What the import of a user's file showed."""

    misspelt: Sequence[Misspelling]
    survives_fork: bool  # a fork can still compute after it


class CopyOperators(NamedTuple):
    """Copy what a finding's script uses of a user's file of operators."""

    importer: str  # code that leaves the user's module in `operators`
    paths: Sequence[Sequence[str]]  # the dotted names that the script reads from that

    @property
    def job(self) -> WorkerJob[Copied]:
        return WorkerJob("recorder.copier.used_operators", Copied)


class Copied(NamedTuple):
    """A copy of a user's code, or None if a script cannot have one."""

    copy: Copy | None = None


class CallModules(NamedTuple):
    """A call's modules. The texts are source, in the emitter's names."""

    copies: Mapping[str, str]  # for the name of each, the variable that holds its copy in a program
    named_layers: str  # `module` and all within it, each with its path
    equal: str  # whether the tensors `a` and `b` have the same shape and elements


class ObserveExample(NamedTuple):
    """Call a user's function on its example, to learn its behaviour."""

    operators: Mapping[str, Description]
    program: Program  # the operands that need a gradient are those that do in the example
    limit: float  # seconds for one call
    random_state: str  # source for the state of the framework's generators
    modules: CallModules

    @property
    def job(self) -> WorkerJob[Behaviour]:
        return WorkerJob("engine.example", Behaviour)
