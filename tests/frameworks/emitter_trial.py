"""Inside an environment: `emitter_trial.py HARNESS FRAMEWORK OUT` runs an emitter's lines, and notes faults."""

import importlib
import json
import runpy
import sys

import numpy as np

harness, framework, out = sys.argv[1:]
frameworks = runpy.run_path(f"{harness}/tensorcase/runtime/worker/main.py")["load"]("frameworks")
emitters, layouts, program, values, operand_lines, spelling, transcript = (
    importlib.import_module(f"..{name}", frameworks.__name__)
    for name in (
        *("frameworks.emitter", "model.layouts", "model.program", "model.values"),
        *("engine.operand_lines", "engine.spelling", "engine.transcript"),
    )
)
adapter = frameworks.create(framework, "cpu")
adapter.configure()
adapter.load()
emitter = adapter.emitter()
SHAPE = (2, 1, 3, 4)  # with an axis of size 1, so that every family has a layout for it


def new_script():
    return transcript.Transcript(spelling.namespace(emitter))


def makes(operand):
    """Make an operand, check what reads back, and return whether it has the strides that were asked for."""
    script, made = new_script(), values.of(operand, 0).cast(operand.dtype)
    placed = operand_lines.place(script, emitter, "x", operand, made, "cpu")
    tensor = script.names["x"]
    assert emitter.is_tensor(tensor)
    assert emitter.dtype(tensor) == operand.dtype
    np.testing.assert_array_equal(emitter.values_of(tensor), made.array)
    if placed.arrived and emitter.has_views:
        assert emitter.strides(tensor) == operand.where.strides
        assert emitter.offset(tensor, script.names[placed.base]) == operand.where.offset
    return placed.arrived


def try_dtype(dtype):
    makes(program.Operand((2, 3), dtype))


def try_family(family):
    dtype = "complex64" if family == "conjugate" else "float32"
    names = layouts.names(SHAPE, frozenset([family]))[1:]
    arrived = [makes(program.Operand(SHAPE, dtype, layout=name)) for name in names]
    assert any(arrived), "no layout has the strides that were asked for"


def try_backward(layout):
    script = new_script()
    x, y, gradient = (np.array(each, "float32") for each in ([1, 2, 3], [4, 5, 6], [1, -1, 2]))
    for name, array in ("x", x), ("y", y), ("gradient", gradient):
        operand = program.Operand((3,), "float32", layout=layout if name == "gradient" else layouts.CONTIGUOUS)
        operand_lines.place(script, emitter, name, operand, values.Values(array, ""), "cpu")
    forward = ["result = x * x * y"]
    for line in [*emitter.require_grad("x"), *emitter.require_grad("y"), *forward]:
        script.add(line)
    assert emitter.needs_grad(script.names["result"])
    backward = emitters.BackwardPass(["result"], ["gradient"], ["x", "y"], layout != layouts.CONTIGUOUS, forward)
    for line in emitter.backward(backward):
        script.add(line)
    for name, wanted in ("x", 2 * x * y * gradient), ("y", x * x * gradient):
        np.testing.assert_array_equal(emitter.values_of(script.evaluate(emitter.gradient(name))), wanted)


def problems(trial, subjects):
    found = {}
    for subject in subjects:
        try:
            trial(subject)
        except Exception as error:
            found[subject] = f"{type(error).__name__}: {error}"
    return found


report = {
    "dtypes": problems(try_dtype, emitter.dtypes),
    "families": problems(try_family, sorted(emitter.layout_families)),
    "backward": problems(try_backward, [layouts.CONTIGUOUS, "stepped"]),
}
with open(out, "w") as file:
    json.dump(report, file)
