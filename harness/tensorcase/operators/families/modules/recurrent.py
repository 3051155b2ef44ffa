"""Recurrent layers and their cells. One function specifies the three kinds, of which each lacks some options."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.attention import gru_cell, lstm_cell, rnn_cell
from tensorcase.operators.families.modules.parameters import (
    BUILDS,
    Dropout,
    LastSize,
    as_given,
    batch_axis,
    batch_major,
    for_activation,
    weights,
)
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
KINDS = {"kind": tuple(GATES)}
LONGEST = 33  # steps or features. A reference loops over the steps, and more features would saturate every gate

States = tuple[Array, Array]  # the hidden state and an LSTM's cell. The other kinds hand the cell on unchanged
Step = Callable[[Array, Array, Array], States]


def _sequences(
    pick: Pick, b: int, m: int, k: int, nonlinearity: str, batch_first: bool, batch_optional: bool
) -> Declared:
    """Declare a batch of sequences, or one alone."""
    batch, steps = batch_axis(pick, min(b, 67), batch_optional), [min(m, LONGEST)]
    return for_activation(real(*(batch + steps if batch_first else steps + batch), min(k, LONGEST)), nonlinearity)


def _batch(pick: Pick, b: int, m: int, k: int, nonlinearity: str, batch_first: bool) -> Declared:
    """Declare a batch of sequences."""
    return _sequences(pick, b, m, k, nonlinearity, batch_first, batch_optional=False)


def _first_state(
    x: Declared, hidden_size: int, proj_size: int, num_layers: int, bidirectional: bool, batch_first: bool
) -> Declared:
    """Declare the hidden state of each layer and direction."""
    batch = x.shape[:-2] if batch_first else x.shape[1:-1]
    return real(num_layers * (1 + bidirectional), *batch, proj_size or hidden_size)


def _first_cell(state: Declared | None, hidden_size: int, kind: str) -> Declared | None:
    """Declare the cell that an LSTM is given together with its hidden state."""
    return real(*state.shape[:-1], hidden_size) if state and kind == "LSTM" else None


def _lengths(x: Declared, batch_first: bool) -> Declared:
    """Declare the length of each sequence, which has at least one step."""
    batch, steps = x.shape[:2] if batch_first else x.shape[1::-1]
    return tensor(f"np.floor(U * {steps}) + 1", batch, dtypes=["int64", "int32"], repeats=True)


HiddenSize = Annotated[int, one_of(3, 1, 16)]
FirstState = Annotated[Array, _first_state]
FirstCell = Annotated[Any, _first_cell]
Layers = Annotated[int, lambda pick, dropout: pick(2, 3) if dropout else pick(1, 2, 3)]
Nonlinearity = Literal["tanh", "relu"]
Projection = Annotated[int, lambda pick, hidden_size: pick(0, 2, 1) if hidden_size > 2 else 0]


def stepper(kind: str, suffix: str, sizes: tuple[int, int, int], bias: bool, nonlinearity: str) -> Step:
    """Return the function that takes one step. `sizes` are those of the input, the cell and any projection."""
    width, hidden_size, proj_size = sizes
    rows = GATES[kind] * hidden_size
    weight = weights(f"weight_ih{suffix}", rows, width)
    recurrent = weights(f"weight_hh{suffix}", rows, proj_size or hidden_size)
    projection = weights(f"weight_hr{suffix}", proj_size, hidden_size) if proj_size else np.eye(hidden_size)
    b_ih, b_hh = (weights(name + suffix, rows) if bias else None for name in ("bias_ih", "bias_hh"))

    def step(x: Array, state: Array, cell: Array) -> States:
        if kind == "RNN":
            return rnn_cell(x, state, weight, recurrent, b_ih, b_hh, nonlinearity=nonlinearity), cell
        if kind == "GRU":
            return gru_cell(x, state, weight, recurrent, b_ih, b_hh), cell
        state, cell = lstm_cell(x, state, weight, recurrent, cell, b_ih, b_hh)
        return state @ projection.T, cell

    return step


def scanned(step: Step, x: Array, lengths: Any, first: States, reverse: bool) -> tuple[Array, Array, Array]:
    """Return the outputs of one pass over a batch, which are 0 past each sequence's length, and its last states."""
    state, cell = first
    outputs = np.zeros((*x.shape[:2], state.shape[-1]))
    for time in range(x.shape[1])[:: -1 if reverse else 1]:
        is_within = np.reshape(time < lengths, (-1, 1))
        new_state, new_cell = step(x[:, time], state, cell)
        state, cell = np.where(is_within, new_state, state), np.where(is_within, new_cell, cell)
        outputs[:, time] = np.where(is_within, new_state, 0)
    return outputs, state, cell


