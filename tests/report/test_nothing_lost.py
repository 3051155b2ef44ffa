"""Wherever we replace or remove, it is only what we wrote; and a site keeps its history."""

import json
import os
import shutil

import pytest

from documents import run_document, save, sweep_document
from faults import read
from helpers import BUGGY, CHECKOUT, COMMAND, MINE, SMALL_TORCH, at_most, call, sweep, tensorcase, write_case
from tensorcase.known_bugs.cases import corpus

RELEASED = CHECKOUT / "tests/released"


def night(folder, day, verdicts, *more):
    return save(folder / f"night-{day}", run_document(verdicts, written=f"2027-01-{day:02}T03:00:00+00:00"), *more)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("the user's own")
    return {folder / name: b"the user's own" for name in names}


def nights_of(site):
    return [point[0][:10] for point in read(site / "report.json")["history"]["nights"]]


def test_results_called_report_json_do_not_make_a_folder_a_site(tmp_path):
    plant(tmp_path, "cases/mine.py")
    (tmp_path / "report.json").write_text(json.dumps(run_document({"a": "ok"})))
    before = contents(tmp_path)
    assert tensorcase("report", "report.json", "--out", ".", cwd=tmp_path).status == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("site", "status"), [("site", 0), ("f9cb458/site", 1)])  # its last night has a fix
def test_a_sites_data_among_the_users_files_claims_none_of_them(tmp_path, site, status):
    mine = plant(tmp_path, "cases/mine.py", "cases/notes.html", "static/logo.css", "sweeps/found.py")
    shutil.copy(RELEASED / site / "report.json", tmp_path)
    assert tensorcase("report", "report.json", "--out", ".", cwd=tmp_path).status == status
    assert contents(tmp_path).items() >= mine.items()


@pytest.mark.parametrize("name", ["index.html", "summary.md", "cases/a.html", "static/site.css"])
def test_a_users_file_in_the_way_of_a_page_is_named_and_kept(tmp_path, name):
    plant(tmp_path, name)
    shutil.copy(RELEASED / "site/report.json", tmp_path)
    before = contents(tmp_path)
    done = tensorcase("report", "report.json", "--out", ".", cwd=tmp_path)
    assert (done.status, name in done.err, contents(tmp_path)) == (2, True, before)


def test_the_first_releases_site_is_carried_on_and_only_its_own_stale_pages_go(tmp_path):
    site = shutil.copytree(RELEASED / "site", tmp_path / "site")
    mine = plant(site, "CNAME", "cases/mine.py")
    shutil.copy(site / "cases/old.html", site / "cases/kept.html")
    done = tensorcase("report", night(tmp_path, 1, {"a": "reproduced", "b": "ok"}), "--out", site)
    assert (done.status, done.out.splitlines()[0]) == (1, "1 regression")
    assert nights_of(site) == ["2026-12-01", "2026-12-02", "2027-01-01"]
    assert tensorcase("report", night(tmp_path, 2, {"a": "reproduced"}), "--out", site).status == 0
    pages = {path.name for path in site.glob("[cs]*s/*")} - {f"{path.stem}.html" for path in corpus.paths()}
    assert sorted(pages) == ["a.html", "kept.html", "mine.py"]
    assert contents(site).items() >= mine.items()


def test_a_night_given_again_counts_once_and_says_the_same(tmp_path):
    site = tmp_path / "site"
    first = night(tmp_path, 1, {"a": "ok"}, sweep_document([], gone=[]))
    second = night(tmp_path, 2, {"a": "reproduced"}, sweep_document(["add"], status="new", gone=[]))
    tensorcase("report", first, "--out", site)
    once = tensorcase("report", second, "--out", site)
    assert once.out.startswith("1 regression, 1 new finding\n")
    before = contents(site)
    for arguments in [second], [second, second / "0.json"], [second, "--previous", site], [first], [site]:
        again = tensorcase("report", *arguments, "--out", site)
        assert (again.status, again.out.endswith(once.out), contents(site)) == (1, True, before), arguments


