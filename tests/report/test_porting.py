"""The page for people who port models."""

import json

import pytest

from helpers import SMALL_TORCH, at_most, sweep, tensorcase
from tensorcase.errors import UsageError
from tensorcase.known_bugs import differences, index
from tensorcase.known_bugs.differences import Comparison, DtypeSupport
from tensorcase.model.program import Program
from tensorcase.operators import counterparts
from tensorcase.report import porting


def entry(name, comparison=None, bugs=()):
    return next(each for each in porting.entries(comparison or Comparison(), bugs) if each.name == name)


def column(name, framework):
    return next(each for each in entry(name).columns if each.framework == framework)


def test_each_framework_has_its_spelling_its_own_defaults_and_what_it_lacks():
    assert "exclusive=not count_include_pad" in column("avg_pool2d", "paddle").spelling
    assert "count_include_pad defaults to False." in column("avg_pool2d", "paddle").notes
    assert "It has no channels_last." in column("avg_pool2d", "torch").notes


def test_dtypes_that_are_treated_alike_share_a_sentence_and_one_that_a_side_did_not_try_has_none():
    support = [
        DtypeSupport("relu", "paddle", "1", keeps=["float32"], refuses=["int32", "int64"]),
        DtypeSupport("relu", "torch", "1", keeps=["float32", "int32", "int64", "int8"]),
    ]
    assert entry("relu", Comparison(dtypes=support)).dtypes == [
        "int64, int32: paddle refuses it; torch keeps the dtype."
    ]


def test_a_wrong_result_that_another_framework_gets_right_is_listed_with_its_operator():
    bugs = entry("log_softmax", bugs=index.load()).bugs
    assert "paddle" in {each.framework for each in bugs}
    assert all("right" in each.others.values() for each in bugs)


def test_each_recorded_difference_is_of_an_operator_and_a_convention_that_still_exist():
    shared = counterparts.by_name()
    recorded = differences.load().differences
    assert recorded
    assert [each.key for each in recorded if each.op not in shared or not porting.reason(each)] == []


def test_a_record_adds_to_one_of_its_release_and_replaces_only_that_of_an_older_one(tmp_path):
    path = tmp_path / "differences.json"
    for release, dtype in ("1", "int8"), ("2", "int16"), ("2", "int32"), ("1", "int64"):
        differences.record(Comparison(dtypes=[DtypeSupport("relu", "torch", release, [dtype])]), path)
    assert differences.load(path).dtypes == [DtypeSupport("relu", "torch", "2", ["int16", "int32"])]


def test_a_damaged_record_is_refused_by_its_name_and_kept(tmp_path):
    (path := tmp_path / "differences.json").write_text('{"differences": [')
    with pytest.raises(UsageError, match=r"differences\.json: not a record of differences"):
        differences.record(Comparison(), path)
    assert path.read_text() == '{"differences": ['


def test_a_sparse_call_is_given_the_other_frameworks_own_source():
    ours, theirs = (counterparts.by_name()["sparse.abs"][each] for each in ("torch", "paddle"))
    usual, unusual = (Program("sparse.abs", {}, parameters={"sparse": each}) for each in list(ours.steps)[:2])
    assert counterparts.translated(usual, ours, theirs).parameters == {"sparse": "x.to_sparse_coo(x.ndim)"}
    assert counterparts.translated(unusual, ours, theirs) is None


def test_the_site_has_the_page_and_each_page_leads_to_it(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps(sweep("--env", SMALL_TORCH, "--op", "neg", *at_most(1)).document))
    assert tensorcase("report", tmp_path / "results.json", "--out", tmp_path / "site").err == ""
    assert "exclusive=not count_include_pad" in (tmp_path / "site/porting.html").read_text()
    assert 'href="porting.html"' in (tmp_path / "site/index.html").read_text()
