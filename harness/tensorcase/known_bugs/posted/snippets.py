"""The Python statements in one block of a report, which may also hold prompts, output and prose."""

import ast
import re
import textwrap
import warnings

PROMPT = re.compile(r"[ \t]*(?:>>>|In \[[\d *]*\]:|\(Pdb\))(?: |$)")
CONTINUATION = re.compile(r"[ \t]*\.\.\.+:?(?: |$)")
TIMER = re.compile(r"%time(it)?( -\w ?\d+)* ")
TRACEBACK = re.compile(r"\s*(Traceback \(most recent|File \".*\", line \d|-{20,}$)")
TYPOGRAPHY = str.maketrans("\xa0\u3000\u201c\u201d\u2018\u2019\uff08\uff09\uff0c", "  \"\"''(),", "\u200b\ufeff")
MOST_PARSES = 400  # of one block


def statements(block: str) -> list[ast.stmt]:
    """Return a block's statements. A line that is no Python is passed over."""
    if (whole := parsed(block)) is not None:
        return whole
    lines = [TIMER.sub("", line) for line in block.translate(TYPOGRAPHY).split("\n")]
    if any(map(PROMPT.match, lines)):
        return [_shown(each) for typed in _inputs(lines) for each in _salvaged(typed)]
    end = next((number for number, line in enumerate(lines) if TRACEBACK.match(line)), len(lines))
    return _salvaged(lines[:end])


def parsed(text: str) -> list[ast.stmt] | None:
    """Return the statements of a text, or None if it is not Python."""
    outcome = _parse(text)
    return None if isinstance(outcome, int) else outcome


def _parse(text: str) -> list[ast.stmt] | int:
    """Return the statements of a text, or else the number of the line at which it stops being Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(textwrap.dedent(text)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None) or 1


def _inputs(lines: list[str]) -> list[list[str]]:
    """Return the lines of each input of a transcript. What comes before the first prompt may be a script."""
    inputs: list[list[str]] = [[]]
    is_open = True
    for line in lines:
        if prompt := PROMPT.match(line):
            typed = line[prompt.end() :]
            if not (typed[:1].isspace() and inputs[-1]):  # some people put the prompt before every line
                inputs.append([])
            inputs[-1].append(typed)
            is_open = True
        elif is_open and (continuation := CONTINUATION.match(line)):
            inputs[-1].append(line[continuation.end() :])
        elif is_open and (len(inputs) == 1 or parsed("\n".join(inputs[-1])) is None):
            inputs[-1].append(line)
        else:
            is_open = False
    return inputs


def _shown(statement: ast.stmt) -> ast.stmt:
    """Return a statement that prints its value, as the prompt did. A lazy framework computes it only then."""
    if not isinstance(statement, ast.Expr) or ast.unparse(statement).startswith("print("):
        return statement
    return ast.Expr(ast.Call(ast.Name("print", ast.Load()), [statement.value], []))


def _aligned(lines: list[str]) -> list[str]:
    """Return the lines less the first one's indent. Copying often loses that, and leaves the others'."""
    first = lines[0] if lines else ""
    if indent := first.removesuffix(first.lstrip()):
        return [line.removeprefix(indent) for line in lines]
    if first.rstrip().endswith((":", ",", "(", "[")):
        return lines
    return [first, *textwrap.dedent("\n".join(lines[1:])).split("\n")]


def _salvaged(lines: list[str]) -> list[ast.stmt]:
    """Return the statements of each longest run of lines that is Python."""
    lines = _aligned(lines)
    found: list[ast.stmt] = []
    start, end = 0, len(lines)
    for _ in range(MOST_PARSES):
        if start >= len(lines):
            break
        is_a_stray_body = start > 0 and lines[start][:1].isspace()
        outcome = 1 if is_a_stray_body else _parse("\n".join(lines[start:end]))
        if not isinstance(outcome, int):
            found += outcome
            start, end = end, len(lines)
        else:
            end = min(end - 1, start + outcome - 1)
            if end <= start:
                start, end = start + 1, len(lines)
    return found
