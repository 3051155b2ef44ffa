"""The commands, one after another as a user would give them, on each framework's newest release."""

import pytest

from faults import read
from helpers import COMMAND, NEWEST, tensorcase, with_json
from tensorcase.runtime.environments import releases

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def latest(tmp_path_factory):
    path = tmp_path_factory.mktemp("latest") / "results.json"
    done = tensorcase("run", "--matrix", "latest", "--json", path)
    done.document = read(path)
    return path, done


@pytest.mark.parametrize("env", NEWEST.values())
def test_each_case_gives_a_verdict_on_its_bug(latest, env):
    """Not always the recorded one: a release that mends a bug must not fail these tests."""
    verdicts = {each["verdict"] for each in latest[1].results if each["env"] == env}
    assert verdicts & {"ok", "reproduced"}
    assert not verdicts & {"broken", "flaky"}, latest[1].out


def test_what_a_case_raises_there_leads_triage_to_it(latest, tmp_path):
    raised = [each for each in latest[1].results if (each["verdict"], each["outcome"]) == ("reproduced", "exception")]
    assert len(raised) > 5
    for each in raised:
        (tmp_path / "log.txt").write_text(each["output"] + each["traceback"])
        assert each["case"] in with_json(*COMMAND, "triage", tmp_path / "log.txt").document["matches"], each


def test_the_report_shows_every_release(latest, tmp_path):
    path, done = latest
    assert tensorcase("report", path, "--expect", "latest", "--out", tmp_path).status == done.status
    summary = (tmp_path / "summary.md").read_text()
    assert all(f"| {env} (cpu) |" in summary for env in NEWEST.values())


def test_bisect_ends_at_the_newest_release(tmp_path):
    before, newest = (each.version for each in releases.final("paddle")[-2:])
    (tmp_path / "mine.py").write_text(f"import paddle\nassert paddle.__version__ != {newest!r}")
    done = with_json(*COMMAND, "bisect", tmp_path / "mine.py", "--from", before)
    assert [(each["before"], each["after"]) for each in done.document["changes"]] == [(before, newest)], done.err
