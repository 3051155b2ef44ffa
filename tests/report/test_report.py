import codecs
import json
import sys
from pathlib import Path

import pytest

from documents import finding, run_document, save, sweep_document
from helpers import CHECKOUT, SMALL_TORCH, TORCH, call, tensorcase, write_case
from tensorcase.commands.report import expected_shards, report
from tensorcase.report import history, night, reader


def night_of(documents):
    return night.merge(reader.parse(Path("x"), json.dumps(each).encode()) for each in documents)


@pytest.fixture
def nights(tmp_path):
    """Reports each night in turn into one site. Gives the last exit status, and its summary up to the table."""

    def tell(*each_nights_documents, expect=None):
        site = tmp_path / "site"
        for number, documents in enumerate(each_nights_documents):
            stamped = [{"written": f"2027-01-{number + 1:02}T03:00:00+00:00", **each} for each in documents]
            folder = save(tmp_path / f"night-{number}", *stamped)
            status = report([folder], [site] * site.exists(), expected_shards(expect, "cpu"), site)
        return status, (site / "summary.md").read_text().partition("## Environments")[0]

    return tell


def test_a_new_case_and_a_new_release_are_not_changes(nights):
    last = nights([run_document({"a": "ok"})], [run_document({"a": "ok", "b": "reproduced"}, version="2.1")])
    assert last == (0, "# tensorcase: Nothing changed\n\n")


@pytest.mark.parametrize(
    ("tonight", "reason"),
    [
        (run_document({"a": "ok"}, env="k2-1.14"), "k2-1.14 (cpu): it has no earlier results"),
        (run_document({"a": "ok"}, env="torch-1.12.1"), "torch-1.12.1 (cpu): it has no earlier results"),
        (run_document({"a": "ok"}, device="cuda"), "torch-latest (cuda): it has no earlier results"),
        (run_document({"z": "ok"}), "none of its cases has an earlier verdict"),
        (run_document({"b": "ok"}), "none of its cases has an earlier verdict"),
        (sweep_document([]), "the sweep of torch-latest (cpu): it has no earlier results"),
    ],
)
def test_a_night_with_nothing_in_common_says_that_nothing_was_compared(nights, tonight, reason):
    status, summary = nights([run_document({"a": "ok", "b": "broken"})], [tonight])
    assert (status, summary.startswith("# tensorcase: Nothing was compared"), reason in summary) == (0, True, True)


def test_an_environment_that_was_not_compared_is_named_beside_those_that_were(nights):
    old, new = run_document({"a": "ok"}), run_document({"a": "ok"}, env="k2-1.14")
    summary = nights([old], [old, new])[1]
    assert "but 1 of 2 runs could not be\n\n## Not compared\n\n- k2-1.14 (cpu)" in summary


@pytest.mark.parametrize(
    ("earlier", "status", "told"),
    [
        ({"torch-2.16.0": "ok"}, 1, "**a** on torch-mine (cpu): ok on torch-2.16.0 → reproduced on 2.0"),
        ({"torch-2.16.0": "reproduced", "k2-1.14": "ok"}, 0, "Nothing changed"),
        ({"torch-2.16.0": "ok", "torch-1.12.1": "reproduced"}, 3, "Nothing was compared"),
        ({"k2-1.14": "ok"}, 3, "Nothing was compared"),
    ],
)
def test_a_build_is_compared_with_the_one_release_in_the_files_named(tmp_path, earlier, status, told):
    before = save(tmp_path / "before", *(run_document({"a": verdict}, env=env) for env, verdict in earlier.items()))
    mine = save(tmp_path / "mine", run_document({"a": "reproduced"}, env="torch-mine"))
    assert report([mine], [before], [], tmp_path / "site") == status
    assert told in (tmp_path / "site/summary.md").read_text()


def test_changes_lead_worst_first_and_name_both_releases_when_latest_moves(nights):
    status, summary = nights(
        [run_document({"a": "reproduced", "b": "ok", "c": "ok", "d": "ok"})],
        [run_document({"a": "ok", "b": "reproduced", "c": "changed", "d": "ok"}, version="2.1")],
    )
    assert status == 1
    assert summary.startswith(
        "# tensorcase: 1 regression, 1 upstream fix, 1 other changed verdict\n\n## Regressions\n\n"
        "- **b** on torch-latest (cpu): ok on 2.0 → reproduced on 2.1\n\n## Upstream fixes\n\n- **a** on"
    )


