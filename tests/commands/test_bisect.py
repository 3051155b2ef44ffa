import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from helpers import COMMAND, SYMPTOM, tensorcase, with_json, write_case
from tensorcase.known_bugs.cases import reader
from tensorcase.known_bugs.cases.bisection import Bisection
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report import markdown

LETTERS = {"R": "reproduced", ".": "ok", "u": "unsupported", "b": "broken", "f": "flaky"}
FAILURES = {"A": ("AttributeError", "module 'torch' has no attribute 'fft'"), "V": ("ValueError", "```\n# text")}


def search(history, *, built=(), recorded=None, plain=False):
    """Bisect a planted history, one letter a release. Gives the bisection, and the releases that it had to build."""
    versions = [str(number) for number in range(len(history))]
    observed = {Version(str(number)): verdict for number, verdict in (recorded or {}).items()}
    found, builds = (
        Bisection(Case(Path("a_b.py"), "torch", plain=plain, observed={"cpu": observed}), "cpu", versions),
        [],
    )

    def run(version):
        builds.extend([version] * (int(version) not in built))
        letter = history[int(version)]
        exception, message = FAILURES.get(letter, ("RuntimeError", ""))
        verdict = LETTERS.get(letter, "reproduced")
        return Result("a_b", f"torch-{version}", "cpu", "exception", verdict, message=message, exception=exception)

    found.search(list(map(str, built)), run, lambda result: None)
    return found, builds


def changes(found):
    return [(int(each.before.env[6:]), int(each.after.env[6:]), each.after.verdict) for each in found.changes()]


@given(st.integers(0, 30), st.integers(1, 30), st.integers(0, 30), st.booleans(), st.data())
def test_both_ends_of_a_bug_are_found_within_the_bound(before, during, after, is_built, data):
    history = "." * before + "R" * during + "." * after
    known = data.draw(st.integers(before, before + during - 1))
    found, builds = search(history, built=[known] * is_built, recorded={known: "reproduced"})
    wanted = [(before - 1, before, "reproduced")] * bool(before) + [
        (before + during - 1, before + during, "ok")
    ] * bool(after)
    assert changes(found) == wanted
    for side, has_boundary in (range(known + 1), before), (range(known, len(history)), after):
        if has_boundary:
            assert sum(int(version) in side for version in builds) <= math.ceil(math.log2(len(history))) + 2


@pytest.mark.parametrize(
    ("history", "wanted"),
    [
        ("....RRRR....", [(3, 4, "reproduced"), (7, 8, "ok")]),
        ("RRRbf....", [(2, 5, "ok")]),
        ("bbRRR..b", [(4, 5, "ok")]),
        ("uuuuRRRR", []),
        ("uuuu..RRRRR", [(5, 6, "reproduced")]),
        ("...bbb...", []),
    ],
)
def test_with_nothing_known_it_probes_and_steps_round_what_gives_no_verdict(history, wanted):
    assert changes(search(history)[0]) == wanted


def test_a_record_that_a_run_contradicts_is_not_trusted():
    assert changes(search("RRRR..", recorded={1: "reproduced", 2: "ok"})[0]) == [(3, 4, "ok")]


@pytest.mark.parametrize(
    ("history", "wanted"), [("AAARRR...", [(5, 6, "ok")]), ("VVV..RRR", [(4, 5, "reproduced")]), ("AAA...", [])]
)
def test_a_plain_scripts_other_failures_are_not_boundaries(history, wanted):
    assert changes(search(history, plain=True)[0]) == wanted


def test_the_markdown_says_when_a_boundary_is_a_range_and_keeps_text_as_text():
    text = markdown.bisection(search("VVb..")[0], "torch", ["tensorcase", "run", "my $file.py"])
    assert text.startswith("### a\\_b\n\nFixed between torch **1** and **3**. This is a range: 2 gave no verdict")
    assert "````text\ntorch-1 (cpu): reproduced\n    ```\n    # text\ntorch-3 (cpu): ok\n````" in text
    assert "tensorcase run 'my $file.py' --env torch-1 --env torch-3" in text


@pytest.mark.extended
def test_a_real_boundary_is_found_and_recorded(tmp_path):
    trigger = "if _k2.version.__version__ == '1.14':\n    raise ValueError('the bug')"
    case = write_case(tmp_path, top="import k2, _k2", trigger=trigger, fields=SYMPTOM, dependencies='["k2"]')
    done = with_json(*COMMAND, "bisect", case, "--from", "1.13", "--to", "1.14", "--record")
    assert done.document["changes"] == [
        {"before": "1.13", "after": "1.14", "from": "ok", "to": "reproduced", "between": []}
    ]
    assert (done.status, "Broke between k2 **1.13** and **1.14**" in done.out) == (0, True)
    assert reader.read(case).observed["cpu"] == {Version("1.13"): "ok", Version("1.14"): "reproduced"}

    none = with_json(*COMMAND, "bisect", "k2-969-arc-post", "--from", "1.13", "--to", "1.14")
    assert (none.status, none.document["changes"], none.document["builds"]) == (1, [], 0)

    finding = tensorcase("bisect", "12a0a31a", "--from", "1.13", "--to", "1.14")  # of get_arc_post
    assert (finding.status, "It already reproduces on k2 1.13" in finding.out) == (1, True), finding.err

    (tmp_path / "script.py").write_text("import absent_package")
    broken = tensorcase("bisect", tmp_path / "script.py", "--framework", "k2", "--from", "1.13", "--to", "1.14")
    assert (broken.status, "absent_package" in broken.err) == (3, True)


def test_a_planted_boundary_is_found_between_two_builds_of_a_real_k2(tmp_path, sites, launcher):
    k2, before, after = launcher("k2-1.14"), "1.24.3.dev20250101", "1.24.4.dev20260201"
    sites.publish("torch/cpu", "torch", "1.7.1+cpu", k2)
    for version in before, after:
        sites.publish_k2(f"{version}+cpu.torch1.7.1", k2, libraries=["libcudart.so.10.1", "libnvToolsExt.so.1"])
    trigger = f"if importlib.metadata.version('k2').startswith({after!r}):\n    raise ValueError('the bug')"
    case = write_case(tmp_path, top="import importlib.metadata, k2", trigger=trigger, dependencies='["k2"]')
    settings = {**sites.variables, "UV_TORCH_BACKEND": "cpu", "TENSORCASE_HOME": str(tmp_path / "cache")}
    done = with_json(*COMMAND, "bisect", case, "--from", "1.24.3", **settings)
    wanted = {"before": before, "after": after, "from": "ok", "to": "reproduced", "between": []}
    assert (done.status, done.document["changes"], done.document["builds"]) == (0, [wanted], 2), done.err
    assert f"Broke between k2 **{before}** and **{after}**" in done.out


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["k2-969"], "names several cases"),
        (["k2-969-arc-post", "--from", "1.16", "--to", "1.14"], "--from is the older"),
        (["k2-969-arc-post", "--from", "1.14.7"], "The nearest are"),
        (["k2-969-arc-post", "--to", "soon"], "should be a release number"),
        (["jittor-564-cublas"], "needs --device cuda"),
        ([__file__], "Give --framework"),
    ],
)
def test_bad_usage_names_the_cause(arguments, told):
    done = tensorcase("bisect", *arguments)
    assert (done.status, told in done.err) == (2, True), done.err
