"""A call that a user's program made, as data from which the controller can make it again.

The recorder imports this before the program's first line, so it must not import NumPy.
"""

from __future__ import annotations

import itertools
import keyword
import re
from typing import Iterable, Iterator, Mapping, NamedTuple, Sequence, Union

from .code_copy import Copy
from .program import Stored

TAKEN = re.compile(r"gradient|out|device|n\d*")  # names with a meaning of their own in a program


class SourceLine(NamedTuple):
    """A line of a source file."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


class CallSite(NamedTuple):
    """Where in a program a call was made."""

    line: SourceLine | None = None  # the innermost of the user's own; failing that, of a library
    library: SourceLine | None = None  # the innermost, if a library made the call for the user's line
    layer: str | None = None  # its path in the outermost model, and its class
    process: str = ""  # as in "rank 1". Only audit asks


class ArrayOrigin(NamedTuple):
    """The line at which an array took its dtype, or stopped being contiguous."""

    line: SourceLine
    user: SourceLine | None = None  # the user's line that led there, if that one is a library's
    autocast: bool = False  # autocast chose the dtype


class ValueSummary(NamedTuple):
    """The little that is told of an array's values: enough to make up others that the call will take.

    The defaults are what is assumed of integers that could not be read.
    """

    low: float = 0
    high: float = 1
    typical: float = 1  # the mean magnitude
    whole: bool = True
    sorted: bool = False
    columns: Sequence[ValueSummary] = ()  # of a narrow table, whose columns may mean different things
    true_count: int = 0  # of a mask, which has nothing else


class RecordedArray(NamedTuple):
    """A tensor or a NumPy array, without its elements."""

    dtype: str
    shape: Sequence[int]
    strides: Sequence[int] | None = None  # in elements; None if it has none to show
    strided: bool = False  # it is not contiguous
    offset: bool = False  # it starts inside its storage
    raw: bool = False  # it is a NumPy array
    grad: bool = False  # it needs a gradient
    cuda: bool = False
    summary: ValueSummary | None = None  # None if its values were not read
    dtype_origin: ArrayOrigin | None = None  # None if it was not followed, or cannot be told
    layout_origin: ArrayOrigin | None = None
    path: str | None = None  # of a private file with its values, which goes when the run ends

    @property
    def stored(self) -> Stored | None:
        return Stored(self.path, self.shape) if self.path else None


class Literal(NamedTuple):
    """An argument that a script can spell out, such as a number or a dtype."""

    source: str


class Items(NamedTuple):
    """An argument that is a list or a tuple, or that is made of several arrays."""

    items: Sequence[Argument]
    is_tuple: bool = False
    maker: str = ""  # the source that makes a sparse tensor of them, with {} for each


class Opaque(NamedTuple):
    """An argument that can be neither spelt nor made up."""

    what: str  # its class's name, or a few words


Argument = Union[RecordedArray, Literal, Items, Opaque]


class RecordedResult(NamedTuple):
    """One tensor that a call returned."""

    number: int  # its position among the results
    dtype: str
    shape: Sequence[int]


class Gradient(NamedTuple):
    """The gradient that a backward pass brought to one of a call's results."""

    array: RecordedArray
    result: int = 0  # that result's number


class RecordedCall(NamedTuple):
    """One call of an operator, or of a user's own function."""

    framework: str
    prefix: str  # how a script spells the function's owner; empty for a method
    name: str
    parameters: Sequence[str] = ()  # the names of the positional arguments
    arguments: Sequence[Argument] = ()
    keywords: Mapping[str, Argument] = {}
    results: Sequence[RecordedResult] = ()  # empty if it has not returned
    several: bool = False  # it returned a tuple or a list
    gradient: Gradient | None = None  # if the record is of its backward pass
    place: CallSite = CallSite()
    writes: bool = False  # to its first operand
    records_graph: bool = False  # the framework was recording a graph for backward
    autocast: str = ""  # the source of a decorator that does as the program's autocast did
    custom: bool = False  # the function is a user's or an extension's, and not the framework's
    copy: Copy | None = None  # of the code that defines a custom function
    obstacle: str = ""  # why that code could not be copied
    compiled: bool = False  # it is of compiled code, and has no arguments on record
    signature: Sequence[str] = ()  # the names of all its positional parameters, as far as they are known
    defaults: Mapping[str, str] = {}  # the source of each literal default in that signature, by its parameter
    # A step that is no one call, such as an optimizer's: its source in the names of its keywords, and that of the
    # plainest way to take the same step.
    source: str = ""
    plain_source: str = ""

    @property
    def operands(self) -> dict[str, RecordedArray]:
        """The arrays among its arguments, by the names of its parameters. The members of a list are numbered."""
        names = itertools.chain(self.parameters, map("argument{}".format, itertools.count(len(self.parameters))))
        operands: dict[str, RecordedArray] = {}
        for name, given in [*zip(names, self.arguments), *self.keywords.items()]:
            found = [node for node in walk([given]) if isinstance(node, RecordedArray)]
            for number, operand in enumerate(found):
                unique = f"{name}{number if len(found) > 1 else ''}"
                while unique in operands or keyword.iskeyword(unique) or TAKEN.fullmatch(unique):
                    unique += "_"
                operands[unique] = operand
        return operands

    @property
    def nodes(self) -> Iterator[Argument]:
        """Its arguments and then its keywords' values, each followed by its items."""
        return walk([*self.arguments, *self.keywords.values()])


class CallError(NamedTuple):
    """The exception that a call raised."""

    type: str
    text: str


class FailedCall(NamedTuple):
    """A call that raised an exception, or during which the process died."""

    call: RecordedCall
    error: CallError | None = None  # None if the process died
    in_backward: bool = False  # a backward pass was under way, as it is in a custom function's `backward`
    parts: Sequence[RecordedCall] = ()  # of a call over lists of parameters: the same call on one of each kind


def walk(arguments: Iterable[Argument]) -> Iterator[Argument]:
    """Yield each of the arguments, followed by its items at any depth."""
    for argument in arguments:
        yield argument
        if isinstance(argument, Items):
            yield from walk(argument.items)
