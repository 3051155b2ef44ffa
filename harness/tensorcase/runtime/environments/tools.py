"""Running uv and the conda installer, with all their scratch files in one folder."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tensorcase.errors import Broken
from tensorcase.runtime.guard import guarded

HEARTBEAT_SECONDS = 10
ADDRESS = re.compile(r"(https?://|url: (?=/))([^\s`]*[^\s`).,'\"])")  # requests gives a path without its host
PUBLIC_TAIL = re.compile(r"(/simple(/[\w.-]*)?/?|/[^/]+\.(whl|gz|conda|bz2|zst|json)|/?)$")


def redact(text: str) -> str:
    """Return the text without the user, the private path or the query of any address in it.

    Messages end up in results, and an index's address may carry a token in any of the three.
    """
    return ADDRESS.sub(_redacted, text)


def _redacted(address: re.Match[str]) -> str:
    whole, mark, _ = address[2].partition("?")
    _, at, place = whole.rpartition("@")
    host, slash, path = place.partition("/")
    public = PUBLIC_TAIL.search(slash + path)
    assert public is not None
    user = "***@" if at else ""
    private_path = "/***" if public.start() else ""
    query = "?***" if mark else ""
    return f"{address[1]}{user}{host}{private_path}{public[0]}{query}"


def shareable(requirement: str) -> str:
    """Return a requirement that is safe to put in a script or a command.

    An address with no user or query is left whole, so that it still installs.
    """
    return redact(requirement) if re.search(r"https?://([^/\s]*@|\S*\?)", requirement) else requirement


@dataclass(frozen=True)
class Tools:
    """The installers that one build runs."""

    folder: Path  # deleted after the build: uv hard-links from its cache, which would otherwise keep the disk full
    ignore_variables: Sequence[str] = ()
    heartbeat: Callable[[float], None] = lambda seconds: None

    def uv(self, *arguments: str | Path) -> str:
        return self.run("uv", self._uv(arguments))

    @contextmanager
    def uv_meanwhile(self, *arguments: str | Path) -> Iterator[None]:
        """Run uv beside the block, only to fill its cache. If it fails, the step that needs those files says why."""
        quiet = subprocess.DEVNULL
        with guarded(self._uv(arguments), env=self._variables(), stdout=quiet, stderr=quiet) as process:
            yield
            self._wait(process)

    def _uv(self, arguments: Sequence[str | Path]) -> list[str | Path]:
        import uv

        return [uv.find_uv_bin(), *arguments, "--cache-dir", self.folder / "uv", "--color", "never"]

    def conda(self, *arguments: str | Path) -> str:
        return self.run("conda-forge", [sys.executable, "-BPm", f"{__package__}.conda", self.folder, *arguments])

    def _variables(self) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if name not in self.ignore_variables}
        return variables | {
            "TMPDIR": str(self.folder),
            "RATTLER_CACHE_DIR": str(self.folder / "rattler"),
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_PYTHON_INSTALL_DIR": str(self.folder / "pythons"),
            "UV_LINK_MODE": "hardlink",  # symbolic links would dangle once the cache is gone
        }

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        started = time.monotonic()
        while process.returncode is None:
            try:
                process.wait(HEARTBEAT_SECONDS)
            except subprocess.TimeoutExpired:
                self.heartbeat(time.monotonic() - started)

    def run(self, tool: str, command: list[str | Path]) -> str:
        """Run a command and return its output. Raises Broken, in the name of `tool`, if it fails."""
        with (
            tempfile.TemporaryFile("w+", dir=self.folder, errors="replace") as out,
            tempfile.TemporaryFile("w+", dir=self.folder, errors="replace") as err,
            guarded(command, env=self._variables(), stdout=out, stderr=err) as process,
        ):
            self._wait(process)
            out.seek(0)
            err.seek(0)
            if process.returncode:
                raise Broken(f"{tool} failed: {redact(err.read().strip())[-3000:]}")
            return out.read()
