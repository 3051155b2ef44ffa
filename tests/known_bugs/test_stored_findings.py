"""A file of known findings keeps each one's id, whichever release wrote it."""

import json
import shutil
from collections import Counter

import pytest

import tensorcase as api
from helpers import CHECKOUT
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import reader
from tensorcase.known_bugs.findings import ids, moves, store
from tensorcase.model import wire
from tensorcase.model.cause import KINDS, Condition, names_of, of_form, of_layout
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.search import findings

RELEASED = CHECKOUT / "tests/released"
COMMITS = ("5897e04", "f9cb458")
SAMPLES = [RELEASED / commit / f"{framework}.jsonl" for commit in COMMITS for framework in ("torch", "paddle")]
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def edited(path, **keys):
    """Change some keys of a file's only finding."""
    (line,) = lines_of(path)
    path.write_text(f"{path.read_text().splitlines()[0]}\n{json.dumps(line | keys)}\n")
    return path


@pytest.fixture
def old(tmp_path):
    """A file of schema 1, with one finding."""
    return shutil.copy(RELEASED / "mine.findings.jsonl", tmp_path / "torch.jsonl")


@pytest.fixture
def current(old):
    store.write(old, store.load(old))
    return old


@each_sample
def test_a_released_finding_keeps_the_id_and_group_that_its_release_gave_it(path):
    given = json.loads(path.with_name("ids.json").read_text())[path.stem]
    for each, wanted in zip(store.load(path), given, strict=True):
        assert {key: getattr(each.finding, key) for key in wanted} == wanted


@each_sample
def test_a_released_line_opens_whole(path):
    for each, line in zip(store.load(path), lines_of(path), strict=True):
        assert (each.observed, each.script, each.report) == (line["observed"], line.get("script"), line.get("report"))
        for finding, stored in zip((each.finding, *each.variants), (line, *line.get("variants", ())), strict=True):
            # A signature that has become an option of its operator has that option in its cause.
            gained = {each.name for each in finding.cause if each.kind == "parameter" and finding.op != stored["op"]}
            assert (finding.message, set(names_of(finding.cause))) == (stored["message"], {*stored["cause"], *gained})
            assert (finding.workaround, finding.stray) == (stored["workaround"], stored.get("stray", False))
            assert finding.check.operands.keys() == stored["check"]["operands"].keys()
            assert findings.as_seen(finding, finding.failure).message.strip() == finding.message.strip()


def test_the_released_samples_have_every_kind_of_condition_that_was_ever_stored_in_words():
    causes = [each.finding.cause for path in SAMPLES for each in store.load(path)]
    assert {each.kind for cause in causes for each in cause} == KINDS.keys() - {
        "slight",
        "number",
        "scale",
        "nonfinite",
        "invalid",
        "resized-out",
    }


@each_sample
def test_a_released_file_loses_nothing_when_it_is_rewritten(tmp_path, path):
    store.write(tmp_path / path.name, store.load(path))
    assert store.load(tmp_path / path.name) == store.load(path)
    assert all("id" in line and "message" not in line for line in lines_of(tmp_path / path.name))


@pytest.mark.parametrize("commit", COMMITS)
def test_a_released_case_opens_and_has_no_cause(commit):
    (path,) = (RELEASED / commit).glob("*.py")
    case = reader.read(path)
    assert (case.cause, case.symptoms["cpu"].outcome, bool(case.observed["cpu"])) == (None, "wrong-result", True)


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("x byte-swapped", of_layout("x", "byte-swapped")),
        ("out shared", Condition("shared", "out")),
        ("parameter dtype", Condition("parameter", "dtype")),
        ("i dtype", Condition("index-dtype", "i")),
        ("wider out", Condition("wider-out")),
        ("out", of_form("out")),
        ("channels-last", of_form("channels-last")),
        ("float64", Condition("dtype", detail="float64")),
        ("one-asked", Condition("variant", detail="one-asked")),
        ("number", Condition("number")),
        ("slight", Condition("slight")),
    ],
)
def test_a_name_in_words_becomes_its_condition(old, name, condition):
    (each,) = store.load(edited(old, cause=[name]))
    assert (each.finding.cause, condition.name) == ({condition}, name)


def test_a_colon_among_the_circumstances_stays_there(old):
    (each,) = store.load(edited(old, message="when f is 'lambda x: x': result holds 1, but should hold 2"))
    assert each.finding.circumstances == "when f is 'lambda x: x'"


def test_an_error_in_float64s_last_digits_is_slight_though_its_release_did_not_say_so():
    failures = [each.finding.failure for path in SAMPLES for each in store.load(path)]
    assert {each.slight for each in failures if each.rule == "float64"} == {True}


def test_a_script_that_takes_any_error_stays_unsound_when_its_file_is_rewritten(tmp_path):
    outdated = [each for path in SAMPLES for each in store.load(path) if each.script and not each.sound_script]
    store.write(tmp_path / "torch.jsonl", outdated)
    assert {each.sound_script for each in store.load(tmp_path / "torch.jsonl")} == {None}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_fresh_sweep_would_give_each_recorded_finding_its_stored_id_and_group(framework):
    """One that was recorded before its operator moved keeps the id of that time.

    One may have joined the group of another with its cause, or have been given one by the search upstream.
    """
    moved = {moves.parts(call)[0] for call in moves.table(framework).values()}
    recorded = store.load(store.path_for(framework, None))
    sizes = Counter(each.finding.group for each in recorded)
    for each in recorded:
        has_joined = each.report or each.searched or sizes[each.finding.group] > 1
        fresh = ids.assigned(each.finding._replace(id="", group=each.finding.group if has_joined else ""))
        assert each.finding.op in moved or fresh == each.finding


def test_a_stored_id_and_group_win_over_derived_ones(current):
    (bug,) = api.bugs(op="mine", catalogue=edited(current, id="0123abcd", group="4567abcd"))
    assert (bug.id, bug.group) == ("0123abcd", "4567abcd")


def test_recording_a_fresh_finding_keeps_the_stored_id(current):
    (fresh,) = store.load(current)
    store.record(edited(current, id="0123abcd"), [(fresh.finding, "reproduced", None)], "1.12.1", "cpu")
    (line,) = lines_of(current)
    assert (line["id"], list(line["observed"]["cpu"])) == ("0123abcd", ["1.2.0", "1.12.1"])


def test_a_finding_travels_between_processes_as_itself(old):
    (each,) = store.load(old)
    assert wire.loads(wire.dumps(each.finding)) == each.finding


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"id": "../other"}, r"\$\.id"),
        ({"cause": ["x gapped"]}, r"\$\.cause\[0\]"),
        ({"cause": [{"kind": "gaps"}]}, "kind is 'gaps', but should be one of layout"),
        ({"failure": {"rule": "contiguous"}}, "missing required field `target`"),
        ({"report": 7}, r"\$\.report"),
        ({"reprot": ""}, "unknown field `reprot`"),
        ({"observed": {"cpu": {"new": "ok"}}}, "'new'"),
        ({"check": {"op": "mine"}}, "operands"),
    ],
)
def test_a_malformed_line_is_refused_with_its_file_line_and_key(current, keys, complaint):
    with pytest.raises(UsageError, match=rf"torch\.jsonl:2: not a known finding: .*{complaint}"):
        store.load(edited(current, **keys))


def test_a_later_schema_is_refused(tmp_path):
    (tmp_path / "torch.jsonl").write_text('{"schema": 3}\n')
    with pytest.raises(UsageError, match=r"torch\.jsonl:1: .*the first line should be"):
        store.load(tmp_path / "torch.jsonl")
