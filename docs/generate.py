"""Write docs/bugs.md and docs/bugs/ from the catalogue. A test fails while they are out of date."""

from pathlib import Path

from tensorcase.known_bugs import index, query, timeline
from tensorcase.known_bugs.bug import Bug, bare
from tensorcase.report.markdown import prose
from tensorcase.runtime.environments.recipes import FRAMEWORKS

DOCS = Path(__file__).parent
GROUPS = 8  # of each framework
OPENING = """# Bugs in the newest releases

The findings that [`tensorcase list`](catalogue.md) ranks first, for each framework on the CPU.
Each script fails under plain `python` on its release, after a passing control.
Under upstream, "none found" means that a model's search of a stored copy of the tracker found no report.
A blank means that nobody has searched.
`docs/generate.py` writes this page and its scripts.

```sh
tensorcase run docs/bugs --matrix latest     # run these
tensorcase list --env torch-latest           # all of them, with the cases
```
"""


def files() -> dict[str, str]:
    """By their paths under docs/."""
    bugs, page, scripts = index.load(), [OPENING], {}
    for framework in FRAMEWORKS:
        newest = query.select(bugs, query.Query(envs=[f"{framework}-latest"])).bugs
        live = [bug for bug in newest if bug.kind == "finding" and _is_still_on_the_cpu(bug)]
        groups = query.grouped(live)
        page += [
            f"## {framework}\n",
            f"{len(live)} findings in {len(groups)} groups.\n",
            "| id | release | what happens | alike | upstream |",
            "| --- | --- | --- | --- | --- |",
        ]
        for first, *rest in _one_for_each_operator(groups)[:GROUPS]:
            name = f"bugs/{framework}-{first.op}-{bare(first.id, framework)}.py"
            scripts[name] = first.script
            upstream = f"[report]({first.report})" if first.report else "none found" * bool(first.searched)
            cells = (
                f"[{first.id}]({name})",
                timeline.last_seen(first)[0],
                prose(first.summary),
                len(rest) or "",
                upstream,
            )
            page.append(f"| {' | '.join(map(str, cells))} |")
        page.append("")
    return {"bugs.md": "\n".join(page), **scripts}


def _is_still_on_the_cpu(bug: Bug) -> bool:
    return "cpu" in bug.affected_devices and not timeline.is_fixed({"cpu": bug.observed["cpu"]})


def _one_for_each_operator(groups: list[list[Bug]]) -> list[list[Bug]]:
    """Of those whose script shows the bug on every run."""
    chosen: dict[str, list[Bug]] = {}
    for group in groups:
        if "\n# observed." in (group[0].script or ""):
            chosen.setdefault(group[0].op, group)
    return list(chosen.values())


if __name__ == "__main__":
    fresh = files()
    for path in (DOCS / "bugs").glob("*.py"):
        path.unlink()
    for name, text in fresh.items():
        (DOCS / name).write_text(text, "utf-8")
