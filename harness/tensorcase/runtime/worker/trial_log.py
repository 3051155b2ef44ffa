"""The log of one trial of a report's code: what it imports, and the values that `add` has asked to see."""

from __future__ import annotations

import collections
import faulthandler
import json
import math
import re
import sys
from typing import Any, Callable, Iterator

import numpy as np

TENSOR = "$|"  # how the description of one starts, which no source does
MOST_MEMBERS = 8  # of a plain list
MOST_TEXTS = 4  # distinct ones under a key
MOST_TURNS = 8  # of a print, whose values are logged
MOST_PARTS = 4  # of a tuple of tensors
MOST_CHARACTERS = 2000
MOST_NUMBERS = 1000  # of a larger tensor, an even sample is logged
MOST_ELEMENTS = 1_000_000  # of a larger one, only the shape


class TrialLog:
    """The log, which a trial's script makes on its first line. It also has a crash say where it was."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._texts: dict[str, set[str]] = collections.defaultdict(set)
        self._turns: dict[int, int] = collections.Counter()
        faulthandler.enable()
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *others: Any, **options: Any) -> None:
        """Log an import, and leave it to the other finders."""
        self._log("import", name)

    def __call__(self, key: str, value: Any, describe: Callable[[Any], str] = repr) -> Any:
        """Log a value's text if that is new under its key, and return the value."""
        if len(self._texts[key]) < MOST_TEXTS:
            text = re.sub(" at 0x[0-9a-f]+", "", describe(value)[:MOST_CHARACTERS])
            if text not in self._texts[key]:
                self._texts[key].add(text)
                self._log(key, text)
        return value

    @staticmethod
    def as_source(value: Any) -> str:
        """Return the source of a plain value, the description of a tensor or an array, or else a question mark."""
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufc" and value.dtype.isnative:
            return f"{TENSOR}{list(value.shape)}|np.{value.dtype}|"
        if hasattr(type(value), "dtype") and hasattr(type(value), "backward"):
            has_gradient = getattr(value, "requires_grad", False) or not getattr(value, "stop_gradient", True)
            return f"{TENSOR}{list(value.shape)}|{value.dtype}|{'yes' if has_gradient else ''}"
        plain = tuple(value) if isinstance(value, tuple) else value  # as a shape is
        return repr(plain) if _is_plain(plain) else "?"

    def printed(self, place: int, value: Any) -> Any:
        """Log the numbers of a value that the script prints, and return the value."""
        turn = self._turns[place]
        self._turns[place] += 1
        if turn < MOST_TURNS:
            for part in _parts(value):
                self._log("printed", json.dumps({"place": place, "turn": turn, **part}))
        return value

    def _log(self, key: str, text: str) -> None:
        with open(self._path, "a") as file:
            file.write(json.dumps([key, text]) + "\n")


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        members = [*value, *value.values()] if isinstance(value, dict) else value
        return 0 < len(value) <= MOST_MEMBERS and all(_is_plain(each) for each in members)
    return value is None or type(value) in (int, bool, str) or (type(value) is float and math.isfinite(value))


def _is_a_number(value: Any) -> bool:
    """Whether it is one that a tensor could hold."""
    return isinstance(value, (float, complex, np.number, np.bool_)) or (isinstance(value, int) and abs(value) <= 2**64)


def _parts(value: Any) -> Iterator[dict[str, Any]]:
    """Describe a value; or each of its members, if it is a tuple or a list of tensors."""
    has_tensors = isinstance(value, (tuple, list)) and any(hasattr(each, "dtype") for each in value)
    for index, part in enumerate(value[:MOST_PARTS]) if has_tensors else [(None, value)]:
        try:
            yield {"index": index, **_described(part)}
        except Exception:  # it holds no plain numbers, as a text, a layer or a sparse tensor does not
            continue


def _described(value: Any) -> dict[str, Any]:
    is_array = hasattr(value, "dtype")
    dtype = str(value.dtype) if is_array else ""
    if is_array and np.prod(list(value.shape), dtype=float) > MOST_ELEMENTS:
        return {"dtype": dtype, "shape": list(value.shape), "texts": None}
    array = np.array(value.tolist() if is_array else value, dtype=object)
    sample = array.flatten()[:: array.size // MOST_NUMBERS + 1].tolist()
    if not all(_is_a_number(each) for each in sample):
        raise TypeError("it is not made of numbers")
    texts = [str(int(each) if isinstance(each, (bool, np.bool_)) else each) for each in sample]
    return {"dtype": dtype, "shape": list(value.shape if is_array else array.shape), "texts": texts}
