"""The judging of calls that draw random numbers, by what must hold of any draw."""

import ast
import contextlib
import math
import re
from typing import Any, NamedTuple

import numpy as np

from tensorcase import frameworks
from tensorcase.commands.audit import expectations
from tensorcase.commands.audit.sample import Sample
from tensorcase.engine.tolerance import EPS, Tolerance, compare
from tensorcase.model.judgement import Answer, Failure, Judgement
from tensorcase.model.thinning import thinned
from tensorcase.search.calls import NamedCall

RULE = "draws"
SIGMAS = 7  # by which a mean may be off. A right draw is further off once in 4e11
LEAST_DRAWS = 100  # for their mean and variance to say anything
DROPOUT = re.compile(r"dropout(\dd)?")


class Law(NamedTuple):
    """The distribution of each element."""

    low: float
    high: float
    mean: float
    deviation: float
    has_spread: bool = True  # if not, `deviation` is only a bound


def judge(call: NamedCall, sample: Sample) -> Judgement | None:
    """Return the judgement of a random call's sample, or None if nothing is known of its draws."""
    options, answer = _options(call), sample.event.results.get("result")
    if answer is None or call.record.custom or any("complex" in each.dtype for each in call.record.results):
        return None
    if DROPOUT.fullmatch(call.op):
        return _of_dropout(call, sample, options, answer)
    law = _law(call, options)
    if law is None:
        return None
    return _judgement({"result": _departure(np.load(answer.path).astype("float64"), law, EPS.get(answer.dtype, 0))})


def _options(call: NamedCall) -> dict[str | int, Any]:
    """Return each argument that is a plain value, by its name and by its position."""
    record = call.record
    found: dict[str | int, Any] = {}
    by_position = {number: getattr(node, "source", "") for number, node in enumerate(record.arguments)}
    sources: list[tuple[str | int, str]] = [*record.defaults.items(), *by_position.items()]
    for key, source in [*sources, *expectations.literals(call).items()]:
        with contextlib.suppress(ValueError, SyntaxError):
            found[key] = ast.literal_eval(source)
    return found


def _law(call: NamedCall, options: dict[str | int, Any]) -> Law | None:
    """Return the distribution that a call asks for, if it is a plain one whose parameters are numbers."""
    name, record = call.op.removesuffix("_like"), call.record
    lenders = 1 if record.writes or name != call.op else 0  # operands that only give it their form
    if len(call.operands) > lenders:
        return None

    def parameter(position: int, keywords: str, default: float) -> float:
        keys: list[str | int] = [*([] if record.prefix else [position]), *keywords.split()]
        return float(next((options[key] for key in keys if options.get(key) is not None), default))

    if name in ("rand", "randn", "standard_normal"):
        return _uniform(0, 1) if name == "rand" else _normal(0, 1)
    if name in ("uniform", "gaussian") and not record.writes:
        names = ("min", "max") if name == "uniform" else ("mean", "std")
        floats = [options[key] for key in range(len(record.arguments)) if type(options.get(key)) is float]
        given: list[Any] = (
            [options[key] for key in names] if options.keys() >= set(names) else floats
        )  # of a native one
        return (_uniform if name == "uniform" else _normal)(*given) if len(given) == 2 else None
    if record.prefix.startswith(frameworks.adapter_class(record.framework).private_namespaces):
        return None
    if name == "uniform":
        return _uniform(parameter(1, "from a min", 0), parameter(2, "to b max", 1))
    if name == "bernoulli" and record.writes:
        share = parameter(1, "p", 0.5)
        return Law(0, 1, share, 0.5, has_spread=False)
    if name == "normal" and record.writes:
        return _normal(parameter(1, "mean", 0), parameter(2, "std", 1))
    bounds = [
        options[key] for key in (*range(len(record.arguments)), *record.keywords) if type(options.get(key)) is int
    ]
    if name == "randint" and len(bounds) in (1, 2) and not {"low", "high"} & record.keywords.keys():
        low, high = [0, *bounds][-2:]
        return Law(low, high - 1, (low + high - 1) / 2, math.sqrt(((high - low) ** 2 - 1) / 12))
    if name == "randperm" and len(bounds) == 1:
        return Law(0, bounds[0] - 1, (bounds[0] - 1) / 2, math.sqrt((bounds[0] ** 2 - 1) / 12))
    return None


def _uniform(low: float, high: float) -> Law:
    return Law(low, high, (low + high) / 2, (high - low) / math.sqrt(12))


def _normal(mean: float, deviation: float) -> Law:
    return Law(mean - 2 * SIGMAS * deviation, mean + 2 * SIGMAS * deviation, mean, deviation)


def _departure(values: Any, law: Law, eps: float) -> str | None:
    """Say how some draws depart from their distribution, if they do. `eps` is one rounding of their dtype."""
    rounding = 2 * eps * max(abs(law.low), abs(law.high))
    if not ((law.low - rounding <= values) & (values <= law.high + rounding)).all():
        return "has a draw outside its range"
    allowed = SIGMAS * law.deviation / math.sqrt(max(values.size, 1)) + rounding
    if values.size >= LEAST_DRAWS and abs(values.mean() - law.mean) > allowed:
        return "has the wrong mean"
    if (
        law.has_spread
        and values.size >= LEAST_DRAWS
        and abs(values.std() - law.deviation) > allowed + law.deviation / 100
    ):
        return "has the wrong spread"
    return None


def _of_dropout(call: NamedCall, sample: Sample, options: dict[str | int, Any], answer: Answer) -> Judgement | None:
    """Each element is 0 or scaled, about the right share are 0, and the gradient is scaled and dropped alike."""
    name, operand = next(iter(call.operands.items()))
    share = options.get("p", options.get(1, 0.5))
    if not (operand.path and isinstance(share, (int, float)) and 0 < share < 1 and len(call.operands) == 1):
        return None
    scale = 1.0 if options.get("mode") == "downscale_in_infer" else 1 / (1 - share)
    given, result = (np.asarray(thinned(np.load(each)), "float64") for each in (operand.path, answer.path))
    is_telling, is_kept = np.isfinite(given) & (given != 0), result != 0
    tolerance = Tolerance(answer.dtype, separately=True)
    if given.shape != result.shape:
        return _judgement({"result": "has the wrong shape"})

    def departure(got: Any, whole: Any) -> str | None:
        is_wrong = compare(got[is_telling], (whole * scale * is_kept)[is_telling], tolerance).problem
        return "is neither dropped nor rightly scaled, or not in the same places as the result" if is_wrong else None

    problems, count = {"result": departure(result, given)}, int(is_telling.sum())
    if call.op == "dropout" and options.get("axis") is None and count >= LEAST_DRAWS:
        dropped = int((is_telling & ~is_kept).sum())
        if abs(dropped - share * count) > SIGMAS * (math.sqrt(count * share * (1 - share)) + 1):
            problems["result"] = f"has {dropped / count:.0%} of its elements dropped"
    incoming, produced = sample.closed.incoming.get("result"), sample.closed.produced.get(f"{name}.grad")
    if incoming and incoming.path and produced:
        problems[f"{name}.grad"] = departure(np.load(produced.path), thinned(np.load(incoming.path)).astype("float64"))
    return _judgement(problems)


def _judgement(problems: dict[str, str | None]) -> Judgement:
    failures = [Failure(RULE, name, "wrong-result", None, problem) for name, problem in problems.items() if problem]
    return Judgement("failed" if failures else "passed", failures, judged=[(RULE, name) for name in problems])
