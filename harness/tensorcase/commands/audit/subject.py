"""A user's call as an operator of the engine, and the programs that repeat it."""

import re
from dataclasses import dataclass, replace
from functools import partial

from tensorcase import frameworks
from tensorcase.commands.audit import expectations, formulas
from tensorcase.commands.audit.expectations import Expectations, Uncheckable
from tensorcase.model import dtypes, policy
from tensorcase.model.code_copy import Copy, Uncopyable
from tensorcase.model.layouts import CONTIGUOUS
from tensorcase.model.program import Description
from tensorcase.model.recorded_call import Gradient, RecordedArray, RecordedCall
from tensorcase.operators.choices import LONG_SIZES, SMALL_SIZES
from tensorcase.recorder.publisher import source
from tensorcase.search import calls, real_layouts
from tensorcase.search.builder import SAME, Builder, OperandOptions, Sizes
from tensorcase.search.calls import NamedCall
from tensorcase.search.checkable import Checkable
from tensorcase.search.checks import Check

USUAL_SIZE = 5
# Each kind of call gets one check, in the dtype that it had. Its gradient may be made up on purpose.
POLICY = policy.USERS._replace(differences_in_any_float=True, checks_last_digits=False, may_make_up_gradient=True)
CUSTOM_POLICY = POLICY._replace(may_hand_on_gradient=True, imports_an_extension=True)


