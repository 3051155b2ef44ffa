"""Results as plain text for an 80-column terminal."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len

from tensorcase.known_bugs.cases.result import VERDICTS, Result
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.text import MESSAGE_LINES, WIDTH, excerpt, printable

SCREEN_LINES = 20
MOST_RED = 10
SHORT = {"reproduced": "REP", "changed": "CHG", "flaky": "FLK", "unsupported": "n/a", "not-run": "-", "broken": "BRK"}


def headline(result: Result, *, news: bool = True) -> str:
    note = ""
    if news and result.news:
        note = f" ({result.news})" if result.kind == "script" else f" ({result.news}: expected {result.expected})"
    return printable(f"{result.env}  {result.case}: {result.verdict}{note}{settings(result.variables)}")


def settings(variables: Mapping[str, str]) -> str:
    return " with " + " ".join(f"{name}={value}" for name, value in variables.items()) if variables else ""


def describe(result: Result, *, news: bool = True) -> str:
    message = excerpt(result.message, 40 if result.verdict == "broken" else MESSAGE_LINES)
    if result.message.partition("\n")[0] == result.exception:  # all that a bare assert can tell is where it is
        message += excerpt("".join(re.findall(r'^  File ".*\n    .*', result.traceback, re.MULTILINE)[-1:]))
    return "\n".join([headline(result, news=news), *message])


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    total = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()) or "no results"
    red = sum(result.red for result in results)
    return f"{total}; {red} unexpected (!)" if red else total


def summary(results: Sequence[Result], envs: Sequence[str], *, brief: bool = False) -> str:
    """Counts, what is red, and a case-by-release table for each framework, with columns in the order of `envs`.

    With `brief`, what would not fit a screen gives way to counts by framework.
    """
    red = [f"! {headline(result)}" for result in results if result.red]
    lines = [line for each in red for line in textwrap.wrap(each, WIDTH)]
    by_framework = {name: [each for each in results if each.env.startswith(f"{name}-")] for name in FRAMEWORKS}
    for framework, own in by_framework.items():
        if own:
            lines += _tables(framework, own, [env for env in envs if any(result.env == env for result in own)])
    if brief and len(lines) > SCREEN_LINES:
        lines = [_shorten(each, WIDTH) for each in red[:MOST_RED]]
        if len(red) > MOST_RED:
            lines.append(f"! and {len(red) - MOST_RED} more")
        lines += ["", *_counts({name: own for name, own in by_framework.items() if own}), "-v shows each case."]
    return "\n".join([*lines, "", *textwrap.wrap(tally(results), WIDTH)])


def _counts(groups: Mapping[str, Sequence[Result]]) -> list[str]:
    counts = [Counter(result.verdict for result in own) for own in groups.values()]
    seen = [verdict for verdict in VERDICTS if any(each[verdict] for each in counts)]
    return grid([["framework", *groups], *([verdict, *(str(each[verdict]) for each in counts)] for verdict in seen)])


def _tables(framework: str, results: Sequence[Result], envs: Sequence[str]) -> Iterator[str]:
    """Full names where they fit; then short ones; then as many tables as it takes."""
    names = sorted({result.case for result in results})
    found = {(result.case, result.env): result for result in results}

    def column(env: str, *, short_title: bool, short_cells: bool) -> list[str]:
        def cell(result: Result | None) -> str:
            if result is None:
                return ""
            return (SHORT.get(result.verdict, result.verdict) if short_cells else result.verdict) + "!" * result.red

        return [env.partition("-")[2] if short_title else env, *(cell(found.get((name, env))) for name in names)]

    for short_title, short_cells in (False, False), (True, False), (True, True):
        first = [framework if short_title else "case", *(_shorten(printable(name)) for name in names)]
        columns = [column(env, short_title=short_title, short_cells=short_cells) for env in envs]
        if _width([first, *columns]) <= WIDTH:
            break
    while columns:
        count = max(n for n in range(1, len(columns) + 1) if n == 1 or _width([first, *columns[:n]]) <= WIDTH)
        yield from ["", *grid([first, *columns[:count]])]
        columns = columns[count:]
    if short_cells:
        used = {result.verdict for result in results}
        yield from textwrap.wrap(", ".join(f"{SHORT[word]} {word}" for word in SHORT if word in used), WIDTH)


def _shorten(name: str, limit: int = 56) -> str:
    while cell_len(name) > limit:
        name = f"{name[: len(name) // 2 - 1]}~{name[len(name) // 2 + 1 :]}"
    return name


def _width(columns: Sequence[Sequence[str]]) -> int:
    return sum(max(map(cell_len, column)) + 2 for column in columns) - 2


def grid(columns: Sequence[Sequence[str]]) -> list[str]:
    """Columns side by side, with a rule under their first cells."""
    widths = [max(map(cell_len, column)) for column in columns]
    rows = [list(row) for row in zip(*columns, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return ["  ".join(row).rstrip() for row in padded]
