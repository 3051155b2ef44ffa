"""The rules, each one record. A new rule is a record here and a bug in tests/engine/planted_operators.py."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence

from ..model import dtypes, modes, policy
from ..model.program import Program
from . import conditions, facts, gradients, linearity, peers, pieces, promotion, resolution, twins, unwritten
from .claims import Claim, against, excused
from .examination import Examination
from .executor import Run
from .packing import unpack


class Rule(NamedTuple):
    """One thing that must hold of every call to which it applies."""

    name: str
    property: str  # empty: it depends on the cause
    applies: Callable[[Examination], object]
    # The run that must give the same answer. It is a finding's control, and its difference is the workaround.
    reference: Callable[[Examination], Run | None] | None = None
    nearer: Callable[[Program], Program] | None = None  # a smaller change, which is the control if it is enough
    claims: Callable[[Examination], Iterable[Claim]] | None = None  # None: the reference's values are compared
    excuse: Callable[[Examination], str | None] | None = None  # a reason, known beforehand, why any answer will do
    wording: str = ""  # what a wrong answer is held against
    raises: bool = False  # it is broken by raising or dying, not by a value
    of_layouts: bool = False  # a layout can break it where the contiguous call keeps it
    implied_by: Sequence[str] = ()  # after a failure of these, it would only say the same again
    modes: Sequence[str] = ("eager",)
    refuses: bool = False  # the right answer is an exception
    repeats: bool = False  # it holds a program to itself. Once that fails, no other rule has a steady answer to judge

    def worded(self, program: Program) -> str:
        return self.wording.replace("contiguous", "separate") if program.shared else self.wording


def claims(exam: Examination, wanted: Sequence[str] | None) -> Iterator[tuple[Rule, Claim]]:
    """The claims of the `wanted` rules about a program, or with None, those of every rule."""
    failed: set[str] = set()
    for rule in RULES.values():
        if (wanted is not None and rule.name not in wanted) or not failed.isdisjoint(rule.implied_by):
            continue
        if exam.program.misused and rule.name != "internal-error":
            continue
        if exam.program.mode in rule.modes and (rule.raises or exam.subject.accepted) and rule.applies(exam):
            for claim in _claims_of(rule, exam):
                if claim.problem:
                    failed.add(rule.name)
                yield rule, claim
        if rule.repeats and rule.name in failed:
            return


def _claims_of(rule: Rule, exam: Examination) -> Iterable[Claim]:
    excuse = rule.excuse and rule.excuse(exam)
    if excuse:
        return [excused("result", exam.subject, excuse)]
    return rule.claims(exam) if rule.claims else _compared(rule, exam)


def _compared(rule: Rule, exam: Examination) -> Iterable[Claim]:
    reference = rule.reference and rule.reference(exam)
    if not (reference and reference.accepted):
        return ()
    return against(exam.executor, exam.subject if rule.of_layouts else exam.packed, reference)


def _with_every_gradient(exam: Examination) -> Run | None:
    data = exam.program.data.items()
    able = [name for name, each in data if each.dtype in dtypes.INEXACT and not each.raw and name != exam.target]
    if exam.program.needing_grad == able or exam.packed.raised:
        return None
    run = exam.executor.reference(exam.program.packed().with_grads(able))
    return None if run.raised else run


def _against_every_gradient(exam: Examination) -> Iterator[Claim]:
    """The claims that a gradient is the same when every operand needs one.

    Either side may be the wrong one. Where finite differences blame only the reference, its own check reports it.
    """
    for claim in _compared(RULES["other-operands"], exam):
        if not (claim.problem and claim.reference and gradients.clears(exam, claim.reference.program, claim.target)):
            yield claim


def _against_a_sound_reference(name: str, exam: Examination) -> Iterator[Claim]:
    """The claims of a rule, less those whose reference is grossly wrong itself. That is a finding of its own.

    A known finding is replayed by its one rule, and stands for as long as the two answers differ.
    """
    for claim in _compared(RULES[name], exam):
        is_in_doubt = claim.problem and not exam.is_singled_out
        if not (is_in_doubt and claim.reference and _numpy_rejects(exam, claim.reference, claim.target)):
            yield claim


def _numpy_rejects(exam: Examination, run: Run, target: str) -> bool:
    reference = exam.in_numpy() if exam.program.mode == "eager" and conditions.numpy_agrees(exam) else None
    claims = against(exam.executor, run, reference) if reference else ()
    return any(each.target == target and each.problem and not each.slight for each in claims)


def _on_the_cpu(exam: Examination) -> Run:
    return exam.executor.reference(exam.program.packed()._replace(mode="cpu"))


def _against_the_cpu(exam: Examination) -> Iterator[Claim]:
    """The claims that the GPU agrees with the CPU.

    Either side may be the wrong one. If the CPU gives the GPU's answer in float64, a sweep of the CPU reports it.
    """
    for claim in _compared(RULES["cpu"], exam):
        if not (claim.problem and _holds_in_float64_on_the_cpu(exam, claim.target)):
            yield claim


def _holds_in_float64_on_the_cpu(exam: Examination, target: str) -> bool:
    wide = exam.executor.reference(exam.program.widened()._replace(mode="cpu"))
    claims = against(exam.executor, exam.packed, wide) if wide.accepted else ()
    return any(each.target == target and not (each.problem or each.excuse) for each in claims)


def _numpy_claims(exam: Examination) -> list[Claim]:
    if exam.against_numpy is None:
        reference = exam.in_numpy()
        exam.against_numpy = list(against(exam.executor, exam.packed, reference)) if reference else []
        if reference and reference.values.keys() - exam.packed.values.keys():
            given, returned = ", ".join(reference.values), ", ".join(exam.packed.results)
            exam.numpy_obstacle = f"it gives {given}, and the call {returned}"
        elif exam.against_numpy:
            exam.numpy_obstacle = ""
    return exam.against_numpy


def _against_numpy(exam: Examination) -> list[Claim]:
    """The claims that the call agrees with NumPy. A few digits lost in float64 are left to the rule of that name."""
    return [each for each in _numpy_claims(exam) if not (each.slight and conditions.is_in_float64(exam))]


def _in_float64(exam: Examination) -> Iterator[Claim]:
    is_fine, description = exam.program.kinds == {"fine"}, exam.subject.spelling.description
    found = []
    if conditions.numpy_agrees(exam) or (is_fine and description.numpy):
        found = [each for each in _numpy_claims(exam) if each.slight or not each.problem]
    yield from found
    may_round = description.precision or "casts" in exam.traits
    if may_round or any(each.problem for each in found):
        return
    unmoved = list(resolution.claims(exam)) if is_fine else []
    yield from unmoved
    has_slopes = exam.program.dtypes == {"float64"} and conditions.is_smooth(exam) and not conditions.ties(exam)
    if has_slopes and not unmoved and not exam.packed.raised and exam.policy.checks_last_digits:
        yield from linearity.claims(exam.executor, exam.packed)


def _against_release(exam: Examination) -> Iterable[Claim]:
    other = replace(exam.subject, values=unpack(exam.elsewhere or {}), dtypes={})
    return (claim._replace(reference=None) for claim in against(exam.executor, exam.subject, other))


def _packed(exam: Examination) -> Run:
    return exam.packed


def _twin(exam: Examination) -> Run:
    return exam.twin


def _in_float32(program: Program) -> Program:
    return program.widened("float32")


AS_PACKED, AS_TWIN = "as with contiguous operands", "as outside that mode"
EAGER_OR_TWICE, EAGER_OR_DERIVING = ("eager", "double-backward"), ("eager", *modes.DERIVING)
EAGER_OR_TRACED = ("eager", *modes.TRACED)
RECORDS = (
    # The worker sees these two from outside the call.
    Rule("survives", "", conditions.never, raises=True),
    Rule("device-fault", "", conditions.never, raises=True),
    Rule("accepts", "", conditions.must_not_raise, claims=facts.raised, raises=True),
    Rule("internal-error", "", lambda exam: exam.internal_error, claims=facts.raised, raises=True, of_layouts=True),
    Rule("assertion", "", facts.fails_its_assertion, claims=facts.raised, raises=True, of_layouts=True),
    Rule(
        "accepts-layout",
        "layout",
        conditions.refuses_only_the_layout,
        claims=facts.raised,
        raises=True,
        of_layouts=True,
        implied_by=["assertion"],
    ),
    Rule("accepts-mix", "dtype", promotion.refuses_only_the_mix, claims=facts.raised, raises=True),
    Rule(
        "backward",
        "gradient",
        conditions.backward_raises,
        claims=facts.raised,
        excuse=conditions.lacks_a_derivative,
        raises=True,
        of_layouts=True,
    ),
    Rule("initialised", "memory", unwritten.is_likely, claims=unwritten.claims, repeats=True),
    Rule(
        "inputs",
        "memory",
        conditions.always,
        claims=facts.inputs,
        wording="as before the call",
        of_layouts=True,
        modes=EAGER_OR_TRACED,
    ),
    Rule(
        "surroundings",
        "memory",
        conditions.always,
        _packed,
        claims=facts.surroundings,
        wording="once only the view is written",
        of_layouts=True,
        modes=EAGER_OR_TRACED,
    ),
    Rule(
        "has-result",
        "",
        lambda exam: exam.policy.returns == policy.ANYTHING,
        facts.with_most_results,
        claims=facts.has_results,
        of_layouts=True,
    ),
    Rule(
        "layout-form",
        "layout",
        lambda exam: conditions.has_another_layout(exam) and exam.packed.accepted,
        _packed,
        claims=facts.same_form,
        excuse=conditions.freedom,
        wording=AS_PACKED,
        of_layouts=True,
        implied_by=["has-result"],
    ),
    Rule(
        "contiguous",
        "layout",
        lambda exam: conditions.has_another_layout(exam) and conditions.is_comparable(exam),
        _packed,
        claims=partial(_against_a_sound_reference, "contiguous"),
        excuse=conditions.freedom,
        wording=AS_PACKED,
        of_layouts=True,
        implied_by=["layout-form"],
        modes=EAGER_OR_DERIVING,
    ),
    Rule(
        "wider",
        "dtype",
        conditions.has_a_wider_dtype,
        conditions.widened,
        nearer=_in_float32,
        claims=partial(_against_a_sound_reference, "wider"),
        excuse=conditions.freedom_of_a_dtype,
        wording="as in a wider dtype",
        modes=EAGER_OR_DERIVING,
    ),
    Rule("keeps-dtype", "dtype", conditions.has_one_dtype, nearer=_in_float32, claims=promotion.keeps_dtype),
    Rule("promotion", "dtype", promotion.is_promoted, claims=promotion.promoted),
    Rule("as-asked", "dtype", lambda exam: "as-asked" in exam.traits, claims=promotion.as_asked),
    Rule(
        "gradient-form",
        "gradient",
        conditions.always,
        claims=facts.gradient_form,
        of_layouts=True,
        modes=(*EAGER_OR_TWICE, *modes.WITH_SAME_ANSWER),
    ),
    Rule(
        "has-gradient",
        "gradient",
        lambda exam: conditions.is_smooth(exam) and not exam.subject.raised and "by-dtype" not in exam.traits,
        claims=facts.has_gradient,
        modes=EAGER_OR_TWICE,
        of_layouts=True,
    ),
    Rule(
        "other-operands",
        "gradient",
        lambda exam: exam.program.needing_grad,
        _with_every_gradient,
        claims=_against_every_gradient,
        excuse=conditions.freedom,
        wording="as when every operand needs a gradient",
        implied_by=["wider"],
    ),
    Rule(
        "differences",
        "gradient",
        conditions.has_slopes,
        claims=gradients.claims,
        excuse=conditions.ties,
        wording="by finite differences",
        implied_by=["wider", "other-operands"],
        modes=EAGER_OR_TWICE,
    ),
    Rule(
        "form",
        "agreement",
        conditions.is_another_form,
        lambda exam: exam.plain,
        excuse=conditions.freedom_of_a_form,
        wording="as from the plain call",
    ),
    Rule(
        "numpy",
        "agreement",
        conditions.numpy_agrees,
        claims=_against_numpy,
        excuse=conditions.freedom_of_a_dtype,
        wording="by its NumPy reference",
        implied_by=["wider"],
    ),
    Rule("finite", "agreement", facts.must_be_finite, claims=facts.finite, implied_by=["wider", "form", "numpy"]),
    Rule(
        "peer",
        "agreement",
        peers.applies,
        claims=peers.claims,
        wording="by finite differences",
        implied_by=["wider", "other-operands", "differences", "numpy"],
    ),
    Rule(
        "pieces",
        "agreement",
        pieces.applies,
        claims=pieces.claims,
        excuse=conditions.freedom_of_a_dtype,
        wording="as for a short piece of its operands",
        implied_by=["wider"],
    ),
    Rule(
        "float64",
        "dtype",
        conditions.is_in_float64,
        claims=_in_float64,
        excuse=conditions.freedom_of_a_dtype,
        wording="to float64's precision",
        implied_by=["form", "numpy", "contiguous", "differences"],
    ),
    Rule(
        "cpu",
        "agreement",
        conditions.cpu_agrees,
        _on_the_cpu,
        claims=_against_the_cpu,
        excuse=conditions.freedom_of_a_device,
        wording="as on the CPU",
    ),
    Rule(
        "release",
        "agreement",
        conditions.releases_agree,
        claims=_against_release,
        wording="as in the other release",
        of_layouts=True,
    ),
    Rule("mode-accepts", "mode", twins.only_the_mode_raises, claims=facts.raised, raises=True, modes=modes.WITH_TWIN),
    Rule(
        "mode-refuses",
        "mode",
        lambda exam: not exam.twin.accepted,
        _twin,
        claims=twins.refusal,
        modes=modes.CHECKS_ARGUMENTS,
        refuses=True,
    ),
    Rule(
        "mode-form",
        "mode",
        conditions.has_a_twin,
        _twin,
        claims=twins.same_form,
        wording=AS_TWIN,
        modes=(*modes.WITH_SAME_ANSWER, "fake", "jvp"),
    ),
    Rule(
        "mode-stated",
        "mode",
        conditions.has_a_twin,
        claims=twins.stated_dtypes,
        implied_by=["mode-form"],
        modes=["static"],
    ),
    Rule(
        "mode-values",
        "mode",
        lambda exam: not exam.twin.raised and exam.eager.packed.accepted,
        _twin,
        claims=twins.same_values,
        excuse=twins.freedom,
        wording=AS_TWIN,
        implied_by=["mode-form"],
        modes=modes.WITH_SAME_ANSWER,
    ),
    Rule(
        "mode-views",
        "mode",
        conditions.has_a_twin,
        _twin,
        claims=twins.same_views,
        wording=AS_TWIN,
        implied_by=["mode-form"],
        modes=modes.COMPILING,
    ),
    Rule(
        "mode-strides",
        "mode",
        conditions.has_a_twin,
        _twin,
        claims=twins.same_strides,
        wording=AS_TWIN,
        implied_by=["mode-form", "mode-views"],
        modes=(*modes.COMPILING, "fake"),
    ),
    Rule(
        "tangents",
        "mode",
        twins.has_slopes,
        claims=twins.tangents,
        excuse=twins.lacks_slopes,
        wording="by finite differences",
        implied_by=["mode-form", "contiguous", "wider"],
        modes=["jvp"],
    ),
)
RULES = {rule.name: rule for rule in RECORDS}
