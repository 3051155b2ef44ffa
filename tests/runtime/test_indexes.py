"""The projects' own sites, and indexes that give no sizes, fail for a moment or lie behind a proxy."""

import json
import select
import socket
import socketserver
import struct
import threading

import pytest

from documents import run_document, save
from helpers import COMMAND, NEWEST, run, tensorcase, with_json
from indexes import wheel
from mirror import Handler, only_index, serving
from tensorcase.runtime.environments import releases

CASE = "k2-969-arc-post"


@pytest.mark.extended
def test_k2_latest_is_the_newest_on_its_own_page_with_the_torch_that_it_pins(tmp_path, sites, launcher):
    k2 = launcher("k2-1.23.4")
    sites.publish("torch/cpu", "torch", "1.13.1+cpu", k2)
    sites.publish_k2("1.24.4.dev20260301+cpu.torch1.13.1", k2, platform="win_amd64")
    for version in "1.23.4.dev20230223+cpu.torch1.13.1", "1.24.3.dev20250101+cpu.torch1.13.1":
        sites.publish_k2(version, k2, platform="linux_x86_64")
    for torch in "1.9.0", "1.13.1", "1.12.1":
        sites.publish_k2(f"1.24.4.dev20260201+cpu.torch{torch}", k2)
    settings = {**sites.variables, "UV_TORCH_BACKEND": "cpu", "TENSORCASE_HOME": str(tmp_path / "cache")}

    done = run(CASE, "--env", "k2-latest", "--env", "k2-1.24.4", "--with", "six", **settings)
    assert (done.status, [each["verdict"] for each in done.results]) == (0, ["ok", "ok"]), done.out + done.err
    assert {each["version"] for each in done.results} == {"1.24.4.dev20260201+cpu.torch1.13.1"}
    packages = done.document["environments"][0]["packages"]
    assert (packages["torch"], packages["numpy"][0]) == ("1.13.1+cpu", "1")

    (tmp_path / "mine.py").write_text(
        "import importlib.metadata, k2\nassert importlib.metadata.version('k2').startswith('1.24.3')"
    )
    found = with_json(*COMMAND, "bisect", tmp_path / "mine.py", "--from", "1.24.3", **settings)
    assert [(each["before"], each["after"]) for each in found.document["changes"]] == [
        ("1.24.3.dev20250101", "1.24.4.dev20260201")
    ], found.err

    (sites.folder / "k2/cpu.html").unlink()
    cut_off = run(CASE, "--env", "k2-latest", "--env", "k2-1.24.4", **settings)
    assert [each["version"][:18] for each in cut_off.results] == ["1.24.4.dev20260201"] * 2, cut_off.out
    assert "own wheel pages cannot be reached; using 1.24.4.dev20260201, the last one seen" in cut_off.err


def test_without_its_pages_k2_latest_falls_back_and_the_report_says_so(tmp_path, sites):
    (tmp_path / "cache/envs").mkdir(parents=True)
    settings = {**sites.variables, "TENSORCASE_HOME": str(tmp_path / "cache")}
    done = run("k2-969", "--env", "k2-latest", "--device", "cuda", CUDA_VISIBLE_DEVICES="", **settings)
    assert "using 1.23.4, the package index's newest" in done.err
    assert done.results[0]["version"] == "1.23.4"
    tensorcase("report", save(tmp_path / "results", done.document), "--out", tmp_path / "site")
    assert "## Perhaps not the newest release\n\n- k2-latest" in (tmp_path / "site/summary.md").read_text()
    later = run(CASE, "--env", "k2-1.24.4", **settings)
    assert (later.status, "404" in later.result["message"]) == (3, True)


@pytest.mark.extended
@pytest.mark.parametrize("tells_length", [True, False])
def test_a_cpu_wheel_on_an_index_without_sizes_fits_a_small_cache(tmp_path, launcher, monkeypatch, tells_length):
    version = f"{releases.latest('torch').version}+cpu"
    wheel(tmp_path / "simple/torch", "torch", version, launcher(NEWEST["torch"]))
    if not tells_length:
        monkeypatch.setattr(Handler, "do_HEAD", lambda handler: handler.send_error(405))
    with serving(tmp_path) as server:
        settings = {"UV_INDEX": server.url, "TENSORCASE_MAX_GB": "1", "TENSORCASE_HOME": str(tmp_path / "cache")}
        done = run("collagen-68", "--env", "torch-latest", "-v", **settings)
    assert done.status == 0, done.out + done.err
    assert ("needs about 1.5 GB" in done.err) == (not tells_length)


@pytest.mark.extended
def test_a_nightly_is_named_by_its_wheel_whatever_it_imports_as(tmp_path, sites, launcher):
    paddle = launcher(NEWEST["paddle"])
    for version in "0.0.0.dev20240330", "9.1.0.post20250424+267502364e4", "9.1.0.dev20250501":
        sites.publish("paddle/nightly/cpu", "paddlepaddle", version, paddle)
    done = run("paddleseg-3471", "--env", "paddle-nightly", **sites.variables, TENSORCASE_HOME=str(tmp_path / "cache"))
    assert (done.status, done.result["version"]) == (0, "9.1.0.dev20250501"), done.out
    assert done.result["expected"] is not None
    assert "the newest nightly build is from 2025-05-01" in done.err


