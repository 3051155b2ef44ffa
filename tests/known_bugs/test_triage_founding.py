"""Each founding report, whole, leads to its own case, whatever else the catalogue comes to hold."""

import re

import pytest

from helpers import CHECKOUT
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Clues
from tensorcase.known_bugs.triage import assessment, paste

BUGS = index.load()
# By report: its release, and its cases in order.
EXPECTED = {
    "autogluon-2777": ("1.12.1", ["int32-labels"]),
    "collagen-68": ("1.2.0", ["inplace-sub"]),
    "jittor-564": ("1.3.8.5", ["cublas"]),
    "k2-969": (None, ["arc-post", "backward-scores", "forward-scores"]),
    "paddleseg-3471": ("2.5.1", ["uint8-conv"]),
}


def text_of(name):
    return (CHECKOUT / f"tests/known_bugs/reports/{name}.txt").read_text("utf-8")


def rival(bug, op):
    """A forward pass's bug of another operator, with the same error."""
    clues = Clues(bug.clues.symptoms, [op])
    return bug._replace(id=f"rival-{op}", group=f"rival-{op}", op=op, summary="", misuse=False, clues=clues)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_founding_report_leads_to_its_own_cases_and_no_other(name):
    version, endings = EXPECTED[name]
    found = assessment.of(paste.read(text_of(name)), BUGS)
    cases = [bug.id for bug in found.matches if bug.kind == "case"]
    assert (found.version, found.matches[0].id) == (version, f"{name}-{endings[0]}")
    assert sorted(cases) == [f"{name}-{ending}" for ending in endings]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_new_case_of_anything_that_is_named_outside_the_traceback_does_not_take_the_lead(name):
    report = paste.read(text_of(name))
    own = assessment.of(report, BUGS).matches[0]
    words = set(re.findall("[a-z]{3,}", report.text.lower()))
    outside = words - set(re.findall("[a-z]+", f"{report.place.stack} {report.place.inside} {report.said}".lower()))
    assert len(outside) > 10
    found = assessment.of(report, [*(rival(own, word) for word in sorted(outside)), *BUGS])
    assert found.matches[0].id == own.id


def test_a_setting_does_not_make_an_everyday_error_of_another_layer_a_bug():
    found = assessment.of(paste.read(text_of("paddleseg-3471").replace("conv", "linear")), BUGS)
    assert (found.matches, found.advice is None) == ([], False)


def test_the_same_error_in_the_optimizer_is_its_bug():
    settings, _, rest = text_of("paddleseg-3471").partition("Traceback")
    frame = 'File "/venv/site-packages/paddle/optimizer/momentum.py", line 9, in step\n  _C_ops.momentum_('
    text = f"{settings}Traceback (most recent call last):\n{frame}\n{rest[rest.index('ValueError') :]}"
    assert assessment.of(paste.read(text), BUGS).matches[0].id == "paddle-34920-mixed-parameters"
