"""A program is the data of one check. Both processes read it, so this imports neither NumPy nor a framework."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Sequence, Union

from . import dtypes, layouts, views
from .layouts import CONTIGUOUS, Placement
from .policy import BUILT_IN, Policy
from .thinning import MOST_COMPARED
from .value_kinds import EXTREME
from .wire import without_defaults

# What JSON can hold. An option of a call has such a value.
Value = Union[None, bool, int, float, str, Sequence["Value"], Mapping[str, "Value"]]

HUGE = 2**40  # a misused option, past int32 and past any memory
HUGE_INDEX = 10**9  # which int32 holds
VERY_LONG, LONGEST = 2**16 + 2**12 + 1, 2**24 + 3  # past the range of float16, and the whole numbers of float32


class Storage(NamedTuple):
    """Memory that several operands are views of. They all have the dtype and the kind of values of its owner."""

    owner: str  # the first of them
    length: int


class Stored(NamedTuple):
    """Real values, in a file of NumPy's. A smaller operand takes the first along each axis."""

    path: str
    shape: Sequence[int]
    jittered: bool = False  # each is moved a few percent towards 0, so that it rounds otherwise

    @property
    def source(self) -> str:
        """An expression that loads them."""
        return f"np.load({self.path!a})"


class Operand(NamedTuple):
    """One tensor, array or number of a program. Its values are `stored`, or else generated from its `domain`."""

    shape: tuple[int, ...]
    dtype: str
    domain: str = "real"  # a name from values.py, or a NumPy formula
    usual: str | None = None  # the usual dtype of an index or mask. None: it is data
    raw: bool = False  # it is handed over as a NumPy array
    values: str = "distinct"
    layout: str = CONTIGUOUS
    strides: tuple[int, ...] = ()  # these two hold the numbers of the layout "strided"
    offset: int = 0
    grad: bool = False
    like: Operand | None = None  # in a reference: the operand whose values it holds
    storage: Storage | None = None  # None: it has one to itself
    stored: Stored | None = None

    @property
    def placement(self) -> Placement | None:
        """Its strides and offset, or None if it is an ordinary tensor and no view."""
        if self.layout == layouts.STRIDED:
            return Placement(self.strides, self.offset)
        if self.layout == CONTIGUOUS or (self.layout == "conjugate" and self.dtype not in dtypes.COMPLEX):
            return None
        return layouts.place(self.layout, self.shape)

    @property
    def where(self) -> Placement:
        """Its strides and offset, even if it is contiguous."""
        return self.placement or layouts.packed(self.shape)

    @property
    def families(self) -> set[str]:
        if self.layout == layouts.STRIDED:
            return layouts.families_of(self.shape, Placement(self.strides, self.offset))
        return layouts.families(self.layout)

    def packed(self) -> Operand:
        """The same values in a contiguous tensor of its own."""
        if self.layout == CONTIGUOUS and not self.storage:
            return self
        like = self.like or (self if self.storage or "repeated" in self.families else None)
        return self._replace(layout=CONTIGUOUS, strides=(), offset=0, like=like, storage=None)

    def cast(self, dtype: str) -> Operand:
        """The same values in another dtype."""
        return self if dtype == self.dtype else self._replace(dtype=dtype, like=self.like or self)

    def to_json(self) -> dict[str, Any]:
        found = {
            key: list(value) if isinstance(value, tuple) else value for key, value in without_defaults(self).items()
        }
        return {**found, "like": self.like.to_json()} if self.like else found

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> Operand:
        like = Operand.from_json(fields["like"]) if "like" in fields else None
        storage = Storage(*fields["storage"]) if "storage" in fields else None
        stored = Stored(*fields["stored"]) if "stored" in fields else None
        typed = {"shape": tuple(fields["shape"]), "strides": tuple(fields.get("strides", ()))}
        return Operand(**{**fields, **typed, "like": like, "storage": storage, "stored": stored})


