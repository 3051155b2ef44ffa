"""torch's everyday errors, as its releases word them."""

from __future__ import annotations

import re
from typing import Match

from .. import error_forms
from ..advice import (
    SOURCES,
    Advice,
    AdviceRule,
    Adviser,
    PastedError,
    calling,
    dtype,
    from_numpy,
    is_float,
    loosely,
    no_view,
    not_contiguous,
    saying,
    told,
)

METHODS = {
    "float32": "float",
    "float64": "double",
    "float16": "half",
    "bfloat16": "bfloat16",
    "int64": "long",
    "bool": "bool",
}
SAY = Adviser(lambda wanted: f".{METHODS[wanted]}()" if wanted in METHODS else f".to(torch.{wanted})", "model.float()")
T = r"((?:struct |unsigned |signed |long |short ){0,2}[\w.:]{1,40}(?:<\w{1,9}>)?)"  # a dtype
NAMED = r"\b(?:torch\.|c10::)\w{1,20}(?:\.\w{1,20})?"
NAMED += r"|\b(?:Float|Double|Half|BFloat16|Long|Int|Short|Byte|Char|Bool|UInt\d\d|Complex\w{1,9})\b"
IN_LOWER_CASE = r"\b(?:b?float\d{0,2}|double|(?:long |short )?unsigned int|long int|long"
IN_LOWER_CASE += r"|short int|unsigned char|signed char|u?int\d{0,2}|bool)\b"
KEEPS_WHOLE_NUMBERS = re.compile(r"\b(clamp(_min|_max)?|clip|add|sub|remainder|fmod)_\b")  # if all its operands are


def _argument(found: Match[str], error: PastedError) -> Advice | None:
    """Explain an error that names the argument whose dtype is wrong."""
    wanted, given, name = found.groups()
    if name == "mask":
        return SAY.mask(given)
    if name in ("index", "indices"):
        return SAY.indices(given)
    if calling(error) == "layer" and name in ("mat1", "mat2", "weight"):
        return SAY.layer(given, wanted) if name == "mat1" else SAY.layer(wanted, given)
    if name == "target" and dtype(wanted) == "int64":
        return SAY.labels(given)
    if "bool" in (dtype(wanted), dtype(given)) and name == "other":
        return SAY.needs("An operand of this logical call is", "bool", wanted if dtype(given) == "bool" else given)
    return SAY.mismatch(wanted, given, error)


def _scalar_type(found: Match[str], error: PastedError) -> Advice | None:
    """Explain an error that names two dtypes and no argument."""
    wanted, given = dtype(found[1]), dtype(found[2])
    if calling(error) == "layer" and "conv" in error.where.lower():  # the kernel is chosen by its input
        return SAY.layer(wanted, given)
    if wanted == "int64" and given and not calling(error) and not re.search(r"mm\b|matmul|@|einsum", error.where):
        cause, fix = SAY.needs("Class labels or indices are", "int64", given, "target")
        return Advice(told(cause, "In a matrix product or a layer, it is the int64 operand that needs .float()."), fix)
    return SAY.mismatch(wanted, given, error)


