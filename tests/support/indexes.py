"""The projects' own sites, in their real shapes: no sizes or dates, local versions, and k2's page of links.

Each wheel there is a few lines that lead to a real release in the cache, so the real framework is what runs.
"""

import hashlib
import html
import zipfile
from urllib.parse import quote

from helpers import CHECKOUT
from tensorcase.runtime.environments.build import site_packages

LINUX = "manylinux_2_17_x86_64.manylinux2014_x86_64"


def wheel(folder, name, version, real, *, requires=(), platform=LINUX, planted_gpu=False, libraries=()):
    """`real` is the `python` of a built environment. `libraries` are those of its conda prefix that it needs."""
    packages = site_packages(real.parent)
    python = packages.parent.name.replace("python3.", "cp3")
    stem, tag = f"{name.replace('-', '_')}-{version}", f"{python}-{python}-{platform}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    start_up = [str(packages), *(f"import ctypes; ctypes.CDLL('{real.parent}/conda/lib/{each}')" for each in libraries)]
    if planted_gpu:
        start_up += [f"{CHECKOUT}/tests/runtime/gpu", "import planted_gpu"]
    files = {
        f"{name}-real.pth": "\n".join([*start_up, ""]),
        f"{stem}.dist-info/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {each}" for each in requires), ""]),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    files[f"{stem}.dist-info/RECORD"] = "".join(f"{each},,\n" for each in [*files, f"{stem}.dist-info/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return folder / f"{stem}-{tag}.whl"


class Sites:
    """A folder that a server from mirror.py serves."""

    def __init__(self, folder, server):
        self.folder, self.url = folder, server.url.removesuffix("/simple")
        self.variables = {f"TENSORCASE_{name.upper()}_SITE": f"{self.url}/{name}" for name in ("torch", "paddle", "k2")}

    def publish(self, index, name, version, real, **options):
        """On an index such as torch/nightly/cpu. As on PyTorch's, the files lie apart from the project's page."""
        path = wheel(self.folder / index, name, version, real, **options)
        address = f"/{index}/{quote(path.name)}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}"
        self._link(self.folder / index / name / "index.html", address, path.name)

    def publish_k2(self, version, real, **options):
        torch = version.rpartition("torch")[2]
        path = wheel(self.folder / "files", "k2", version, real, requires=[f"torch=={torch}"], **options)
        page = "cuda.html" if "+cuda" in version else "cpu.html"
        self._link(self.folder / "k2" / page, f"{self.url}/files/{path.name}", path.name)

    def _link(self, page, address, text):
        page.parent.mkdir(exist_ok=True)
        with page.open("a") as file:
            file.write(f'<a href="{html.escape(address)}">{text}</a><br/>\n')
