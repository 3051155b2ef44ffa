"""The adapter: how a worker loads one framework, checks its health, and reads its errors."""

from __future__ import annotations

import importlib
import inspect
import random
import re
import signal
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from .check_support import CheckSupport
from .emitter import Emitter

FATAL_SIGNALS = tuple(each for each in signal.Signals if each.name[3:] in ("SEGV", "BUS", "FPE", "ILL", "ABRT"))

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor")
OPERATOR_METHODS = {f"__{side}{name}__" for name in ARITHMETIC for side in ("", "r", "i")}
OPERATOR_METHODS |= {
    f"__{name}__" for name in ("getitem", "setitem", "lt", "le", "gt", "ge", "eq", "ne", "neg", "invert")
}
NOT_OPERATORS = re.compile(
    r"(is|has|get|set|register|retain|clear|share|init|enable|disable|in|manual|no)_|.*(storage|backward|grad|seed|sync)"
    r"|(size|dim|ndimension|stride|numel|element_size|data_ptr|save|load|compile|jit|typename|name)$"
)


class Operators(NamedTuple):
    """The operators of one module or class."""

    owner: Any
    prefix: str  # how a script spells the owner; empty for methods
    names: list[str]


def operator_names(owner: Any, *, private: bool = False) -> list[str]:
    """Return the names of the functions or methods of a module or class that may compute on tensors."""
    names = [name for name in dir(owner) if name in OPERATOR_METHODS or not name.startswith("_")]
    statics = {name: inspect.getattr_static(owner, name, None) for name in names}
    return [
        name
        for name, each in statics.items()
        if inspect.isroutine(each) and callable(each) and not isinstance(each, (staticmethod, classmethod))
        if private or not NOT_OPERATORS.match(name)
    ]


def exported(module: Any, prefix: str) -> Operators:
    """Return the operators that a module lists in `__all__`."""
    return Operators(module, prefix, [name for name in operator_names(module) if name in module.__all__])


class Adapter(ABC):
    """The base of every framework's adapter, which its `adapter.py` names ADAPTER.

    The controller reads the class's attributes too, so nothing is imported until `load`.
    """

    name: str  # the module to import
    title: str  # its name in a sentence
    emitter_class: type[Emitter]
    check_support: CheckSupport | None = None  # without it, `tensorcase.check` refuses its tensors
    native_library: str  # part of the name of a file that a process has mapped if it has imported the framework
    first_operand = "x"  # what its documentation calls the tensor whose method is called
    abbreviations: ClassVar[dict[str, str]] = {}  # what `--op` may start with, and the path that each stands for
    native_operator = ""  # a pattern for an operator's name in its own errors and graphs; the group is the usual name
    private_namespaces: tuple[str, ...] = ()  # how a script begins to spell the owners of its private operators
    has_strategies = False  # whether `strategies.tensors` offers its tensors, which needs views
    keeps_state_in_home = False  # if so, a cached environment works only with its own HOME
    kernel_cache_variables: tuple[str, ...] = ()  # the variables that say where it may keep compiled kernels

    def __init__(self, device: str) -> None:
        self.device = device
        self.module: Any = None

    @property
    def forkable(self) -> bool:
        """Whether a child can use the framework that its parent imported."""
        return True

    def cache_folders(self) -> list[str]:
        """Return the folders of compiled kernels that it cannot run without. Confined code may write there."""
        return []

    def configure(self) -> None:  # noqa: B027
        """Set the environment variables that must precede the import."""

    def load(self, *, choose_device: bool = True) -> None:
        """Import the framework. This may run in the parent, so it must start no threads and no device."""
        if self.module is None:
            self.module = importlib.import_module(self.name)
            # Frameworks' own handlers hang, or turn the signal into another ending.
            for number in FATAL_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            if choose_device:
                self.after_import()

    def after_import(self) -> None:  # noqa: B027
        """Choose the device."""

    def reseed(self) -> None:
        """Make a fork draw other random numbers than its siblings do, as a new interpreter would."""
        importlib.import_module("numpy.random").seed()
        self.seed(random.SystemRandom().getrandbits(31))

    def seed(self, number: int) -> None:
        """Seed the framework's default random generator."""
        self.module.seed(number)

    def prepare_for_sweep(self, share: int) -> None:  # noqa: B027
        """Do in the parent, before each batch, what every child would. `share` numbers the sweep's processes."""

    def import_for_sweep(self) -> None:  # noqa: B027
        """Import the slow parts that every child would. Unlike `prepare_for_sweep`, it changes no setting."""

    def emitter(self) -> Emitter:
        """Return an emitter that can inspect tensors, once the framework is loaded."""
        return self.emitter_class(self.module)

    def version(self) -> str:
        """Return the version of the release that is loaded."""
        return str(self.module.__version__)

    def synchronize(self) -> None:  # noqa: B027
        """Finish deferred work, so that its errors are raised now."""

    def reason(self, text: str, output: str) -> str:
        """Return the real reason for a failure, from the exception's text and the native output."""
        return text

    def root_cause(self, text: str, output: str) -> str:
        """Return the reason for a failure, for triage.

        It may look deeper than `reason`: a script's symptom must be in the exception, but this need not.
        """
        return self.reason(text, output)

    @abstractmethod
    def has_cuda(self) -> bool:
        """Whether this build can use a GPU on this machine."""

    def architectures(self) -> list[str]:
        """Return the GPUs that this build has kernels for, as in sm_80 or compute_90; none if it does not say."""
        return []

    @abstractmethod
    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        """Return `x @ w`, and the gradient of its squared sum with respect to `w`, for the health check.

        The operands and the results are NumPy arrays.
        """

    @abstractmethod
    def operators_to_watch(self) -> list[Operators]:
        """Return the operators that the recorder hears, by their owners."""

    def public_functions(self) -> list[Operators]:
        """Return its public functions by their owners, or none if it has no such list.

        Each prefix is what the usual names of that owner's functions begin with.
        """
        return []

    def source_for(self, value: Any) -> str | None:
        """Return source for an argument that is neither an operand nor a literal, such as a dtype; or None."""
        return None

    def own_health_comparisons(self) -> list[tuple[str, Any, Any]]:
        """Return (what, got, wanted) for whatever the health check's matrix product does not exercise."""
        return []
