"""Worst and most ordinary first. A bug's rank adds up how mild its harm is and how unusual its trigger."""

import re
from collections.abc import Iterable, Mapping

from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.timeline import is_fixed
from tensorcase.model import dtypes
from tensorcase.model.finding import Finding
from tensorcase.operators import built_in

MILDNESS = {"wrong-result": 0, "crash": 3, "timeout": 4, "exception": 4}
# Under these rules the values are right, and only a dtype, a stride or the want of an error is wrong.
OF_FORM = ("keeps-dtype", "promotion", "as-asked", "gradient-form", "layout-form")
OF_FORM_IN_A_MODE = ("mode-form", "mode-stated", "mode-strides", "mode-refuses")
ONLY_THE_FORM = 4
SLIGHT = 12  # a loss of a few digits comes after gross errors with far odder triggers
FIXED = 5
MISUSE = 3
# By a condition's detail, or by its kind if it has none. Any other counts 1.
ODDNESS = {"permuted": 0, "long": 0, "scalar": 0, "frozen": 0, "no-gradient": 0, "rank": 4, "number": 4, "empty": 4}
ODDNESS |= {"invalid": 4, "nonfinite": 2}
ODDNESS |= dict.fromkeys(["out", "wider-out", "resized-out"], 2)
ODDNESS |= dict.fromkeys(["shared", "integer", "mixed", "values", "unit", "flipped", "repeated"], 2)
ODDNESS |= dict.fromkeys(["complex", "conjugate"], 3)
MODES = {"eager": 0, "compile": 1, "autocast": 1, "static": 1}  # any other counts 3
USUAL_DTYPES = {"float32", "float64", "float16", "bfloat16", "int64", "int32", "uint8", *dtypes.SCALARS}
LESS_USED = (*built_in.RARE, "fft", "products", "linalg")
RARE_OPERATORS = {each.name for name in LESS_USED for each in built_in.family(name).SPECIFICATIONS}
# A case has no program, so its causes are read from its summary.
IN_WORDS = {
    "empty": r"\bempty|size (of )?0|without elements",
    "out": r"\bout=",
    "in-place": r"in.place",
    "shared": r"\bown (memory|transpose)",
    "integer": r"\bu?int(eger|\d+)|\bbool",
    "complex": r"complex|conjugate",
    "half": r"float16",
    "gapped": r"strided|slice",
    "repeated": r"expanded|stride of 0",
}


def of_case(case: Case, outcome: str, observed: Mapping[str, Mapping[str, str]]) -> int:
    causes = [name for name, pattern in IN_WORDS.items() if re.search(pattern, case.summary)]
    return MILDNESS[outcome] + _oddness(causes) + MISUSE * (case.kind == "misuse") + FIXED * is_fixed(observed)


def of_finding(finding: Finding, observed: Mapping[str, Mapping[str, str]]) -> int:
    check, failure = finding.check, finding.failure
    mildness = MILDNESS[failure.outcome] + ONLY_THE_FORM * (failure.rule in OF_FORM + OF_FORM_IN_A_MODE)
    mildness += SLIGHT * finding.failure.slight
    rarities = [not check.dtypes <= USUAL_DTYPES, check.op in RARE_OPERATORS, finding.varies()]
    oddness = _oddness(each.detail or each.kind for each in finding.cause)
    return mildness + oddness + MODES.get(check.mode, 3) + sum(rarities) + FIXED * is_fixed(observed)


def _oddness(causes: Iterable[str]) -> int:
    return sum(ODDNESS.get(cause, 1) for cause in causes)
