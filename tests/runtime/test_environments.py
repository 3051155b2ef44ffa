import os
import re
import shutil
from collections import namedtuple

import pytest
import uv

from helpers import SMALL_TORCH, TORCH, call, run, tensorcase, write_case
from mirror import only_index
from tensorcase.errors import Broken
from tensorcase.files import disk_usage
from tensorcase.runtime.environments import alias, build, cache, environment, releases, targets
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.tools import redact, shareable


def test_an_environments_life_on_a_mirror_without_dates(tmp_path, mirror):
    url, asked = mirror.url, mirror.asked
    home, elsewhere = tmp_path / "the cache", tmp_path / "elsewhere"
    elsewhere.mkdir()
    outside = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(elsewhere))
    settings = {**only_index(url), **outside, "TENSORCASE_HOME": str(home), "cwd": elsewhere}

    first = run("paddleseg-3471", "--env", "paddle-latest", "-v", **settings)
    assert (first.result["env"], first.result["version"]) == ("paddle-latest", "2.6.2"), first.out
    assert first.result["verdict"] == "reproduced"
    assert any("paddlepaddle-2.6.2" in path for path in asked)
    assert first.err.index("will download paddlepaddle") < first.err.index("is free") < first.err.index("installing")

    imported = call(home / "envs/paddle-2.6.2/python", "-Bvc", "import paddle")
    assert (imported.status, re.findall(r"code object from .*\.py$", imported.err, re.MULTILINE)) == (0, [])

    offline = run("paddleseg-3471", "--env", "paddle-latest", **settings, UV_OFFLINE="1")
    assert (offline.result["verdict"], "using 2.6.2, the last one seen" in offline.err) == ("reproduced", True)

    assert "paddle-2.6.2  7" in tensorcase("env", "list", **settings).out  # some 750 MB
    assert tensorcase("env", "remove", "paddle-latest", **settings).status == 0
    assert disk_usage(home) < 5e6
    assert list(elsewhere.iterdir()) == []


@pytest.mark.extended
def test_a_nightly_build_comes_from_the_frameworks_own_index(tmp_path, mirror):
    url, asked = mirror.url, mirror.asked
    (tmp_path / "nightly").mkdir()
    (tmp_path / "simple/paddlepaddle").rename(tmp_path / "nightly/paddlepaddle")
    own = {"TENSORCASE_PADDLE_NIGHTLY_INDEX": url.replace("simple", "nightly")}
    settings = {**only_index(url), **own, "TENSORCASE_HOME": str(tmp_path / "cache")}
    done = run("paddleseg-3471", "--env", "paddle-nightly", **settings)
    assert (done.result["env"], done.result["verdict"]) == ("paddle-nightly", "reproduced"), done.out
    assert any(path.startswith("/nightly/paddlepaddle/paddlepaddle-") for path in asked)
    assert "paddle-2.6.2+nightly: removed" in tensorcase("env", "remove", "paddle-nightly", **settings).out


def test_nightly_is_the_newest_build_for_the_platform_and_cuda_has_its_own(tmp_path, monkeypatch):
    wheels = ["3.0.0.dev20270101%2Bcpu-cp312-cp312-manylinux_2_17_x86_64", "3.0.0.dev20270102-cp312-cp312-win_amd64"]
    wheels.append(wheels[0].replace("20270101", "20261231"))
    (tmp_path / "torch").mkdir()
    links = [f'<a href="torch-{name}.whl">torch-{name.replace("%2B", "+")}.whl</a>' for name in wheels]
    (tmp_path / "torch/index.html").write_text("".join(links))
    monkeypatch.setenv("TENSORCASE_HOME", str(tmp_path))
    monkeypatch.setenv("TENSORCASE_TORCH_NIGHTLY_CUDA_INDEX", tmp_path.as_uri())
    target = targets.resolve("torch-nightly", print, device="cuda")
    assert (target.version, target.edition) == ("3.0.0.dev20270101", "nightly.cuda")
    assert "no recipe for a nightly build" in targets.resolve("k2-nightly", print).not_run


def test_on_cuda_paddle_takes_its_gpu_wheel():
    target = targets.resolve("paddle-2.6.2", print, device="cuda")
    assert releases.find("paddle", target.version, target.edition).distribution == "paddlepaddle-gpu"


def test_an_index_that_fails_is_broken_and_leaves_nothing_built(tmp_path):
    settings = {**only_index((tmp_path / "empty").as_uri()), "TENSORCASE_HOME": str(tmp_path)}
    done = run("collagen-68", "--env", TORCH, **settings)
    assert (done.status, set(done.verdicts.values())) == (3, {"broken"})
    assert "No environments" in tensorcase("env", "list", **settings).out


def test_a_cpu_only_build_in_find_links_counts_as_its_release(tmp_path):
    (tmp_path / "torch-2.9.0+cpu-cp312-cp312-manylinux_2_17_x86_64.whl").touch()
    settings = {**only_index(tmp_path.as_uri()), "UV_FIND_LINKS": str(tmp_path), "TENSORCASE_HOME": str(tmp_path)}
    assert "The nearest are torch-2.9.0." in tensorcase("env", "build", "torch-2.9.1", **settings).err


def test_a_release_with_no_build_for_the_platform_is_not_run():
    done = run("k2-969-arc-post", "--env", "k2-1.21")
    assert (done.status, done.result["verdict"]) == (3, "not-run")
    assert "no build for linux" in done.result["message"]


