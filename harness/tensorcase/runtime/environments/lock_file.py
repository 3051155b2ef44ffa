"""The parts of uv's lock file, a pylock.toml, that say what an install will download."""

import msgspec


class Download(msgspec.Struct, frozen=True):
    """The file that one package is installed from."""

    url: str = ""
    path: str = ""
    size: int | None = None  # None if its index does not say

    @property
    def location(self) -> str:
        """Its address or its path. It is empty for a package that comes from a folder or a repository."""
        return self.url or self.path


class LockedPackage(msgspec.Struct):
    """One of `[[packages]]`."""

    name: str
    wheels: list[Download] = []
    archive: Download | None = None
    sdist: Download | None = None

    @property
    def download(self) -> Download:
        if self.wheels:
            return self.wheels[0]
        return self.archive or self.sdist or Download()


class LockFile(msgspec.Struct):
    """A whole pylock.toml."""

    packages: list[LockedPackage]


def downloads(text: str) -> dict[str, Download]:
    """Return the download of each package in a lock file, by the package's name."""
    return {package.name: package.download for package in msgspec.toml.decode(text, type=LockFile).packages}
