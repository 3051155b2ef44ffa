"""The case of a script that has been cut down."""

import ast
import difflib
import re
import textwrap
from collections.abc import Iterator

from tensorcase import frameworks
from tensorcase.commands.add import drafts, meaning
from tensorcase.commands.add.drafts import Draft
from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction.reducer import Reduced
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.known_bugs.cases import reader, writer
from tensorcase.known_bugs.posted import names, scripts, snippets
from tensorcase.model.finding import NO_WORKAROUND
from tensorcase.runtime.environments.recipes import FRAMEWORKS

MOST_REPEATED = 5  # lines. A longer script is written once, with a flag for the lines that its control changes
FLAG = "is_trigger"
MUST_RAISE = """\
    except Exception:
        return
    raise AssertionError("the call is accepted, but should be refused")
"""


def draft(reduced: Reduced, release: Release, question: Question, blamed: str | None) -> Draft:
    """Return the case. `blamed` is the operator that an audit or capture has found at fault, if one has."""
    trial, op = reduced.trial, blamed or _operator(reduced, question)
    symptom = writer.symptom(trial.outcome, trial.exception, trial.text)
    return Draft(_text(reduced, question, op, symptom, f"{op} {_what_happens(trial)}"), op, release)


def of_an_accepted_call(reduced: Reduced, release: Release, question: Question) -> Draft:
    """Return the case of a script that `release` runs to its end, and that has been cut down where it raises."""
    op = _operator(reduced, question)
    summary = f"{op} accepts a call for which a later release {_what_happens(reduced.trial)}"
    text = _text(reduced, question, op, writer.symptom("wrong-result"), summary)
    return Draft(drafts.with_a_handler(text, MUST_RAISE), op, release)


def _text(reduced: Reduced, question: Question, op: str, symptom: str, summary: str) -> str:
    assert reduced.control is not None
    settings, trigger = _split(reduced.source)
    control = _split(reduced.control)[1]
    device = question.device
    main = f'if __name__ == "__main__":\n    control("{device}")\n    trigger("{device}")\n'
    bases = [name for name in FRAMEWORKS[question.framework].builds_on if name in reader.imports(reduced.source)]
    numpy = ["numpy"] if re.search(r"\bnumpy\b", reduced.source) else []
    distribution = frameworks.adapter_class(question.framework).emitter_class.distribution
    title = question.title.strip("# ") if question.has_prose else ""
    if reduced.workaround is None:
        control = ["# No small change makes it pass, so this only leaves out what fails.", *control]
    return writer.script(
        dependencies=[distribution, *bases, *numpy, *question.extras],
        op=op,
        workaround=reduced.workaround or NO_WORKAROUND,
        devices=[device],
        symptom=symptom,
        summary=summary + (f" Reported as: {title}" if title else ""),
        code="\n\n\n".join([settings, *_functions(trigger, control), main]),
    )


def _split(source: str) -> tuple[str, list[str]]:
    """Return a script's imports, and its other lines as they must be inside a function."""
    settings, others = scripts.split(ast.parse(source).body)
    starred = [each for each in others if isinstance(each, ast.ImportFrom) and each.names[0].name == "*"]
    settings, others = [*settings, *starred], [each for each in others if each not in starred]
    declared = {name for top in others for each in ast.walk(top) if isinstance(each, ast.Global) for name in each.names}
    bound = names.defined(each for each in others if not isinstance(each, (ast.FunctionDef, ast.ClassDef)))
    unbound = "".join(f"{name} = None\n" for name in sorted(declared - bound))  # for `nonlocal` to find
    rest = unbound + (ast.unparse(ast.Module(others, [])) or "pass")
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


def _operator(reduced: Reduced, question: Question) -> str:
    """Return the name of the call that is likeliest to be at fault."""
    source, trial = reduced.source, reduced.trial
    every = meaning.calls_in(source)[::-1]
    telling = [each for each in every if not meaning.INCIDENTAL.fullmatch(each)]
    named = meaning.named_calls(question, source)
    line = "" if trial.outcome == "wrong-result" else trial.line
    likeliest_first = (
        [each for each in telling if each in named],
        [each for each in telling if f"{each}(" in line],
        ["setitem"] if re.match(r"[\w.]+\[.*\] \S?= ", line) else [],
        [each for each in telling if re.search(rf"\b(nn|F|functional|optim\w*|linalg)\.{each}\(", source)][::-1],
        telling,
        ["getitem"] if re.search(r"[\w)]\[", line) else [],
        named,
        every,
    )
    return next((group[0] for group in likeliest_first if group), "script").strip("_")


def _what_happens(trial: Trial) -> str:
    if trial.outcome == "exception":
        return f"raises {str(trial).rstrip('.')}."
    endings = {"crash": f"ends the process: it is {trial}.", "timeout": "does not finish."}
    return endings.get(trial.outcome, "gives a wrong result, with no error.")
