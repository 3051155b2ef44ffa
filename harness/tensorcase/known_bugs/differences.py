"""Where frameworks differ though neither is blamed: what `sweep --against` has met, and the file that records it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock
from msgspec import Struct
from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.known_bugs.cases import corpus
from tensorcase.runtime.environments.home import cache_folder

PATH = corpus.ROOT / "findings" / "differences.json"
Kind = Literal["convention", "undefined", "undecided"]  # the last may be a bug of either side


class Side(Struct):
    """One framework's part in a difference."""

    framework: str
    release: str
    source: str  # the call
    answer: str

    def __post_init__(self) -> None:
        Version(self.release)  # it raises for a malformed one


class Difference(Struct):
    """A call to which two frameworks give different answers, neither of which breaks a rule."""

    op: str  # its specification's name
    kind: Kind
    about: str  # the reference's setting that stands for the convention; or the values at which nothing is defined
    target: str  # the answer that differs, such as "result" or "x.grad"
    sides: list[Side]  # in the order of the frameworks' names

    @property
    def key(self) -> tuple[str, ...]:
        """What tells it from the other differences."""
        stage = "backward" if self.target.endswith(".grad") else "forward"
        return self.op, self.kind, self.about, stage, *(each.framework for each in self.sides)


class DtypeSupport(Struct, omit_defaults=True):
    """What one framework does with each dtype in an operator's usual call, on the CPU."""

    op: str
    framework: str
    release: str
    keeps: list[str] = []  # the dtypes that its first result has too
    gives: dict[str, str] = {}  # the dtype of its first result, for each of the others that it takes
    refuses: list[str] = []

    def __post_init__(self) -> None:
        Version(self.release)

    @property
    def results(self) -> dict[str, str | None]:
        """The first result's dtype for each dtype that was tried. It is None for one that is refused."""
        return {**{each: each for each in self.keeps}, **self.gives, **dict.fromkeys(self.refuses)}

    def with_results(self, results: dict[str, str | None]) -> "DtypeSupport":
        """Return this with these results too."""
        merged = sorted((self.results | results).items())
        return msgspec.structs.replace(
            self,
            keeps=[dtype for dtype, result in merged if result == dtype],
            gives={dtype: result for dtype, result in merged if result not in (dtype, None)},
            refuses=[dtype for dtype, result in merged if result is None],
        )


class Comparison(Struct):
    """All that is known of how the frameworks differ, short of their bugs."""

    schema: Literal[1] = 1
    differences: list[Difference] = []
    dtypes: list[DtypeSupport] = []

    def __bool__(self) -> bool:
        return bool(self.differences or self.dtypes)

    def __add__(self, later: "Comparison") -> "Comparison":
        """Return both. Of two records of one thing, that of the newer releases stands, or else that of `later`."""
        in_order = sorted(
            [*self.differences, *later.differences], key=lambda each: [Version(side.release) for side in each.sides]
        )
        differences = {each.key: each for each in in_order}
        dtypes: dict[tuple[str, str], DtypeSupport] = {}
        for each in sorted([*self.dtypes, *later.dtypes], key=lambda each: Version(each.release)):
            earlier = dtypes.get((each.op, each.framework), each)
            is_same_release = earlier.release == each.release
            dtypes[each.op, each.framework] = earlier.with_results(each.results) if is_same_release else each
        return Comparison(1, [differences[key] for key in sorted(differences)], [dtypes[key] for key in sorted(dtypes)])


def load(path: Path = PATH) -> Comparison:
    """Return what is on record. A file that does not exist holds nothing."""
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Comparison) if path.exists() else Comparison()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path}: not a record of differences: {error}") from None


def record(seen: Comparison, path: Path = PATH) -> None:
    """Add to the record. Each entry has a line, so that a change to it can be read."""
    with FileLock(cache_folder("locks") / "record"):
        whole = load(path) + seen
        text = f'{{"schema":1,"differences":{_lines(whole.differences)},"dtypes":{_lines(whole.dtypes)}}}\n'
        write_whole(path, text.encode())


def _lines(entries: Iterable[Struct]) -> str:
    rows = (json.dumps(msgspec.to_builtins(each), separators=(",", ":")) for each in entries)
    return "[\n" + ",\n".join(rows) + "\n]"
