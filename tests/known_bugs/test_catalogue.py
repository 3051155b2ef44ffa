"""`list`, `show`, findings' ids in `run`, and the Python API."""

import json
import runpy
import shutil
import sys

import pytest

import tensorcase as api
from helpers import (
    BUGGY,
    CHECKOUT,
    COMMAND,
    MENDED,
    MINE,
    SMALL_TORCH,
    SYMPTOM,
    TORCH,
    at_most,
    call,
    run,
    sweep,
    tensorcase,
    with_json,
    write_case,
)
from tensorcase.known_bugs import timeline
from tensorcase.known_bugs.bug import Bug, scripts_of
from tensorcase.known_bugs.cases import corpus, header, reader
from tensorcase.known_bugs.findings import store

BUGS = api.bugs()
NORM = "0a3b71ab"  # instance_norm's gradient, from torch 1.12.1 on
KEYS = {"id", "kind", "framework", "op", "outcome", "summary", "workaround", "group", "releases"}


def listed(*arguments, **options):
    done = with_json(*COMMAND, "list", *arguments, **options)
    assert done.status == 0, done.err
    return done.document["bugs"], done.out


def test_list_has_every_case_and_finding_once_and_a_row_for_each_group():
    bugs, out = listed()
    recorded = sum(len(store.load(path)) for path in (corpus.ROOT / "findings").glob("*.jsonl"))
    assert len({bug["id"] for bug in bugs}) == len(bugs) == len(corpus.paths()) + recorded
    assert all(bug.keys() >= KEYS and bug["op"] for bug in bugs)
    assert len(out.partition("\n\n")[0].splitlines()) - 1 == len({bug["group"] for bug in bugs})


def test_one_cause_in_many_operators_is_one_row():
    bugs, out = listed("--framework", "paddle", "when out is stepped, in the out form: the storage")
    assert len(bugs) > 80 > 5 > out.count("\nwrong-result")


def test_a_wrong_float32_gradient_comes_before_every_crash_on_an_empty_tensor():
    order = [bug.id for bug in BUGS]
    empty = [order.index(bug.id) for bug in BUGS if bug.outcome == "crash" and "(0,)" in bug.summary]
    assert order.index(NORM) < min(empty)


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (["instance_norm", "channels_last"], NORM),
        (["RuntimeError: expected scalar type Long but found Int"], "autogluon-2777-int32-labels"),
        (["EXPECTED", "stride:"], "k2-969-arc-post"),
        (["--op", "sub_"], "collagen-68-inplace-sub"),
    ],
)
def test_a_search_finds_operators_messages_and_summaries(words, wanted):
    found = [bug["id"] for bug in listed(*words)[0]]
    assert (wanted in found, len(found) < 40) == (True, True)


def test_a_release_and_an_outcome_narrow_it_and_what_is_not_known_is_counted():
    bugs, _ = listed("--env", "k2-1.14", "--outcome", "exception")
    assert {(bug["framework"], bug["outcome"], bug["releases"]["1.14"]) for bug in bugs} == {
        ("k2", "exception", "reproduced")
    }
    assert "with no verdict on record for k2-1.8" in listed("--env", "k2-1.8")[1]
    assert "k2-969-arc-post" in {bug["id"] for bug in bugs} - {bug.id for bug in api.bugs(env="k2-latest")}
    assert listed("no-such-words") == ([], "No known bug matches.\n")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("list --outcome wrong", "one of wrong-result"),
        ("list --env pytorch==2.1", "Did you mean torch-2.1?"),
        ("list --catalogue absent", "absent, which does not exist"),
        ("show 0a3b71ac", f"Nearest: {NORM}"),
        ("show k2-969 --issue", "Choose one of k2-969-"),
        ("run 0a3b71ac", "nor a case or a finding"),
        ("run 1eb23dee", "comes and goes with stray memory"),
    ],
)
def test_bad_usage_names_its_cause(arguments, told):
    done = tensorcase(*arguments.split())
    assert (done.status, told in done.err) == (2, True), done.err


def test_show_gives_the_cause_workaround_history_and_script():
    out = " ".join(tensorcase("show", "k2-969-arc-post").out.split())
    for part in "has a stride of 0", "Workaround: Upgrade", "fixed after k2 1.15.1, and by 1.16", "def trigger(device)":
        assert part in out


def test_an_id_that_two_frameworks_share_shows_both_and_each_has_a_name_of_its_own():
    shared = next(bug.id[-8:] for bug in BUGS if bug.kind == "finding" and bug.id.startswith("torch-"))
    assert tensorcase("show", shared).out.count("  A finding of") == 2
    assert tensorcase("show", f"torch-{shared}").out.count("  A finding of") == 1


