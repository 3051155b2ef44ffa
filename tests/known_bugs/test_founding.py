"""The founding reports, on the releases that they were filed against."""

import pytest

from helpers import run

pytestmark = pytest.mark.extended

REPORTS = ["collagen-68", "autogluon-2777", "paddleseg-3471", "k2-969", "jittor-564"]
STRIDE = "Check failed: tensor.strides()[0] == 1 (0 vs. 1) Expected stride: 1. Given: 0"


@pytest.fixture(scope="module")
def founding():
    return run(*REPORTS, "-n", "2", "-v")


@pytest.mark.parametrize(
    ("case", "env", "message"),
    [
        ("collagen-68-inplace-sub", "torch-1.2.0", "dtype Byte doesn't match the desired device cpu and dtype Float"),
        ("collagen-68-uint8-div", "torch-1.2.0", "200 / 255.0 is 0"),
        ("autogluon-2777-int32-labels", "torch-1.12.1", "expected scalar type Long but found Int"),
        ("paddleseg-3471-uint8-conv", "paddle-2.5.1", "retrieve (float32) does not match the type of data (uint8)"),
        ("k2-969-arc-post", "k2-1.14", STRIDE),
        ("k2-969-forward-scores", "k2-1.14", STRIDE),
        ("k2-969-backward-scores", "k2-1.14", STRIDE),
        ("jittor-564-float64-gradient", "jittor-1.3.8.5", "float32 parameter is float64"),
    ],
)
def test_a_report_reproduces_on_its_own_release(founding, case, env, message):
    (result,) = [result for result in founding.results if (result["case"], result["env"]) == (case, env)]
    assert (result["verdict"], result["expected"]) == ("reproduced", "reproduced"), result
    assert message in result["message"]
    assert message in founding.out


def test_the_run_is_green_and_the_cuda_case_says_why_it_did_not_run(founding):
    assert founding.status == 0
    assert "jittor-564-cublas: not-run\n    this case needs --device cuda" in founding.out


def test_the_results_file_describes_each_environment(founding):
    assert (founding.document["schema"], founding.document["complete"]) == (1, True)
    first = founding.document["environments"][0]
    assert (first["name"], first["version"], first["packages"]["torch"]) == ("torch-1.2.0", "1.2.0", "1.2.0")
    assert first["python"].startswith("3.7.")
    assert first["platform"].startswith("Linux")


def test_a_warm_run_needs_no_network(founding):
    offline = run(*REPORTS, "-n", "2", UV_OFFLINE="1", TENSORCASE_CONDA_CHANNEL="file:///absent")
    assert (offline.status, offline.verdicts, offline.err) == (0, founding.verdicts, "")
