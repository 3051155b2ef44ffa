"""Results as plain text for an 80-column terminal."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from tensorcase.cases.result import Result
from tensorcase.envs.recipes import FRAMEWORKS

WIDTH = 80
MESSAGE_LINES = 6
SHORT = {"reproduced": "REP", "changed": "CHG", "flaky": "FLK", "unsupported": "n/a", "not-run": "-", "broken": "BRK"}


def printable(text: str) -> str:
    """A framework's output must not move the cursor or retitle the window."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text.replace("\r\n", "\n")).encode(errors="replace").decode()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def excerpt(message: str, limit: int = MESSAGE_LINES) -> list[str]:
    """A message's first lines, indented. They are not wrapped, so that they can be searched for."""
    lines = [line.rstrip()[:600] for line in printable(message).splitlines() if line.strip()]
    return [f"    {line}" for line in (lines if len(lines) <= limit else [*lines[:limit], "[...]"])]


def headline(result: Result, *, news: bool = True) -> str:
    note = ""
    if news and result.news:
        note = f" ({result.news})" if result.kind == "script" else f" ({result.news}: expected {result.expected})"
    return printable(f"{result.env}  {result.case}: {result.verdict}{note}")


def describe(result: Result, *, news: bool = True) -> str:
    message = excerpt(result.message, 40 if result.verdict == "broken" else MESSAGE_LINES)
    if result.message == result.exception:  # all that a bare assert can tell is where it is
        message += excerpt("".join(re.findall(r'^  File ".*\n    .*', result.traceback, re.MULTILINE)[-1:]))
    return "\n".join([headline(result, news=news), *message])


def summary(results: Sequence[Result], envs: Sequence[str]) -> str:
    """Counts, what is red, and a case-by-release table for each framework, with columns in the order of `envs`."""
    lines = [line for result in results if result.red for line in textwrap.wrap(f"! {headline(result)}", WIDTH)]
    for framework in FRAMEWORKS:
        if own := [result for result in results if result.env.startswith(f"{framework}-")]:
            lines += _tables(framework, own, [env for env in envs if any(result.env == env for result in own)])
    counts = Counter(result.verdict for result in results)
    total = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()) or "no results"
    if red := sum(result.red for result in results):
        total += f"; {red} unexpected (!)"
    return "\n".join([*lines, "", *textwrap.wrap(total, WIDTH)])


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
