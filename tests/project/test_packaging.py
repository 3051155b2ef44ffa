import shutil
import sys

import pytest
import uv

from helpers import CHECKOUT, call, with_json


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.status == 0, done.err


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree, as a repository of its own."""
    folder = tmp_path_factory.mktemp("source")
    for name in "cases", "harness":
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(CHECKOUT / name, folder)
    for arguments in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "all"]:
        succeed("git", *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_its_own_cases_and_never_records_in_them(tmp_path, source, origin):
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        succeed(uv.find_uv_bin(), "build", "--python", sys.executable, source, "--out-dir", tmp_path)  # via an sdist
        (requirement,) = tmp_path.glob("*.whl")
    succeed(uv.find_uv_bin(), "venv", "--python", sys.executable, tmp_path / "venv")
    succeed(uv.find_uv_bin(), "pip", "install", "--python", tmp_path / "venv/bin/python", requirement)
    command = [tmp_path / "venv/bin/tensorcase", "run", "k2-969", "--env", "k2-1.14"]
    done = with_json(*command, cwd=tmp_path)
    assert (done.status, list(done.verdicts.values())) == (0, ["reproduced"] * 3)
    refused = call(*command, "--record", cwd=tmp_path)
    assert (refused.status, "installed case" in refused.err) == (2, True)
