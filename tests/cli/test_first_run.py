"""What a new user meets: builds that overlap, output that fits a screen, and a pipe that closes."""

import signal
import tomllib

import pytest
from packaging.requirements import Requirement

from faults import read, running
from helpers import BUG, CHECKOUT, COMMAND, SMALL_TORCH, SYMPTOM, TORCH, call, tensorcase, write_case

EXPECTED = f"{SYMPTOM}\nobserved.cpu = {{ reproduced = ['1.12.1'] }}"


@pytest.mark.extended
def test_the_founding_matrix_fits_a_screen_and_v_shows_each_case():
    brief = tensorcase("run")
    assert (brief.status, len((brief.out + brief.err).splitlines()) <= 24) == (0, True), brief.out + brief.err
    assert f"{TORCH}: 1" in brief.out
    assert f"{TORCH}  collagen-68-uint8-div: reproduced" in tensorcase("run", "--env", TORCH, "-v").out


def test_a_long_run_shows_what_is_unexpected_and_no_other_case(tmp_path):
    for number in range(30):
        write_case(tmp_path, f"usual-{number}", fields=EXPECTED)
    write_case(tmp_path, "mended", fields=EXPECTED, trigger="pass")
    write_case(tmp_path, "damaged", control=BUG)
    done = tensorcase("run", tmp_path, "--env", SMALL_TORCH)
    assert all(told in done.out for told in ("mended: ok (fixed upstream", "the control failed", "30 reproduced"))
    assert "usual-" not in done.out


@pytest.mark.extended
def test_the_quickest_build_is_first_the_later_ones_overlap_and_a_stop_leaves_none_half_built(tmp_path):
    envs = ["--env", "jittor-1.3.8.5", "--env", "paddle-2.5.1", "--env", TORCH]
    with running("run", *envs, TENSORCASE_HOME=str(tmp_path)) as controller:
        controller.wait_for(lambda: controller.output.count(": downloading") == 3 and " so far" in controller.output)
        before = controller.output
        assert controller.stop(signal.SIGINT) == 130
    assert before.startswith(TORCH)
    assert "paddle-2.5.1: built" not in before.partition("jittor-1.3.8.5: downloading")[0]
    assert all((root / "built.json").exists() for root in (tmp_path / "envs").iterdir())


@pytest.mark.parametrize("more", [[], ["-n", "2"]])
def test_a_reader_that_leaves_causes_no_traceback_and_loses_no_result(tmp_path, more):
    script = 'set -o pipefail; "$@" 2> errors | head -1'
    done = call(
        "bash", "-c", script, "-", *COMMAND, "run", "--env", SMALL_TORCH, "-v", "--json=out.json", *more, cwd=tmp_path
    )
    assert (done.status, (tmp_path / "errors").read_text(), read(tmp_path / "out.json")["complete"]) == (0, "", True)


def test_installing_downgrades_nothing():
    dependencies = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {bound.operator for each in dependencies for bound in Requirement(each).specifier} == {">="}
