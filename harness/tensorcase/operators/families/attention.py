"""Attention and recurrent cells."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import Declared, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

# A mask shows at least one key in each row; or it hides most of them, and so whole rows, as padding does.
MASKS = "U >= np.minimum(0.4, U.max(-1, keepdims=True, initial=0))", "U > 0.8"


def sequences(batch: Sequence[int], heads: int, length: int, width: int, heads_last: bool) -> Declared:
    """Return an operand with a sequence of vectors for each head."""
    return real(*batch, length, heads, width) if heads_last else real(*batch, heads, length, width)


def mask_shape(q: Declared, k: Declared, heads_last: bool, pick: Callable[..., Any]) -> list[int]:
    """Return the shape of the scores, or of their last two axes."""
    heads, length = (-2, -3) if heads_last else (-3, -2)
    matrix = [q.shape[length], k.shape[length]]
    return [*q.shape[:-3], q.shape[heads], *matrix] if pick(True, False) else matrix


def boolean_mask(shape: Sequence[int], pick: Callable[..., Any]) -> Declared:
    return tensor(pick(*MASKS), *shape, dtypes=["bool"])


Query = Annotated[
    Array,
    lambda B, h, m, d, pick, enable_gqa, heads_last: sequences(
        B, h * pick(2, 1, 3) if enable_gqa else h, m, d, heads_last
    ),
]
Value = Annotated[Array, lambda k, d, pick, same_sizes: real(*k.shape[:-1], d if same_sizes else d + pick(0, 1))]
# Only the settings whose answer is certain are drawn.
Dropout = Annotated[float, lambda pick, training: pick(0.0, 1.0) if training else pick(0.0, 0.5)]
Scale = Annotated[float | None, one_of(0.5, 0.0, -0.25)]


def attended(q: Array, k: Array, v: Array, bias: Any, scale: float | None, dropped: bool, heads_last: bool) -> Array:
    """Return the values averaged by the softmax of the scores plus `bias`. With `dropped`, every weight is zero."""
    if heads_last:
        q, k, v = (each.swapaxes(-2, -3) for each in (q, k, v))
    if 0 in k.shape[-3:]:
        raise ValueError("attention needs a head, a key and a feature")
    k, v = (np.repeat(each, q.shape[-3] // each.shape[-3], -3) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale) + bias
    greatest = scores.max(-1, keepdims=True)
    weights = np.exp(scores - greatest)  # NaN in a row that hides every key, which has no defined answer
    result: Array = (0 * weights if dropped else weights / weights.sum(-1, keepdims=True)) @ v
    return result.swapaxes(-2, -3) if heads_last else result


@specify.functional("finite")
def scaled_dot_product_attention(
    q: Query,
    k: Annotated[
        Array,
        lambda B, h, m, n, d, is_causal, heads_last, same_sizes: sequences(
            B, h, m if is_causal and same_sizes else n, d, heads_last
        ),
    ],
    v: Value,
    attn_mask: Annotated[
        Array | None,
        lambda q, k, heads_last, is_causal, pick, broadcast: (
            None if is_causal else boolean_mask(broadcast(mask_shape(q, k, heads_last, pick)), pick)
        ),
    ] = None,
    dropout_p: Dropout = 0.0,
    is_causal: bool = False,
    scale: Scale = None,
    enable_gqa: bool = False,
    training: bool = True,
    *,
    heads_last: bool = False,
    same_sizes: bool = False,
) -> Array:
    """With `heads_last`, the heads' axis follows the sequence's.

    With `same_sizes`, values are as wide as keys, and a causal call has as many keys as queries.
    """
    length = -3 if heads_last else -2
    shown = np.tri(q.shape[length], k.shape[length], dtype=bool) if is_causal else attn_mask
    bias = 0 if shown is None else np.where(shown, 0, -np.inf)
    return attended(q, k, v, bias, scale, training and dropout_p == 1, heads_last)


# An additive mask has a signature of its own, with only floats: as a boolean it would mean something else.
@specify.functional(name="scaled_dot_product_attention/bias", dtypes=["float32", "float64", "float16", "bfloat16"])
def attention_with_bias(
    q: Query,
    k: Annotated[Array, lambda B, h, n, d, heads_last: sequences(B, h, n, d, heads_last)],
    v: Value,
    bias: Annotated[
        Array,
        lambda q, k, heads_last, pick, broadcast: real(
            *broadcast(mask_shape(q, k, heads_last, pick)), grad=pick(False, True)
        ),
    ],
    dropout_p: Dropout = 0.0,
    scale: Scale = None,
    enable_gqa: bool = False,
    training: bool = True,
    *,
    heads_last: bool = False,
    same_sizes: bool = False,
) -> Array:
    """With `heads_last`, the heads' axis follows the sequence's. With `same_sizes`, values are as wide as keys."""
    return attended(q, k, v, bias, scale, training and dropout_p == 1, heads_last)


Input = Annotated[Array, lambda b, k: real(b, k)]
State = Annotated[Array, lambda b, n: unit(b, n)]
Recurrent = Annotated[Array, lambda weight, n: unit(weight.shape[0], n)]
Bias = Annotated[Array, lambda weight: real(weight.shape[0])]


def projected(x: Array, weight: Array, bias: Array | None) -> Array:
    """Return the product of each row of `x` with each row of `weight`, plus any bias."""
    return x @ weight.T if bias is None else x @ weight.T + bias


def sigmoid(x: Array) -> Array:
    """Return the logistic function of each element."""
    return 1 / (1 + np.exp(-x))


@specify.function(name="rnn_{nonlinearity}_cell", each={"nonlinearity": ("tanh", "relu")})
def rnn_cell(
    x: Input,
    state: State,
    weight: Annotated[Array, lambda n, k: unit(n, k)],
    recurrent: Recurrent,
    b_ih: Bias | None = None,
    b_hh: Bias | None = None,
    *,
    nonlinearity: str = "tanh",
) -> Array:
    total = projected(x, weight, b_ih) + projected(state, recurrent, b_hh)
    return np.tanh(total) if nonlinearity == "tanh" else np.maximum(total, 0)


@specify.function()
def gru_cell(
    x: Input,
    state: State,
    weight: Annotated[Array, lambda n, k: unit(3 * n, k)],
    recurrent: Recurrent,
    b_ih: Bias | None = None,
    b_hh: Bias | None = None,
) -> Array:
    input_reset, input_update, input_new = np.split(projected(x, weight, b_ih), 3, -1)
    state_reset, state_update, state_new = np.split(projected(state, recurrent, b_hh), 3, -1)
    candidate = np.tanh(input_new + sigmoid(input_reset + state_reset) * state_new)
    update = sigmoid(input_update + state_update)
    return (1 - update) * candidate + update * state


@specify.function()
def lstm_cell(
    x: Input,
    state: State,
    weight: Annotated[Array, lambda n, k: unit(4 * n, k)],
    recurrent: Recurrent,
    cell: Annotated[Array, lambda b, n: real(b, n)],
    b_ih: Bias | None = None,
    b_hh: Bias | None = None,
) -> tuple[Array, Array]:
    gates = projected(x, weight, b_ih) + projected(state, recurrent, b_hh)
    admit, forget, candidate, emit = np.split(gates, 4, -1)
    new_cell = sigmoid(forget) * cell + sigmoid(admit) * np.tanh(candidate)
    return sigmoid(emit) * np.tanh(new_cell), new_cell
