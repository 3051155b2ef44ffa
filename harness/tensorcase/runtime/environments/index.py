"""The files of a distribution, from the same indexes and find-links that uv will install from."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import requests
from packaging.utils import canonicalize_name
from pypi_simple import NoSuchProjectError, ProjectPage, PyPISimple, UnparsableFilenameError, parse_filename

from tensorcase.errors import Broken
from tensorcase.runtime.environments import cache, web
from tensorcase.runtime.environments.tools import Tools, redact


@dataclass(frozen=True)
class File:
    """A wheel or a source archive, as an index lists it."""

    name: str
    version: str
    uploaded: datetime | None = None
    requires_python: str | None = None
    yanked: bool = False
    url: str | None = None


@dataclass(frozen=True)
class Sources:
    """Where files are looked for."""

    links: list[str]  # folders, and pages of links
    indexes: list[str]  # in the order in which they are tried


def files(distribution: str, own_index: str | None = None) -> list[File]:
    """Return a distribution's files from uv's indexes and find-links, or from only its project's own index."""
    sources = _uv_sources() if own_index is None else Sources(links=[], indexes=[own_index])
    found = []
    with _as_broken(distribution):
        for location in sources.links:
            found += _listing(location, distribution)
        # Like uv, stop at the first index that knows the name, unless told otherwise.
        for index in sources.indexes:
            listed = _project(index, distribution)
            found += listed
            if listed and not os.environ.get("UV_INDEX_STRATEGY", "").startswith("unsafe"):
                break
    return found


def linked(distribution: str, page: str) -> list[File]:
    """Return a distribution's files from one page of links."""
    with _as_broken(distribution):
        return _listing(page, distribution)


def size(url: str) -> int | None:
    """Return the size of a file whose index does not give it, or None if its server does not either."""
    try:
        if not url.startswith(("http:", "https:")):
            return _local(url).stat().st_size
        return int(web.fetch("HEAD", url).headers["Content-Length"])
    except (OSError, KeyError, ValueError):
        return None


@contextmanager
def _as_broken(distribution: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise Broken(f"cannot list the releases of {distribution}: {redact(str(error))}") from None


def _uv_sources() -> Sources:
    """Ask uv for its sources. It alone knows how its variables and configuration files combine."""
    with cache.scratch() as folder:
        (folder / "empty.txt").touch()
        lines = Tools(folder).uv("pip", "compile", folder / "empty.txt", "--emit-index-url", "--emit-find-links")
    settings: dict[str, list[str]] = {"--find-links": [], "--extra-index-url": [], "--index-url": []}
    for option, _, value in (line.partition(" ") for line in lines.splitlines()):
        if option in settings:
            settings[option].append(value)
    return Sources(settings["--find-links"], settings["--extra-index-url"] + settings["--index-url"])


def _project(index: str, distribution: str) -> list[File]:
    """Return the files that one index has of a distribution."""
    if not index.startswith(("http:", "https:")):
        page = _local(index) / distribution / "index.html"
        return _listing(str(page), distribution) if page.exists() else []

    def request(session: requests.Session) -> ProjectPage:
        return PyPISimple(index, session=session).get_project_page(distribution, timeout=web.TIMEOUT_SECONDS)

    try:
        return list(_page_files(web.ask(request)))
    except NoSuchProjectError:
        return []


def _listing(location: str, distribution: str) -> list[File]:
    """Return a distribution's files from a folder, or from a page of links."""
    if location.startswith(("http:", "https:")):
        response = web.fetch("GET", location)
        return list(_page_files(ProjectPage.from_html(distribution, response.content, response.url)))
    path = _local(location).absolute()
    if path.is_dir():
        versions = {each: _version(each.name, distribution) for each in path.iterdir()}
        return [File(each.name, version, url=each.as_uri()) for each, version in versions.items() if version]
    return list(_page_files(ProjectPage.from_html(distribution, path.read_bytes(), path.as_uri())))


def _page_files(page: ProjectPage) -> Iterator[File]:
    for package in page.packages:
        url, digest = package.url, package.digests.get("sha256")
        name = unquote(urlsplit(url).path.rpartition("/")[2])  # as uv, whatever the link's text is
        if version := _version(name, page.project):
            url += f"#sha256={digest}" if digest else ""
            yield File(name, version, package.upload_time, package.requires_python, package.is_yanked, url)


def _version(filename: str, distribution: str) -> str | None:
    """Return the version in a file's name, or None if it is no wheel or source archive of this distribution."""
    try:
        project, version, kind = parse_filename(filename)
    except UnparsableFilenameError:
        return None
    if kind in ("wheel", "sdist") and canonicalize_name(project) == canonicalize_name(distribution):
        return version
    return None


def _local(location: str) -> Path:
    return Path(url2pathname(urlsplit(location).path) if location.startswith("file:") else location)