def _matrices(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a matrix product of two dtypes, which only newer releases name."""
    if found[1]:
        return SAY.layer(found[1], found[2]) if calling(error) == "layer" else SAY.mismatch(found[1], found[2], error)
    return _unnamed(found, error)


def _unnamed(found: Match[str], error: PastedError) -> Advice:
    """Explain a layer's input whose dtype is not the weights', where the message names neither."""
    cause = "The input's dtype is not that of the weights. The message names neither, but the usual one is float64."
    return Advice(told(cause, SOURCES["float64"]), f"Cast the input to the weights' dtype: {SAY.line('x', 'float32')}")


def _found_dtype(found: Match[str], error: PastedError) -> Advice | None:
    """Explain "Found dtype", which is most often about a loss's target."""
    given, wanted = dtype(found[1]), dtype(found[2])
    if given and wanted and (error.backward or calling(error) == "loss" or not error.where):
        return SAY.target(given, wanted)
    return SAY.mismatch(given, wanted, error)


def _narrowing(result: str, target: str, error: PastedError) -> Advice | None:
    """Explain a result that does not fit the tensor that it is written to."""
    wide, narrow = dtype(result), dtype(target)
    if not (wide and narrow) or wide == narrow or error.backward:
        return None
    if calling(error) == "loss":
        return SAY.target(narrow, wide)
    if is_float(narrow) and "complex" not in wide:
        return SAY.mismatch(wide, narrow, error)
    whole = KEEPS_WHOLE_NUMBERS.search(error.where)
    if whole and narrow in ("int64", "int32"):
        cause = f"The tensor is {narrow}, as indices and counts are, but `{whole[0]}` is given an operand of {wide}."
        return Advice(cause, f"Cast that operand, such as a bound, and not the tensor: {SAY.line('other', narrow)}")
    cause = f"A tensor of {narrow} is written in place, as by `/=`, `-=` or `div_`, but the result is {wide}."
    loss = None if error.where else "BCEWithLogitsLoss says the same of an integer target."
    return Advice(told(cause, SOURCES.get(narrow), loss), f"Cast that tensor first: {SAY.line('x', wide)}")


def _no_kernel(kernel: str, given: str, error: PastedError) -> Advice | None:
    """Explain a missing kernel, under the name of its operator."""
    if "nll_loss" in kernel and kernel.endswith("index"):
        return SAY.labels(given)
    return SAY.no_kernel(
        re.sub(r"^_th(nn)?_|(_cpu|_cuda|_kernel|_impl|KernelImpl|_out|_vml|_$)+", "", kernel), given, error
    )


def _needs_float(found: Match[str], error: PastedError) -> Advice:
    """Explain a call that takes only floats, with the dtype that it got if the message has it."""
    given = re.search(rf"(?:[Gg]ot:?|found) {T}", error.message)
    has = given and dtype(given[1])
    if has:
        return SAY.needs("The input is", "float32", has)
    cause = "The input holds integers or bools, but this call needs floating point."
    return Advice(cause, f"Cast it before the call: {SAY.line('x', 'float32')}")


def _attention(found: Match[str], error: PastedError) -> Advice:
    """Explain attention whose query, key and value differ in dtype."""
    query, key, value = map(dtype, found.groups())
    cause = f"The query is {query}, the key is {key} and the value is {value}, but they must have one dtype."
    odd = next((each for each in (query, key, value) if each != "float32"), None)
    wanted = str(key if key == value else query)
    name = next((name for name, has in (("query", query), ("key", key)) if has != wanted), "value")
    return Advice(told(cause, SOURCES.get(str(odd))), f"Cast the odd one: {SAY.line(name, wanted)}")


def _view(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a `view` that the strides do not allow. One inside the framework is not the user's to change."""
    if error.backward:
        return None
    if error.where and "view" not in error.where:
        return not_contiguous("This call uses `view` inside, and a tensor that it was given")
    return no_view("x.reshape(...)")


def _to_numpy(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a bfloat16 tensor that was converted to NumPy."""
    if found[1] not in (None, "BFloat16"):
        return None
    cause = (
        "The tensor is bfloat16, and NumPy has no such dtype. Under autocast or mixed precision, outputs are bfloat16."
    )
    return Advice(cause, "Convert it to float32 first: x.float().numpy()")


def _names(error: PastedError) -> list[str]:
    """Return the words of a message that may be dtypes. Some messages have no space before one."""
    message = re.sub(r"\S*/\S*|(?<=got)(?=[A-Z])|(?<=dtype)(?=[A-Z])", " ", error.message[:400])
    return re.findall(f"{NAMED}|{IN_LOWER_CASE}", message)


RULES: list[AdviceRule] = [
    (r"INTERNAL ASSERT FAILED", lambda found, error: None),
    (rf"Expected object of scalar type {T} but got scalar type {T} for (?:argument #\d '(\w+)')?", _argument),
    (rf"expected scalar type {T} but found {T}", _scalar_type),
    (rf"(?:mat1 and mat2|self and mat2) must have the same dtype(?:, but got {T} and {T})?", _matrices),
    (rf"expected (?:m1 and m2|mat1 and mat2) to have the same dtype, but got: {T} != {T}", _matrices),
    (
        r"Input type \(([^()]{1,50})\) and (?:bias|weight) type \(([^()]{1,50})\) should be the same",
        lambda m, e: SAY.layer(m[1], m[2]),
    ),
    (rf"RNN input dtype \({T}\) does not match weight dtype \({T}\)", lambda m, e: SAY.layer(m[1], m[2])),
    (rf"input must have the type {T}, got type {T}", lambda m, e: SAY.layer(m[2], m[1])),
    (r"mixed dtype \(CPU\): ", _unnamed),
    (rf"query.dtype: {T} key.dtype: {T} and value.dtype: {T}", _attention),
    (rf"expected target dtype to be Long or Byte, but got {T}", lambda m, e: SAY.labels(m[1])),
    (
        rf"Expected floating point type for target with class probabilities, got {T}",
        lambda m, e: Advice(
            f"The target is {dtype(m[1])} and has the prediction's shape, so it is taken for probabilities.",
            "For one-hot labels, use target.float(). For class indices, give them one axis fewer than the prediction.",
        ),
    ),
    (rf"Found dtype {T} but expected {T}", _found_dtype),
    (rf"result type {T} can't be cast to the desired output type {T}", lambda m, e: _narrowing(m[1], m[2], e)),
    (rf"and dtype {T} doesn't match the desired device \S+ and dtype {T}", lambda m, e: _narrowing(m[2], m[1], e)),
    (
        rf"'indices' to have (?:one of the following )?scalar type[^;]{{0,30}}; but got {T}",
        lambda m, e: SAY.indices(m[1]),
    ),
    (r"one_hot is only applicable to index tensor|tensors used as indices must be long", lambda m, e: SAY.indices()),
    (r"Expected dtype (?:int32 or |int32/)?int64 for index", lambda m, e: SAY.indices()),
    (rf"only supports boolean masks, but got (?:mask with )?dtype {T}", lambda m, e: SAY.mask(m[1])),
    (rf"(?:a long tensor for index,|indices should be Long) but got {T}", lambda m, e: SAY.indices(m[1])),
    (r"^Unsupported dtype (Half|BFloat16)", lambda m, e: SAY.no_kernel("such", m[1], e)),
    (
        r"Promotion for uint16, uint32, uint64 .{0,80}?(UInt\d\d)",
        lambda m, e: SAY.needs("An operand is", "int64", m[1]),
    ),
    (r"expected BoolTensor (?:or ByteTensor )?for mask", lambda m, e: SAY.mask()),
    (
        rf"[Ee]xpected condition to (?:be a boolean|have Scalar).{{0,60}}?(?:with dtype|got ScalarType) {T}",
        lambda m, e: SAY.mask(m[1]),
    ),
    (
        r"(?:Subtraction|Negation), the `-` operator, (?:with a|with two|on a) bool tensor",
        lambda m, e: (
            None
            if e.backward
            else Advice(
                "A mask is bool, and bools cannot be subtracted or negated, as in `1 - mask`.",
                "Invert it with ~mask, or cast it for arithmetic: mask = mask.float()",
            )
        ),
    ),
    (
        r"~ \(operator.invert\) is only implemented on integer and Boolean",
        saying("The mask holds floats, and `~` inverts only bools and integers.", "Cast it first: ~mask.bool()"),
    ),
    (
        r"Expected self.dtype to be equal to src.dtype",
        saying(
            "The source's dtype is not that of the tensor that it is scattered into.", "Cast it: src = src.to(x.dtype)"
        ),
    ),
    (
        rf"Index put requires the source and destination dtypes match, got {T} for the destination and {T}",
        lambda m, e: SAY.needs("The values that are assigned are", str(dtype(m[1])), m[2], "values"),
    ),
    (r'"(\w{1,80})"(?: "\w{1,20}")? not implemented for \'(\w{1,20})\'', lambda m, e: _no_kernel(m[1], m[2], e)),
    (r"(\w{1,80}) not supported on C\w{2,3}Type for (\w{1,20})", lambda m, e: _no_kernel(m[1], m[2], e)),
    (r"(\w{1,80})\(\): does not support (bool) input", lambda m, e: _no_kernel(m[1], m[2], e)),
    (r"([\w.]{1,80}): Low precision dtypes not supported. Got (\w{1,20})", lambda m, e: _no_kernel(m[1], m[2], e)),
    (
        r"[Oo]nly Tensors of floating point (?:and complex )?dtype can require gradients",
        saying(
            "The tensor holds integers or bools, which can have no gradient. One made from whole numbers is int64.",
            "Cast it first: x = x.float().requires_grad_()",
        ),
    ),
    (
        r"assigned grad has data of a different type|attempting to assign a gradient with dtype",
        saying(
            "The gradient that is assigned has another dtype than its tensor.", "Cast it: x.grad = grad.to(x.dtype)"
        ),
    ),
    (r"the mean of floating types|could not infer output dtype", _needs_float),
    (
        r"only supports? floating.point|(?:must|should) be either (?:a )?floating point"
        r"|[Ee]xpected an? floating.point (?:or complex )?(?:tensor|input)"
        r"|to have floating point (?:or complex )?d?type|either float or double|other than float and double",
        loosely(_needs_float),
    ),
    (r"view size is not compatible with input tensor's size and stride|Cannot view a tensor with shape", _view),
    (r"Got unsupported ScalarType(?: (\w+))?", _to_numpy),
    (
        r"strides? (?:in the|of a) given numpy array (?:is|are) negative",
        saying(
            "The NumPy array is a reversed view, as from `[..., ::-1]` or `np.flip`. "
            "It has a negative stride, which no tensor can.",
            "Copy it first: torch.from_numpy(array.copy()), or use np.ascontiguousarray(array).",
        ),
    ),
    (
        r"numpy array has byte order different from the native",
        saying(
            "The NumPy array has the other byte order, as when it is read from a FITS file or another big-endian one.",
            'Convert it first: array = array.astype(array.dtype.newbyteorder("="))',
        ),
    ),
    (
        r"given numpy array strides not a multiple of the element byte size",
        saying(
            "The NumPy array is a field of a structured one, so its strides fall between elements.",
            "Copy it first: array = array.copy()",
        ),
    ),
    (r"(?:can't convert np.ndarray of type|Could not infer dtype of) numpy\.(\w{1,20})", lambda m, e: from_numpy(m[1])),
    (
        r"more than one element of the written-to tensor refers to a single memory location",
        saying(
            "The tensor that is written in place came from `expand` or a broadcast, so its elements share memory.",
            "Give it memory of its own first: x = x.clone()",
        ),
    ),
    (
        r"some elements of the input tensor and the written-to tensor refer to a single memory location",
        saying(
            "The source overlaps the tensor that it is written into, as in `x[1:] += x[:-1]`.",
            "Copy the source first: x[1:] += x[:-1].clone()",
        ),
    ),
    (
        r"Tensor must have a last dimension with stride 1|self.stride\(-1\) must be 1 to view",
        lambda m, e: None if e.backward else not_contiguous("The last axis needs a stride of 1, but the tensor"),
    ),
    (
        r"\b(\w{1,30})(?: tensor)? (?:must|has to|should) be (?:a )?contiguous|\b(\w{1,30}) is not contiguous",
        loosely(
            lambda m, e: (
                None
                if e.backward or "grad" in m[0]
                else not_contiguous("This call needs packed memory, but an operand")
            )
        ),
    ),
    (
        r"value cannot be converted to type (?:at|c10)::Half without overflow",
        saying(
            "A Python number, such as the -1e9 that fills a mask, is past 65504, the limit of float16. "
            "The tensor is float16 under autocast or after .half().",
            "Use the dtype's own limit: torch.finfo(x.dtype).min",
        ),
    ),
    (r"^(\w{1,20}) did not match (\w{1,20})\b", lambda m, e: SAY.mismatch(m[1], m[2], e)),
    (
        r"same (?:dtype|scalar type)|different dtypes|dtypes must be the same|does not match \w+ dtype|dtype mismatch",
        loosely(lambda m, e: SAY.differing(_names(e), e)),
    ),
    error_forms.rule(SAY),
]
