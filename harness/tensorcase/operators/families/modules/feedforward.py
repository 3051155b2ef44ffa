"""Linear and convolutional layers, and the rectifier that learns its slopes."""

from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.activations import prelu
from tensorcase.operators.families.convolution import (
    RANKS,
    Dilation,
    Groups,
    Images,
    Padding,
    PerAxis,
    Stride,
    batched,
    conv,
    conv_transpose,
    drawn_output_padding,
    drawn_output_size,
    drawn_padding,
    margins,
    per_axis,
    reach,
    same_margins,
)
from tensorcase.operators.families.modules.parameters import BUILDS, LastSize, dense, weights
from tensorcase.operators.signature import Declared, real

specify = Family()

PAD_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}  # as np.pad names them


def _layer_padding(pick: Pick, padding_mode: str, rank: int, channels_last: bool, each_end: bool) -> Any:
    """Choose a layer's padding. With a mode there is some, so that the mode matters."""
    if padding_mode == "zeros":
        return drawn_padding(pick, rank, channels_last, each_end)
    return pick(1, 3, [1, 0, 2][-rank:], "same")


def _layer_output_size(
    pick: Pick,
    x: Declared,
    kernel_size: PerAxis,
    stride: PerAxis,
    padding: Padding,
    output_padding: PerAxis,
    dilation: PerAxis,
    channels_last: bool,
    rank: int,
    each_end: bool,
) -> list[int] | None:
    """Choose the size that a call asks of a transposed convolution, if any."""
    weight = real(1, 1, *per_axis(kernel_size, rank))
    return drawn_output_size(pick, x, weight, stride, padding, output_padding, dilation, channels_last, rank, each_end)


Features = Annotated[int, lambda o: min(o, 67)]
InChannels = Annotated[int, lambda x, channels_last, rank: x.shape[-1 if channels_last else -1 - rank]]
OutChannels = Annotated[int, lambda o, groups: min(o, 67) * groups]
KernelSize = Annotated[PerAxis, lambda pick, rank: pick(2, 1, 3, [3, 2, 4][-rank:])]
Channels = Annotated[Array, lambda n, c, B, channels_last: real(n, *B, c) if channels_last else real(n, c, *B)]


@specify.function(BUILDS, name="Linear")
def linear_layer(
    x: Annotated[Array, lambda S1: real(*S1)],
    width: LastSize,
    out_features: Features,
    bias: bool = True,
    training: bool = True,
) -> Array:
    return dense(x, "", out_features, bias)


@specify.function(BUILDS, name="Bilinear")
def bilinear_layer(
    x: Annotated[Array, lambda m, B, k: real(m, *B[1:], min(k, 67))],
    y: Annotated[Array, lambda x, n: real(*x.shape[:-1], min(n, 67))],
    width: LastSize,
    other_width: Annotated[int, lambda y: y.shape[-1]],
    out_features: Features,
    bias: bool = True,
    training: bool = True,
) -> Array:
    products: Array = np.einsum("...i,oij,...j->...o", x, weights("weight", out_features, width, other_width), y)
    return products + weights("bias", out_features) if bias else products


def padded_by_mode(images: Array, ends: Array, padding_mode: str) -> Array:
    """Return a batch of images with margins that repeat their own elements."""
    most = np.array(images.shape[2:]) - (padding_mode == "reflect")
    if padding_mode != "replicate" and (ends > most).any():
        raise ValueError("nothing defines a margin that goes round an image more than once")
    mode: Any = PAD_MODES[padding_mode]
    return np.asarray(np.pad(images, [[0, 0], [0, 0], *ends.T.tolist()], mode))


@specify.function(BUILDS, name="Conv{rank}d", each=RANKS)
def conv_layer(
    x: Images,
    width: InChannels,
    out_channels: OutChannels,
    kernel_size: KernelSize,
    stride: Stride = 1,
    padding: Annotated[Padding, _layer_padding] = 0,
    dilation: Dilation = 1,
    groups: Groups = 1,
    bias: bool = True,
    padding_mode: Literal["zeros", "reflect", "replicate", "circular"] = "zeros",
    channels_last: bool = False,
    training: bool = True,
    *,
    rank: int,
    each_end: bool = False,
) -> Array:
    """With `each_end`, the padding may also give the two ends of each axis, in one list or as pairs for all axes."""
    weight = weights("weight", out_channels, width // groups, *per_axis(kernel_size, rank))
    shift = weights("bias", out_channels) if bias else None
    if padding_mode == "zeros":
        return conv(x, shift, weight, stride, padding, dilation, groups, channels_last, rank=rank, each_end=each_end)
    images = batched(x, rank, channels_last)
    if padding == "same":
        ends = same_margins(images.shape[2:], reach(kernel_size, dilation, rank), stride)
    else:
        ends = margins(padding, rank, channels_last, each_end)
    result = conv(padded_by_mode(images, ends, padding_mode), shift, weight, stride, 0, dilation, groups, rank=rank)
    if channels_last:
        return np.moveaxis(result, 1, -1)
    return result if result.ndim == x.ndim else result[0]


@specify.function(BUILDS, name="ConvTranspose{rank}d", each=RANKS)
def conv_transpose_layer(
    x: Images,
    width: InChannels,
    out_channels: OutChannels,
    kernel_size: KernelSize,
    stride: Stride = 1,
    padding: Annotated[Padding, drawn_padding] = 0,
    output_padding: Annotated[PerAxis, drawn_output_padding] = 0,
    groups: Groups = 1,
    bias: bool = True,
    dilation: Dilation = 1,
    output_size: Annotated[list[int] | None, _layer_output_size] = None,
    channels_last: bool = False,
    training: bool = True,
    *,
    rank: int,
    each_end: bool = False,
) -> Array:
    """With `each_end`, the padding may also give the two ends of each axis, in one list or as pairs for all axes."""
    weight = weights("weight", width, out_channels // groups, *per_axis(kernel_size, rank))
    shift = weights("bias", out_channels) if bias else None
    options = stride, padding, output_padding, groups, dilation, output_size, channels_last
    return conv_transpose(x, shift, weight, *options, rank=rank, each_end=each_end)


@specify.function(BUILDS, name="PReLU")
def prelu_layer(
    x: Channels,
    num_parameters: Annotated[int, lambda pick, c: c if pick("each", "shared") == "each" else 1],
    channels_last: bool = False,
    training: bool = True,
) -> Array:
    return prelu(x, weights("weight", num_parameters), channels_last)


@specify.function(BUILDS, name="PReLU/new")
def new_prelu_layer(
    x: Annotated[Array, lambda S2: real(*S2)], init: Annotated[float, one_of(-0.5, 0.0, 2.0)] = 0.25
) -> Array:
    """The layer as its constructor leaves it."""
    return np.where(x > 0, x, init * x)
