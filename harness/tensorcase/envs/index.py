"""The files of a distribution, from the same indexes and find-links that uv will install from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
from packaging.utils import canonicalize_name
from pypi_simple import NoSuchProjectError, ProjectPage, PyPISimple, UnparsableFilenameError, parse_filename

from tensorcase.envs import cache
from tensorcase.envs.tools import Tools, redact
from tensorcase.errors import Broken

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class File:
    name: str
    version: str
    uploaded: datetime | None = None
    requires_python: str | None = None
    yanked: bool = False


def files(distribution: str, own_index: str | None = None) -> list[File]:
    settings = (
        _uv_settings()
        if own_index is None
        else {"--find-links": [], "--extra-index-url": [], "--index-url": [own_index]}
    )
    found = []
    try:
        for location in settings["--find-links"]:
            found += _listing(location, distribution)
        # Like uv, stop at the first index that knows the name, unless told otherwise.
        for index in settings["--extra-index-url"] + settings["--index-url"]:
            listed = _project(index, distribution)
            found += listed
            if listed and not os.environ.get("UV_INDEX_STRATEGY", "").startswith("unsafe"):
                break
    except (OSError, ValueError) as error:  # requests' errors are OSErrors
        raise Broken(f"cannot list the releases of {distribution}: {redact(str(error))}") from None
    return found


def _uv_settings() -> dict[str, list[str]]:
    """Ask uv, which alone knows how its variables and configuration files combine."""
    with cache.scratch() as folder:
        (folder / "empty.txt").touch()
        lines = Tools(folder).uv("pip", "compile", folder / "empty.txt", "--emit-index-url", "--emit-find-links")
    settings: dict[str, list[str]] = {"--find-links": [], "--extra-index-url": [], "--index-url": []}
    for option, _, value in (line.partition(" ") for line in lines.splitlines()):
        if option in settings:
            settings[option].append(value)
    return settings


def _project(index: str, distribution: str) -> list[File]:
    if not index.startswith(("http:", "https:")):
        page = _local(index) / distribution / "index.html"
        return _listing(str(page), distribution) if page.exists() else []
    _refuse_offline()
    try:
        with PyPISimple(index) as client:
            return list(_page_files(client.get_project_page(distribution, timeout=TIMEOUT_SECONDS)))
    except NoSuchProjectError:
        return []


def _listing(location: str, distribution: str) -> list[File]:
    """A folder of files, or a page of links to them."""
    if location.startswith(("http:", "https:")):
        _refuse_offline()
        response = requests.get(location, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        return list(_page_files(ProjectPage.from_html(distribution, response.content)))
    path = _local(location)
    if path.is_dir():
        return [File(name, version) for name in os.listdir(path) if (version := _version(name, distribution))]
    return list(_page_files(ProjectPage.from_html(distribution, path.read_bytes())))


def _page_files(page: ProjectPage) -> Iterator[File]:
    for package in page.packages:
        if version := _version(package.filename, page.project):
            yield File(package.filename, version, package.upload_time, package.requires_python, package.is_yanked)


def _version(filename: str, distribution: str) -> str | None:
    try:
        project, version, kind = parse_filename(filename)
    except UnparsableFilenameError:
        return None
    return (
        version
        if kind in ("wheel", "sdist") and canonicalize_name(project) == canonicalize_name(distribution)
        else None
    )


def _local(location: str) -> Path:
    return Path(url2pathname(urlsplit(location).path) if location.startswith("file:") else location)


def _refuse_offline() -> None:
    if os.environ.get("UV_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise OSError("UV_OFFLINE is set")
