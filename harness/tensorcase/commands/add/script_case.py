"""The case of a script that has been cut down."""

import ast
import difflib
import re
import textwrap
from collections.abc import Iterator

from tensorcase import frameworks
from tensorcase.commands.add.drafts import Draft
from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction.reducer import Reduced
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.known_bugs.cases import writer
from tensorcase.known_bugs.posted import names, scripts, snippets
from tensorcase.model.finding import NO_WORKAROUND

MOST_REPEATED = 5  # lines. A longer script is written once, with a flag for the lines that its control changes
FLAG = "is_trigger"
# Calls that only make, convert, check or differentiate a value.
INCIDENTAL = re.compile(
    r"(to_|as_)?tensor|\w*Tensor|array|(rand|ones|zeros|empty|full)\w*|arange|(manual_|set_)?seed|assert\w*|allclose"
    r"|\w*equal\w*|isnan|isinf|isfinite|all|any|sum|item|numpy|tolist|detach|clone|to|astype|float|requires_grad_"
    r"|double|half|bfloat16|long|int|cpu|abs|max|mean|view\w*|reshape|contiguous|step|zero_grad|eval|no_grad|size"
    r"|backward|grad|gradcheck|print|super|__init__|compile|Sequential|Parameter|parameters|"
)


def draft(reduced: Reduced, release: Release, question: Question, blamed: str | None) -> Draft:
    """Return the case. `blamed` is the operator that an audit or capture has found at fault, if one has."""
    assert reduced.control is not None
    settings, trigger = _split(reduced.source)
    control = _split(reduced.control)[1]
    trial, device, op = reduced.trial, question.device, blamed or _operator(reduced, question.title)
    main = f'if __name__ == "__main__":\n    control("{device}")\n    trigger("{device}")\n'
    uses_numpy = re.search(r"\bnumpy\b", reduced.source)
    text = writer.script(
        dependencies=[
            frameworks.adapter_class(question.framework).emitter_class.distribution,
            *(["numpy"] if uses_numpy else []),
            *question.extras,
        ],
        op=op,
        workaround=reduced.workaround or NO_WORKAROUND,
        devices=[device],
        symptom=writer.symptom(trial.outcome, trial.exception, trial.text),
        summary=f"{op} {_what_happens(trial)}",
        code="\n\n\n".join([settings, *_functions(trigger, control), main]),
    )
    return Draft(text, op, release)


def _split(source: str) -> tuple[str, list[str]]:
    """Return a script's imports, and its other lines as they must be inside a function."""
    body = ast.parse(source).body
    settings = [each for each in body if scripts.is_setting(each)]
    rest = ast.unparse(ast.Module([each for each in body if each not in settings], [])) or "pass"
    lines = re.sub(r"^( +)global ", r"\1nonlocal ", rest, flags=re.MULTILINE).split("\n")
    return ast.unparse(ast.Module(settings, [])), [line for line in lines if line]


def _functions(trigger: list[str], control: list[str]) -> Iterator[str]:
    shared = _with_a_flag(trigger, control) if len(trigger) > MOST_REPEATED else None
    if shared:
        yield _function(f"run({FLAG})", shared)
        trigger, control = [f"run({FLAG}=True)"], [f"run({FLAG}=False)"]
    yield _function("trigger(device)", trigger)
    yield _function("control(device)", control)


def _function(signature: str, lines: list[str]) -> str:
    return f"def {signature}:\n" + textwrap.indent("\n".join(lines), "    ")


def _with_a_flag(trigger: list[str], control: list[str]) -> list[str] | None:
    """Return one script that is either, as the flag says. It is None unless they differ only in simple statements."""
    lines = []
    for kind, start, end, other_start, other_end in difflib.SequenceMatcher(None, trigger, control).get_opcodes():
        own, other = trigger[start:end], control[other_start:other_end]
        if kind == "equal":
            lines += own
            continue
        indents = {line.removesuffix(line.lstrip()) for line in (*own, *other)}
        if not own or len(indents) > 1 or not all(map(snippets.parsed, (*own, *other))):
            return None
        indent = indents.pop()
        lines += [f"{indent}if {FLAG}:", *(f"    {line}" for line in own)]
        lines += [f"{indent}else:", *(f"    {line}" for line in other)] if other else []
    return lines


def _operator(reduced: Reduced, title: str) -> str:
    """Return the call that the title names; or else the last telling one, on the failing line if that has any."""
    tree = ast.parse(reduced.source)
    own = {*names.defined([tree]), *names.ALWAYS_THERE}
    every = _calls(tree, own)
    telling = [each for each in every if not INCIDENTAL.fullmatch(each)]
    words = re.findall(r"[a-z0-9_]+", title.lower())
    named = [each for each in (*reversed(telling), *reversed(every)) if each.lower().strip("_") in words]
    line = "" if reduced.trial.outcome == "wrong-result" else reduced.trial.line
    failing = [each for each in telling if f"{each}(" in line]
    layers = [each for each in telling if re.search(rf"\b(nn|F|functional|optim\w*|linalg)\.{each}\(", reduced.source)]
    return next(iter([*named, *reversed(failing), *layers, *reversed(telling), *reversed(every)]), "script").strip("_")


def _calls(tree: ast.Module, own: set[str]) -> list[str]:
    """Return the names of the calls, in the order in which they end, less those of the script's own functions."""
    calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call)]
    imported = names.defined(each for each in tree.body if isinstance(each, ast.ImportFrom))
    theirs = [each for each in calls if not (isinstance(each.func, ast.Name) and each.func.id in own - imported)]
    return [names.called(each) for each in sorted(theirs, key=lambda each: (each.end_lineno, each.end_col_offset))]


def _what_happens(trial: Trial) -> str:
    if trial.outcome == "exception":
        return f"raises {trial}"
    endings = {"crash": f"ends the process: it is {trial}.", "timeout": "does not finish."}
    return endings.get(trial.outcome, "gives a wrong result, with no error.")
