"""An operator in one framework, with the forms and dtypes that it has there."""

import copy

from tensorcase import frameworks
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.model import dtypes, modes, names, policy
from tensorcase.model.judgement import Trial
from tensorcase.model.program import Description
from tensorcase.operators import reference_source
from tensorcase.operators.signature import Declared
from tensorcase.operators.specification import Operator
from tensorcase.search import expected, importers
from tensorcase.search.checkable import Checkable

# A user's declaration says whether it writes, so one that spoils its own backward pass has a bug.
DECLARED = policy.USERS._replace(may_spoil_backward=False)
ASK_THE_REFERENCE = frozenset(("numpy", "float64"))  # rules


class BoundOperator(Checkable):
    """An operator as one framework spells it, in one mode."""

    def __init__(self, operator: Operator, framework: str) -> None:
        self.operator = operator
        self.mode = "eager"
        needs_scipy = bool(operator.reference and reference_source.needs_scipy(operator.reference))
        emitter = frameworks.create(framework, "cpu").emitter_class()
        self.dtypes = self.mixed_in = tuple(dtype for dtype in operator.dtypes if dtype in emitter.dtypes)
        spelling = operator.spellings[framework]
        usual = operator.usual_arguments()
        first = next((name for name, value in usual.items() if isinstance(value, Declared)), None)
        if first is None:
            raise ValueError("it has no operand, such as x=real(n)")
        derived = emitter.other_forms(spelling, first) if is_one_call(spelling) and not operator.steps else {}
        if {"assigns", "reshapes"} & set(operator.traits):
            derived.pop("in-place", None)
        spellings = {"call": spelling, **derived, **operator.forms}
        self.forms = list(spellings)  # a sweep drops those that its release lacks
        passed = names.used(spelling) & operator.defaults.keys()
        self.passed_defaults = {name: each for name, each in operator.defaults.items() if name in passed}
        # A form such as `x + y` stands only for the calls that leave the other options at their defaults.
        self.dropped_by = {form: passed - names.used(text) for form, text in spellings.items()}
        at_hand = {"np": "import numpy as np", **emitter.imports}
        description = Description(
            list(usual),
            spellings,
            operator.numpy,
            operator.setup,
            importers.in_place(operator.file, at_hand) if operator.file else "",
            operator.traits,
            operator.indices,
            operator.precision,
            operator.steps,
            policy.BUILT_IN if operator.built_in else DECLARED,
            reference=reference_source.of(operator.reference) if operator.reference and not needs_scipy else "",
            needs_expected=needs_scipy,
            defaults=operator.defaults,
            always_passed=list(operator.binding.defaults),
        )
        super().__init__(operator.name, description, emitter, operator.file)

    def completed(self, trial: Trial) -> Trial:
        is_asked = trial.rules is None or trial.program.mode != "eager" or not ASK_THE_REFERENCE.isdisjoint(trial.rules)
        if not (self.description.needs_expected and self.operator.reference and is_asked) or trial.program.misused:
            return trial
        return trial._replace(expected=expected.of(self.operator.reference, self.description.defaults, trial.program))

    def has_mode(self, mode: str) -> bool:
        traits = self.operator.traits
        return mode == "eager" or not (
            "eager" in traits or ("builds" in traits and not modes.EVERY[mode].takes_modules)
        )

    def in_mode(self, mode: str) -> "BoundOperator":
        bound = copy.copy(self)
        bound.mode = mode
        if modes.EVERY[mode].derives:
            bound.dtypes = tuple(each for each in self.dtypes if each in dtypes.INEXACT) or self.dtypes
        bound.forms = [each for each in self.forms if modes.EVERY[mode].writes or each not in ("in-place", "out")]
        return bound
