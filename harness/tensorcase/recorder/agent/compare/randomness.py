"""Which calls draw random numbers, and the taking out of dropout whose draws cannot be handed over."""

from __future__ import annotations

from ....frameworks.steering import Steering
from ..request import Role
from .calls import Call
from .records import Dropout

RECURRENT = ("lstm", "gru", "rnn_tanh", "rnn_relu", "rnn")  # native calls, whose one fraction is their rate of dropout


def is_training(call: Call) -> bool:
    return call.argument("training", "train", "is_train", default=True) is not False


def is_random(call: Call) -> bool:
    """Whether a call's name and options say that it draws random numbers."""
    if call.drops_nothing:
        return False
    if "attention" in call.kind:
        return bool(call.argument("dropout_p")) and is_training(call)
    if call.kind == "dropout":
        return bool(call.argument("p", default=0.5)) and is_training(call)
    return call.traits.is_random and is_training(call)


def leave_out_dropout(steering: Steering, side: Role, call: Call) -> Dropout | None:
    """Take the dropout out of a call, and return it if the other side must be told.

    That is done inside attention and recurrent layers, and to all dropout between two programs or devices.
    """
    if call.kind == "dropout":
        return None if side.draws_alike else _of_dropout(call)
    rate = _of_attention(steering, call) if "attention" in call.kind else _of_recurrence(call)
    call.drops_nothing = bool(rate)
    return Dropout(rate, 1 / (1 - rate), is_inner=True) if rate and side.is_port else None


def _is_a_rate(value: object) -> bool:
    return isinstance(value, float) and 0 < value < 1


def _of_dropout(call: Call) -> Dropout | None:
    rate = call.argument("p", default=0.5)
    if not (_is_a_rate(rate) and is_training(call)):
        return None
    call.drops_nothing, call.function = True, lambda *arguments, **keywords: call.operands[0]
    is_unscaled = call.argument("mode") == "downscale_in_infer"
    is_by_channel = call.name.strip("_") != "dropout" or call.argument("axis") is not None
    return Dropout(rate, 1.0 if is_unscaled else 1 / (1 - rate), is_by_channel=is_by_channel)


def _of_attention(steering: Steering, call: Call) -> float:
    rate = call.argument("dropout_p")
    if not (_is_a_rate(rate) and is_training(call)):
        return 0.0
    call.set_argument("dropout_p", 0.0)
    call.function = steering.as_with_dropout(call.function)
    return float(rate)


def _of_recurrence(call: Call) -> float:
    arguments = list(call.arguments) if call.kind in RECURRENT else []
    position = next((number for number, each in enumerate(arguments) if _is_a_rate(each)), None)
    # `train` follows the rate, or else `is_test` comes last.
    if position is None or not (not arguments[-1] if call.kind == "rnn" else arguments[position + 1]):
        return 0.0
    call.arguments = (*arguments[:position], 0.0, *arguments[position + 1 :])
    return float(arguments[position])
