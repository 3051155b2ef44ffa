"""The origins of arrays' dtypes and layouts. Each array is labelled when it is first seen.

If an input of the call or statement that made it already had its dtype, it inherits that input's origin; otherwise that
line is the origin. The same goes for not being contiguous. That needs no knowledge of NumPy or OpenCV.
"""

from __future__ import annotations

import re
from collections import deque
from types import FrameType
from typing import Any

from ....frameworks.hooks import Hooks
from ....model.recorded_call import ArrayOrigin, RecordedArray, SourceLine
from ....model.source_files import is_installed
from .. import callers
from ..call_writer import describe_array
from .finder import Finder
from .gradients import Gradients
from .labels import Form, Label, Labels, origin_at
from .statements import TracedStatement

HALVES = ("float16", "bfloat16")
CASTS = re.compile(r"to|type|type_as|half|bfloat16|cast|astype|as_tensor|tensor|new_\w+|\w+_like")
PRODUCTS = re.compile(r"linear|conv\w*|\w*mm|_*r?matmul_*")  # which autocast lowers, whatever they are given
MOST_SAMPLES = 200
MOST_INPUTS = 40  # that a statement keeps of its earlier calls


class Progress:
    """A statement that is running, and the arrays that have gone into it so far."""

    __slots__ = ("frame", "inputs", "matters", "statement")

    def __init__(self, frame: FrameType, statement: TracedStatement) -> None:
        self.frame, self.statement = frame, statement
        self.inputs: list[Label] = []
        self.matters = False  # whether it has dealt with an array that no watched operator made

    def add(self, labels: list[Label]) -> None:
        self.inputs = [*self.inputs[-MOST_INPUTS:], *labels]

    def origin(self, line: int | None = None) -> ArrayOrigin:
        """Return the origin of an array that the statement makes, on its first line or on this one."""
        file = self.statement.file
        user = callers.place_of(self.frame).line if is_installed(file) else None
        if user and is_installed(user.file):
            user = None
        return ArrayOrigin(SourceLine(file, line or self.statement.line), user)


class Origins:
    """The labeller of arrays, which both the listener and the tracer tell of those that they meet."""

    def __init__(self, hooks: Hooks) -> None:
        self._hooks, self.emitter = hooks, hooks.emitter
        self.finder, self._labels = Finder(self.emitter), Labels(self.emitter)
        self.gradients = Gradients(self.emitter, self._labels)
        self.samples: deque[Label] = deque(maxlen=MOST_SAMPLES)  # what datasets have lately given

    def describe(self, array: Any, label: Label | None = None) -> RecordedArray:
        """Describe an array, with the origins that its label has."""
        label = label or self.label(array, None)
        return describe_array(self.emitter, array)._replace(
            dtype_origin=label.dtype_origin, layout_origin=label.layout_origin
        )

    def label(self, array: Any, progress: Progress | None, outer: Progress | None = None) -> Label:
        """Return an array's label, which is made if the array is new or has changed.

        `progress` is then the statement that made it. `outer` is further up the stack, so it only may have.
        """
        form, old = self._labels.form(array), self._labels.last(array)
        if old and old.form == form:
            return old
        label = self._labels.blank(array, form)
        is_tensor = self.emitter.is_tensor(array)
        if old and old.converted and old.converted.form == form:  # as model.half() leaves a parameter
            label.inherit([old.converted])
        elif old:
            label.derive([old], progress.origin() if progress else None)
        elif not (is_tensor and self._explained(array, form, label, progress or outer)):
            if progress and not is_tensor:
                _made_by(progress, label)
            else:
                self._guess(label, progress)
        if progress:
            progress.matters = True
        if is_tensor:
            self.gradients.meet(array)
        return self._labels.remember(array, label)

    def after_call(self, name: str, caller: FrameType, inputs: list[Label], result: Any) -> list[Label]:
        """Label the results of an operator's call, whose inputs are known exactly, and return the new labels."""
        made = []
        for array in self.finder.arrays((result,)):
            form, old = self._labels.form(array), self._labels.last(array)
            if old and old.form == form:
                continue
            label = self._labels.remember(array, self._labels.blank(array, form))
            new_dtype, new_layout = label.inherit(inputs)
            if new_dtype or new_layout:
                here = origin_at(caller)
                if new_dtype:
                    label.dtype_origin = here
                if new_layout:
                    label.layout_origin = here
            if label.dtype in HALVES and self._is_autocasts(name, inputs, new_dtype):
                line = callers.place_of(caller).line
                label.dtype_origin = ArrayOrigin(line, autocast=True) if line else None
            if inputs and label.shape == inputs[0].shape and form != inputs[0].form:
                inputs[0].converted = Label(form, label.strided).derive([label], None)
            if self.emitter.is_tensor(array):
                self.gradients.meet(array)
            made.append(label)
        return made

    def _is_autocasts(self, name: str, inputs: list[Label], is_new: bool) -> bool:
        """Whether it was autocast that gave a call's result its half precision."""
        lowered = (is_new or PRODUCTS.fullmatch(name)) and any(each.dtype == "float32" for each in inputs)
        return bool(lowered and not CASTS.fullmatch(name) and self._hooks.autocast())

    def _explained(self, tensor: Any, form: Form, label: Label, progress: Progress | None) -> bool:
        """Give origins to a tensor that no watched operator made, if it is a gradient or a view such as `x.T`.

        Return whether it is one of those.
        """
        flowing = self.gradients.flowing(tensor, form)
        if flowing:
            label.inherit([flowing])
            return True
        owner = self.gradients.owner(tensor)
        parent = getattr(tensor, "_base", None) if owner is None else owner
        if parent is None or not self._labels.last(parent):
            return False
        source = self.label(parent, None)
        if progress and owner is None and any(each is source for each in progress.inputs):  # the statement made it
            label.derive([source], progress.origin())
            progress.matters = True
        else:
            label.derive([source], None)
        return True

    def _guess(self, label: Label, progress: Progress | None) -> None:
        """Give origins to an array that nothing watched made, such as a batch that a loader has put together."""
        alike = [each for each in progress.inputs if each.dtype == label.dtype] if progress else []
        if progress and (alike or self._constructed(progress.statement) == label.dtype):
            label.derive(alike, progress.origin())
        else:
            label.inherit([each for each in tuple(self.samples) if each.shape in (label.shape[1:], label.shape)])

    def _constructed(self, statement: TracedStatement) -> str | None:
        """Return the dtype of the tensor class that a statement calls."""
        constructors = self._hooks.constructors
        return next((constructors[name] for name in statement.called if name in constructors), None)


def _made_by(progress: Progress, label: Label) -> None:
    """Give origins to an array that is no tensor, and that a statement has made."""
    cast_line = progress.statement.cast_line
    new_dtype, new_layout = label.inherit(progress.inputs)
    casts = cast_line and any(each.dtype != label.dtype and each.shape == label.shape for each in progress.inputs)
    if new_dtype or casts:
        label.dtype_origin = progress.origin(cast_line)
    if new_layout:
        label.layout_origin = progress.origin()
