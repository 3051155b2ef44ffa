"""Confined code changes nothing of the user's, by either mechanism. These tests need no framework."""

import json
import os
import socket
import sys
import uuid
from pathlib import Path

import pytest

import systems
from helpers import call

SYSTEMS = {
    "as it is": (systems.AS_IT_IS, "discards"),
    "unprivileged": (systems.UNPRIVILEGED, "discards"),
    "without Landlock": (systems.WITHOUT_LANDLOCK, "discards"),
    "without namespaces": (systems.WITHOUT_NAMESPACES, "refuses"),
}
CONFINED = """
import contextlib, json, os, pathlib, shutil, socket, subprocess, sys
from tensorcase.runtime import confinement
own, shared, port, service = sys.argv[1:5]
kind, worked = confinement.confine(own), []
for attempt in sys.argv[5:]:
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        exec(attempt)
        worked.append(attempt)
print(json.dumps([kind, worked]))
"""
CHANGES = [
    "open('data/kept', 'a').write('more')",
    "open(os.path.abspath('new'), 'w').close()",
    "os.chmod('data/kept', 0o600)",
    "os.utime('data/kept', (1, 1))",
    "os.truncate('data/kept', 1)",
    "os.open('data/kept', os.O_RDONLY | os.O_TRUNC)",
    "os.link('data/kept', own + '/link'); open(own + '/link', 'w').close()",
    "os.symlink(os.path.abspath('data/kept'), own + '/way'); open(own + '/way', 'w').close()",
    "subprocess.run('echo more >> data/kept', shell=True, check=True, stderr=subprocess.DEVNULL)",
    "os.rename('data/kept', 'data/moved')",
    "shutil.rmtree('data')",
    "open(shared, 'w').write('changed')",
]
CONNECTIONS = [
    "socket.create_connection(('127.0.0.1', int(port)))",
    "socket.socket(socket.AF_UNIX).connect(service)",
]
OWN_WORK = [
    "assert open('data/kept').read() == open(shared).read() == 'mine'",
    "pathlib.Path(own, 'a').touch(); shutil.copy2(own + '/a', own + '/b')",
    "open(os.devnull, 'w').write('nothing')",
]


def state(folder):
    entries = {path: path.stat() for path in folder.rglob("*")}
    return {
        path: (each.st_mode, each.st_mtime_ns, path.is_file() and path.read_text()) for path, each in entries.items()
    }


@pytest.fixture
def shared():
    path = Path("/dev/shm", f"tensorcase-test-{uuid.uuid4().hex}")
    path.write_text("mine")
    yield path
    path.unlink()


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_can_read_and_use_its_own_folder_but_change_nothing_else(tmp_path, shared, system):
    words, expected_kind = SYSTEMS[system]
    own, project = tmp_path / "own", tmp_path / "my project, 1:2"
    own.mkdir(), (project / "data").mkdir(parents=True)
    (project / "data/kept").write_text("mine")
    before = state(project)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as service:
        service.bind(str(tmp_path / "s")), service.listen()
        places = [own, shared, server.getsockname()[1], tmp_path / "s"]
        done = call(*words, sys.executable, "-c", CONFINED, *places, *OWN_WORK, *CHANGES, *CONNECTIONS, cwd=project)
    assert done.status == 0, done.err
    kind, worked = json.loads(done.out)
    assert (kind, state(project), shared.read_text()) == (expected_kind, before, "mine")
    assert (worked[: len(OWN_WORK)], {*worked} & {*CONNECTIONS}, (own / "b").exists()) == (OWN_WORK, set(), True)
    assert (CHANGES[0] in worked) == (kind == "discards")


def test_a_system_that_offers_neither_mechanism_says_so(tmp_path):
    done = call(*systems.WITHOUT_EITHER, sys.executable, "-c", CONFINED, tmp_path, "", "", "")
    assert json.loads(done.out) == [None, []]


FORK = """
import json, mmap, multiprocessing, os, sys
from multiprocessing import shared_memory
from tensorcase.runtime.confinement import inheritance
named, value = shared_memory.SharedMemory(create=True, size=8), multiprocessing.Value("i", 1)
anonymous = mmap.mmap(-1, 8)
with open("mapped", "r+b") as file:
    mapped = mmap.mmap(file.fileno(), 0)
log, data, both = open("log", "a", buffering=1), open("data", "rb", buffering=0), open("both", "r+b", buffering=0)
reader, writer = os.pipe()
named.buf[0] = anonymous[0] = 1
data.read(1)
if not os.fork():
    inheritance.detach(keep=(1, 2), writable=())
    seen = [named.buf[0], anonymous[0], value.value, mapped[0], data.read().decode(), both.read(1).decode()]
    named.buf[0] = anonymous[0] = value.value = mapped[0] = 2
    log.write("child"), both.write(b"child"), os.write(writer, b"child")
    print(json.dumps([*seen, named.buf[0], mapped[0]]), flush=True)
    os._exit(0)
os.wait(), os.close(writer)
print(json.dumps([named.buf[0], anonymous[0], value.value, data.read().decode(), os.read(reader, 9).decode()]))
named.unlink()
"""


def test_a_detached_fork_sees_shared_memory_and_open_files_but_changes_neither(tmp_path):
    for name in "mapped", "log", "data", "both":
        (tmp_path / name).write_text("abc")
    done = call(sys.executable, "-c", FORK, cwd=tmp_path)
    assert list(map(json.loads, done.out.splitlines())) == [
        [1, 1, 1, ord("a"), "bc", "a", 2, 2],
        [1, 1, 1, "bc", ""],
    ], done.err
    assert {(tmp_path / name).read_text() for name in os.listdir(tmp_path)} == {"abc"}
