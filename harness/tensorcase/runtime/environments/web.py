"""Requests to an index, made as uv makes them: again after a passing fault, and through the same proxy."""

import os
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import requests

TIMEOUT_SECONDS = (10, 30)  # to connect, and between bytes
RETRIES = 3
FIRST_PAUSE_SECONDS = 0.25
PASSING = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError, requests.HTTPError)

Answer = TypeVar("Answer")


def ask(request: Callable[[requests.Session], Answer]) -> Answer:
    """Make a request, and again after a passing fault. Raises OSError, as requests' own errors are.

    urllib3's retries would not cover a page that breaks off.
    """
    if os.environ.get("UV_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise OSError("UV_OFFLINE is set")
    with requests.Session() as session:
        for attempt in range(RETRIES):
            try:
                return request(session)
            except PASSING as error:
                status = error.response.status_code if isinstance(error, requests.HTTPError) else 500
                if status < 500 and status not in (408, 429):
                    raise
            time.sleep(FIRST_PAUSE_SECONDS * 3**attempt)
        return request(session)


def fetch(method: str, url: str, headers: Mapping[str, str] | None = None) -> requests.Response:
    def request(session: requests.Session) -> requests.Response:
        response = session.request(method, url, headers=headers, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        return response

    return ask(request)
