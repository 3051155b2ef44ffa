"""Environment variables that a header or an option sets."""

import pytest

from documents import save
from helpers import (
    BUGGY,
    COMMAND,
    MINE,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    SYMPTOM,
    at_most,
    call,
    extended,
    run,
    sweep,
    tensorcase,
    with_json,
    write_case,
)
from tensorcase.runtime.environments import releases

FLAG = "FLAGS_check_nan_inf"
NAN_CHECK = {
    "dependencies": '["paddlepaddle"]',
    "top": "import paddle",
    "trigger": "paddle.log(paddle.to_tensor([-1.0]))",
    "control": "paddle.log(paddle.to_tensor([1.0]))",
}
RAISES = 'symptom = { outcome = "exception", type = "RuntimeError", patterns = ["NAN or INF"] }'


@pytest.mark.parametrize("env", [SMALL_PADDLE, extended("paddle-2.5.1"), extended(NEWEST["paddle"])])
def test_a_headers_variable_reaches_the_frameworks_import_and_no_other_case(tmp_path, env):
    write_case(tmp_path, "a-with", fields=f'{RAISES}\nvariables = {{ {FLAG} = "1" }}', **NAN_CHECK)
    write_case(tmp_path, "b-without", fields=RAISES, **NAN_CHECK)
    done = run(tmp_path, "--env", env, **{FLAG: "1"})
    assert [(each["verdict"], each["variables"]) for each in done.results] == [("reproduced", {FLAG: "1"}), ("ok", {})]
    assert f"a-with: reproduced with {FLAG}=1" in done.out
    assert f"your {FLAG} does not reach the framework" in done.err
    assert done.document["environments"][0]["variables"] == {}


def test_the_option_wins_and_is_shown_in_the_report(tmp_path):
    trigger = "import os\nraise ValueError('the bug ' + os.environ['CUBLAS_WORKSPACE_CONFIG'])"
    case = write_case(tmp_path, trigger=trigger, fields=f'{SYMPTOM}\nvariables.CUBLAS_WORKSPACE_CONFIG = ":16:8"')
    done = run(case, "--env", SMALL_TORCH, "--variable", "CUBLAS_WORKSPACE_CONFIG=<b> a=1")
    assert done.result["message"] == "ValueError: the bug <b> a=1"
    tensorcase("report", save(tmp_path / "results", done.document), "--out", tmp_path / "site")
    page = (tmp_path / "site/cases/case.html").read_text()
    assert "Run with CUBLAS_WORKSPACE_CONFIG=&lt;b&gt; a=1" in page
    assert "--variable &#39;CUBLAS_WORKSPACE_CONFIG=&lt;b&gt; a=1&#39;" in page


def test_a_finding_keeps_the_variables_that_it_needs(tmp_path, launcher):
    body = BUGGY.replace("(not x.is_contiguous())", "(not x.is_contiguous() and os.getenv('MODE') == \"it's\")")
    (tmp_path / "mine.py").write_text(f"{MINE}import os\n\n{body}")
    options = ["--operators", tmp_path / "mine.py", *at_most(100), "--save", tmp_path / "saved"]
    (found,) = sweep("--env", SMALL_TORCH, *options, "--variable", "MODE=it's").document["findings"]
    assert run(found["script"], "--env", SMALL_TORCH).result["verdict"] == "reproduced"
    assert "AssertionError" in call(launcher(SMALL_TORCH), found["script"]).err


@pytest.mark.extended
def test_bisect_sets_them_on_each_release(tmp_path):
    (tmp_path / "mine.py").write_text("import os, paddle\nassert os.environ['MODE'] == 'on'")
    options = ["--from", releases.final("paddle")[-2].version, "--variable", "MODE=on"]
    done = with_json(*COMMAND, "bisect", tmp_path / "mine.py", *options)
    assert {(each["verdict"], each["variables"]["MODE"]) for each in done.results} == {("ok", "on")}, done.err


@pytest.mark.parametrize(
    ("fields", "options", "reason"),
    [
        ("", ["--variable", "MODE"], "should be NAME=VALUE"),
        ("", ["--variable", "HOME=/"], "set by tensorcase itself"),
        ("", ["--variable", "A=1", "--record"], "--record cannot be combined with --variable"),
        ("variables = { A = 1 }", [], "variables.A: is 1, but should be a string"),
        ("variables = ['A=1']", [], "variables: is ['A=1'], but should be a table"),
        ("variables = { 'A B' = '1' }", [], "is not a variable's name"),
        ('variables = { A = "\\u0000" }', [], "printable"),
    ],
)
def test_a_bad_variable_is_refused(tmp_path, fields, options, reason):
    done = tensorcase("run", write_case(tmp_path, fields=f"{SYMPTOM}\n{fields}"), "--env", SMALL_TORCH, *options)
    assert (done.status, reason in done.err) == (2, True), done.err
