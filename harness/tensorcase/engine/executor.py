"""Run a program, forward and backward, and bring back its lines and what they gave."""

from __future__ import annotations

import os
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any, Callable, Mapping, NamedTuple

import numpy as np

from ..frameworks import Adapter
from ..frameworks.emitter import NUMPY, BackwardPass
from ..model import dtypes, layouts, modes, policy, values
from ..model.judgement import Answer
from ..model.program import Description, Operand, Program, Storage
from ..model.thinning import thinned
from ..model.values import Values
from ..runtime.worker import cuda, pipes
from ..runtime.worker.exceptions import clip
from . import assertions, faults, mode_lines, operand_lines
from .operand_lines import Placed
from .results import is_result, name_results, sort_results, tensors_in
from .spelling import PRELUDE_FILE, Spelling, prelude
from .transcript import Transcript, literal

MOST_SHARED = 12  # references that are kept, for the next layouts of the same call

# A change to the values of an operand, or of the incoming "gradient".
Moves = Mapping[str, Callable[[np.ndarray], np.ndarray]]
UNMOVED: Moves = {}
# A death is blamed only on a subject. Memory is examined in it, and in the twin of a subject that is in a mode.
Role = str  # subject, twin or other


class Raised(NamedTuple):
    """An exception that a program raised."""

    stage: str  # setup, forward or backward
    type: str
    text: str  # the real reason, which some frameworks only print
    original: str = ""
    is_assertion: bool = False  # one of the user's own, which is no guard on a layout or a dtype


class Memory(NamedTuple):
    """An operand's storage after the call."""

    reading: str
    got: Any
    want: Any


@dataclass
class Run:
    """What came of executing a program: its lines, and what they gave."""

    program: Program
    spelling: Spelling
    script: Transcript
    inputs: dict[str, np.ndarray] = field(default_factory=dict)  # each operand's values
    values: dict[str, np.ndarray] = field(default_factory=dict)  # under "result", "result[1]", "x.grad"
    dtypes: dict[str, str] = field(default_factory=dict)  # of those that were tensors
    readings: dict[str, str] = field(default_factory=dict)  # the expression that gave each
    unread: dict[str, str] = field(default_factory=dict)  # what a user's function gave besides: "None", "a str"
    raised: Raised | None = None
    memory: dict[str, Memory] = field(default_factory=dict)
    reached: set[str] = field(default_factory=set)  # the layouts whose strides the framework confirmed
    outs: dict[str, Operand] = field(default_factory=dict)
    gradients: dict[str, np.ndarray] = field(default_factory=dict)  # the values that were sent into each result
    constants: list[str] = field(default_factory=list)  # in a mode: the lines that go inside the function
    stated: dict[str, tuple[str, str]] = field(default_factory=dict)  # each result in its graph, and its dtype there
    # These two are noted only in a mode, and in its twin.
    strides: dict[str, tuple[int, ...]] = field(default_factory=dict)
    viewed: dict[str, list[str]] = field(default_factory=dict)  # the operands whose memory each result shares

    @property
    def accepted(self) -> bool:
        """Whether the forward pass ended without an exception."""
        return self.raised is None or self.raised.stage == "backward"

    @property
    def results(self) -> list[str]:
        return [name for name in self.values if is_result(name)]

    @property
    def operands(self) -> dict[str, Operand]:
        return {**self.program.operands, **self.outs}

    @property
    def written(self) -> set[str | None]:
        """The operands that the call is meant to write to."""
        return {self.spelling.target(self.program), *self.outs}


class DeviceFailed(Exception):
    """A fault after which the process cannot use its GPU, or cannot be trusted to."""

    def __init__(self, run: Run, *, in_subject: bool, deliberate: bool) -> None:
        super().__init__(run.raised)
        self.run, self.in_subject, self.deliberate = run, in_subject, deliberate