@dataclass(frozen=True)
class AuditSubject:
    """One stage of one kind of call."""

    call: NamedCall
    expected: Expectations
    copy: Copy | None = None  # of the user's code, if the call is to that
    setup: str = ""  # the whole copy as source, which is private
    gradient: str | None = None  # in backward: the layout in which it arrived
    result: int = 0  # and at which of the results

    @staticmethod
    def of(record: RecordedCall) -> "AuditSubject":
        """Return the forward stage of a recorded call. Raises Uncheckable."""
        call = calls.from_record(record)
        expected, copy = expectations.of(call), record.copy
        try:
            return AuditSubject(call, expected, copy, source.private(copy) if copy else "")
        except Uncopyable as reason:
            raise Uncheckable(str(reason)) from None

    @property
    def op(self) -> str:
        return name_of(self.call.record)

    @property
    def framework(self) -> str:
        return self.call.record.framework

    @property
    def device(self) -> str:
        return "cuda" if any(each.cuda for each in self.call.operands.values()) else "cpu"

    @property
    def target(self) -> str | None:
        """The operand that the check writes to. A leaf cannot be written to, so in backward a clone of it is."""
        operands = self.call.operands
        if "assigns" not in self.expected.traits or self._clones:
            return None
        return next((name for name in operands if re.fullmatch(r"out(_+|\d+)", name)), next(iter(operands)))

    @property
    def _clones(self) -> bool:
        """Whether the check writes to a clone of the first operand, which needs a gradient."""
        return bool(self.gradient and self.call.record.writes and next(iter(self.call.operands.values())).grad)

    @property
    def _is_autocast(self) -> bool:
        """Whether autocast can have made a difference."""
        record = self.call.record
        given = {*(each.dtype for each in self.call.operands.values()), *(each.dtype for each in record.results)}
        return bool(record.autocast and not record.writes and (record.custom or len(given & {*dtypes.FLOATS}) > 1))

    def checkable(self, name: str, framework: str) -> Checkable:
        """Return the call as the engine runs it. `framework` is the environment's, which may build on the call's."""
        call, record, traits = self.call, self.call.record, self.expected.traits
        text = calls.spelling(call, call.sizes)
        indices = [each.number for each in record.results if dtypes.rank(each.dtype) < 2]
        own = frameworks.adapter_class(self.framework)
        # A private operator's other results are workspace.
        is_private = record.name.startswith("_") or record.prefix.startswith(own.private_namespaces)
        if record.several and "assigns" not in traits and (self.gradient or is_private):
            text += f"[{self.result}]"
            indices = []
        if self._clones:
            first = next(iter(call.operands))
            text = f"{first} = {first}.{own.emitter_class.clone_method}(); {text}; {first}"
            traits -= {"assigns"}
        forms = {"call": text}
        if self._is_autocast:
            forms["autocast"] = calls.under_autocast(record, text)
        description = Description(
            call.variables,
            forms,
            numpy=self.expected.numpy,
            reference=self.expected.reference,
            setup=self.setup,
            traits=sorted(traits),
            indices=indices,
            precision=self.expected.precision,
            policy=CUSTOM_POLICY if record.custom else POLICY,
            rounds_to="bfloat16" if self._is_autocast else "",
        )
        return Checkable(name, description, frameworks.adapter_class(framework).emitter_class())

    def check(self, name: str, sizes: Sizes, *, modest: bool = False) -> Check | None:
        """Return the call as it was made, but for its sizes and values. None if it cannot be made at these sizes.

        With `modest`, its integers are small ones, whatever the program's were.
        """
        data = (each.dtype for key, each in self.call.operands.items() if key not in self.expected.indices)
        dtype = next(data, "float32")
        target_first = sorted(self.call.operands, key=lambda key: key != self.target)
        return Builder(
            name,
            self.call.operands,
            {key: self._options(key, dtype, modest) for key in target_first},
            largest=sizes,
            smaller=(*SMALL_SIZES[1:], *LONG_SIZES),
            usual_size=USUAL_SIZE,
            dtypes=("float32", dtype),
            gradients=(CONTIGUOUS, self.gradient or CONTIGUOUS),
            forms=("call", "autocast") if self._is_autocast else ("call",),
            seeds=range(8),
            sizes_in_source=self.call.sizes_in_source,
        ).as_made()

    def _options(self, key: str, call_dtype: str, modest: bool) -> OperandOptions:
        """Return what may vary about an operand. Each choice has the usual option, and then the program's own."""
        array = self.call.operands[key]
        index_dtype = self._usual(array) if key in self.expected.indices else None
        own = SAME if array.dtype == call_dtype and not index_dtype else array.dtype
        needs_grad = array.grad and self.call.record.records_graph and key != self.target
        return OperandOptions(
            generated=partial(self._formula, key, modest),
            dtypes=(index_dtype or SAME, own),
            index_dtype=index_dtype,
            grads=(False, True) if needs_grad else (False,),
        )

    def _usual(self, index: RecordedArray) -> str:
        """Return the dtype that an index or a mask most often has."""
        takes_int64 = frameworks.adapter_class(self.framework).emitter_class.index_dtype == "int64"
        is_narrow = index.dtype in ("int32", "int16") and takes_int64
        takes_indices = self.expected.catalogued and len(self.expected.indices) < len(self.call.operands)
        return "int64" if is_narrow and takes_indices and self.target is None else index.dtype

    def _formula(self, key: str, modest: bool, shape: tuple[int, ...], sizes: Sizes) -> str:
        """Return the formula of an operand's made-up values."""
        call, each = self.call, self.call.operands[key]
        every = {**{size: size for one in call.operands.values() for size in one.shape}, **sizes}
        _, *others = call.operands
        is_a_place = key in others and key in self.expected.indices and not re.match("value|src|source|upd|other", key)
        if self.expected.overwrites and is_a_place and re.search("set|put|scatter|index|unpool", call.op):
            options = expectations.literals(call)
            axis = options.get("dim", options.get("axis", ""))
            return formulas.without_repeats(each, shape, every, int(axis) if axis.lstrip("-").isdigit() else None)
        if modest and dtypes.rank(each.dtype) == 1:
            return formulas.MODEST[key in self.expected.indices]
        if dtypes.rank(each.dtype) == 1 and key not in self.expected.indices:
            return formulas.numbers(each)
        return formulas.of(each, shape, every, catalogued=self.expected.catalogued)

    def in_backward(self, gradient: Gradient) -> "AuditSubject":
        """Return the backward stage of the same call, for a gradient that arrived as this one did."""
        return replace(self, gradient=real_layouts.name_of(gradient.array), result=gradient.result)


def name_of(record: RecordedCall) -> str:
    """Return the name by which a call is reported. For a custom function that is its class's."""
    return record.prefix if record.custom and record.name == "apply" else calls.op_of(record)
