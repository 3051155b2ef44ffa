"""Each message arrives as the record that was sent, and a tag can name nothing else."""

import importlib
import json
from typing import NamedTuple

import pytest

from tensorcase.model import case_messages, engine_messages, events, messages, partings, wire
from tensorcase.model.behaviour import Behaviour, Widening
from tensorcase.model.cause import SLIGHT, of_layout
from tensorcase.model.code_copy import Copy, Definition, Import, Statement
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.policy import USERS
from tensorcase.model.program import Description, Operand, Program
from tensorcase.model.recorded_call import (
    ArrayOrigin,
    CallError,
    CallSite,
    FailedCall,
    Gradient,
    Items,
    Literal,
    Opaque,
    RecordedArray,
    RecordedCall,
    RecordedResult,
    SourceLine,
    ValueSummary,
)

OPERAND = Operand(shape=(2, 3), dtype="float16", layout="stepped")
PROGRAM = Program("sum", {"x": OPERAND.cast("float32")}, parameters={"dim": 1})
OPERATORS = {"sum": Description(["x"], {"call": "x.sum(dim)"}, policy=USERS)}
FAILURE = Failure("contiguous", "result", "wrong-result", None, "off by 50%", error=0.5)
TRIAL = Trial(PROGRAM, ["contiguous"])
COPY = Copy(
    imports=[Import("np", "import numpy as np")],
    blocks=[Statement("scale", "scale = 2"), Definition("f", "ops.py", 0, False, {"n": "1"}, {}, {}, ["scale"], [])],
    files={"ops.py": "def f(x, n=1):\n    return x * scale\n"},
    roots=["f"],
    options=[],
    literals=["mean"],
    quoted_attributes=[],
)
LINE = SourceLine("训练.py", 7)
SITE = CallSite(LINE, layer="encoder (Linear)")
ARRAY = RecordedArray("float32", [2, 3], [6, 2], summary=ValueSummary(-1.5, 2.5), layout_origin=ArrayOrigin(LINE))
CALL = RecordedCall(
    "torch",
    "torch",
    "cat",
    arguments=[Items([ARRAY, Opaque("Generator")], is_tuple=True)],
    keywords={"dim": Literal("0")},
    results=[RecordedResult(0, "float32", [4, 3])],
    place=SITE,
    copy=COPY,
)
RUN_CASE = case_messages.RunCase("/cases/a.py", plain=False, source="pass\n", origins=["/cases"], trigger_seconds=2.5)
CASE_ENDING = case_messages.CaseEnding("exception", "trigger", "ValueError", "two\nlines, and \udce9")
INSTALLATION = messages.Installation("2.6.2", "3.11.7", "Linux", {"numpy": "1.26.4"}, False, ["sm_90"])
MODULES = engine_messages.CallModules({"layer": "layer_copy"}, "module.named_modules()", "a.equal(b)")
MISSPELLING = engine_messages.Misspelling("sum", "call", "summ is not defined")

