"""An issue is fetched from a stand-in for GitHub's REST API, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tensorcase.commands.add import github, source
from tensorcase.errors import Broken, UsageError

ADDRESS = "https://github.com/someone/project/issues/12"
ISSUE = "/repos/someone/project/issues/12"
CODE = "```\nimport torch\ntorch.ones(1)\n```"


def issue(body, comments=0, address=ADDRESS):
    return 200, {}, {"title": "It fails", "body": body, "comments": comments, "html_url": address, "state": "open"}


@pytest.fixture
def api(monkeypatch):
    """A server whose `replies` are, by path, a list of (status, headers, body). The last of each is repeated."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers.get("Authorization")))
            replies = server.replies.get(self.path, [(404, {}, {"message": "Not Found"})])
            status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.replies, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv(github.API_VARIABLE, server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in (*github.TOKEN_VARIABLES, "UV_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_an_issue_gives_its_code_its_link_and_its_cases_name(api, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "dummy")
    api.replies[ISSUE] = [issue(CODE)]
    found = source.read(f"{ADDRESS}#issuecomment-1")
    assert (found.blocks, found.link, found.stem) == (["import torch\ntorch.ones(1)\n"], ADDRESS, "project-12")
    assert api.asked == [(ISSUE, "Bearer dummy")]


def test_code_that_is_only_on_a_later_page_of_comments_is_found(api):
    later = "/repositories/7/issues/12/comments?per_page=100&page=2"
    pages = {"Link": f'<{api.url}{later}>; rel="next", <{api.url}{later}>; rel="last"'}
    api.replies[ISSUE] = [issue(None, comments=101)]
    api.replies[f"{ISSUE}/comments?per_page=100"] = [(200, pages, [{"body": "Me too."}] * 100)]
    api.replies[later] = [(200, {}, [{"body": CODE}])]
    assert source.read(ADDRESS).blocks == ["import torch\ntorch.ones(1)\n"]


def test_an_issue_that_has_moved_has_its_new_link(api):
    moved = "https://github.com/someone/other/issues/3"
    api.replies[ISSUE] = [(301, {"Location": f"{api.url}/repositories/9/issues/3"}, {"message": "Moved Permanently"})]
    api.replies["/repositories/9/issues/3"] = [issue(CODE, address=moved)]
    assert source.read(ADDRESS).link == moved


@pytest.mark.parametrize("status", [403, 429])
def test_a_short_wait_for_the_rate_limit_is_made(api, status):
    api.replies[ISSUE] = [(status, {"Retry-After": "0"}, {"message": "secondary rate limit"}), issue(CODE)]
    assert (source.read(ADDRESS).link, len(api.asked)) == (ADDRESS, 2)


def test_a_long_wait_for_the_rate_limit_is_told_and_not_made(api):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1800)}
    api.replies[ISSUE] = [(403, headers, {"message": "API rate limit exceeded"})]
    with pytest.raises(Broken, match=r"another 30 minutes\. Set GH_TOKEN"):
        source.read(ADDRESS)
    assert len(api.asked) == 1


@pytest.mark.parametrize(
    ("status", "error", "words"),
    [(404, UsageError, "no issue"), (410, UsageError, "no issue"), (401, UsageError, "token"), (503, Broken, "503")],
)
def test_a_refusal_is_named(api, status, error, words):
    api.replies[ISSUE] = [(status, {}, {"message": "no"})]
    with pytest.raises(error, match=words):
        source.read(ADDRESS)


def test_another_address_is_not_fetched(api):
    with pytest.raises(UsageError, match="not a GitHub issue"):
        source.read(f"{api.url}/notes.txt")
    assert api.asked == []
