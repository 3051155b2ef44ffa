"""An operator in one framework, with the forms and dtypes that it has there."""

import copy

from tensorcase import frameworks
from tensorcase.frameworks.emitter import is_one_call
from tensorcase.model import dtypes, modes, policy
from tensorcase.model.program import Description
from tensorcase.operators import reference_source
from tensorcase.operators.choices import Choices, answering
from tensorcase.operators.signature import Declared, Scope
from tensorcase.operators.specification import Operator
from tensorcase.search import importers
from tensorcase.search.checkable import Checkable

# A user's declaration says whether it writes, so one that spoils its own backward pass has a bug.
DECLARED = policy.USERS._replace(may_spoil_backward=False)


class BoundOperator(Checkable):
    """An operator as one framework spells it, in one mode."""

    def __init__(self, operator: Operator, framework: str) -> None:
        self.operator = operator
        self.mode = "eager"
        emitter = frameworks.create(framework, "cpu").emitter_class()
        self.dtypes = self.mixed_in = tuple(dtype for dtype in operator.dtypes if dtype in emitter.dtypes)
        spelling = operator.spellings[framework]
        usual = Scope(Choices(answering({})), least_rank=0).evaluate(operator.parameters)
        first = next((name for name, value in usual.items() if isinstance(value, Declared)), None)
        if first is None:
            raise ValueError("it has no operand, such as x=real(n)")
        derived = emitter.other_forms(spelling, first) if is_one_call(spelling) and not operator.steps else {}
        if {"assigns", "reshapes"} & set(operator.traits):
            derived.pop("in-place", None)
        spellings = {"call": spelling, **derived, **operator.forms}
        self.forms = list(spellings)  # a sweep drops those that its release lacks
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
            reference=reference_source.of(operator.reference) if operator.reference else "",
            defaults=operator.defaults,
            always_passed=operator.always_passed,
        )
        super().__init__(operator.name, description, emitter, operator.file)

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
