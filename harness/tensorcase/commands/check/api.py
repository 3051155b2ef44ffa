"""The function `tensorcase.check`, and the validation of its arguments."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tensorcase import system
from tensorcase.commands.check import scripts, subject
from tensorcase.commands.check.arguments import ExampleCall
from tensorcase.commands.check.processes import Unfit
from tensorcase.commands.check.result import Checked
from tensorcase.commands.check.runner import CheckRun
from tensorcase.commands.check.subject import Options
from tensorcase.errors import Broken
from tensorcase.model.code_copy import Uncopyable

TRAITS = ("refuses-layouts", "own-gradient", "casts", "by-dtype", "selects", "truncates", "compound")


def check(
    function_or_module: Callable[..., Any],
    /,
    *inputs: Any,
    sweep_dtypes: Sequence[str] | None = None,
    sweep_traits: Sequence[str] = (),
    sweep_budget: float = 5.0,
    sweep_timeout: float | None = None,
    sweep_confined: bool = True,
    **keywords: Any,
) -> Checked:
    """Call it with the example's values in other layouts and dtypes, forward and backward, and say what was covered.

    `inputs` and `keywords` are its arguments. Raises AssertionError, with a minimal script, if an answer is wrong or
    the function crashes or hangs; and ValueError or TypeError if nothing can be checked. It is never called in this
    process. `sweep_dtypes` are those to try, `sweep_traits` say what it does by design, `sweep_budget` is in seconds,
    and a call that takes over `sweep_timeout` seconds is a hang. With `sweep_confined=False`, its calls can write files
    and use the network.
    """
    __tracebackhide__ = True
    system.require_linux("check()")
    call = ExampleCall(function_or_module, inputs, keywords)
    options = Options(sweep_dtypes, sweep_traits, sweep_budget, sweep_timeout, sweep_confined)
    _validate(options, call)
    try:
        return _sweep(call, options)
    except scripts.Failed as failed:
        error = AssertionError(str(failed))
        vars(error)["script"] = failed.script
        raise error from None
    except AssertionError as ours:
        raise Broken("tensorcase itself failed") from ours


def _sweep(call: ExampleCall, options: Options) -> Checked:
    """Check a call in a fork of this process, or in a new interpreter if a fork does not work."""
    try:
        with subject.started(call, options, forked=True) as forked:
            return CheckRun(forked).run()
    except Unfit as unfit:
        why = str(unfit).strip().splitlines()[-1]
    try:
        with subject.started(call, options, forked=False) as fresh:
            fresh.notes.append(f"a copy of it was checked in a new interpreter, since a fork does not work here: {why}")
            return CheckRun(fresh).run()
    except Uncopyable as reason:
        raise Broken(
            f"a fork of this process does not work ({why}), and a new one cannot be given {call.title}: {reason}"
        ) from None


def _validate(options: Options, call: ExampleCall) -> None:
    offered = call.framework.adapter.emitter_class.dtypes
    for name, given, allowed in ("dtypes", options.dtypes or (), offered), ("traits", options.traits, TRAITS):
        if isinstance(given, str) or not all(isinstance(each, str) and each in allowed for each in given):
            raise ValueError(f"sweep_{name}={given!r}, but should list some of these names: {', '.join(allowed)}")
    if options.dtypes and not call.dtype:
        raise ValueError(f"sweep_dtypes is for float or complex operands, and {call.title} has none")
    for name, seconds in ("budget", options.budget), ("timeout", 1 if options.timeout is None else options.timeout):
        if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
            raise ValueError(f"sweep_{name}={seconds!r}, but should be a positive number of seconds")