class Executor:
    """It runs programs in one framework, a line at a time."""

    def __init__(self, adapter: Adapter, operators: Mapping[str, Description], announce: Callable[[str], None]) -> None:
        """`announce` is told each stage before it starts, so that a crash can be placed."""
        self.adapter, self.emitter, self._announce = adapter, adapter.emitter(), announce
        self.keeps_tensors = False
        self._operators = operators
        self._spellings: dict[str, Spelling] = {}
        self._shared: OrderedDict[str, Run] = OrderedDict()
        self._log = os.open("native-output", os.O_RDWR | os.O_CREAT | os.O_APPEND)
        for descriptor in 1, 2:
            os.dup2(self._log, descriptor)

    def reference(self, program: Program) -> Run:
        """Run a program, or return the run that a recent check has made of it."""
        key = repr(program)
        self._shared[key] = run = self._shared.pop(key, None) or self.run(program)
        if len(self._shared) > MOST_SHARED:
            self._shared.popitem(last=False)
        return run

    def refused(self, program: Program, raised: Raised) -> Run:
        """A run that counts as refused, without being made."""
        spelling = self.spelling(program)
        return Run(program, spelling, Transcript({}), raised=raised._replace(stage="setup"))

    def observed(self, program: Program, answers: Mapping[str, Answer]) -> Run:
        """The run that a user's program made, with the answers that it got.

        The call is made again only if it went back to an operand whose gradient could not be seen.
        """
        lacks_a_gradient = any(f"{name}.grad" not in answers for name in program.needing_grad)
        if lacks_a_gradient:
            run = self.run(program, role="subject")
            run.values = {name: each for name, each in run.values.items() if not is_result(name)}
        else:
            run = Run(program, self.spelling(program), Transcript({}))
            run.inputs = {name: values.of(each, 0).array for name, each in program.operands.items()}
            run.gradients = {name: np.load(each.path, mmap_mode="r") for name, each in (program.incoming or {}).items()}
        if run.accepted:
            given = {name: np.load(each.path) for name, each in answers.items()}
            run.values = dict(sorted({**run.values, **given}.items(), key=lambda pair: not is_result(pair[0])))
            run.dtypes.update((name, each.dtype) for name, each in answers.items())
            run.readings.update(dict.fromkeys(answers, ""))
        return run

    def forget(self) -> None:
        self._shared.clear()

    def widened(self, program: Program) -> Run:
        """The run of a program in float64, or else in float32."""
        wide = self.reference(program.widened())
        return wide if wide.accepted else self.reference(program.widened("float32"))

    def spelling(self, program: Program) -> Spelling:
        if program.op not in self._spellings:
            self._spellings[program.op] = Spelling(self._operators[program.op], self.emitter)
        return self._spellings[program.op]

    def run(self, program: Program, moves: Moves = UNMOVED, *, role: Role = "other", before: str | None = None) -> Run:
        """Execute a program. The stage `before`, and what follows it, is written but not run."""
        spelling = self.spelling(program)
        run = Run(program, spelling, Transcript(spelling.namespace))
        if program.form == "out" and program.mode != "numpy":
            self._plan_outs(run, moves)
        try:
            if not run.raised:
                self._perform(run, moves, role, before)
        except Exception as error:
            if faults.is_ours(error):
                raise
            self._note(run, error, role == "subject")
        if not self.keeps_tensors:
            run.script.names.clear()  # here, so that a damaged heap ends this call and not the next
            if program.is_large:
                run.script.lines[:] = [line._replace(values=None) for line in run.script.lines]
        return run

    def _plan_outs(self, run: Run, moves: Moves) -> None:
        """Describe each `out`, which takes its shape and dtype from what the plain call returns."""
        program = run.program
        call = (program if program.mode in modes.UNWRAPPED else program.eager()).plain()
        plain = self.run(call, moves) if moves else self.reference(call)
        if plain.raised:
            run.raised = plain.raised._replace(stage="setup")
        for number, (name, dtype) in enumerate(plain.dtypes.items()):
            dtype = dtypes.wider(dtype) if program.out_wider and number == 0 else dtype
            answer = plain.values[name]
            domain = (
                operand_lines.CLEARED
                if dtype == "bool" and answer.size and answer.flat[-1]
                else operand_lines.UNWRITTEN
            )
            shape = {"": answer.shape, "empty": (0,), "larger": (2, 1, *answer.shape)}[program.out_shape]
            out = Operand(shape, dtype, domain, layout=program.out)
            if program.out_like and number == 0:
                out = program.operands[program.out_like]
                if (out.shape, out.dtype) != (answer.shape, dtype):
                    run.raised = Raised("setup", "ValueError", f"the result does not fit {program.out_like}")
            run.outs[f"out{number or ''}"] = out

    def _perform(self, run: Run, moves: Moves, role: Role, before: str | None) -> None:
        program, script, spelling = run.program, run.script, run.spelling

        def enter(stage: str) -> None:
            script.stage, script.dry = stage, script.dry or stage == before
            self._announce(stage if role == "subject" else "other")

        self._announce("other")
        placed = self._set_up(run, moves)
        mode, is_wrapped = modes.EVERY[program.mode], program.mode not in modes.UNWRAPPED
        lines = spelling.lines(program, list(run.outs))
        if "builds" in spelling.traits:
            for line in [*run.constants, *lines[:-1]]:
                script.add(line)
            lines, run.constants = lines[-1:], []
        enter("forward")
        if is_wrapped:
            body = [*run.constants, *lines]
            lines = mode_lines.wrapped(self.emitter, spelling, program, body, list(run.outs), self.adapter.device)
        for line in lines:
            script.add(line)
        if script.dry:
            return
        returned = script.names["result"]
        if spelling.policy.returns == policy.ANYTHING:
            results, run.unread = sort_results(returned)
        elif spelling.policy.returns == policy.TENSORS or is_wrapped:
            results = tensors_in(returned, self.emitter.is_tensor)
        else:
            results = name_results(returned)
        if is_wrapped and not results:
            run.raised = Raised("setup", "TypeError", "it gives no tensor")
            return
        for name, result in results.items():
            self._read(run, name, name, result)
            if role == "twin" or (is_wrapped and role == "subject"):
                self._note_layout(run, name, result)
        if is_wrapped and self.emitter.modes[program.mode].stated:
            self._note_stated(run, self.emitter.modes[program.mode].stated)
        self._finish(run)
        goes_back = (program.needing_grad and mode.backward) or spelling.policy.always_runs_backward
        inexact = [name for name in results if goes_back and run.dtypes.get(name) in dtypes.INEXACT]
        flowing = [name for name in inexact if self.emitter.needs_grad(results[name])]
        flowing = [name for name in flowing if program.incoming is None or name in program.incoming]
        if flowing:
            script.stage = "gradient"
            sent = [self._send(run, name, results[name], moves) for name in flowing]
            enter("backward")
            inputs = list(map(spelling.variable, program.needing_grad))
            strided = program.gradient != layouts.CONTIGUOUS or program.gradient_like is not None
            for line in self.emitter.backward(BackwardPass(flowing, sent, inputs, strided, lines)):
                script.add(line)
            self._finish(run)
            for name, source in zip(program.needing_grad, map(self.emitter.gradient, inputs)):
                gradient = None if script.dry else script.evaluate(source)
                if gradient is not None:
                    self._read(run, f"{name}.grad", source, gradient)
        for name, operand in run.operands.items() if role != "other" and not program.thinned else ():
            if operand.dtype not in dtypes.SCALARS:
                self._inspect_memory(run, name, operand, placed[name])

    def _device(self, program: Program) -> str:
        return "cpu" if program.mode in ("cpu", "numpy") else self.adapter.device

    def _set_up(self, run: Run, moves: Moves) -> dict[str, Placed]:
        """Make the operands and the parameters."""
        program, script, spelling = run.program, run.script, run.spelling
        device = script.names["device"] = self._device(program)
        if self.adapter.device != "cpu" and program.mode != "numpy":
            for line in [*self.emitter.on(device), *(['device = "cpu"'] if device == "cpu" else [])]:
                script.add(line)
        placed, operands = {}, run.operands
        is_wrapped, paired = program.mode not in modes.UNWRAPPED, modes.paired(program)
        seeds = values.seeds(program, operands)
        for name, operand in operands.items():
            made = values.of(operand, seeds[name])
            made = Values(moves[name](made.array), "") if name in moves else made
            run.inputs[name] = made.array
            if program.mode == "numpy":
                operand = operand._replace(dtype=dtypes.in_numpy(operand.dtype), raw=True)
            if is_wrapped and operand.dtype in dtypes.SCALARS:
                run.constants.append(f"{spelling.variable(name)} = {literal(made.cast(operand.dtype).array.item())}")
            elif not operand.storage:
                placed[name] = self._place(run, spelling.variable(name), operand, made, device)
            elif name not in placed:
                placed.update(self._share(run, operand.storage, seeds[name]))
            if name in paired:
                second = values.of(operand, seeds[name] + 11)
                run.inputs[name + modes.SECOND] = second.array
                self._place(run, spelling.variable(name) + modes.SECOND, operand, second, device)
            if operand.grad and program.mode != "jvp":
                for line in self.emitter.require_grad(placed[name].variable):
                    script.add(line)
        for name, value in spelling.options(program).items():
            (run.constants.append if is_wrapped else script.add)(f"{spelling.variable(name)} = {literal(value)}")
        return placed

    def _place(self, run: Run, variable: str, operand: Operand, made: Values, device: str) -> Placed:
        placed = operand_lines.place(run.script, self.emitter, variable, operand, made, device)
        if placed.arrived:
            run.reached.add(operand.layout)
        return placed

    def _share(self, run: Run, storage: Storage, seed: int) -> dict[str, Placed]:
        group = {name: each for name, each in run.operands.items() if each.storage == storage}
        whole = group[storage.owner].packed()._replace(shape=(storage.length,), like=None)
        variables = {run.spelling.variable(name): each for name, each in group.items()}
        placed = operand_lines.share(
            run.script, self.emitter, variables, values.of(whole, seed), self._device(run.program)
        )
        if all(each.arrived for each in placed.values()):
            run.reached.add(layouts.SHARED)
        return dict(zip(group, placed.values()))

    def _send(self, run: Run, name: str, result: Any, moves: Moves) -> str:
        """Make the gradient that goes into one result, and return its variable.

        The result's dtype holds its values, and a wider run is sent the same ones.
        """
        program, dtype, shape = run.program, run.dtypes[name], tuple(result.shape)
        coarse = Operand(
            shape,
            "complex64" if dtype in dtypes.COMPLEX else "bfloat16",
            values="negative" if "negative" in program.kinds else "distinct",  # so that a long sum of it can stall
            layout=program.gradient_like or program.gradient,
        )
        if program.incoming:
            coarse = Operand(
                shape, "complex128" if dtype in dtypes.COMPLEX else "float64", stored=program.incoming[name]
            )
        made = values.of(coarse, 7 * program.seed + 15 + 7 * run.results.index(name))
        for kind in program.kinds & values.FACTORS.keys() if dtype in ("float64", "complex128") else ():
            made = values.finer(made, kind, dtype)
        made = Values(moves["gradient"](made.array), "") if "gradient" in moves else made
        variable, run.gradients[name] = f"gradient{len(run.gradients) or ''}", made.array
        device = "cpu" if self.emitter.is_left_on_the_cpu(result) else self._device(program)
        return self._place(run, variable, Operand(shape, dtype, layout=program.gradient), made, device).variable

    def _array(self, run: Run, source: str, value: Any) -> tuple[str, Any]:
        emitter = self.emitter if self.emitter.is_tensor(value) else NUMPY
        reading = emitter.read(source, value)
        return reading, emitter.array(run.script.evaluate(reading), value)

    def _read(self, run: Run, name: str, source: str, value: Any) -> None:
        if modes.EVERY[run.program.mode].has_values:
            run.readings[name], array = self._array(run, source, value)
            run.values[name] = thinned(array) if run.program.thinned else array
        else:
            run.values[name] = np.broadcast_to(0, tuple(value.shape))
        if self.emitter.is_tensor(value):
            run.dtypes[name] = self.emitter.dtype(value)

    def _note_layout(self, run: Run, name: str, result: Any) -> None:
        """Note a result's strides, and whose memory it shares. An empty tensor has no memory to lay out or to share."""
        if not (self.emitter.keeps_layouts(result) and run.values[name].size):
            return
        run.strides[name] = self.emitter.strides(result)
        if modes.EVERY[run.program.mode].has_values:
            shares = {
                each: self.emitter.same_memory(name, run.spelling.variable(each)) for each in modes.tensors(run.program)
            }
            run.viewed[name] = [each for each, condition in shares.items() if run.script.evaluate(condition)]

    def _note_stated(self, run: Run, stated: str) -> None:
        for name in run.results:
            source = stated.format(name[len("result") :] or "[0]")
            run.stated[name] = source, self.emitter.dtype(run.script.evaluate(source))

    def _inspect_memory(self, run: Run, name: str, operand: Operand, placed: Placed) -> None:
        names, want = run.script.names, placed.contents if placed.base else run.inputs[name]
        if name in run.written:
            if placed.base is None:
                return
            _, want = self._array(run, placed.variable, names[placed.variable])
            if (want.shape, self.emitter.dtype(names[placed.variable])) != (operand.shape, operand.dtype):
                return  # the call made it another tensor, as some in-place forms are meant to
            want = operand_lines.after_writing(placed, operand, want)
        elif operand.storage and operand.storage in (run.operands[each].storage for each in run.written if each):
            return  # it changes with the target, whose own surroundings are the rest of it
        watched = placed.base or placed.variable
        run.memory[name] = Memory(*self._array(run, watched, names[watched]), want)

    def _finish(self, run: Run) -> None:
        """Wait for the GPU, so that a kernel's error is raised in this stage and not in the next."""
        if self._device(run.program) != "cpu":
            self.adapter.synchronize()

    def _note(self, run: Run, error: Exception, subject: bool) -> None:
        """Note the exception that a program raised."""
        on_gpu, stage = self._device(run.program) != "cpu", run.script.stage.replace("gradient", "setup")
        spoilt = on_gpu and not self._device_works()  # first, since it brings a kernel's output
        printed = self._printed()
        reason = mode_lines.reason(self.emitter, run.program, self.adapter.reason(str(error), printed))
        run.raised = Raised(stage, type(error).__name__, clip(run.spelling.shown(error, reason)), clip(str(error)))
        if run.spelling.policy.has_assertions:
            sources = {PRELUDE_FILE: prelude(self.emitter, run.spelling.description.setup)}
            run.raised = run.raised._replace(is_assertion=assertions.has_failed(error, self.adapter.name, sources))
        if spoilt or (on_gpu and cuda.FAULT.search(clip(reason))):
            deliberate = bool(cuda.ASSERTION.search(f"{clip(reason)}\n{printed}"))
            raise DeviceFailed(run, in_subject=subject and stage != "setup", deliberate=deliberate) from None

    def _device_works(self) -> bool:
        try:
            self.adapter.synchronize()
        except Exception:
            return False
        return True

    def _printed(self) -> str:
        pipes.flush()
        size = os.fstat(self._log).st_size
        text = os.pread(self._log, pipes.OUTPUT_LIMIT, max(0, size - pipes.OUTPUT_LIMIT)).decode(errors="replace")
        os.ftruncate(self._log, 0)
        return text
