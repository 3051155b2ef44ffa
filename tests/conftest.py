import functools
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from packaging.utils import parse_wheel_filename

from helpers import CHECKOUT, TORCH, call, tensorcase
from indexes import Sites
from mirror import serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")
os.environ["PIP_COMPILE"] = "0"  # the venvs that tests make are used once, and most of their modules never

# The order in which files are handed to the processes. Those that need no framework go first, while the environments
# are built. The longest follow, so that no process ends with one of them while the other has nothing to do.
FIRST = [
    *("readers", "other_systems", "corpus", "reading", "sweep_parts", "workflows", "faults_environments"),
    *("confinement", "side_effects", "running_programs", "secrets"),
    *("verdicts", "sweep_properties", "scripts", "capture", "audit", "modes", "nightly_workflow", "cuda", "check"),
    *("add", "compare", "compare_ports"),
    *(
        "own_operators",
        "sweep_command",
        "manual",
        "cuda_builds",
        "sharper_rules",
        "oracle",
        "indexes",
        "fronts",
        "newest",
    ),
    *("environments", "faults_controller", "programs", "exit_status", "drawing", "catalogue", "report"),
]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked `extended`")


def position(item):
    name = item.path.stem.removeprefix("test_")
    return FIRST.index(name) if name in FIRST else len(FIRST)


@pytest.hookimpl(trylast=True)  # after pytest has grouped the tests that share a fixture
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("extended")])
        items[:] = [item for item in items if not item.get_closest_marker("extended")]
    items.sort(key=position)


@pytest.fixture(scope="session")
def launcher():
    """Builds an environment, and gives the path of its `python`."""

    @functools.cache
    def build(env=TORCH):
        done = tensorcase("env", "build", env)
        assert done.status == 0, done.out + done.err
        return Path(done.out.splitlines()[-1].strip())

    return build


@pytest.fixture(scope="session")
def paddle_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    wanted = ["paddlepaddle==2.6.2", "numpy<2", "protobuf<6", "setuptools"]
    options = ["--python-version", "3.11", "--only-binary", ":all:", "--dest", folder]
    assert call(sys.executable, "-m", "pip", "download", *options, *wanted).status == 0
    for wheel in list(folder.iterdir()):
        project = folder / parse_wheel_filename(wheel.name)[0]
        project.mkdir()
        wheel.rename(project / wheel.name)
    return folder


@pytest.fixture
def mirror(tmp_path, paddle_index):
    shutil.copytree(paddle_index, tmp_path / "simple", copy_function=os.link)
    with serving(tmp_path) as server:
        yield server


@pytest.fixture
def sites(tmp_path):
    (tmp_path / "sites").mkdir()
    with serving(tmp_path / "sites") as server:
        yield Sites(tmp_path / "sites", server)


@pytest.fixture(scope="session")
def gpus(tmp_path_factory):
    """Gives the variables of a machine whose driver reports GPUs of these architectures."""
    folder = tmp_path_factory.mktemp("driver")
    built = call("cc", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", CHECKOUT / "tests/runtime/gpu/driver.c")
    assert built.status == 0, built.err

    def variables(*architectures):
        visible = ",".join(map(str, range(len(architectures))))
        planted = ",".join(map(str, architectures))
        return {"LD_LIBRARY_PATH": str(folder), "CUDA_PLANTED_GPUS": planted, "CUDA_VISIBLE_DEVICES": visible}

    return variables