@specify.function("compound eager", name="{kind}/padded", each=KINDS)
def padded_recurrent_layer(
    x: Annotated[Array, _batch],
    lengths: Annotated[Array, _lengths],
    width: LastSize,
    hidden_size: HiddenSize,
    state: FirstState | None = None,
    cell: FirstCell = None,
    num_layers: Layers = 1,
    nonlinearity: Nonlinearity = "tanh",
    bias: bool = True,
    batch_first: bool = False,
    dropout: Dropout = 0.0,
    bidirectional: bool = False,
    proj_size: Projection = 0,
    final_state: bool = False,
    training: bool = True,
    *,
    kind: str,
    drops: bool = False,
) -> Array | States:
    """Return the outputs for sequences of these lengths, or with `final_state` the states after their last steps."""
    sequences = batch_major(x, batch_first)
    if not sequences.shape[1]:
        raise ValueError("a sequence needs a step")
    directions = ["", "_reverse"] if bidirectional else [""]
    outer = num_layers * len(directions), len(sequences)
    states = np.zeros((*outer, proj_size or hidden_size)) if state is None else state
    cells = np.zeros((*outer, hidden_size)) if cell is None else cell
    firsts, passes = zip(states, cells), []
    for layer in range(num_layers):
        if layer and training and dropout == 1:
            sequences = 0 * sequences
        for direction in directions:
            sizes = sequences.shape[-1], hidden_size, proj_size
            step = stepper(kind, f"_l{layer}{direction}", sizes, bias, nonlinearity)
            passes.append(scanned(step, sequences, lengths, next(firsts), bool(direction)))
        sequences = np.concatenate([outputs for outputs, _, _ in passes[-len(directions) :]], -1)
    if not final_state:
        return as_given(sequences, x.ndim, batch_first)
    _, last_states, last_cells = map(np.stack, zip(*passes))
    return (last_states, last_cells) if kind == "LSTM" else last_states


@specify.function(BUILDS, name="{kind}", each=KINDS)
def recurrent_layer(
    x: Annotated[Array, _sequences],
    width: LastSize,
    hidden_size: HiddenSize,
    state: FirstState | None = None,
    cell: FirstCell = None,
    num_layers: Layers = 1,
    nonlinearity: Nonlinearity = "tanh",
    bias: bool = True,
    batch_first: bool = False,
    dropout: Dropout = 0.0,
    bidirectional: bool = False,
    proj_size: Projection = 0,
    final_state: bool = False,
    training: bool = True,
    *,
    kind: str,
    drops: bool = False,
    batch_optional: bool = False,
) -> Array | States:
    """Return the outputs, or with `final_state` the states after the last step.

    With `batch_optional`, the operands may be those of one sequence, and have no axis for the batch.
    """
    if x.ndim == 2:
        state, cell = (None if each is None else each[:, None] for each in (state, cell))
    lengths = np.array(batch_major(x, batch_first).shape[1])
    options = num_layers, nonlinearity, bias, batch_first, dropout, bidirectional, proj_size, final_state, training
    answer = padded_recurrent_layer(x, lengths, width, hidden_size, state, cell, *options, kind=kind)
    if x.ndim == 3 or not final_state:
        return answer
    return (answer[0][:, 0], answer[1][:, 0]) if isinstance(answer, tuple) else answer[:, 0]


@specify.function(BUILDS, name="{kind}Cell", each=KINDS)
def cell_layer(
    x: Annotated[Array, lambda pick, b, k, batch_optional: real(*batch_axis(pick, b, batch_optional), min(k, LONGEST))],
    width: LastSize,
    hidden_size: HiddenSize,
    state: Annotated[Array, lambda x, hidden_size, proj_size: real(*x.shape[:-1], proj_size or hidden_size)]
    | None = None,
    cell: FirstCell = None,
    nonlinearity: Nonlinearity = "tanh",
    bias: bool = True,
    proj_size: Projection = 0,
    training: bool = True,
    *,
    kind: str,
    batch_optional: bool = False,
) -> Array | States:
    """Return the states after one step. With `batch_optional`, the operands may have no axis for the batch."""
    step = stepper(kind, "", (width, hidden_size, proj_size), bias, nonlinearity)
    first_state = np.zeros((*x.shape[:-1], proj_size or hidden_size)) if state is None else state
    states = step(x, first_state, np.zeros((*x.shape[:-1], hidden_size)) if cell is None else cell)
    return states if kind == "LSTM" else states[0]