MESSAGES = [
    messages.Limits("/scratch", 30.0, float("inf")),
    messages.Error("it died"),
    partings.Parted(
        "values", "forward", partings.Spot("cat", SITE, CALL), partings.Spot(), gap=partings.Gap("1", "nan")
    ),
    partings.Remark("They part.", SITE, is_obstacle=True),
    partings.Tally(3, {"forward": {"encoder": 1e-7}}, {"forward": 12}),
    messages.Start(True, ["/home"]),
    messages.Started(None),
    INSTALLATION,
    messages.Health(installation=INSTALLATION),
    messages.CheckHealth("H100 (sm_90)", 90),
    RUN_CASE,
    CASE_ENDING,
    case_messages.CaseReport(CASE_ENDING, "ValueError", "printed"),
    case_messages.CaseLaunch(RUN_CASE, "/cases/a.py", "/aside"),
    case_messages.Entered("control"),
    case_messages.ChildExit("trigger", -11, strict=True),
    engine_messages.JudgeTrials(OPERATORS, [TRIAL], seconds=5.0, limit=1.0, dirty=True),
    engine_messages.Judgements([Judgement("failed", [FAILURE], errors={"result": 0.5})]),
    engine_messages.WriteScript(OPERATORS, TRIAL, FAILURE, neighbour=None, reseed=False),
    engine_messages.Script(["def trigger(device): ..."], PROGRAM),
    engine_messages.PrepareMode("vmap", 1),
    engine_messages.ModePresence(True),
    engine_messages.ListFunctions(),
    engine_messages.Functions({"abs": ["abs", "absolute"]}),
    engine_messages.LoadOperators(OPERATORS),
    MISSPELLING,
    engine_messages.Loaded([MISSPELLING], survives_fork=True),
    engine_messages.CopyOperators("import ops as operators", [["f"]]),
    engine_messages.Copied(COPY),
    MODULES,
    engine_messages.ObserveExample(OPERATORS, PROGRAM, 1.0, "state()", MODULES),
    Behaviour(death=FAILURE, widening=Widening(["x"], "wraps")),
    events.Confined("discards"),
    events.FrameworkImported("torch"),
    events.CallsCounted(12),
    events.NewKind("1f", CALL),
    events.KindSeen("1f", SITE, Gradient(ARRAY)),
    events.Accident("nan", "cat", SITE, "it promotes"),
    events.Withdrawn(events.Accident("nan", "cat", SITE, "it promotes", 3)),
    case_messages.Warm(["json"]),
    case_messages.Warmed(),
    events.NotSampled("1-2", "it is too large"),
    events.PartLeftOut("1-2", "it has many results"),
    events.KindsCounted({"1-2": 7}),
    events.Unseen("a compiled function"),
    events.Uncaught("RuntimeError", events.THREAD, call=FailedCall(CALL, CallError("RuntimeError", "no"))),
    events.ExitChosen(),
    events.ProgramEnded(),
    events.RecorderFault("Traceback"),
    Finding(
        "id", "group", "sum", "", "", "", "", frozenset([of_layout("x", "gapped"), SLIGHT]), FAILURE, PROGRAM, None
    ),
]


def name_of(message):
    return type(message).__name__


def test_each_kind_of_message_has_an_example():
    modules = messages, case_messages, engine_messages, events
    records = [each for module in modules for each in vars(module).values() if hasattr(each, "_fields")]
    own = {each for each in records if each.__module__ in [module.__name__ for module in modules]}
    assert own - set(map(type, MESSAGES)) == set()


@pytest.mark.parametrize("message", MESSAGES, ids=name_of)
def test_a_message_arrives_as_itself(message):
    arrived = wire.loads(wire.dumps(message))
    assert arrived == message
    if not isinstance(message, Finding):  # its cause is a set, whose order may differ
        assert repr(arrived) == repr(message)  # tuples of different classes can be equal


@pytest.mark.parametrize("message", MESSAGES, ids=name_of)
def test_a_message_is_one_line_of_ascii(message):
    text = wire.dumps(message)
    assert text.isascii()
    assert "\n" not in text


@pytest.mark.parametrize("asked", [each for each in MESSAGES if hasattr(each, "job")], ids=name_of)
def test_a_request_names_a_handler_and_a_reply_that_can_travel(asked):
    assert callable(importlib.import_module(f"tensorcase.{asked.job.handler}").run)
    assert asked.job.reply in map(type, MESSAGES)


def test_a_field_that_has_its_default_is_left_out():
    assert json.loads(wire.dumps(messages.Health(error="no"))) == {"@": "messages.Health", "error": "no"}


def test_a_tuple_that_is_no_record_arrives_as_a_list():
    assert wire.loads(wire.dumps({"pair": (1, messages.Error("x"))})) == {"pair": [1, messages.Error("x")]}


@pytest.mark.parametrize(
    "tag",
    [
        "messages.Absent",
        "absent.Error",
        "messages.WorkerJob",  # a class, but no record
        "wire.dumps",
        "wire.json",
        "events.CallSite",  # a record, but one that this module only imports
        "os.system",
        "..errors.Broken",
        "messages",
        "",
    ],
)
def test_a_tag_that_names_no_record_is_refused(tag):
    with pytest.raises(ValueError, match="is no record"):
        wire.loads(json.dumps({wire.TAG: tag}))


def test_a_record_from_outside_the_model_is_not_sent():
    class Stranger(NamedTuple):
        text: str

    with pytest.raises(TypeError, match="Stranger cannot travel between processes"):
        wire.dumps(Stranger("x"))