def test_a_build_that_would_fill_the_disk_is_refused_before_it_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORCASE_HOME", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1e8))
    with pytest.raises(Broken, match="100 MB is free"):
        build.build(releases.find("torch", "1.2.0"), tmp_path / "env", lambda line: None)
    assert not (tmp_path / "env/conda").exists()


@pytest.mark.extended
def test_paddle_beside_numpy_2_imports_but_is_broken(tmp_path, launcher):
    base = launcher("paddle-2.5.1").parent
    python = tmp_path / "venv/bin/python"
    assert call(uv.find_uv_bin(), "venv", "--python", base / "conda/bin/python", tmp_path / "venv").status == 0
    assert call(uv.find_uv_bin(), "pip", "install", "--python", python, "numpy==2.0.2").status == 0
    (build.site_packages(tmp_path) / "paddle.pth").write_text(str(build.site_packages(base)))
    done = run("paddleseg-3471", "--python", python, LD_LIBRARY_PATH=str(base / "conda/lib"))
    assert (done.status, done.result["verdict"]) == (3, "broken")
    assert "health check: with NumPy 2.0.2" in done.result["message"]


def test_an_interpreter_is_used_as_it_is(tmp_path, launcher):
    python = launcher(SMALL_TORCH).parent / "venv/bin/python"
    done = run("collagen-68", "--python", python, TENSORCASE_HOME=str(tmp_path), UV_OFFLINE="1")
    assert (done.status, {result["env"] for result in done.results}) == (0, {"torch-local"})
    assert done.document["environments"][0]["executable"] == str(python)


def test_extra_packages_come_from_with_or_dependencies_and_leave_the_base_alone(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import six, torch")
    assert run(script, "--env", SMALL_TORCH, "--with", "six").result["verdict"] == "ok"
    case = write_case(tmp_path, top="import six", dependencies='["torch", "six"]')
    assert run(case, "--env", SMALL_TORCH).result["verdict"] == "reproduced"
    without = run(script, "--env", SMALL_TORCH)
    assert (without.status, without.result["verdict"]) == (3, "broken")
    assert "the package six is not installed" in without.result["message"]


@pytest.mark.extended
def test_jittor_is_given_no_path_with_a_space_in_it(tmp_path, launcher):
    base, real = tmp_path / "我的 cache", launcher("jittor-1.3.8.5").parent
    (base / "conda/bin").mkdir(parents=True)
    (base / "venv").symlink_to(real / "venv")
    shutil.copy(real / "conda/bin/python3.8-config", base / "conda/bin")
    seen = alias.as_seen("jittor", base)
    alias.redirect_python_config(base, seen, "3.8")
    environment.write_launcher("jittor", "1.3.8.5", "3.8", base, base)
    paths = "import os, sys; os.system('echo %s $HOME $cc_path; $python_config_path --prefix' % sys.prefix)"
    told = call(base / "python", "-c", paths).out.split()
    assert seen.resolve() == base
    seen.unlink()
    assert told == [f"{seen}/{part}" for part in ("venv", "home", "conda/bin/g++", "conda")]


@pytest.fixture
def three_cached(tmp_path, monkeypatch):
    """Folders of 1 MB each, the first used longest ago."""
    monkeypatch.setenv("TENSORCASE_HOME", str(tmp_path))
    for number in 1, 2, 3:
        root = cache_folder("envs", f"torch-{number}")
        (root / "data").write_bytes(os.urandom(1_000_000))
        cache.write_record(root / cache.MARKER, cache.Marker("a recipe", str(root)))
        os.utime(root / cache.MARKER, (number, number))


@pytest.mark.usefixtures("three_cached")
def test_the_cap_evicts_the_least_recently_used_but_none_in_use(monkeypatch):
    monkeypatch.setenv("TENSORCASE_MAX_GB", "0.0035")
    with cache.using("torch-1"):
        cache.make_room("torch-4", 1e6, lambda line: None)
    assert [root.name for root in cache.entries()] == ["torch-1", "torch-3"]


@pytest.mark.usefixtures("three_cached")
def test_remove_keeps_what_is_in_use_and_everything_after_a_typo():
    with cache.using("torch-1"):
        assert "in use" in tensorcase("env", "remove", "torch-1").err
    assert tensorcase("env", "remove", "torch-2", "torch-9").status == 2
    assert len(cache.entries()) == 3


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at http://me:pw@index.test/simple?token=abc now", "at http://***@index.test/simple?*** now"),
        ("`https://me:p/w@1@index.test:81/`", "`https://***@index.test:81/`"),
        ("(https://index.test/t/abc/simple/torch/)", "(https://index.test/***/simple/torch/)"),
        ("six @ https://index.test/abc/six-1-py3-none-any.whl", "six @ https://index.test/***/six-1-py3-none-any.whl"),
        ("with url: /abc/?key=abc (Caused by", "with url: /***/?*** (Caused by"),
        ("file:///srv/wheels is empty", "file:///srv/wheels is empty"),
    ],
)
def test_credentials_in_an_address_are_hidden(text, shown):
    assert redact(text) == shown


def test_a_requirement_is_shared_whole_unless_it_carries_credentials():
    public = "six @ git+https://code.test/a/six.git@v1"
    assert shareable(public) == public
    assert "pw" not in shareable(public.replace("//", "//me:pw@"))
