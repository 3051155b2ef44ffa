"""What a report says is wrong. Another sort of failure is not its bug, since a fix often refuses the call."""

import ast
import difflib
import re

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.trials import Trial, gist
from tensorcase.frameworks import error_forms
from tensorcase.known_bugs.posted import names

AN_ERROR = re.compile(r"raise|error\b|exception|throw|fail|crash|assert|报错|异常|崩溃", re.IGNORECASE)
NO_ERROR = re.compile(
    r"(?i)(precision|numerical|rounding) error|\b(no|not|without|should|silently) \w* ?(rais|err|thr)"
)
A_CRASH = re.compile(
    r"(?i)floating.point.exception|\bFPE\b|seg\w* ?fault|SIG[A-Z]{3,4}\b|core.dump|段错误|buffer.overflow"
)
A_HANG = re.compile(r"(?i)\bhang|deadlock|stuck|forever|freez|infinite loop|never (return|end|finish)|卡住|卡死|死循环")
A_REGRESSION = re.compile(
    r"regress|used to\b|no longer|\b(after|since) (up|v?\d)|\b(worked|works|fine|correct) (in|on|with) \w* ?v?\d"
    r"|\b(earlier|older|previous) (version|release)|之前|以前|旧版|升级",
    re.IGNORECASE,
)
NO_REFUSAL = re.compile(
    r"\b(no|not|n't|without|should|fails to|missing|lacks?) (\w+ ){0,3}"
    r"(rais|error|thr[oe]w|exception|check|validat|reject)"
    r"|n't (rais|thr|check|validat)|\b(accepts?|allows?) (an? )?(invalid|negative|illegal|out|mismatch)|silently accept"
    r"|(没有?|未|不)(报错|检查|校验|抛)|缺少\w{0,8}(检查|校验)",
    re.IGNORECASE,
)
# Of an error's words to those that the report quotes. Releases reword them.
SAME_WORDS, SIMILAR_WORDS = 0.7, 0.35
TELLING_WORDS = 6  # of an error, by which it is known anywhere in a report
# Calls that only make, convert, check or differentiate a value.
INCIDENTAL = re.compile(
    r"(to_|as_)?tensor|\w*Tensor|array|(rand|ones|zeros|empty|full)\w*|arange|(manual_|set_)?seed|assert\w*|allclose"
    r"|\w*equal\w*|isnan|isinf|isfinite|all|any|sum|item|numpy|tolist|detach|clone|to|astype|float|requires_grad_"
    r"|double|half|bfloat16|long|int|cpu|abs|max|mean|view\w*|reshape|contiguous|step|zero_grad|eval|no_grad|size"
    r"|backward|grad|gradcheck|print|super|__init__|compile|Sequential|Variable|Parameter|parameters|set_device"
)


def is_quoted(question: Question, trial: Trial, least: float = SAME_WORDS) -> bool:
    """Whether a trial has the error that the report quotes."""
    quoted, seen = gist(question.error_text or "").split(), gist(trial.text).split()
    if trial.outcome not in ("exception", "wrong-result") or trial.obstacle or not seen:
        return False
    if not quoted:  # it may stand in a comment, or in a sentence
        is_there = " ".join(seen[:TELLING_WORDS]) in gist(question.text, most=None)
        return trial.outcome == "exception" and len(seen) >= TELLING_WORDS and is_there
    shorter = min(len(quoted), len(seen))
    return difflib.SequenceMatcher(None, quoted[:shorter], seen[:shorter]).ratio() >= least


def may_be_its_error(question: Question, trial: Trial) -> bool:
    """Whether an exception, which the report does not quote word for word, may be what it means."""
    if not (trial.failed and trial.outcome == "exception"):
        return False
    if question.error_type:
        return question.error_type == trial.exception and is_quoted(question, trial, SIMILAR_WORDS)
    if A_CRASH.search(question.title):  # an error is what its fix gives
        return False
    if not question.has_prose or "Traceback (most recent call last)" in question.text:
        return True
    is_a_refusal = error_forms.LACKS.search(trial.text)
    return bool(AN_ERROR.search(question.title)) and not (NO_ERROR.search(question.title) or is_a_refusal)


def speaks_of_a_hang(question: Question) -> bool:
    return bool(A_HANG.search(question.title))


def speaks_of_a_regression(question: Question) -> bool:
    return bool(A_REGRESSION.search(question.text))


def asks_for_an_error(question: Question) -> bool:
    """Whether the bug is that a call is accepted."""
    return bool(NO_REFUSAL.search(question.title))


def calls_in(source: str) -> list[str]:
    """Return the names that a script calls, in the order in which those calls end, less its own functions'."""
    tree = ast.parse(source)
    own = (names.defined([tree]) | names.ALWAYS_THERE) - names.imported(tree)
    calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call)]
    theirs = [each for each in calls if getattr(each.func, "id", None) not in own]
    theirs.sort(key=lambda each: (each.end_lineno, each.end_col_offset))
    return [name for name in map(names.called, theirs) if name not in ("", "next")]


def named_calls(question: Question, source: str) -> list[str]:
    """Return those of a script's calls that the report's title names."""
    words = {_folded(each) for each in re.findall(r"\w+", question.title, re.ASCII)}
    return [each for each in calls_in(source) if _folded(each) in words]


def may_be_its_operator(question: Question, source: str, op: str) -> bool:
    """Whether an operator may be the report's. It is not if the title names only another of the script's calls."""
    named = [_folded(each) for each in named_calls(question, source) if not INCIDENTAL.fullmatch(each)]
    is_in_the_title = _folded(op) in _folded(question.title)
    return is_in_the_title or not named or any(each in _folded(op) or _folded(op) in each for each in named)


def _folded(name: str) -> str:
    return name.lower().replace("_", "")