def test_the_script_of_an_issue_fails_as_it_stands(tmp_path, launcher):
    done = tensorcase("show", NORM, "--issue")
    assert done.out.startswith("# instance_norm, when gradient is channels_last: wrong gradient\n")
    assert all(part in done.out for part in ("### Versions", "torch==2.", "It began after torch 1."))
    (tmp_path / "issue.py").write_text(done.out.partition("```python\n")[2].partition("```")[0])
    failed = call(launcher("torch-1.12.1"), tmp_path / "issue.py")
    assert ("in trigger" in failed.err, "AssertionError" in failed.err) == (True, True)
    assert "It began after torch 1.7.1, and by 1.8.0." in tensorcase("show", "pytorch-99638", "--issue").out


def test_each_finding_has_a_script_that_is_a_case_unless_it_comes_and_goes():
    found = [bug for bug in BUGS if bug.kind == "finding"]
    texts = scripts_of(found)
    assert [bug.id for bug in found if not (texts[bug.id] or bug.varies_with)] == []
    for bug in (bug for bug in found if texts[bug.id]):
        case = reader.from_header(header.parse(CHECKOUT / "script.py", texts[bug.id].encode()))
        assert (case.framework, case.op) == (bug.framework, bug.op)


@pytest.mark.extended
def test_run_takes_findings_and_a_refusal_that_mended_one_is_ok():
    refused = next(
        bug for bug in api.bugs(op="conv2d", framework="torch", outcome="exception") if timeline.is_fixed(bug.observed)
    )
    done = api.run(NORM, refused.id, env=["torch-1.12.1", "torch-2.16.0"])
    verdicts = {(each.case, each.version.partition("+")[0]): (each.verdict, each.expected) for each in done.results}
    assert (done.ok, verdicts[NORM, "2.16.0"], verdicts[refused.id, "2.16.0"]) == (
        True,
        ("reproduced",) * 2,
        ("ok",) * 2,
    )


@pytest.mark.parametrize(
    ("name", "env"),
    [
        ("2feada2f", "paddle-2.6.2"),  # it expects a refusal, and that release gives one
        ("1496ebf8", "paddle-2.6.2"),  # its words, which later come from backward, come from forward
    ],
)
def test_a_findings_script_says_nothing_of_a_release_that_lacks_its_call(name, env):
    assert [(each.verdict, each.expected) for each in api.run(name, env=env).results] == [("unsupported",) * 2]


@pytest.fixture
def own(tmp_path):
    """A folder with a case, a plain script, and an operator with its finding."""
    write_case(
        tmp_path, "my-case", fields=SYMPTOM, top='"""The sum is odd."""', trigger="import torch; torch.sum(the_bug)"
    )
    (tmp_path / "train.py").write_text("print 'of another Python'")
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    shutil.copy(CHECKOUT / "tests/released/mine.findings.jsonl", tmp_path)
    return tmp_path


def test_a_users_folder_is_added_and_a_change_to_it_is_seen(own):
    def theirs(**options):
        return {bug["op"]: bug["kind"] for bug in listed(**options)[0] if bug["id"] not in {each.id for each in BUGS}}

    assert theirs(TENSORCASE_CATALOGUE=str(own)) == {"sum": "case", "mine": "finding"}
    assert theirs() == {}
    assert {"my-case", "k2-969-arc-post"} & run("--catalogue", own, "--env", SMALL_TORCH).verdicts.keys() == {"my-case"}
    (own / "my-case.py").write_text((own / "my-case.py").read_text().replace("sum", "max"))
    assert [bug.op for bug in api.bugs("my-case", catalogue=own)] == ["max"]
    assert api.triage("ValueError: the bug", catalogue=own).matches[0].id == "my-case"


@pytest.mark.parametrize(
    ("keys", "column", "told"),
    [
        ({}, "?", "Workaround"),
        ({"searched": "2026-01-02"}, "not found", "on 2026-01-02 found no report"),
        ({"report": "https://example.org/7"}, "reported", "https://example.org/7"),
    ],
)
def test_list_and_show_say_whether_upstream_knows_a_finding(own, keys, column, told):
    path = own / "mine.findings.jsonl"
    schema, line = path.read_text().splitlines()
    path.write_text(f"{schema}\n{json.dumps(json.loads(line) | keys)}\n")
    (bug,), out = listed("--catalogue", own, "--op", "mine")
    assert f"  {column}  " in out.splitlines()[1]
    assert told in tensorcase("show", bug["id"], "--catalogue", own).out


def test_a_case_shares_the_row_of_a_finding_with_its_report(own):
    path, link = own / "mine.findings.jsonl", "https://example.org/7"
    schema, line = path.read_text().splitlines()
    path.write_text(f"{schema}\n{json.dumps(json.loads(line) | {'report': link})}\n")
    write_case(own, "its-case", fields=f'{SYMPTOM}\nop = "mine"\nreport = "{link}"')
    write_case(own, "another", fields=f'{SYMPTOM}\nop = "mine"\nreport = "{link}0"')
    groups = {bug.id: bug.group for bug in api.bugs(op="mine", catalogue=own)}
    assert (groups.pop("another"), len(groups), len(set(groups.values()))) == ("another", 2, 1)


