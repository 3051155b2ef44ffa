"""Read the results files of a report into records, or refuse one with an error that names the file and the key."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from tensorcase.errors import UsageError
from tensorcase.report.documents import SCHEMA, RunResults, SiteData, StoredHistory, SweepResults
from tensorcase.report.results_file import MAX_BYTES, SITE_DATA, is_site_data

Record = TypeVar("Record")


class ReadDocument(NamedTuple):
    """The results of one run or sweep."""

    content: RunResults | SweepResults
    text: str  # its JSON, for the site's own copy. Text takes far less memory than the objects that it holds
    digest: str  # the same for two that differ only in spacing, or in the order of their keys


class ResultsFile(NamedTuple):
    """A file that a report was given. It holds one document, or if it is a site's report.json, a night's."""

    path: Path
    documents: list[ReadDocument]
    site: SiteData | None = None  # the rest of that report.json


def read_all(paths: Iterable[Path], *, sites: bool = False, earlier: Collection[Path] = ()) -> list[ResultsFile]:
    """Read files and folders. A folder stands for the results files in it; with `sites`, for its site, if it has one.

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


def read(path: Path) -> ResultsFile:
    """Read one results file, or a site's report.json."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES // 1_000_000} MB, the limit for a results file")
        return parse(path, path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def parse(path: Path, data: bytes) -> ResultsFile:
    """Read the bytes of a file, which errors call `path`.

    The standard library decodes them, since msgspec's decoder refuses NaN, lone surrogates, a BOM and UTF-16.
    """
    try:
        raw = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is truncated, or is not JSON: {error}") from None
    del data  # a site's can be large
    if not isinstance(raw, dict) or "schema" not in raw:
        raise UsageError(f"{path} is not a tensorcase results file. Write one with --json.")
    if raw["schema"] != SCHEMA:
        raise UsageError(f"{path} has schema {raw['schema']!r}, but this release reads schema {SCHEMA}")
    try:
        if raw.get("command") != "report":
            return ResultsFile(path, [_document(raw)])
        history = _history(raw.pop("history", None))
        site = _convert(raw, SiteData)
        site.history = history
        del raw
        # Each is let go once it is read, so that a night is never in memory twice.
        return ResultsFile(path, [_document(site.documents.pop(0)) for _ in range(len(site.documents))], site)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {_key_first(error)}") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply to be a results file") from None


def _history(raw: object) -> StoredHistory | None:
    """Return a site's history, or None if it is damaged. The site's results can still be reported on."""
    try:
        return _convert(raw, StoredHistory)
    except msgspec.ValidationError:
        return None


def _document(raw: Any) -> ReadDocument:
    """Read a run's or a sweep's results. They are told apart by their keys, since `command` is not required."""
    if not (isinstance(raw, dict) and "environments" in raw and {"results", "findings"} & raw.keys()):
        raise msgspec.ValidationError("it is not the results of a run or a sweep")
    text = json.dumps(raw)
    digest = hashlib.sha256(json.dumps(raw, sort_keys=True).encode()).hexdigest()
    for key, entries in raw.items():
        if isinstance(entries, list):
            raw[key] = [_without_nulls(each, key) for each in entries]
    return ReadDocument(_convert(raw, RunResults) if "results" in raw else _convert(raw, SweepResults), text, digest)


def _without_nulls(entry: object, key: str) -> object:
    """Return an entry of the list under `key` without its nulls, which say no more than an absent key does."""
    if not isinstance(entry, dict):
        return entry
    known = {name: value for name, value in entry.items() if value is not None}
    if key == "results":
        known.setdefault("outcome", None)  # `Result` is public, and has no default for it
    return known


def _convert(raw: object, kind: type[Record]) -> Record:
    try:
        return msgspec.convert(raw, kind)
    except UnicodeEncodeError:  # msgspec takes a lone surrogate in a text, but not in a key or where no text belongs
        return msgspec.convert(json.loads(json.dumps(raw, ensure_ascii=False).encode(errors="replace")), kind)


def _key_first(error: msgspec.ValidationError) -> str:
    """Reword msgspec's message to begin with the key, as in "results[0].message: expected str, got int"."""
    problem, _, place = str(error).partition(" - at `$")
    place = place.removesuffix("`")
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return f"{place}.{missing[1]}: is missing".removeprefix(".")
    if not place:
        return problem
    return f"{place.removeprefix('.')}: {problem[0].lower()}{problem[1:].replace('`', '')}"