@pytest.mark.parametrize("between", [[run_document({"a": "broken"})], [run_document({"z": "ok"}, env="k2-1.14")]])
def test_a_broken_or_missing_night_does_not_hide_a_change(nights, between):
    assert "1 regression" in nights([run_document({"a": "ok"})], between, [run_document({"a": "reproduced"})])[1]


def test_a_broken_environment_is_told_once_and_every_night(nights):
    broken = [run_document({"a": "broken", "b": "broken"}, message="no disk")]
    status, summary = nights(broken, broken)
    assert (status, summary.count("no disk"), "broken for 2 cases" in summary) == (3, 1, True)


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ([], "k2-latest (cpu): missing"),
        ([run_document({"a": "ok"}, env="k2-latest", complete=False)], "k2-latest (cpu): cut short"),
        ([run_document({"a": "not-run"}, env="k2-latest")], "k2-latest (cpu): nothing was tested"),
        ([sweep_document([], env="k2-latest")], "k2-latest (cpu): missing"),
    ],
)
def test_an_expected_shard_that_tested_nothing_is_never_green(nights, more, told):
    present = [run_document({"a": "ok"}, env=f"{name}-latest") for name in ("torch", "paddle", "jittor")]
    status, summary = nights(present + more, expect="latest")
    assert (status, told in summary) == (3, True), summary


@pytest.mark.parametrize("order", [1, -1])
def test_files_that_disagree_never_merge_to_a_pass(order):
    for other, merged in ("reproduced", "flaky"), ("broken", "broken"), ("not-run", "ok"):
        (result,) = night_of([run_document({"a": "ok"}), run_document({"a": other})][::order]).results.values()
        assert result.verdict == merged


@pytest.mark.parametrize(
    ("before", "after", "headline"),
    [
        (sweep_document(["add", "mul"]), sweep_document(["mul", "sort"]), "1 new finding, 1 vanished finding"),
        (sweep_document([]), sweep_document(["add"], status="known", gone=[]), "Nothing changed"),
        (sweep_document(["add"], status="known"), sweep_document([], gone=[finding("add")]), "1 vanished finding"),
        (sweep_document(["add"], status="new"), sweep_document([], gone=[]), "Nothing changed"),
        (sweep_document(["add"], status="new"), sweep_document(["add"], status="new"), "1 unlike the record"),
    ],
)
def test_a_finding_vanishes_only_as_its_sweep_can_tell(nights, before, after, headline):
    assert nights([before], [after])[1].startswith(f"# tensorcase: {headline}\n")


def test_history_is_bounded():
    kept = history.History()
    for number in range(2 * history.MOST_NIGHTS):
        verdicts = {"a": ("ok", "reproduced")[number % 2], **({"removed": "ok"} if number == 0 else {})}
        kept = kept.extended(night_of([run_document(verdicts, written=f"2027-{number:03}")]))
    assert (len(kept.points), [len(spells) for spells in kept.spells.values()]) == (90, [90])


