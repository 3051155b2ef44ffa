"""A user's call as an operator of the engine, and the programs that repeat it on made-up values or cut down."""

import math
import re
from dataclasses import dataclass, replace
from functools import partial

from tensorcase import frameworks
from tensorcase.commands.audit import expectations, formulas, references
from tensorcase.commands.audit.expectations import Expectations, Uncheckable
from tensorcase.commands.audit.references import Reference
from tensorcase.model import dtypes, real_layouts
from tensorcase.model.code_copy import Copy, Uncopyable
from tensorcase.model.judgement import Trial
from tensorcase.model.layouts import CONTIGUOUS
from tensorcase.model.program import Description
from tensorcase.model.recorded_call import Argument, Gradient, Items, RecordedArray, RecordedCall
from tensorcase.model.samples import CUSTOM_POLICY, POLICY
from tensorcase.operators import reference_source
from tensorcase.operators.choices import LONG_SIZES, SMALL_SIZES
from tensorcase.recorder.publisher import source
from tensorcase.search import calls, expected
from tensorcase.search.builder import SAME, Builder, OperandOptions, Sizes
from tensorcase.search.calls import NamedCall
from tensorcase.search.checkable import Checkable
from tensorcase.search.checks import Check

USUAL_SIZE = 5
AS_ON_DENSE = re.compile(r"(sparse_)?(b?mm|matmul|addmm|mv|add|sub|mul)")  # these mean the same for a sparse tensor
MOST_DENSIFIED = 1 << 22  # elements


@dataclass(eq=False)
class Audited(Checkable):
    """A call as the engine runs it."""

    reference: Reference | None = None

    def completed(self, trial: Trial) -> Trial:
        if not (
            self.reference
            and self.reference.function
            and self.description.needs_expected
            and "numpy" in (trial.rules or ())
        ):
            return trial
        return trial._replace(expected=expected.of_source(self.reference.numpy, self.reference.function, trial.program))


