"""The page of `compare --save`: the differences, and a heat map of how far apart the sides were by layer and step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import jinja2

from tensorcase.files import write_whole
from tensorcase.report.documents import CompareResults, LevelEntry
from tensorcase.text import printable

GENERATOR = b'<meta name="generator" content="tensorcase compare">'
MOST_COLUMNS, MOST_ROWS = 64, 400
SHADES = ("identical", "under 1e-6", "under 1e-5", "under 1e-4", "under 1e-3", "under 1e-2", "under 1e-1", "more")
TITLES = {"forward": "Results", "backward": "Gradients", "step": "Updates"}


@dataclass(frozen=True)
class Plot:
    """One stage's heat map."""

    title: str
    steps: list[int]  # at which each column starts
    rows: list[tuple[str, list[float | None]]]  # a layer, and its largest difference in each column
    left_out: int  # layers, each with less than all of these


def plots(levels: Sequence[LevelEntry]) -> list[Plot]:
    steps = sorted({each.step for each in levels})
    width = math.ceil(len(steps) / MOST_COLUMNS) or 1
    columns = {step: number // width for number, step in enumerate(steps)}
    found = []
    for stage, title in TITLES.items():
        rows: dict[str, list[float | None]] = {}
        for each in (each for each in levels if each.stage == stage):
            cells = rows.setdefault(each.layer, [None] * len(steps[::width]))
            cells[columns[each.step]] = max(each.level, cells[columns[each.step]] or 0)
        worst = set(sorted(rows, key=lambda layer: -max(each or 0 for each in rows[layer]))[:MOST_ROWS])
        if rows:
            found.append(
                Plot(title, steps[::width], [row for row in rows.items() if row[0] in worst], len(rows) - len(worst))
            )
    return found


def shade(level: float) -> int:
    """Return a difference's position in SHADES."""
    return min(len(SHADES) - 1, max(1, math.floor(math.log10(min(level, 1))) + 8)) if level else 0


def write(folder: Path, results: CompareResults, levels: Sequence[LevelEntry], ending: str) -> Path:
    """Write the page, and return its path. It replaces only an earlier such page."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    page = templates.get_template("comparison.html").render(
        results=results,
        plots=plots(levels),
        ending=ending,
        shades=SHADES,
        shade=shade,
        name=lambda path: Path(path).name,
    )
    paths = (folder.absolute() / f"compare{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    path = next(each for each in paths if not each.exists() or (each.is_file() and GENERATOR in each.read_bytes()))
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(path, printable(page).encode())
    return path