@pytest.mark.extended
def test_a_finding_of_the_first_release_gains_its_script_and_is_run_and_recorded_by_id(own):
    (name,) = (each.finding.id for each in store.load(own / "mine.findings.jsonl"))
    assert "Its sweep stores one" in tensorcase("run", name, "--catalogue", own).err
    assert sweep("--env", TORCH, "--operators", own / "mine.py", *at_most(100), "--record").status == 0
    done = run(name, "--catalogue", own, "--env", "torch-1.12.1", "--record")
    assert (done.verdicts, f"recorded in {own}/mine.findings.jsonl" in done.out) == ({name: "reproduced"}, True)
    assert api.bugs(name, catalogue=own)[0].releases == {"1.2.0": "reproduced", "1.12.1": "reproduced"}
    (own / "mine.py").write_text(MINE + MENDED)
    assert [each.id for each in api.sweep(env=TORCH, operators=own / "mine.py", checks=200).gone] == [name]


@pytest.mark.parametrize("content", ["", "[]", '{"code": 1', None])
def test_a_damaged_index_or_a_cache_that_cannot_be_made_changes_nothing(tmp_path, content):
    (tmp_path / "catalogue-index.json").write_text(content or "")
    home = tmp_path if content is not None else tmp_path / "catalogue-index.json/below"
    assert [bug["id"] for bug in listed("median", TENSORCASE_HOME=str(home))[0]] == [
        bug.id for bug in api.bugs("median")
    ]


def test_a_finding_that_a_published_release_loses_is_marked_as_depending_on_the_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "ROOT", tmp_path)
    path = shutil.copy(CHECKOUT / "tests/released/mine.findings.jsonl", tmp_path / "torch.jsonl")
    store.record(path, [(store.load(path)[0].finding, "ok", None)], "1.2.0", "cpu")
    line = json.loads(path.read_text().splitlines()[1])
    assert (line["by_machine"], line["observed"]) == (True, {"cpu": {"1.2.0": "reproduced"}})


def test_the_page_of_bugs_and_its_scripts_are_what_the_catalogue_gives():
    fresh, docs = runpy.run_path(str(CHECKOUT / "docs/generate.py"))["files"](), CHECKOUT / "docs"
    stored = {
        path.relative_to(docs).as_posix(): path.read_text() for path in [docs / "bugs.md", *docs.glob("bugs/*.py")]
    }
    assert stored == fresh, "run `python docs/generate.py`"


@pytest.mark.extended
def test_those_scripts_are_green_on_releases_that_lack_their_api():
    done = run(CHECKOUT / "docs/bugs", "--env", TORCH, "--env", "paddle-2.5.1", "--env", "k2-1.14")
    assert (done.status, "unsupported" in {each["verdict"] for each in done.results}) == (0, True), done.out


@pytest.mark.parametrize(("recorded", "verdict"), [("2.0", "unsupported"), ("1.0", "broken")])
def test_a_missing_name_is_excused_only_before_the_first_release_that_had_it(tmp_path, recorded, verdict):
    fields = f'{SYMPTOM}\nobserved.cpu = {{ reproduced = ["{recorded}"] }}'
    case = write_case(tmp_path, fields=fields, top="import torch", control="torch.absent")
    assert run(case, "--env", SMALL_TORCH).result["verdict"] == verdict


@pytest.mark.extended
def test_the_examples_of_the_python_api_run(tmp_path):
    page = (CHECKOUT / "docs/python.md").read_text()
    (tmp_path / "examples.py").write_text(
        "\n".join(block.partition("```")[0] for block in page.split("```python\n")[1:])
    )
    done = call(sys.executable, "examples.py", cwd=tmp_path)
    assert (done.status, "x = x.float()" in done.out) == (0, True), done.err
    assert all(f"`{name}" in page and getattr(api, name) for name in api.__all__)


def test_the_api_raises_for_bad_usage_and_a_red_run_is_false(tmp_path):
    with pytest.raises(api.UsageError, match=r"^'--help' is neither a file"):
        api.run("--help", env=SMALL_TORCH)
    done = api.run(write_case(tmp_path, control="1 / 0"), env=SMALL_TORCH)
    assert (bool(done), done.status, done.results[0].verdict) == (False, 3, "broken")


def test_that_a_bug_passes_on_one_device_is_no_fix_on_another():
    observed = {"cpu": {"2.8.0": "reproduced", "2.16.0": "reproduced"}, "cuda": {"2.11.0": "ok"}}
    on_cpu = Bug("a", "finding", "torch", "add", "crash", "", None, "a", observed)
    on_cuda = on_cpu._replace(observed={"cuda": {"2.11.0": "reproduced"}, "cpu": {"2.16.0": "ok"}})
    verdicts = {bug.expected(version) for bug in (on_cpu, on_cuda) for version in ("2.11.0", "2.16.0")}
    assert verdicts == {"reproduced"}
    assert (on_cuda.releases, len(timeline.told(on_cuda))) == ({"2.11.0": "reproduced"}, 1)
