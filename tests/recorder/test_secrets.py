"""Nothing that a command writes holds a secret. secretive/ has one in every place, each with the same start."""

import re
import shutil

import pytest

from helpers import (
    CHECKOUT,
    NEWEST,
    SMALL_PADDLE,
    SMALL_TORCH,
    TORCH,
    at_most,
    call,
    extended,
    run,
    tensorcase,
    with_tensorcase,
    write_case,
)
from tensorcase.runtime.worker import private_texts as texts

SECRET = re.compile(rb"hush-[\w-]*|987654321")
TOKEN = "hush-from-a-variable"


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(CHECKOUT / "tests/recorder/secretive", tmp_path / "project")


def leaks(folder, *runs):
    """The secrets in what was printed, and in each file that the project did not start with."""
    own = {folder / "project" / path.name for path in (CHECKOUT / "tests/recorder/secretive").iterdir()}
    paths = [path for path in folder.rglob("*") if path.is_file() and path not in own and path.suffix != ".pyc"]
    texts = {str(path): path.read_bytes() for path in paths}
    texts |= {f"output {number}": (each.out + each.err).encode() for number, each in enumerate(runs)}
    return {name: found for name, text in texts.items() if (found := SECRET.findall(text))}


def test_the_search_finds_a_secret(tmp_path, project):
    shutil.copy(project / "ops.py", tmp_path)
    assert len(leaks(tmp_path)[str(tmp_path / "ops.py")]) > 10


@pytest.mark.parametrize("env", [SMALL_TORCH, extended(NEWEST["torch"])])
def test_audit_and_capture_write_none_and_their_scripts_still_fail(tmp_path, project, env):
    options = {"cwd": project, "MY_TOKEN": TOKEN, "MY_FACTOR": "2.5"}
    found = tmp_path / "found"
    audited = tensorcase("audit", "train.py", "--env", env, "--save", found, "--json", "audit.json", **options)
    captured = tensorcase("capture", "train.py", "--env", env, "--save", found / "c.py", "--json", "c.json", **options)
    assert leaks(tmp_path, audited, captured) == {}
    assert "2.5" in next(found.glob("audit-*")).read_text()
    shutil.rmtree(project)
    assert list(run(found, "--env", env).verdicts.values()) == ["reproduced"] * 2, audited.out + captured.out


@pytest.mark.parametrize("env", [SMALL_TORCH, extended(TORCH)])
def test_a_sweep_and_its_report_write_none_and_its_scripts_still_fail(tmp_path, project, env):
    options = ["--operators", "ops.py", "--env", env, *at_most(60), "--save", tmp_path / "found"]
    recorded = tensorcase("sweep", *options, "--record", "--json", "results/recorded.json", cwd=project)
    given = ["--fresh", "--variable", f"MY_TOKEN={TOKEN}", "--json", "given/sweep.json"]
    swept = tensorcase("sweep", *options, *given, cwd=project)
    reports = [tensorcase("report", name, "--out", f"{name}-site", cwd=project) for name in ("results", "given")]
    assert (swept.status, (project / "given-site/index.html").exists()) == (1, True), swept.out + swept.err
    assert "job failed for [withheld]" in (project / "ops.findings.jsonl").read_text()
    assert leaks(tmp_path, recorded, swept, *reports) == {}
    shutil.rmtree(project)
    assert set(run(tmp_path / "found", "--env", env).verdicts.values()) == {"reproduced"}


@pytest.mark.parametrize("env", [SMALL_PADDLE, extended(NEWEST["torch"])])
def test_a_check_writes_none_and_its_scripts_still_fail(tmp_path, project, env):
    variables = {"MY_TOKEN": TOKEN, "MY_FILE": str(project / "token.txt"), "TENSORCASE_HOME": str(tmp_path / "cache")}
    done = call(*with_tensorcase(env), "checks.py", env.partition("-")[0], cwd=project, **variables)
    assert (done.out.count("def trigger"), "does not show" in done.out) == (2, False), done.out + done.err
    assert ("pickle" in done.out, leaks(tmp_path, done)) == (False, {})


def test_a_credential_reaches_a_case_and_not_its_results_or_site(tmp_path):
    trigger = "import os\nprint(os.environ['HUB_TOKEN'])\nraise ValueError('the bug ' + os.environ['DATABASE'])"
    given = ["--variable", f"HUB_TOKEN={TOKEN}", "--variable", "DATABASE=db://me:hush-password@localhost/runs"]
    done = run(
        write_case(tmp_path, trigger=trigger), "--env", SMALL_TORCH, *given, "--variable", "CACHE_BYPASS=exception"
    )
    assert (done.result["message"], done.result["verdict"]) == ("ValueError: the bug [withheld]", "reproduced")
    assert done.result["variables"]["CACHE_BYPASS"] == "exception"
    assert (leaks(tmp_path, done), SECRET.findall(str(done.document).encode())) == ({}, [])


NEEDS_TEXT = """import os, torch
ACTIVATION, KEY = {activation}, "hush-not-needed"
class Wrong(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * len(ACTIVATION.split("+")[2]) + 0 * len(KEY)
    @staticmethod
    def backward(context, gradient):
        return gradient * 9
Wrong.apply(torch.randn(5, requires_grad=True)).square().sum().backward()
"""


@pytest.mark.parametrize(
    ("activation", "is_shown"), [("'a+b+cd'", True), ("os.environ['MY_ACTIVATION']", False)], ids=["source", "variable"]
)
def test_a_text_that_the_failure_needs_is_shown_only_if_the_source_spells_it(tmp_path, activation, is_shown):
    (tmp_path / "train.py").write_text(NEEDS_TEXT.format(activation=activation))
    done = tensorcase(
        "audit", "train.py", "--env", SMALL_TORCH, "--save", "found", cwd=tmp_path, MY_ACTIVATION="a+b+ef"
    )
    (script,) = (path.read_text() for path in (tmp_path / "found").iterdir())
    assert (done.status, "a+b+" in script, "does not show" in script) == (1, is_shown, not is_shown), script
    assert "hush" not in script


def test_a_variable_that_looks_like_an_equation_is_no_librarys_word(monkeypatch):
    monkeypatch.setenv("MY_LOGIN", "someone:pa55->word")
    assert not texts.is_a_librarys_word("pa55->word", [])
    assert texts.is_a_librarys_word("ij,jk->ik", [])
