"""A reference that needs SciPy is run by the controller, since no framework's environment need have it."""

from helpers import SMALL_TORCH, at_most, run, sweep


def test_a_right_answer_is_compared_and_passes():
    done = sweep("--env", SMALL_TORCH, "--op", "erfc", "--fresh", *at_most(40))
    (coverage,) = done.document["coverage"]
    assert (done.status, coverage["compared"]["erfc"] > 10) == (0, True), done.out


def test_a_script_that_holds_the_right_answer_does_not_carry_the_reference():
    done = sweep("--env", SMALL_TORCH, "--op", "lp_pool1d", "--fresh", *at_most(80))
    sources = [each["source"] for each in done.document["findings"] if "NumPy reference" in each["message"]]
    assert sources
    assert [each for each in sources if "def reference" in each] == []


def test_a_wrong_one_gives_a_script_that_needs_no_scipy(tmp_path):
    done = sweep("--env", SMALL_TORCH, "--op", "polygamma", "--fresh", "--save", tmp_path, *at_most(60))
    (finding,) = [each for each in done.document["findings"] if "float64's precision" in each["message"]]
    assert "scipy" not in finding["source"]
    assert run(finding["script"], "--env", SMALL_TORCH).result["verdict"] == "reproduced"


def test_a_failure_in_a_mode_is_examined_eagerly_with_those_answers():
    done = sweep("--env", SMALL_TORCH, "--op", "xlog1py", "--mode", "jvp", "--fresh", *at_most(60))
    assert (done.document["environments"][0]["broken"], done.document["checks"]) == (None, 60)
