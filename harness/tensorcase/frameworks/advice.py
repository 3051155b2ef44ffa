"""Advice for an everyday dtype or stride mistake, and the sentences that every framework's advice is made of."""

from __future__ import annotations

import re
from typing import Callable, Iterable, Match, NamedTuple, Optional, Tuple

from ..model import dtypes
from . import optional_part

MOST_MESSAGE = 3000


class Advice(NamedTuple):
    """The everyday mistake behind an error, and how to mend it."""

    cause: str
    fix: str


class PastedError(NamedTuple):
    """A pasted error, as much of it as the rules of advice look at."""

    message: str  # with the lines that belong to it, on one line
    where: str = ""  # the framework's own frames at the end of the traceback, or else the calls on the failing line
    backward: bool = False
    in_framework: bool = True  # if not, the error may be any library's
    in_a_model: bool = False  # it was raised inside a layer's `forward`


Explain = Callable[[Match[str], PastedError], Optional[Advice]]
AdviceRule = Tuple[str, Explain]  # a pattern for a message, and what explains a match

# How frameworks and their compilers write each dtype, in lower case.
OTHER_NAMES = {
    "float16": ("half", "fp16"),
    "bfloat16": ("bf16",),
    "float32": ("float", "fp32"),
    "float64": ("double", "fp64"),
    "int8": ("char", "signed char"),
    "int16": ("short", "short int"),
    "int32": ("int",),
    "int64": ("long", "long int", "long long", "__int64"),
    "uint8": ("byte", "unsigned char"),
    "uint16": ("short unsigned int",),
    "uint32": ("unsigned int",),
    "uint64": ("long unsigned int",),
    "bool": ("bool_",),
    "complex64": ("complexfloat", "complex<float>"),
    "complex128": ("complexdouble", "complex<double>"),
}
ALIASES = {other: ours for ours, others in OTHER_NAMES.items() for other in others}
LOWERED = "It usually comes from autocast, or from a model or checkpoint that was converted to it."
SOURCES = {
    "float64": "float64 is NumPy's default, as after `image / 255`, and a tensor made from an array keeps it.",
    "uint8": "An image is uint8 as it is read, until it is converted.",
    "int64": "A tensor made from whole numbers, such as counts or labels, is int64.",
    "int32": "int32 usually comes from a data file, or from NumPy before 2.0 on Windows.",
    "float16": f"float16 is half precision. {LOWERED}",
    "bfloat16": f"bfloat16 is half precision. {LOWERED}",
    "bool": "A comparison or a mask is bool.",
}
# What was being called, by words in `PastedError.where`. The first that is found counts.
CALLS = (
    ("classes", r"cross_?entropy|nll_?loss"),
    ("loss", r"binary_cross_entropy|bce|mse_?loss|l1_?loss|huber|kl_?div|square_error|margin\w*loss"),
    (
        "layer",
        r"linear(?<!bilinear)|conv(\d|_|transpose|\.py)|(batch|layer|group|instance|rms)_?norm|rnn|lstm|gru|prelu",
    ),
)


def dtype(name: str | None) -> str | None:
    """Return our name for a dtype, however a framework writes it, or None if it is no dtype."""
    short = re.sub(r"^(struct )?(\w+(\.|::))*|(tensor|_t)$", "", (name or "").strip(" '\"`[]().,").lower())
    short = ALIASES.get(short, short)
    return short if short in dtypes.ALL else None


def is_float(name: str) -> bool:
    """Whether a dtype is floating point, complex ones included."""
    return "float" in name or "complex" in name


def calling(error: PastedError) -> str | None:
    """Return the kind of call that failed, as CALLS names it, or None."""
    where = error.where.lower().replace("binary_cross_entropy", "bce").replace("sigmoid_cross_entropy", "bce")
    return next((kind for kind, pattern in CALLS if re.search(pattern, where)), None)


def told(*sentences: str | None) -> str:
    """Join sentences, leaving out those that are missing."""
    return " ".join(filter(None, sentences))


