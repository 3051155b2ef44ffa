"""nightly.yml itself, run step by step against local sites shaped like the projects' own."""

import json
import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest

from actions import Repository, copy, git
from faults import read
from helpers import CHECKOUT, NEWEST, call
from tensorcase.runtime.environments import releases

pytestmark = pytest.mark.extended

CASES = ("collagen-68", "pytorch-37098", "paddleseg-3471", "k2-969")
ENVS = ["torch-latest", "paddle-nightly", "k2-latest"]


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days):%Y%m%d}"


def history(repository):
    return json.loads(git("show", "nightly-history:report.json", cwd=repository.origin))


def test_two_nights(tmp_path, sites, launcher, gpus):
    torch, paddle, k2 = launcher(NEWEST["torch"]), launcher(NEWEST["paddle"]), launcher("k2-1.23.4")
    newest, old_paddle = releases.latest("torch").version, f"9.0.0.dev{days_ago(10)}"
    sites.publish("torch/cpu", "torch", f"{newest}+cpu", torch)
    sites.publish("torch/cpu", "torch", "1.13.1+cpu", k2)
    sites.publish("torch/nightly/cu134", "torch", f"9.0.0.dev{days_ago(1)}+cu134", torch, planted_gpu=True)
    sites.publish("paddle/nightly/cpu", "paddlepaddle", old_paddle, paddle, platform="linux_x86_64")
    sites.publish_k2("1.24.4.dev20260101+cpu.torch1.13.1", k2)
    repository = Repository(tmp_path, keep=CASES)
    settings = {"TENSORCASE_CPU_ENVS": json.dumps(ENVS), "TENSORCASE_GPU_ENVS": '["torch-nightly"]'}
    settings["TENSORCASE_MODES"] = "jvp"

    first = repository.run({**settings, "TENSORCASE_BUDGET": "8"}, sites.variables, gpu_runner=gpus(90))
    files = {path.name: read(path) for path in first.artifacts.glob("results-*/*")}
    shards = [f"{env}-cpu" for env in ENVS] + ["torch-nightly-cuda"]
    eager = {f"{shard}-{kind}.json" for shard in shards for kind in ("run", "sweep")}
    assert files.keys() == {*eager, "torch-latest-cpu-jvp-sweep.json"}, first.log
    assert {mode for each in files["torch-latest-cpu-jvp-sweep.json"]["coverage"] for mode in each["modes"]} == {"jvp"}
    for name, document in files.items():
        assert document.get("checks") or document.get("findings") or document.get("results"), first.log
        assert not document["environments"][0].get("broken"), first.log
        assert {each["verdict"] for each in document.get("results", ())} <= {"ok", "reproduced"}, name
    assert files["torch-latest-cpu-run.json"]["environments"][0]["packages"]["torch"] == f"{newest}+cpu"
    assert files["k2-latest-cpu-run.json"]["environments"][0]["version"] == "1.24.4.dev20260101+cpu.torch1.13.1"
    summary = first.jobs["report"][0].summary
    assert "no results arrived" not in summary
    assert "paddle-nightly (cpu): the newest nightly build is from" in summary
    assert "torch-nightly (cuda): the newest" not in summary
    assert (first.results["Keep the history"], first.results["Publish the site"]) == ("success", "success"), first.log
    assert list(repository.cache.iterdir()) == []  # none of these is slower to build than to fetch

    shutil.rmtree(repository.pages)
    sites.publish("paddle/nightly/cpu", "paddlepaddle", f"9.0.0.dev{days_ago(0)}", paddle, platform="linux_x86_64")
    case = next(repository.origin.glob("cases/torch/pytorch-37098*"))
    case.write_text(case.read_text().replace("power(torch.int64, device)", "assert 0, '2.5 ** [1, 2] is [2, 4]'"))
    git("commit", "-am", "Plant a regression", cwd=repository.origin)
    quick = {"TENSORCASE_BUDGET": "0", "TENSORCASE_GPU_IDLE_MINUTES": "0.02"}

    second = repository.run({**settings, **quick}, sites.variables, gpu_runner=None)
    assert second.results == {
        "List the environments": "success",
        **{f"{env} on CPU": "success" for env in ENVS},
        "${{ matrix.env }} on CPU": "skipped",  # the modes, since nothing is swept
        "torch-nightly on CUDA": "queued",
        "Merge and report": "failure",
        "Keep the history": "success",
        "Publish the site": "success",
    }, second.log
    (report,) = second.jobs["report"]
    assert "Reporting without torch-nightly on CUDA (queued)" in report.log
    assert report.summary.startswith("# tensorcase: 1 regression, 1 missing\n"), report.summary
    assert "torch-nightly (cuda): missing: no results arrived" in report.summary
    assert f"built {datetime.now(UTC).date()}" in (repository.pages / "index.html").read_text()
    assert len(history(repository)["history"]["nights"]) == 2
    assert history(repository) == read(repository.pages / "report.json")


@pytest.fixture
def without_shards(tmp_path):
    """A repository whose shards leave a file in the cache, send no results and fail."""
    repository = Repository(tmp_path, keep=CASES)
    for step in (step for job in ("cpu", "modes") for step in repository.workflow["jobs"][job]["steps"]):
        if "run" in step:
            mark = 'mkdir -p ~/.cache/tensorcase/envs; touch ~/.cache/tensorcase/envs/"$GITHUB_RUN_ID"; exit 3'
            step["run"] = mark if "--step run" in step["run"] else "true"
    return repository


def test_only_jittor_is_cached_and_a_history_in_the_cache_is_taken_over(without_shards):
    repository, released = without_shards, CHECKOUT / "tests/released/site/report.json"
    copy(released, repository.cache / "history-1-1/content")
    settings = {"TENSORCASE_CPU_ENVS": '["jittor-latest", "torch-latest"]', "TENSORCASE_MODES": "eager"}
    runs = [repository.run(settings, {}) for _ in range(2)]
    assert runs[1].results["Keep the history"] == "success", runs[1].log
    kept = sorted(path.relative_to(repository.cache).as_posix() for path in repository.cache.glob("env-*/content/*"))
    assert kept == ["env-jittor-latest-1/content/1", "env-jittor-latest-2/content/1", "env-jittor-latest-2/content/2"]
    before = read(released)["history"]["nights"]
    assert history(repository)["history"]["nights"][: len(before)] == before


def test_a_run_from_another_branch_leaves_the_history_and_the_site_alone(without_shards):
    settings = {"TENSORCASE_CPU_ENVS": '["torch-latest"]', "TENSORCASE_GPU_ENVS": '["torch-latest"]'}
    run = without_shards.run({**settings, "TENSORCASE_MODES": "vmap"}, {}, branch="trial")
    assert (run.results["Keep the history"], run.results["Publish the site"]) == ("skipped", "skipped")
    assert run.jobs["report"][0].summary.startswith("# tensorcase: 3 missing\n"), run.log
    assert "the vmap-sweep of torch-latest (cpu): missing" in run.jobs["report"][0].summary


def test_each_mode_of_each_release_that_moves_on_is_a_job():
    envs = '["torch-latest", "torch-1.12.1", "paddle-latest", "k2-latest"]'
    done = call(sys.executable, "-m", "tensorcase.cli.nightly", "--step=list-modes", "--modes=all", "--cpu-envs", envs)
    in_torch = ["vmap", "jvp", "double-backward", "autocast", "fake", "export", "compile"]
    in_paddle = ["paddle-latest double-backward", "paddle-latest static"]
    assert json.loads(done.out) == [*(f"torch-latest {mode}" for mode in in_torch), *in_paddle]