def test_a_shard_that_comes_late_joins_its_night(tmp_path):
    results = night(tmp_path, 1, {"a": "ok"})
    tensorcase("report", results, "--out", tmp_path / "site")
    late = run_document({"a": "ok"}, device="cuda", written="2027-01-01T09:00:00+00:00")
    (results / "late.json").write_text(json.dumps(late))
    tensorcase("report", results, "--out", tmp_path / "site")
    assert [point[1] for point in read(tmp_path / "site/report.json")["history"]["nights"]] == [{"ok": 2}]
    (results / "next.json").write_text(json.dumps({**late, "written": "2027-01-02T09:00:00+00:00"}))
    tensorcase("report", results, "--out", tmp_path / "site")
    assert nights_of(tmp_path / "site") == ["2027-01-01", "2027-01-02"]


def test_previous_chooses_the_comparison_and_the_site_keeps_its_history(tmp_path):
    site = shutil.copytree(RELEASED / "site", tmp_path / "site")
    tonight, previous = night(tmp_path, 2, {"a": "ok"}), night(tmp_path, 1, {"a": "reproduced"})
    assert tensorcase("report", tonight, "--previous", previous, "--out", site).out.startswith("1 upstream fix")
    assert nights_of(site) == ["2026-12-01", "2026-12-02", "2027-01-01", "2027-01-02"]


def test_a_report_json_in_a_folder_is_read_unless_it_is_the_sites_own(tmp_path):
    results = night(tmp_path, 1, {"a": "ok"})
    (results / "gpu").mkdir()
    (results / "gpu/report.json").write_text(json.dumps(run_document({"a": "broken"}, device="cuda")))
    assert tensorcase("report", results, "--out", results / "site").status == 3
    shutil.rmtree(results / "gpu")
    assert tensorcase("report", results, "--out", results / "site").status == 0


def test_the_first_releases_known_findings_are_still_known(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    shutil.copy(RELEASED / "mine.findings.jsonl", tmp_path)
    done = sweep("--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", *at_most(40))
    assert (done.status, [each["status"] for each in done.document["findings"]]) == (0, ["known"])


@pytest.mark.parametrize(
    "name", ["site/report.json", "f9cb458/site/report.json", "mine.findings.jsonl", "README.md", "config.json"]
)
def test_json_does_not_overwrite_what_is_not_results(tmp_path, name):
    copy = shutil.copytree(RELEASED, tmp_path / "copy")
    (copy / "config.json").write_text('{"rate": 0.1}')
    before = contents(copy)
    assert tensorcase("run", write_case(tmp_path), "--env", SMALL_TORCH, "--json", copy / name).status == 2
    assert contents(copy) == before


FOREIGN = [
    '{"schema": {"fields": []}, "data": [{"loss": 0.1}]}',
    '{"complete": true, "epochs": 90}',
    '{"schema": 1, "command": "train", "written": "today", "complete": true}',
    '{"schema": 1, "command": "run", "loss": 0.1}',
    "{}",
    "7",
]


@pytest.mark.parametrize("text", FOREIGN)
def test_json_does_not_overwrite_a_file_that_only_looks_like_results(tmp_path, text):
    (tmp_path / "results.json").write_text(text)
    done = tensorcase("list", "--op", "abs", "--json", tmp_path / "results.json")
    assert (done.status, (tmp_path / "results.json").read_text()) == (2, text)


def test_json_to_standard_output_keeps_the_log_that_it_leads_to(tmp_path):
    plant(tmp_path, "log", "report.txt")
    call("sh", "-c", '"$@" >> log', "sh", *COMMAND, "triage", "report.txt", "--json", "/dev/stdout", cwd=tmp_path)
    assert (tmp_path / "log").read_text().startswith('the user\'s own{\n "schema": 1')


def test_a_cache_in_someone_elses_folder_leaves_their_files_alone(tmp_path, monkeypatch):
    from tensorcase.runtime.environments import cache

    mine = plant(
        tmp_path, "envs/base/bin/python", f"envs/{SMALL_TORCH}/bin/python", "tmp/poetry.lock", "tmp/poetry-1/a"
    )
    monkeypatch.setenv("TENSORCASE_HOME", os.fspath(tmp_path))
    assert "No environments" in tensorcase("env", "list").out
    assert tensorcase("env", "remove", SMALL_TORCH).status == 2
    assert "did not put there" in tensorcase("env", "build", SMALL_TORCH).out
    monkeypatch.setenv("TENSORCASE_MAX_GB", "0.000001")
    cache.make_room("torch-2", 999, print)
    assert contents(tmp_path).items() >= mine.items()
