"""The recorder and its journal, with a stand-in for a framework."""

import sys
from types import ModuleType

import numpy as np
import pytest

from tensorcase import frameworks
from tensorcase.frameworks.emitter import NUMPY
from tensorcase.frameworks.hooks import Hooks, Interception
from tensorcase.model.events import CallsCounted, NewKind, ProgramEnded, RecorderFault, Unseen
from tensorcase.model.recorded_call import Items, Literal, Opaque
from tensorcase.recorder.agent.call_writer import describe_array
from tensorcase.recorder.agent.journal import Journal
from tensorcase.recorder.agent.recorder import Listener, Recorder
from tensorcase.recorder.agent.request import RunRequest
from tensorcase.recorder.recording import Interpreter, Recording

LIBRARY = """
def double(x, axes=(), key=None, scale=2):
    return x * scale
def twice(x):
    return double(double(x))
def fail(x):
    raise ValueError("the operator's own")
"""


class PlainHooks(Hooks):
    def facts(self, tensor):
        return None

    def values(self, tensor, *, partly):
        return None


class Notes(Listener):
    def __init__(self, recorder):
        self.recorder, self.heard = recorder, []

    def describe(self, array):
        return describe_array(NUMPY, array)

    def before_call(self, callee, arguments, keywords):
        self.recorder.journal.write(NewKind("id", self.recorder.record(callee, arguments, keywords, sys._getframe())))
        return lambda result: self.heard.append(callee.name)

    def call_failed(self, callee, arguments, keywords, error):
        self.heard.append(error)

    def after_backward(self, gradients):
        pass


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path, Interpreter("python"), RunRequest("audit", []))


@pytest.fixture
def library():
    module = ModuleType("library")
    exec(LIBRARY, vars(module))
    return module


@pytest.fixture(params=Interception)
def notes(request, recording, library):
    adapter = frameworks.create("jittor", "cpu")
    adapter.emitter = lambda: NUMPY
    adapter.operators_to_watch = lambda: [(library, "library", ["double", "twice", "fail"])]
    recorder = Recorder(PlainHooks(adapter, request.param), Journal(str(recording.folder)))
    listener = Notes(recorder)
    recorder.start(listener)
    return listener


def test_only_the_outermost_call_is_heard(library, notes):
    assert (library.twice(1), notes.heard) == (4, ["twice"])


def test_a_call_arrives_as_its_record(library, notes, recording):
    library.double(np.zeros((2, 3), "int8").T, (0, 1.5), key=object(), scale=2)
    (event,) = recording.news()
    x, axes = event.call.arguments
    assert (event.call.prefix, event.call.name, event.call.parameters) == ("library", "double", ["x", "axes"])
    assert (x.dtype, x.shape, x.strides, x.strided, x.raw) == ("int8", [3, 2], [1, 3], True, True)
    assert axes == Items([Literal("0"), Literal("1.5")], is_tuple=True)
    assert event.call.keywords == {"key": Opaque("object")}


def test_an_operators_exception_reaches_the_listener_and_the_program(library, notes):
    with pytest.raises(ValueError, match="the operator's own") as raised:
        library.fail(1)
    assert notes.heard == [raised.value]


@pytest.mark.parametrize("broken", ["recorder", "heard"], ids=["before the call", "after it"])
def test_a_listeners_fault_is_told_once_and_the_program_goes_on(library, notes, recording, broken):
    setattr(notes, broken, None)
    assert (library.double(1), library.double(2)) == (2, 4)
    (fault,) = [event for event in recording.news() if isinstance(event, RecorderFault)]
    assert "AttributeError" in fault.traceback


def test_events_arrive_as_themselves_after_the_count_of_calls(recording):
    journal = Journal(str(recording.folder))
    journal.calls = 3
    journal.write(Unseen("a part"))
    journal.write(ProgramEnded())
    assert list(map(type, recording.news())) == [CallsCounted, Unseen, ProgramEnded]
    assert (recording.calls, recording.news()) == (3, [])