@dataclass(frozen=True)
class AuditSubject:
    """One stage of one kind of call."""

    call: NamedCall
    expected: Expectations
    reference: Reference | None = None
    copy: Copy | None = None  # of the user's code, if the call is to that
    setup: str = ""  # the whole copy as source, which is private
    before: str = ""  # statements that precede the call, such as one that seeds the random generator
    gradient: str | None = None  # in backward: the layout in which it arrived
    result: int = 0  # and at which of the results

    @staticmethod
    def of(record: RecordedCall) -> "AuditSubject":
        """Return the forward stage of a recorded call. Raises Uncheckable."""
        call = calls.from_record(record)
        expected, copy = expectations.of(call), record.copy
        reference = None if expectations.is_random(call) else references.of(call)
        try:
            return AuditSubject(call, expected, reference, copy, source.private(copy) if copy else "")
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
        is_on_the_gpu = any(each.cuda for each in self.call.operands.values())
        return "cuda" if is_on_the_gpu or '"cuda"' in calls.spelling(self.call) else "cpu"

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

    @property
    def is_private(self) -> bool:
        """Whether it is a framework's private operator, whose further results are workspace."""
        record, namespaces = self.call.record, frameworks.adapter_class(self.framework).private_namespaces
        return bool(re.match("_[a-z]", record.name)) or record.prefix.startswith(namespaces)

    @property
    def needs_scipy(self) -> bool:
        """Whether only the controller can compute its reference."""
        return bool(
            self.reference and self.reference.function and reference_source.needs_scipy(self.reference.function)
        )

    @property
    def form(self) -> str:
        """The form in which it was made. Any but "call" is held to a plainer way to make the same call."""
        return list(self._forms(""))[-1]

    def _forms(self, suffix: str) -> dict[str, str]:
        """Return the source of the plainest way to make the call, and then of the program's, if that is another."""
        call, record = self.call, self.call.record
        text = calls.spelling(call, call.sizes) + suffix
        if record.plain_source not in ("", record.source):
            return {"call": record.plain_source + suffix, "fused" if "fused=True" in text else "foreach": text}
        if self._is_autocast:
            return {"call": text, "autocast": calls.under_autocast(record, text)}
        makers = [each.maker for each in record.nodes if isinstance(each, Items) and each.maker]
        if makers and AS_ON_DENSE.fullmatch(call.op) and all(map(_can_be_dense, makers)):
            dense = replace(call, record=record._replace(arguments=list(map(_densified, record.arguments))))
            return {"call": calls.spelling(dense, call.sizes) + suffix, "sparse": text}
        return {"call": text}

    def checkable(self, name: str, framework: str, *, whole: bool = False) -> Audited:
        """Return the call as the engine runs it. `framework` is the environment's, which may build on the call's.

        With `whole`, it gives all its results, and not only the one at which a gradient arrived.
        """
        call, record, traits, reference = self.call, self.call.record, self.expected.traits, self.reference
        is_one = record.several and "assigns" not in traits and (self.gradient or self.is_private) and not whole
        forms = self._forms(f"[{self.result}]" if is_one else "")
        if self._clones:
            first, clone = (
                next(iter(call.operands)),
                frameworks.adapter_class(self.framework).emitter_class.clone_method,
            )
            forms = {form: f"{first} = {first}.{clone}(); {text}; {first}" for form, text in forms.items()}
            traits -= {"assigns"}
        reference = None if is_one and self.result else reference
        function = reference.function if reference else None
        needs_scipy = bool(function) and self.needs_scipy
        description = Description(
            call.variables,
            {form: "; ".join(filter(None, [self.before, text])) for form, text in forms.items()},
            numpy=reference.numpy if reference else None,
            reference=reference_source.of(function) if function and not needs_scipy else "",
            needs_expected=needs_scipy,
            setup=self.setup,
            traits=sorted(traits | (reference.traits if reference else set())),
            indices=[] if is_one else [each.number for each in record.results if dtypes.rank(each.dtype) < 2],
            precision=self.expected.precision,
            policy=CUSTOM_POLICY if record.custom else POLICY,
            rounds_to="bfloat16" if self._is_autocast else "",
        )
        return Audited(name, description, frameworks.adapter_class(framework).emitter_class(), reference=reference)

    def check(self, name: str, sizes: Sizes, *, modest: bool = False, real: bool = False) -> Check | None:
        """Return the call as it was made, but for its sizes and values. None if it cannot be made at these sizes.

        With `modest`, its integers are small ones, whatever the program's were. With `real`, it has the first of the
        program's values along each axis, and its real indices too if no size is cut.
        """
        is_cut = any(size != tried for size, tried in sizes.items())
        data = (each.dtype for key, each in self.call.operands.items() if key not in self.expected.indices)
        dtype = next(data, "float32")
        target_first = sorted(self.call.operands, key=lambda key: key != self.target)
        check = Builder(
            name,
            self.call.operands,
            {
                key: self._options(key, dtype, modest, real and not (is_cut and self._is_whole(key)))
                for key in target_first
            },
            largest=sizes,
            smaller=(*SMALL_SIZES[1:], *LONG_SIZES),
            usual_size=USUAL_SIZE,
            dtypes=("float32", dtype),
            gradients=(CONTIGUOUS, self.gradient or CONTIGUOUS),
            forms=("call", self.form),
            seeds=range(8),
            sizes_in_source=self.call.sizes_in_source,
        ).as_made()
        return check and replace(check, in_strides=True)

    def _is_whole(self, key: str) -> bool:
        return dtypes.rank(self.call.operands[key].dtype) == 1

    def _options(self, key: str, call_dtype: str, modest: bool, real: bool) -> OperandOptions:
        """Return what may vary about an operand. Each choice has the usual option, and then the program's own."""
        array = self.call.operands[key]
        index_dtype = self._usual(array) if key in self.expected.indices else None
        own = SAME if array.dtype == call_dtype and not index_dtype else array.dtype
        needs_grad = array.grad and self.call.record.records_graph and key != self.target
        return OperandOptions(
            generated=partial(self._formula, key, modest),
            stored=array.stored if real else None,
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


def _can_be_dense(maker: str) -> bool:
    """Whether the sparse tensor that this source makes is small enough to be compared with a dense one."""
    return math.prod(map(int, re.findall(r"\d+", maker))) <= MOST_DENSIFIED


def _densified(node: Argument) -> Argument:
    return node._replace(maker=f"{node.maker}.to_dense()") if isinstance(node, Items) and node.maker else node


def name_of(record: RecordedCall) -> str:
    """Return the name by which a call is reported. For a custom function that is its class's."""
    if record.compiled:
        return f"compiled {record.name}"
    return record.prefix if record.custom and record.name == "apply" else calls.op_of(record)
