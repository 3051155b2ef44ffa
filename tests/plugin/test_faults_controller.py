"""The controller is stopped or killed during a run, a sweep, --record and a report."""

import shutil
import signal
import sys

import pytest

from documents import run_document, save
from faults import STOPS, read, running, signalled_at_rename
from helpers import BUGGY, CHECKOUT, COMMAND, MINE, TORCH, at_most, pytest_command, run, tensorcase, write_case
from tensorcase.known_bugs.cases import reader

pytestmark = pytest.mark.extended

EARLIER = (CHECKOUT / "tests/released/results/run.json").read_text()
FRONTS = {
    "run": [*COMMAND, "run"],
    "xdist": [*COMMAND, "run", "-n", "2"],
    "pytest": pytest_command("-p", "tensorcase.plugin"),
}


@pytest.fixture
def own_cache(tmp_path, launcher):
    """Options and variables for a real interpreter with an empty cache, so that what is left there can be seen."""
    return f"--python={launcher()}", {"TENSORCASE_HOME": str(tmp_path / "cache")}


@pytest.mark.parametrize("front", FRONTS)
@pytest.mark.parametrize("stop", STOPS)
def test_a_stopped_run_keeps_its_finished_results_and_leaves_nothing(tmp_path, own_cache, front, stop):
    python, home = own_cache
    folder, out, started = tmp_path / "cases", tmp_path / "out.json", tmp_path / "started"
    folder.mkdir()
    hang = f"""
        if not os.path.exists({str(started)!r}):
            daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
            open({str(started)!r}, "w").close()
            daemon.wait()
    """
    write_case(folder, "1-finishes")
    write_case(folder, "2-hangs", top="import os, subprocess", trigger=hang)
    out.write_text(EARLIER)
    with running(folder, python, f"--json={out}", command=FRONTS[front], cwd=tmp_path, **home) as controller:
        controller.wait_for(lambda: started.exists() and (front == "pytest" or "1-finishes" in controller.output))
        status = controller.stop(stop)
    finished = [result["case"] for result in read(out)["results"]]
    assert read(out)["complete"] is False
    if stop != signal.SIGKILL:
        assert (status, finished) == (2 if front == "pytest" else 130, ["1-finishes"])
    assert tensorcase("report", out, "--out", tmp_path / "site").status == 3
    assert "cut short" in (tmp_path / "site/summary.md").read_text()
    assert run(folder, python, **home).verdicts == {"1-finishes": "reproduced", "2-hangs": "ok"}
    assert list((tmp_path / "cache/tmp").iterdir()) == []


def test_a_stopped_night_keeps_the_results_of_the_shard_in_hand(tmp_path):
    paths = [write_case(tmp_path, "1-finishes"), write_case(tmp_path, "2-hangs", top="import time; time.sleep(600)")]
    command = [sys.executable, "-m", "tensorcase.cli.nightly"]
    with running(*paths, "--env", TORCH, command=command, cwd=tmp_path) as controller:
        controller.wait_for(lambda: "1-finishes" in controller.output)
        assert controller.stop(signal.SIGTERM) == 130
    (out,) = (tmp_path / "nightly/results").iterdir()
    assert [result["case"] for result in read(out)["results"]] == ["1-finishes"]


@pytest.mark.parametrize(
    ("stop", "processes", "whole_group"),
    [
        (signal.SIGINT, 1, False),
        (signal.SIGINT, 2, True),  # as a terminal sends it
        (signal.SIGTERM, 2, False),
        (signal.SIGKILL, 2, False),
    ],
)
def test_a_stopped_sweep_keeps_its_findings(tmp_path, own_cache, stop, processes, whole_group):
    python, home = own_cache
    out, second = tmp_path / "out.json", MINE.split("\n", 2)[2].replace("operators.mine", "operators.twin")
    (tmp_path / "mine.py").write_text(MINE.removesuffix("# ///\n") + second + BUGGY)
    out.write_text(EARLIER)
    arguments = ["sweep", python, "--operators", "mine.py", "--json", out, "--record", "--save", "found"]
    with running(*arguments, "-n", processes, "--budget", 600, cwd=tmp_path, **home) as controller:
        controller.wait_for(lambda: controller.output.count("new: ") == 2)
        status = controller.stop(stop, whole_group=whole_group)
    assert read(out)["complete"] is False
    if stop == signal.SIGKILL:
        assert read(out)["findings"] == []
    else:
        assert (status, sorted(each["op"] for each in read(out)["findings"])) == (130, ["mine", "twin"])
        assert len(list((tmp_path / "found").iterdir())) == 2
    again = tensorcase(*arguments, *at_most(100), cwd=tmp_path, **home)
    statuses = [each["status"] for each in read(out)["findings"]]
    assert (again.status, statuses) == (0, ["new" if stop == signal.SIGKILL else "known"] * 2)


@pytest.mark.parametrize("stop", STOPS)
def test_a_case_is_recorded_whole_or_not_at_all(tmp_path, stop):
    paths = [write_case(tmp_path, name) for name in ("one", "two")]
    arguments = ["run", tmp_path, "--env", TORCH, "--record"]

    def recorded():
        return [bool(reader.read(path).observed["cpu"]) for path in paths]

    status = signalled_at_rename(tmp_path, 2, stop, *arguments)
    assert (status, recorded()) == ((-stop, [True, False]) if stop == signal.SIGKILL else (0, [True, True]))
    assert (tensorcase(*arguments).status, recorded()) == (0, [True, True])
    assert sorted(tmp_path.iterdir()) == paths


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """A folder with last night's site, and tonight's results, in which a case has regressed."""
    folder = tmp_path_factory.mktemp("nights")
    before = save(folder / "before", run_document({"a": "ok"}, written="2027-01-01T00:00:00+00:00"))
    save(folder / "tonight", run_document({"a": "reproduced"}, message="tonight", written="2027-01-02T00:00:00+00:00"))
    assert tensorcase("report", before, "--out", folder / "site").status == 0
    return folder


@pytest.mark.parametrize(
    ("stop", "rename"), [(signal.SIGKILL, n) for n in (1, 2, 7, 11)] + [(signal.SIGINT, 2), (signal.SIGTERM, 7)]
)
def test_a_stopped_report_never_mixes_two_nights_or_loses_the_history(tmp_path, nights, stop, rename):
    site = shutil.copytree(nights / "site", tmp_path / "site")
    arguments = ["report", nights / "tonight", "--previous", site, "--out", site]
    status = signalled_at_rename(site, rename, stop, *arguments)
    if (site / "index.html").exists():
        assert ("Regressions" in (site / "index.html").read_text()) == (
            "tonight" in (site / "cases/a.html").read_text()
        )
    if stop == signal.SIGKILL:
        assert status == -stop
        status = tensorcase(*arguments).status
    assert (status, "Regressions" in (site / "index.html").read_text()) == (1, True)
    assert len(read(site / "report.json")["history"]["nights"]) == 2
    assert {path.name for path in site.iterdir()} == {path.name for path in (nights / "site").iterdir()}


def test_a_first_report_that_is_killed_does_not_block_the_next(tmp_path, nights):
    arguments = ["report", nights / "tonight", "--out", tmp_path]
    assert signalled_at_rename(tmp_path, 3, signal.SIGKILL, *arguments) == -signal.SIGKILL
    assert (tensorcase(*arguments).status, (tmp_path / "index.html").exists()) == (0, True)
