"""An issue on GitHub, fetched through its REST API."""

import os
import re
import time
from typing import NamedTuple

import msgspec
import requests
from msgspec import Struct

from tensorcase.errors import Broken, UsageError
from tensorcase.known_bugs.posted import link
from tensorcase.runtime.environments import web

API = "https://api.github.com"
API_VARIABLE, TOKEN_VARIABLES = "TENSORCASE_GITHUB_API", ("GH_TOKEN", "GITHUB_TOKEN")
ADDRESS = re.compile(rf"{link.ADDRESS}/?(?:[?#].*)?")
MOST_PAGES = 5  # of 100 comments each
LONGEST_WAIT = 60  # seconds, for the rate limit


class Post(Struct):
    """What is read of an issue or a comment."""

    body: str | None = None
    title: str = ""
    html_url: str = ""
    comments: int = 0


class Issue(NamedTuple):
    link: str  # where it is now, if it has been moved
    text: str  # its title and its opening post
    comments: list[str]


def fetch(address: str) -> Issue:
    """Return the issue at an address. Raises UsageError if there is none, and Broken if GitHub does not answer."""
    found = ADDRESS.fullmatch(address)
    if not found:
        raise UsageError(f"{address} is not a GitHub issue. Save any other report as a file, and name that.")
    api = os.environ.get(API_VARIABLE, API).rstrip("/")
    url = f"{api}/repos/{found[1]}/{found[2]}/issues/{found[3]}"
    try:
        post = msgspec.json.decode(_get(url, address).content, type=Post)
        comments = _comments(f"{url}/comments?per_page=100", api, address) if post.comments else []
    except msgspec.DecodeError as error:
        raise Broken(f"GitHub's reply for {address} cannot be read: {error}") from None
    moved = ADDRESS.fullmatch(post.html_url)
    own = re.match(link.ADDRESS, post.html_url if moved else address)
    assert own is not None
    return Issue(own[0], f"# {post.title}\n\n{post.body or ''}", comments)


def _comments(url: str, api: str, address: str) -> list[str]:
    found = []
    for _ in range(MOST_PAGES):
        response = _get(url, address)
        found += [each.body or "" for each in msgspec.json.decode(response.content, type=list[Post])]
        url = response.links.get("next", {}).get("url", "")
        if not url.startswith(f"{api}/"):  # the token goes nowhere else
            break
    return found


def _get(url: str, address: str) -> requests.Response:
    """Make one request, and again after a short wait if the rate limit asks for that."""
    response = _request(url)
    if (wait := _wait(response)) is not None and wait <= LONGEST_WAIT:
        time.sleep(wait)
        response = _request(url)
    if (wait := _wait(response)) is not None:
        advice = "Try again then." if _token() else f"Set {TOKEN_VARIABLES[0]} for a higher one."
        raise Broken(f"GitHub's rate limit is used up for another {wait / 60:.0f} minutes. {advice}")
    if response.status_code in (404, 410):
        raise UsageError(f"GitHub has no issue at {address}. For a private one, set {TOKEN_VARIABLES[0]}.")
    if response.status_code == 401:
        raise UsageError(f"GitHub refuses the token in {' or '.join(TOKEN_VARIABLES)}. Renew it, or unset it.")
    if not response.ok:
        raise Broken(f"GitHub answers {response.status_code} {response.reason} for {address}")
    return response


def _request(url: str) -> requests.Response:
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    if token := _token():
        headers["Authorization"] = f"Bearer {token}"
    try:
        return web.ask(lambda session: session.get(url, headers=headers, timeout=web.TIMEOUT_SECONDS))
    except OSError as error:
        raise Broken(f"GitHub cannot be reached ({type(error).__name__}). Save the issue's text as a file.") from None


def _token() -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in TOKEN_VARIABLES)), "")


def _wait(response: requests.Response) -> float | None:
    """Return the seconds that a reply asks us to wait, or None if it is not about the rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if "Retry-After" in headers:
        return float(headers["Retry-After"])
    if headers.get("X-RateLimit-Remaining") == "0":
        return max(0.0, float(headers.get("X-RateLimit-Reset", 0)) - time.time())
    return LONGEST_WAIT if response.status_code == 429 else None
