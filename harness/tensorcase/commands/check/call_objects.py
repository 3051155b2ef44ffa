"""The objects that a checked call uses, which are copied for a script or for a new interpreter."""

import hashlib
import inspect
import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorcase.commands.check.arguments import ExampleCall
from tensorcase.files import write_whole
from tensorcase.model.code_copy import Copy
from tensorcase.model.source_files import is_installed
from tensorcase.recorder.copier.copier import Copier
from tensorcase.recorder.copier.imports import MAIN
from tensorcase.runtime.environments.home import cache_folder


class CallObjects:
    """One call's functions, modules and other objects. It copies them, and keeps the files of their large arrays."""

    def __init__(self, call: ExampleCall, folder: Path) -> None:
        """Find the caller's own modules. Large arrays are kept in `folder`, which goes when the check ends."""
        self._call, self._folder = call, folder
        self._stored: set[Path] = set()
        names = [str(each.frame.f_globals.get("__name__")) for each in inspect.stack(0)]
        callers = filter(None, map(sys.modules.get, names))
        own = [each for each in callers if not is_installed(getattr(each, "__file__", None) or "")]
        # To import one of these would run this check again.
        self._unfinished = {each.__name__ for each in own if getattr(each.__spec__, "_initializing", False)}
        # The modules to copy from, in turn: the tests' own, and then only those that cannot be imported.
        own_names = {each.__name__ for each in own if each.__name__.partition(".")[0] != "tensorcase"}
        self.homes = list(dict.fromkeys(frozenset({*each, *MAIN}) for each in (own_names, self._unfinished)))

    def copy(self, local: frozenset[str], more: Mapping[str, Any] | None = None) -> Copy:
        """Copy the call's objects and `more`, with what the `local` modules define. Raises Uncopyable."""
        copier = Copier(self._call.framework.adapter, local.__contains__, self._store, self._unfinished)
        copier.add({**self._call.objects, **(more or {})})
        return copier.result()

    def _store(self, array: Any) -> str:
        """Save an array, and return an expression that loads it."""
        data = io.BytesIO()
        np.save(data, array)
        path = self._folder / f"{hashlib.sha256(data.getbuffer()).hexdigest()[:16]}.npy"
        path.write_bytes(data.getbuffer())
        self._stored.add(path)
        return f"np.load({str(path)!a})"

    def with_lasting_files(self, script: str) -> str:
        """Move the arrays that the script still loads to where it is saved."""
        for path in self._stored:
            if repr(str(path)) in script:
                lasting = cache_folder("checks") / path.name
                write_whole(lasting, path.read_bytes())
                script = script.replace(repr(str(path)), repr(str(lasting)))
        return script