class Adviser:
    """A writer of advice in one framework's spelling. Each method takes dtypes as the message has them."""

    def __init__(self, cast: Callable[[str], str], widen_model: str) -> None:
        """`widen_model` is the statement that makes a model float32."""
        self._cast, self._widen_model = cast, widen_model

    def line(self, name: str, wanted: str) -> str:
        """Return the statement that casts a variable."""
        return f"{name} = {name}{self._cast(wanted)}"

    def needs(self, what: str, wanted: str, given: str | None = None, name: str = "x") -> Advice:
        """Advise on an operand that must have one dtype. `what` begins the sentence, and ends in "is" or "are"."""
        has = dtype(given)
        kind = "floating point" if wanted == "float32" and not (has and is_float(has)) else wanted
        cause = f"{what} {has}, but must be {kind}." if has else f"{what} not {kind}, as this call requires."
        return Advice(told(cause, SOURCES.get(str(has))), f"Cast it before the call: {self.line(name, wanted)}")

    def indices(self, given: str | None = None, wanted: str = "int64") -> Advice:
        """Advise on indices that are not of the integer dtype that the call takes."""
        cause, fix = self.needs("The indices are", wanted, given, "index")
        source = "A true division, or a cast of the whole batch, makes indices floats."
        return Advice(told(cause, source if is_float(dtype(given) or "float32") else None), fix)

    def mask(self, given: str | None = None) -> Advice:
        """Advise on a mask or a condition that is not bool."""
        cause = f"The mask or condition is {dtype(given) or 'not bool'}, and zeros and ones are not taken for bools."
        return Advice(cause, f"Cast it before the call: {self.line('mask', 'bool')}")

    def labels(self, given: str | None, name: str = "target") -> Advice:
        """Advise on class labels that are not int64."""
        has = dtype(given)
        cause = f"The {name} is {has}, but class labels must be int64."
        source = "Labels become floats when they are read or cast along with the features."
        fix = f"Cast the labels: {self.line(name, 'int64')}"
        return Advice(told(cause, source if is_float(str(has)) else SOURCES.get(str(has))), fix)

    def target(self, given: str, wanted: str) -> Advice:
        """Advise on a loss's target whose dtype is not the prediction's."""
        cause = f"The target is {given}, but this loss needs it in the prediction's dtype, {wanted}."
        return Advice(told(cause, SOURCES.get(given)), f"Cast the target: {self.line('target', wanted)}")

    def layer(self, given: str | None, weights: str | None) -> Advice | None:
        """Advise on an input whose dtype is not that of a layer's weights, where the message says which is which."""
        has, wanted = dtype(given), dtype(weights)
        if not (has and wanted) or has == wanted:  # then it is their devices that differ
            return None
        source = SOURCES.get(has) or SOURCES.get(wanted)
        if has == "float32":
            source = f"The model has been converted to {wanted}, or loaded so, and the input has not."
        cause = told(f"The input is {has}, but the layer's weights are {wanted}.", source)
        scale = " / 255" if has == "uint8" else ""
        return Advice(cause, f"Cast the input: {self.line('x', wanted)}{scale}")

    def mismatch(self, first: str | None, second: str | None, error: PastedError) -> Advice | None:
        """Advise on two dtypes that differ, where the message does not say which is which.

        The one that is not float32 is most often the mistake.
        """
        one, other = dtype(first), dtype(second)
        if not (one and other) or one == other:
            return None
        usual, odd = sorted((one, other), key=_oddness)
        call = calling(error)
        if call == "classes" and "int64" in (one, other):
            return self.labels(other if one == "int64" else one)
        if call == "loss":
            return self.target(odd, usual)
        if call == "layer" and not is_float(odd):
            return self.layer(odd, usual)
        if call == "layer":
            cause = f"Most likely the input is {odd}, and the layer's weights are {usual}."
            reverse = f"If you converted the model instead, then the input is {usual}, and needs {self._cast(odd)}."
            return Advice(told(cause, SOURCES.get(odd), reverse), f"Cast the input: {self.line('x', usual)}")
        between = "The prediction and the class weights" if call == "classes" else "This call's operands"
        cause = f"{between} must have one dtype, but one is {odd} and another is {usual}."
        return Advice(told(cause, SOURCES.get(odd)), f"Cast the {odd} one: {self.line('x', usual)}")

    def differing(self, names: Iterable[str], error: PastedError) -> Advice | None:
        """Advise on a message that says only that dtypes differ. `names` are the words in it that may be dtypes."""
        if error.backward:
            return None
        found = list(dict.fromkeys(filter(None, map(dtype, names))))
        if len(found) == 2:
            return self.mismatch(found[0], found[1], error)
        cause = "This call's operands must have one dtype, and they do not. Most often one is float64."
        return Advice(
            told(cause, SOURCES["float64"]),
            f"Print each one's .dtype, and cast the odd one: {self.line('x', 'float32')}",
        )

    def no_kernel(self, operator: str, given: str, error: PastedError, supported: str = "") -> Advice | None:
        """Advise on a dtype that an operator has no kernel for. `supported` lists those that it has, if known."""
        has = dtype(given)
        if not has or "complex" in has:
            return None
        wanted = "float32"
        if re.search("bitwise_(and|or|xor|not)", operator) and is_float(has):
            wanted = "bool"
        elif (
            (supported and "float" not in supported)
            or has in ("uint16", "uint32", "uint64")
            or (is_float(has) and re.search("shift|bincount|gcd|lcm|repeat_interleave|index$", operator))
        ):
            wanted = "int64"
        elif has == "float32":
            return None
        cause = f"An operand is {has}, and this release has no {operator} kernel for that dtype on this device."
        if error.in_a_model and dtypes.group(has) == "half":
            source = f"Most likely the model was loaded as {has}, as its checkpoint was saved for a GPU."
            fix = f"Load the model as float32, or convert it: {self._widen_model}"
            return Advice(told(cause, source), f"{fix}; and cast any such input: {self.line('x', wanted)}")
        return Advice(told(cause, SOURCES.get(has)), f"Cast it before the call: {self.line('x', wanted)}")