def test_text_stays_text_in_the_summary(nights):
    hostile = run_document({"[a](b)<i>": "reproduced"}, message="```\n<img src=x>\n# title")
    summary = nights([run_document({"[a](b)<i>": "ok"})], [hostile])[1]
    assert "**\\[a\\](b)\\<i\\>**" in summary
    assert "  ````text\n  ```\n  <img src=x>\n  # title\n  ````" in summary


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (json.dumps(run_document({"a": "ok"}))[:-9], "is truncated"),
        ('{"tests": []}', "is not a tensorcase results file"),
        ('{"schema": 2}', "has schema 2"),
        (json.dumps(run_document({"a": "passed"})), "results[0].verdict"),
        (json.dumps(run_document({"a": "ok"}, message=3)), "results[0].message"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_the_earlier_site_survives(tmp_path, nights, content, told):
    nights([run_document({"a": "ok"})])
    before = {path: path.read_bytes() for path in (tmp_path / "site").rglob("*.*")}
    (tmp_path / "bad.json").write_text(content)
    done = tensorcase("report", tmp_path / "night-0", tmp_path / "bad.json", "--out", tmp_path / "site")
    assert (done.status, f"{tmp_path}/bad.json" in done.err, told in done.err) == (2, True, True), done.err
    assert {path: path.read_bytes() for path in (tmp_path / "site").rglob("*.*")} == before


@pytest.mark.parametrize("encode", [lambda text: codecs.BOM_UTF8 + text.encode(), lambda text: text.encode("utf-16")])
def test_a_file_saved_by_another_tool_reads_the_same(encode):
    text = json.dumps(run_document({"名": "ok"}), ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert reader.parse(Path("x"), encode(text)) == reader.parse(Path("x"), text.encode())


def test_out_keeps_other_files_and_refuses_to_replace_what_is_not_a_report(tmp_path):
    results = save(tmp_path / "results", run_document({"../../escape": "ok"}))
    (tmp_path / "cases").mkdir()
    assert "its cases would be replaced" in tensorcase("report", results, "--out", tmp_path).err
    assert tensorcase("report", results, "--out", results).status == 0
    assert (results / "0.json").exists()
    assert [path.parent for path in tmp_path.rglob("*escape*")] == [results / "cases"]


@pytest.mark.extended
def test_two_nights_of_tox_lead_with_exactly_the_change_between_them(tmp_path):
    (tmp_path / "cases").mkdir()
    write_case(tmp_path / "cases", "steady")
    options = ["--env", TORCH, "--env", "torch-1.12.1", "--out", tmp_path / "nightly", tmp_path / "cases"]
    command = [sys.executable, "-m", "tox", "--workdir", tmp_path / "tox", "-e", "nightly", "--", *options]
    write_case(tmp_path / "cases", "moves", trigger="pass")
    assert call(*command, cwd=CHECKOUT, GITHUB_STEP_SUMMARY=str(tmp_path / "first.md")).status == 0
    trigger = "if hasattr(torch, 'linalg'):\n    raise ValueError('the bug')"
    write_case(tmp_path / "cases", "moves", top="import torch", trigger=trigger)
    assert call(*command, cwd=CHECKOUT, GITHUB_STEP_SUMMARY=str(tmp_path / "second.md")).status == 1
    assert (tmp_path / "second.md").read_text().partition("## Environments")[0] == (
        "# tensorcase: 1 regression\n\n## Regressions\n\n- **moves** on torch-1.12.1 (cpu): ok → reproduced\n\n"
        "  ```text\n  ValueError: the bug\n  ```\n\n"
    )
    assert "<h1>1 regression</h1>" in (tmp_path / "nightly/site/index.html").read_text()


def test_a_gpu_shard_with_no_gpu_fails_and_a_lost_one_is_missing(tmp_path):
    nightly = [sys.executable, "-m", "tensorcase.cli.nightly", "--env", SMALL_TORCH, "--out", tmp_path, "collagen-68"]
    assert call(*nightly, "--step", "run", "--device", "cuda", CUDA_VISIBLE_DEVICES="").status == 3
    assert call(*nightly, "--step", "merge", "--gpu-envs", f'["{SMALL_TORCH}"]', GITHUB_STEP_SUMMARY="").status == 3
    summary = (tmp_path / "site/summary.md").read_text()
    assert f"{SMALL_TORCH} (cpu): missing" in summary
    assert f"{SMALL_TORCH} (cuda): nothing was tested" in summary


def covered(tested, unreached, **more):
    counts = [{"ran": int(number < tested), "refused": 0} for number in range(tested + unreached)]
    entries = [
        {"env": "torch-latest", "op": f"op{n}", "dtypes": {}, "layouts": {}, **each, **more}
        for n, each in enumerate(counts)
    ]
    return sweep_document([], coverage=entries)


@pytest.mark.parametrize(
    ("document", "status", "told"),
    [
        (covered(3, 0), 0, "Nothing unexpected"),
        (covered(2, 1), 0, "it tested 2 of 3 operators"),
        (covered(1, 2), 3, "it tested 1 of 3 operators"),
        (covered(1, 0, never_ran={"op0.numpy": "TypeError"}), 0, "op0.numpy: TypeError"),
    ],
)
def test_a_sweep_with_gaps_is_not_nothing_unexpected(nights, document, status, told):
    seen, summary = nights([document])
    assert (seen, told in summary, "Nothing unexpected" in summary) == (status, True, told == "Nothing unexpected")


@pytest.mark.parametrize("order", [1, -1])
def test_no_order_of_a_sweeps_files_hides_a_broken_shard_or_a_new_finding(nights, order):
    bad = sweep_document(["add"], status="new")
    bad["environments"][0]["broken"] = "no disk"
    status, summary = nights([sweep_document(["add"], status="known"), bad][::order])
    assert (status, summary.splitlines()[0]) == (3, "# tensorcase: 1 new finding, 1 broken")
