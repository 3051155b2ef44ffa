"""A disk that really fills, and a user who is not root."""

import codecs

import pytest

from documents import run_document, save
from faults import NOT_ROOT, small_disk
from helpers import CHECKOUT, COMMAND, TORCH, call, case_text, with_json, write_case
from mirror import only_index
from tensorcase.known_bugs.cases import reader

pytestmark = pytest.mark.extended


def fill(inside, disk):
    assert "No space left" in call(*inside, "dd", "if=/dev/zero", f"of={disk}/filler", "bs=1M", LC_ALL="C").err


def test_a_full_disk_is_broken_and_never_a_scripts_failure(tmp_path, launcher):
    disk, script = tmp_path / "disk", tmp_path / "writes.py"
    with small_disk(disk, "size=20m") as inside:

        def attempt(megabytes):
            script.write_text(f"import torch\ntorch.save(torch.zeros({megabytes * 250_000}), 'tensor')")
            done = with_json(*inside, *COMMAND, "run", script, "--python", launcher(), TENSORCASE_HOME=str(disk))
            return done.status, done.result["verdict"], "is full" in done.result["message"]

        assert attempt(30) == (3, "broken", True)
        assert attempt(1) == (0, "ok", False)
        fill(inside, disk)
        assert attempt(1) == (3, "broken", True)
        call(*inside, "rm", disk / "filler")
        assert attempt(1) == (0, "ok", False)


def test_a_disk_that_fills_during_a_build_is_left_empty(tmp_path, mirror):
    disk = tmp_path / "disk"
    settings = {**only_index(mirror.url), "TENSORCASE_HOME": str(disk)}
    with small_disk(disk, "size=4g,nr_inodes=5000") as inside:  # room enough to start, by the bytes
        command = [*inside, *COMMAND, "run", "paddleseg-3471", "--env", "paddle-2.6.2"]
        done = with_json(*command, **settings)
        assert (done.status, "No space left" in done.result["message"]) == (3, True), done.out
        assert call(*inside, "ls", disk / "envs").out == ""
        assert call(*inside, "mount", "-o", "remount,nr_inodes=1m", "--options-mode=ignore", disk).status == 0
        assert with_json(*command, **settings).result["verdict"] == "reproduced"


def test_a_full_disk_spoils_no_case_or_site_and_keeps_no_stale_results(tmp_path):
    disk, results = tmp_path / "disk", save(tmp_path / "results", run_document({"a": "ok"}))
    with small_disk(disk, "size=16m") as inside:

        def contents():
            return call(*inside, "find", disk, "-type", "f", "-not", "-name", "*.json", "-exec", "cksum", "{}", "+").out

        call(*inside, "cp", write_case(tmp_path), disk)
        report = [*inside, *COMMAND, "report", results, "--out", disk / "site"]
        assert call(*report).status == 0
        call(*inside, "cp", CHECKOUT / "tests/released/results/run.json", disk / "0.json")
        fill(inside, disk)
        before = contents()
        run = [*inside, *COMMAND, "run", disk / "case.py", "--env", TORCH]
        for command in report, [*run, "--record"], [*run, "--json", disk / "0.json"]:
            done = call(*command)
            assert (done.status, "No space left" in done.out + done.err) == (2, True), done.out + done.err
            assert "Traceback" not in done.err
        assert contents() == before
        assert "reproduced" not in call(*inside, "cat", disk / "0.json").out


def test_a_user_records_a_case_saved_on_windows_under_a_chinese_name(tmp_path, launcher):
    folder = tmp_path / "我的 cases"
    folder.mkdir()
    path = folder / "半精度 bug.py"
    # It also leaves a folder that its owner cannot enter, which must not stay in the cache.
    text = case_text(top="import os", control="assert os.geteuid()\nos.makedirs('a/b')\nos.chmod('a', 0)")
    path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    command = [*NOT_ROOT, *COMMAND, "run", folder, "--python", launcher(), "--record"]
    home = {"TENSORCASE_HOME": str(tmp_path / "缓存 folder")}
    assert with_json(*command, **home).verdicts == {"半精度 bug": "reproduced"}
    assert reader.read(path).expected("1.2.0", "cpu") == "reproduced"
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    assert list((tmp_path / "缓存 folder/tmp").iterdir()) == []

    folder.chmod(0o555)
    for refused in call(*command, **home), call(*command[:-1], TENSORCASE_HOME=str(folder)):
        assert (refused.status, "permission denied" in refused.err.lower()) == (2, True), refused.err