def _oddness(name: str) -> tuple[bool, bool, bool, bool]:
    """Return a key that sorts dtypes from the most usual to the likeliest mistake."""
    return name != "float32", not is_float(name), name == "float64", name != "int64"


def saying(cause: str, fix: str) -> Explain:
    """Return an explanation that gives the same advice whatever the message holds."""
    return lambda found, error: Advice(cause, fix)


def loosely(explain: Explain) -> Explain:
    """Restrict an explanation to errors that seem a framework's, for words that NumPy or JAX might use too."""

    def guarded(found: Match[str], error: PastedError) -> Advice | None:
        message = error.message[:400].lower()
        is_ours = "tensor" in message or (error.in_framework and "array" not in message)
        return explain(found, error) if is_ours else None

    return guarded


def from_numpy(given: str | None) -> Advice:
    """Advise on a NumPy array whose dtype no tensor can have."""
    name = (given or "").rstrip("_.")
    if name in ("object", "str", "bytes"):
        cause = f"The NumPy array's dtype is {name}, as for mixed or text columns, or rows of unequal length."
        return Advice(cause, 'Make it numeric first: array = array.astype("float32")')
    if name:
        wanted = "int64" if "int" in name else "float32"
        return Advice(f"The NumPy array is {name}, which this release has no tensors of.", _astype(wanted))
    cause = "The NumPy array has a dtype that no tensor can have, such as object, text or a wide unsigned integer."
    return Advice(f"{cause} Mixed columns and rows of unequal length give object.", _astype("float32"))


def _astype(wanted: str) -> str:
    return f'Convert it first: array = array.astype("{wanted}")'


def not_contiguous(what: str, name: str = "x") -> Advice:
    """Advise on an operand that must be contiguous. `what` begins the sentence."""
    cause = f"{what} is not contiguous, as after a transpose, a slice with a step, a column or an expand."
    return Advice(cause, f"Pass a packed copy: {name} = {name}.contiguous()")


def no_view(spelling: str) -> Advice:
    """Advise on a `view` that the strides do not allow. `spelling` is the framework's reshape."""
    cause = "The tensor is not contiguous, as after a transpose, permute or slice, and `view` never copies."
    return Advice(
        f"{cause} The shape is not at fault.", f"Use {spelling} in place of view, or call .contiguous() before it."
    )


def of(framework: str, error: PastedError) -> Advice | None:
    """Return the advice of the first of a framework's rules that knows the message, or None.

    That rule may still find that it is no dtype or stride error. A framework without an `advice.py` has no rules.
    Its last rule reads any other wording by its form.
    """
    own = optional_part(framework, "advice")
    for pattern, explain in own.RULES if own else ():
        found = re.search(pattern, error.message[:MOST_MESSAGE])
        if found:
            advice: Advice | None = explain(found, error)
            return advice
    return None