@pytest.mark.extended
def test_a_release_that_imports_as_another_is_still_broken(tmp_path, sites, launcher):
    sites.publish("torch/cpu", "torch", "2.8.0+cpu", launcher(NEWEST["torch"]))
    settings = {**sites.variables, "UV_TORCH_BACKEND": "cpu", "TENSORCASE_HOME": str(tmp_path / "cache")}
    done = run("pytorch-37098", "--env", "torch-2.8.0", **settings)
    assert (done.status, "but should hold 2.8.0" in done.result["message"]) == (3, True), done.out


@pytest.mark.parametrize(("built", "status"), [("20261219", 0), ("20261218", 1)])
def test_a_nightly_build_is_flagged_after_a_week(tmp_path, built, status):
    night = run_document({"a": "ok"}, "torch-nightly", f"3.0.0.dev{built}+cpu", written="2026-12-26T03:00:00+00:00")
    done = tensorcase("report", save(tmp_path / "results", night), "--out", tmp_path / "site")
    assert (done.status, "1 stale nightly build" in done.out) == (status, bool(status))
    assert f"built 2026-12-{built[-2:]}" in (tmp_path / "site/index.html").read_text()


@pytest.fixture
def small_index(tmp_path):
    (tmp_path / "simple/torch").mkdir(parents=True)
    (tmp_path / "simple/torch/torch-2.9.0-py3-none-any.whl").touch()
    with serving(tmp_path) as server:
        yield server


def nearest(tmp_path, url, **variables):
    settings = {**only_index(url), "TENSORCASE_HOME": str(tmp_path / "cache"), **variables}
    done = tensorcase("env", "build", "torch-2.9.1", **settings)
    return done.out + done.err


@pytest.mark.parametrize("fault", ["503", "429", "dropped", "cut short"])
def test_a_listing_is_tried_again_after_a_passing_fault(tmp_path, small_index, monkeypatch, fault):
    faults, answer = [fault] * 2, Handler.do_GET

    def do_get(handler):
        if not faults:
            return answer(handler)
        if faults.pop().isdigit():
            return handler.send_error(int(fault))
        return handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n<a" if fault == "cut short" else b"")

    monkeypatch.setattr(Handler, "do_GET", do_get)
    assert "The nearest are torch-2.9.0." in nearest(tmp_path, small_index.url)


def test_a_refusal_is_not_tried_again(tmp_path, small_index, monkeypatch):
    asked = []
    monkeypatch.setattr(Handler, "do_GET", lambda handler: asked.append(handler.path) or handler.send_error(401))
    assert "cannot list the releases of torch: 401" in nearest(tmp_path, small_index.url)
    assert asked == ["/simple/torch/"]


def test_a_listing_goes_through_a_socks_proxy(tmp_path, small_index):
    names = []

    class Socks(socketserver.StreamRequestHandler):
        """Takes every name to the test's own index."""

        rbufsize = 0

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            names.append(self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode())
            self.wfile.write(b"\5\0\0\1" + struct.pack("!IH", 0, 0))
            with socket.create_connection(small_index.server_address) as index:
                ends = {self.connection: index, index: self.connection}
                while data := (ready := select.select(ends, [], [])[0][0]).recv(65536):
                    ends[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        others = dict.fromkeys(["http_proxy", "HTTP_PROXY", "all_proxy", "no_proxy", "NO_PROXY"], "")
        address = f"socks5h://127.0.0.1:{proxy.server_address[1]}"
        try:
            told = nearest(tmp_path, "http://index.test/simple", **{**others, "all_proxy": address}, ALL_PROXY=address)
        finally:
            proxy.shutdown()
    assert ("The nearest are torch-2.9.0." in told, set(names)) == (True, {"index.test"}), told


def test_the_report_waits_for_a_gpu_job_that_is_running(tmp_path, monkeypatch):
    from tensorcase.cli import gpu_jobs

    statuses = ["completed", "in_progress", "in_progress"]

    def do_get(handler):
        last = handler.path.endswith("page=2")
        job = {"name": "k2-latest on CUDA", "status": statuses.pop()} if last else {"name": "Merge", "status": "queued"}
        handler.send_response(200)
        handler.send_header("Link", "" if last else f'<{url}/jobs?page=2>; rel="next"')
        handler.end_headers()
        handler.wfile.write(json.dumps({"jobs": [job]}).encode())

    monkeypatch.setattr(Handler, "do_GET", do_get)
    monkeypatch.setattr(gpu_jobs, "POLL_SECONDS", 0)
    with serving(tmp_path) as server:
        url = server.url.removesuffix("/simple")
        for name in "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GH_TOKEN":
            monkeypatch.setenv(name, url if name.endswith("URL") else "1")
        gpu_jobs.wait()
    assert statuses == []