class Program(NamedTuple):  # not a frozen dataclass: a check copies dozens, and tuples copy faster
    """One call of an operator, with everything that decides its answer."""

    op: str
    operands: Mapping[str, Operand]
    form: str = "call"
    parameters: Mapping[str, Value] = {}  # the options, less those that have their defaults
    gradient: str = CONTIGUOUS  # the layouts of the incoming gradient and of `out`, whose shapes the call decides
    out: str = CONTIGUOUS
    out_wider: bool = False
    seed: int = 0
    mode: str = "eager"  # a name from modes.py
    # In the reference of a strided gradient, which is sent the same way: the layout that made some of its values equal.
    gradient_like: str | None = None
    out_like: str | None = None  # the operand that `out` is too; in a reference, it is a copy of that
    variant: str = ""  # of the mode
    misused: str = ""  # an argument that was made wrong on purpose. Any answer will do, but a crash will not
    # The gradient that is sent into each result, by the result's name. With None, each is sent a generated one.
    incoming: Mapping[str, Stored] | None = None
    thinned: bool = False  # only evenly spread elements of a large answer are read
    out_shape: str = ""  # if `out` must be resized: "empty", or "larger" for one with more axes, which is a misuse

    @property
    def data(self) -> dict[str, Operand]:
        """The operands that are no index or mask."""
        return {name: operand for name, operand in self.operands.items() if not operand.usual}

    @property
    def dtypes(self) -> set[str]:
        return {operand.dtype for operand in self.operands.values() if not operand.usual}

    @property
    def needing_grad(self) -> list[str]:
        return [name for name, operand in self.operands.items() if operand.grad]

    @property
    def kinds(self) -> set[str]:
        """The kinds of values in its operands, other than distinct ones."""
        return {operand.values for operand in self.operands.values()} - {"distinct"}

    @property
    def extreme(self) -> bool:
        """Whether some values reach the limits of their dtype."""
        return not self.kinds.isdisjoint(EXTREME)

    @property
    def is_large(self) -> bool:
        """Whether it has real values, and so many that each run counts."""
        return any(each.stored for each in self.operands.values()) and self.elements > MOST_COMPARED

    @property
    def longest(self) -> int:
        """The length of its operands' longest axis."""
        return max((length for each in self.operands.values() for length in each.shape), default=1)

    @property
    def elements(self) -> int:
        """How many elements its operands have in all."""
        return sum(views.count(each.shape) for each in self.operands.values())

    @property
    def asks_for_much(self) -> bool:
        """Whether a right answer may take more time or memory than a call is given."""
        return self.longest >= VERY_LONG or self.has_a_huge_argument

    @property
    def has_a_huge_argument(self) -> bool:
        """Whether an option or an index has been made huge on purpose."""
        if self.misused in self.operands:
            return self.operands[self.misused].domain.startswith(str(HUGE_INDEX))
        options = self.parameters.values() if self.misused else ()
        items = (item for each in options for item in (each if isinstance(each, list) else [each]))
        return any(isinstance(item, (int, float)) and abs(item) >= HUGE for item in items)

    @property
    def shared(self) -> dict[str, str]:
        """Each operand that is a view of an earlier one's storage, and that one."""
        found = {n: each.storage.owner for n, each in self.operands.items() if each.storage and each.storage.owner != n}
        return {**found, "out": self.out_like} if self.out_like and self.operands[self.out_like].storage else found

    @property
    def strided(self) -> bool:
        """Whether it differs from `packed()`."""
        given = {self.gradient, self.out, *(operand.layout for operand in self.operands.values())}
        return given != {CONTIGUOUS} or bool(self.shared)

    def sharing(self, owners: Mapping[str, str]) -> Program:
        """The program whose `shared` this is. Each operand keeps its layout, which now places it in that storage."""
        operands = dict(self.operands)
        for owner in set(owners.values()):
            group = {name: each for name, each in operands.items() if owners.get(name, name) == owner}
            storage = Storage(owner, max(views.room(each.shape, each.where) for each in group.values()))
            operands.update((name, each._replace(storage=storage)) for name, each in group.items())
        return self._replace(operands=operands, out_like=owners.get("out"))

    def packed(self) -> Program:
        """The same values, each in a contiguous tensor of its own."""
        operands = {name: operand.packed() for name, operand in self.operands.items()}
        like = self.gradient_like
        if self.gradient != CONTIGUOUS:
            like = self.gradient if layouts.family(self.gradient) == "repeated" else CONTIGUOUS
        return self._replace(operands=operands, gradient=CONTIGUOUS, gradient_like=like, out=CONTIGUOUS)

    def eager(self) -> Program:
        return self._replace(mode="eager", variant="")

    def plain(self) -> Program:
        """The contiguous program in the form of a plain call."""
        return self.packed()._replace(form="call", out_wider=False, out_like=None, out_shape="")

    def widened(self, real: str = "float64") -> Program:
        """The same values in the widest dtype, with indices in their usual one."""

        def wide(operand: Operand) -> Operand:
            if operand.usual or operand.dtype in dtypes.SCALARS:
                return operand.cast(operand.usual or "python-float")
            return operand.cast("complex128" if operand.dtype in dtypes.COMPLEX else real)

        packed = self.packed()
        return packed._replace(operands={name: wide(each) for name, each in packed.operands.items()}, out_wider=False)

    def with_grads(self, names: list[str]) -> Program:
        return self._replace(operands={name: each._replace(grad=name in names) for name, each in self.operands.items()})

    def to_json(self) -> dict[str, Any]:
        return {
            **without_defaults(self),
            "operands": {name: operand.to_json() for name, operand in self.operands.items()},
        }

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> Program:
        operands = {name: Operand.from_json(each) for name, each in fields["operands"].items()}
        incoming = fields.get("incoming") and {name: Stored(*each) for name, each in fields["incoming"].items()}
        return Program(**{**fields, "operands": operands, "incoming": incoming})


class Description(NamedTuple):
    """What a worker is told of an operator. The controller's `Operator` explains the fields."""

    arguments: Sequence[str]
    forms: Mapping[str, str]
    numpy: str | None = None
    setup: str = ""
    importer: str = ""  # code that leaves a user's module in `operators`
    traits: Sequence[str] = ()
    indices: Sequence[int] = ()
    precision: float = 0.0
    steps: Mapping[str, str] = {}
    policy: Policy = BUILT_IN
    rounds_to: str = ""  # a dtype that the call may compute in whatever its operands have, as under autocast
    reference: str = ""  # source that defines the function `reference`, which `numpy` calls
    needs_expected: bool = False  # in place of that, the controller computes the answers, and sends them with a trial
    defaults: Mapping[str, Value] = {}  # of the arguments that a program may leave out
    always_passed: Sequence[str] = ()  # those of them for which the framework has another default
