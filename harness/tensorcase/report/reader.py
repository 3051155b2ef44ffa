"""Read results files, or refuse them by name. Only the keys of the public surface are required."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases.result import VERDICTS
from tensorcase.report.results_file import MAX_BYTES, SCHEMA, is_site_data
from tensorcase.report.results_file import SITE_DATA as SITE_DATA

Document = dict[str, Any]


TEXT, MAYBE_TEXT = (str,), (str, type(None))
COUNTS = dict.fromkeys(["ran", "refused"], (int,))
# key: (the fields that each entry must have, those that it may have), with their types
ENTRIES: dict[str, tuple[Mapping[str, tuple[type, ...]], Mapping[str, tuple[type, ...]]]] = {
    "environments": (
        {"name": TEXT},
        {
            "packages": (dict, list),
            **dict.fromkeys(["shims", "unexplained", "unexamined"], (list,)),
            "unreplayed": (int,),
            **dict.fromkeys(["version", "python", "broken", "not_run", "notice", "gpu"], MAYBE_TEXT),
            "variables": (dict,),
        },
    ),
    "results": (
        dict.fromkeys(["case", "env", "device", "verdict"], TEXT),
        {
            **dict.fromkeys(["expected", "message", "version", "kind", "output", "traceback"], MAYBE_TEXT),
            "variables": (dict,),
        },
    ),
    "cases": ({"id": TEXT}, dict.fromkeys(["source", "summary", "report", "workaround", "file"], MAYBE_TEXT)),
    "findings": (
        dict.fromkeys(["op", "env", "property", "outcome"], TEXT),
        {**dict.fromkeys(["id", "message", "status", "source", "group", "workaround"], MAYBE_TEXT), "check": (dict,)},
    ),
    "coverage": (
        {"env": TEXT, "op": TEXT, **COUNTS, "dtypes": (dict,), "layouts": (dict,)},
        {"never_ran": (dict,), "modes": (dict,)},
    ),
}
ENTRIES["gone"] = ENTRIES["findings"]


def read_all(paths: Iterable[Path], *, sites: bool = False, earlier: Collection[Path] = ()) -> list[Document]:
    """A folder stands for the results files in it; with `sites`, for the site in it, if it holds one.

    `earlier` are sites' data of earlier nights. Inside a folder of results, those are not results.
    """
    files: list[Path] = []
    passed_over = {path.resolve() for path in earlier}
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        own = [path / SITE_DATA] if is_site_data(path / SITE_DATA) else []
        found = [] if sites and own else sorted(path.rglob("*.json"))
        files += [each for each in found if each.resolve() not in passed_over] or own
    return [read(path) for path in files]


def read(path: Path) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES // 1_000_000} MB, the limit for a results file")
        return parse(path, path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def parse(path: Path, data: bytes) -> Document:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is truncated, or is not JSON: {error}") from None
    if not isinstance(document, dict) or "schema" not in document:
        raise UsageError(f"{path} is not a tensorcase results file. Write one with --json.")
    if document["schema"] != SCHEMA:
        raise UsageError(f"{path} has schema {document['schema']!r}, but this release reads schema {SCHEMA}")
    lists: dict[str, Any] = {"documents": [document]}
    if document.get("command") == "report":
        lists = {"documents": document.get("documents"), "before": document.get("before", [])}
    for key, parts in lists.items():
        if not isinstance(parts, list):
            raise UsageError(f"{path}: {key}: should be a list")
        for part in parts:
            if problem := _problem(part):
                raise UsageError(f"{path}: {problem}")
    return {**document, "path": str(path)}


def _problem(document: Any) -> str | None:
    if not (isinstance(document, dict) and "environments" in document and {"results", "findings"} & document.keys()):
        return "it is not the results of a run or a sweep"
    for key in "device", "written":
        if not isinstance(document.get(key, ""), str):
            return f"{key}: should be a string"
    for key, (required, optional) in ENTRIES.items():
        entries = document.get(key, [])
        if not isinstance(entries, list):
            return f"{key}: should be a list"
        for number, entry in enumerate(entries):
            if not isinstance(entry, dict):
                return f"{key}[{number}]: should be an object"
            for name, types in (*required.items(), *((name, optional[name]) for name in optional if name in entry)):
                if not isinstance(entry.get(name), types):
                    return f"{key}[{number}].{name}: is missing, or is not a {types[0].__name__}"
            if key == "results" and entry["verdict"] not in VERDICTS:
                return f"results[{number}].verdict: {entry['verdict']!r} is not a verdict"
            if key == "coverage" and not all(map(_is_counts, [*entry["dtypes"].values(), *entry["layouts"].values()])):
                return f"coverage[{number}]: should hold counts for each dtype and layout"
            if key == "coverage" and not all(map(_is_counts, entry.get("modes", {}).values())):
                return f"coverage[{number}].modes: should hold counts for each mode"
    return None


def _is_counts(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(count, int) for count in value.values())
