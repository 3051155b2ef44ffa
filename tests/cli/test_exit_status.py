import pytest

from helpers import BUG, CHECKOUT, SMALL_TORCH, SYMPTOM, call, pytest_command, run, tensorcase, write_case


def observed(verdict, more=""):
    return f"{SYMPTOM}\nobserved.cpu = {{ {verdict} = ['1.12.1'] }}\n{more}"


EXPECTED = {"fields": observed("reproduced")}
REGRESSION = {"fields": observed("ok")}
BROKEN = {"control": BUG}
UNSUPPORTED = {"trigger": "raise SystemExit(77)"}
NOT_RUN = {"fields": f"{SYMPTOM}\ndevices = ['cuda']"}


@pytest.mark.parametrize(
    ("cases", "status", "told"),
    [
        ([EXPECTED], 0, "1 reproduced"),
        ([{}], 0, "1 reproduced"),
        ([EXPECTED, NOT_RUN, UNSUPPORTED], 0, "1 not-run"),
        ([REGRESSION], 1, "regression"),
        ([{**EXPECTED, "trigger": "pass"}], 1, "fixed upstream"),
        ([{"fields": observed("reproduced", "kind = 'misuse'"), "trigger": "pass"}], 1, "now accepted"),
        ([EXPECTED, {**EXPECTED, **UNSUPPORTED}], 1, "the API has gone"),
        ([{"trigger": "1 / 0"}], 1, "1 changed"),
        ([EXPECTED, REGRESSION, BROKEN], 3, "the control failed"),
        ([NOT_RUN, UNSUPPORTED], 3, "Nothing was tested"),
    ],
)
def test_run_exits_by_the_first_rule_that_applies_and_pytest_fails_with_it(tmp_path, cases, status, told):
    for number, parts in enumerate(cases):
        write_case(tmp_path, f"case-{number}", **parts)
    done = run(tmp_path, "--env", SMALL_TORCH)
    assert (done.status, told in done.out) == (status, True), done.out
    under_pytest = call(*pytest_command("-p", "tensorcase.plugin", "--env", SMALL_TORCH), cwd=tmp_path)
    assert under_pytest.status == min(status, 1), under_pytest.out


def test_repeats_that_disagree_are_flaky(tmp_path):
    mark = str(tmp_path / "ran")
    trigger = f"if not os.path.exists({mark!r}):\n    open({mark!r}, 'w')\n    {BUG}"
    done = run(write_case(tmp_path, top="import os", trigger=trigger, **REGRESSION), "--env", SMALL_TORCH)
    assert (done.status, done.result["verdict"]) == (1, "flaky")


def test_a_malformed_case_comes_before_everything(tmp_path):
    write_case(tmp_path, "broken", **BROKEN)
    path = write_case(tmp_path, "malformed", fields="symptom = 3")
    done = tensorcase("run", tmp_path, "--env", SMALL_TORCH)
    assert (done.status, done.out) == (2, "")
    assert f"{path}:5: symptom" in done.err


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--env", "tensorflow-2.0"], "not an environment"),
        (["--env", "pytorch-1.12.1"], "Did you mean torch-1.12.1?"),
        (["--env", "torch==1.12.1"], "Did you mean torch-1.12.1?"),
        (["--env", "PaddlePaddle_v2.5.1"], "Did you mean paddle-2.5.1?"),
        (["--env", "k2"], "Did you mean k2-latest?"),
        (["--env", "torch-../x"], "not an environment"),
        (["--env", "torch-1.12.7"], "torch-1.12.1, torch-1.13.0"),
        (["--matrix", "all"], "founding, latest, full"),
        (["--device", "tpu"], "cpu, cuda"),
        (["--timeout", "0"], "positive"),
        (["--python", "/no/such/python"], "no such executable"),
        (["--with", "--pre"], "not a requirement"),
        (["--json", "."], "is a folder"),
        (["absent.py"], "neither a file nor a case"),
        (["k2-969", "--env", SMALL_TORCH], "no environment of k2"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(arguments, told):
    done = tensorcase("run", *arguments)
    assert (done.status, told in done.err) == (2, True), done.err


def test_cuda_with_no_gpu_fails_in_both_fronts(launcher):
    choice = [f"--python={launcher(SMALL_TORCH)}", "--device", "cuda"]
    done = run(*choice, CUDA_VISIBLE_DEVICES="")
    assert (done.status, set(done.verdicts.values())) == (3, {"not-run"})
    assert "no CUDA device" in done.results[0]["message"]
    assert call(*pytest_command("cases", *choice), cwd=CHECKOUT, CUDA_VISIBLE_DEVICES="").status == 1
