"""The records in the cache of environments open whole, whichever release wrote them."""

import json
import os
import shutil

import msgspec
import pytest

from helpers import CHECKOUT
from tensorcase.runtime.environments import cache, inventory, lock_file, targets
from tensorcase.runtime.environments.lock_file import Download
from tensorcase.runtime.environments.provider import provide

ENV = "paddle-2.5.1"
BASE = f"envs/{ENV}"
LAYER = f"{BASE}/with/4f753bf373bb"
each_root = pytest.mark.parametrize("folder", [BASE, LAYER], ids=["base", "layer"])

LOCK = """
lock-version = "1.0"

[[packages]]
name = "indexed"
version = "1.0"
sdist = { url = "https://index.test/indexed-1.0.tar.gz", size = 1 }
wheels = [{ url = "https://index.test/indexed-1.0-py3-none-any.whl", upload-time = 2024-01-02T03:04:05Z, size = 2 }]

[[packages]]
name = "by-address"
archive = { path = "/wheels/by_address-1.0-py3-none-any.whl", hashes = { sha256 = "00" } }

[[packages]]
name = "source"
sdist = { url = "https://index.test/source-1.0.tar.gz" }

[[packages]]
name = "checked-out"
directory = { path = "/src" }
"""


@pytest.fixture(params=["5897e04", "f9cb458"])
def home(request, tmp_path, monkeypatch):
    """A cache with a released commit's records, and an empty file for each that they list."""
    home = tmp_path / "cache"
    shutil.copytree(CHECKOUT / "tests/released" / request.param / "cache", home)
    for root in home / BASE, home / LAYER:
        marker = root / cache.MARKER
        marker.write_text(marker.read_text().replace("CACHE", str(home)))
        for folder, names in json.loads((root / inventory.FILE).read_text()).items():
            (root / folder).mkdir(parents=True, exist_ok=True)
            for name in names:
                (root / folder / name).touch()
    monkeypatch.setenv("TENSORCASE_HOME", str(home))
    monkeypatch.setenv("UV_OFFLINE", "1")
    return home


@each_root
def test_a_released_marker_opens_whole(home, folder):
    stored = json.loads((home / folder / cache.MARKER).read_text())
    assert msgspec.to_builtins(cache.marker(home / folder)) == stored


@each_root
def test_a_marker_is_written_as_the_releases_wrote_it(home, folder, tmp_path):
    cache.write_record(tmp_path / "again.json", cache.marker(home / folder))
    assert (tmp_path / "again.json").read_bytes() == (home / folder / cache.MARKER).read_bytes()


@each_root
def test_a_released_inventory_shows_a_file_that_has_vanished(home, folder):
    assert inventory.vanished(home / folder) is None
    (home / folder / "venv/pyvenv.cfg").unlink()
    assert inventory.vanished(home / folder) == "venv/pyvenv.cfg"


def test_a_released_environment_and_its_layer_are_used_without_being_built_again(home):
    """This holds for as long as the release's recipe is unchanged."""
    checked, told = [], []
    target = targets.resolve(ENV, told.append, extras=["iniconfig"])
    with provide(target, checked.append, told.append) as environment:
        assert environment.executable == home / LAYER / "python"
    assert (checked, told) == ([], [])


@pytest.mark.usefixtures("home")
def test_a_released_note_says_what_latest_meant():
    assert targets.last_latest("paddle") == "3.3.1"


@pytest.mark.parametrize("damaged", [b"", b'{"recipe": "44f9', b"\xff", b"null", b"[1]", b'{"recipe": 1, "root": ""}'])
def test_a_damaged_record_counts_as_a_missing_one(tmp_path, damaged):
    for name in cache.MARKER, inventory.FILE:
        (tmp_path / name).write_bytes(damaged)
    assert (cache.marker(tmp_path), inventory.vanished(tmp_path)) == (None, inventory.FILE)


def test_a_path_that_is_not_utf_8_survives_in_a_marker(tmp_path):
    marker = cache.Marker("44f9ef6d499b", os.fsdecode(b"/caf\xe9/envs"))
    cache.write_record(tmp_path / cache.MARKER, marker)
    assert cache.marker(tmp_path) == marker


def test_a_lock_file_gives_each_package_the_file_that_will_be_downloaded():
    assert lock_file.downloads(LOCK) == {
        "indexed": Download(url="https://index.test/indexed-1.0-py3-none-any.whl", size=2),
        "by-address": Download(path="/wheels/by_address-1.0-py3-none-any.whl"),
        "source": Download(url="https://index.test/source-1.0.tar.gz"),
        "checked-out": Download(),
    }
