"""Choosing a build for a GPU, and building it with its libraries on a machine that has none."""

import json
import re
import sys
from pathlib import Path

import pytest

from helpers import NEWEST, call, run, tensorcase
from tensorcase.runtime.environments.build import site_packages
from tensorcase.runtime.environments.recipes import FRAMEWORKS

pytestmark = pytest.mark.extended

RESOLVE = """
import dataclasses, json, sys
from tensorcase.runtime.environments import releases, requirements, targets
target = targets.resolve(sys.argv[1], lambda line: None, device="cuda")
wanted = []
if not (target.not_run or target.broken):
    wanted = requirements.of(releases.find(target.framework, target.version, target.edition), print)
print(json.dumps({**dataclasses.asdict(target), "wanted": " ".join(wanted)}))
"""


@pytest.fixture
def chosen(tmp_path, sites, launcher, gpus):
    real, k2 = launcher("torch-1.12.1"), launcher("k2-1.23.4")
    for toolkit, version in ("cu113", "1.12.1"), ("cu118", "2.0.1"), ("cu126", "2.8.0"), ("cu110", "1.7.0"):
        sites.publish(f"torch/{toolkit}", "torch", f"{version}+{toolkit}", k2 if version == "2.8.0" else real)
    for toolkit, version in ("cu120", "2.6.2.post120"), ("cu126", "3.3.1"), ("cu129", "3.3.1"):
        sites.publish(f"paddle/stable/{toolkit}", "paddlepaddle-gpu", version, real, platform="linux_x86_64")
    for version in "20260101+cuda12.6.torch2.8.0", "20260101+cuda12.6.torch2.7.1", "20260301+cuda12.8.torch2.8.0":
        sites.publish_k2(f"1.24.4.dev{version}", k2)
    sites.publish_k2("1.24.4.dev20260401+cpu.torch2.8.0", k2)

    def resolve(env, architecture, **more):
        settings = {**sites.variables, **gpus(architecture), "TENSORCASE_HOME": str(tmp_path / "cache"), **more}
        done = call(sys.executable, "-c", RESOLVE, env, **settings)
        assert done.status == 0, done.err
        return json.loads(done.out)

    return resolve


@pytest.mark.parametrize(
    ("env", "architecture", "edition", "wanted"),
    [
        ("torch-1.12.1", 70, "", "torch==1.12.1"),
        ("torch-1.12.1", 86, "cu113", "torch-1.12.1%2Bcu113"),
        ("torch-2.0.1", 90, "cu118", "torch-2.0.1%2Bcu118"),
        ("torch-2.8.0", 61, "cu126", "torch-2.8.0%2Bcu126"),
        ("paddle-2.6.2", 80, "cuda", "paddlepaddle-gpu==2.6.2"),
        ("paddle-2.6.2", 90, "cu120", "paddlepaddle_gpu-2.6.2.post120"),
        ("paddle-3.3.1", 90, "cu126", "/stable/cu126/paddlepaddle_gpu-3.3.1"),
        ("paddle-3.3.1", 120, "cu129", "/stable/cu129/paddlepaddle_gpu-3.3.1"),
        ("k2-latest", 90, "cu128", r"dev20260301\+cuda12.8.torch2.8.0.* torch==2.8.0"),
        ("k2-latest", 61, "cu126", r"dev20260101\+cuda12.6.torch2.8.0.*torch-2.8.0%2Bcu126"),
        ("k2-1.24.4", 61, "cu126", "dev20260101"),
    ],
)
def test_the_build_has_kernels_for_the_gpu(chosen, env, architecture, edition, wanted):
    target = chosen(env, architecture)
    assert (target["edition"], bool(re.search(wanted, target["wanted"]))) == (edition, True), target


@pytest.mark.parametrize(
    ("env", "architecture", "driver", "reason"),
    [
        ("torch-1.12.1", 90, 13000, "is built for sm_37 to sm_89, and has no kernels for Planted GPU (sm_90)"),
        ("k2-1.14", 80, 13000, "is built for sm_35 to sm_75, and has no kernels for Planted GPU (sm_80)"),
        ("torch-1.7.1", 80, 13000, "needs a cu110 build for Planted GPU (sm_80), and its project lists none"),
        ("torch-2.8.0", 80, 11080, "needs CUDA 12.6 for Planted GPU (sm_80), but the driver stops at CUDA 11"),
    ],
)
def test_with_no_such_build_it_says_why(chosen, env, architecture, driver, reason):
    assert reason in chosen(env, architecture, CUDA_PLANTED_DRIVER=str(driver))["not_run"]


def test_the_founding_releases_are_not_run_on_a_new_gpu_and_nothing_is_downloaded(tmp_path, gpus):
    done = run("collagen-68", "k2-969", "paddleseg-3471", "--device", "cuda", **gpus(90), TENSORCASE_HOME=str(tmp_path))
    assert (done.status, {each["verdict"] for each in done.results}) == (3, {"not-run"})
    assert all("sm_90" in each["message"] for each in done.results)
    assert list(tmp_path.glob("envs/*")) == []


def test_a_build_from_the_projects_own_index_runs_and_then_needs_no_network(tmp_path, sites, launcher, gpus):
    newest = launcher(NEWEST["torch"])
    sites.publish("torch/nightly/cu134", "torch", "9.0.0.dev20260101+cu134", newest, planted_gpu=True)
    sites.publish("torch/cu113", "torch", "1.12.1+cu113", launcher("torch-1.12.1"), planted_gpu=True)
    settings = {**sites.variables, **gpus(86), "TENSORCASE_HOME": str(tmp_path / "cache")}
    for more in {}, {"UV_OFFLINE": "1"}:
        done = run("pytorch-37098", "--env", "torch-1.12.1", "--device", "cuda", **settings, **more)
        assert done.document["environments"][0]["packages"]["torch"] == "1.12.1+cu113", done.out + done.err
        assert "has kernels for sm_37" in done.result["message"]  # the build behind that wheel is the plain one
    assert "torch-1.12.1+cu113: removed" in tensorcase("env", "remove", "torch-1.12.1+cu113", **settings).out


@pytest.mark.parametrize(
    "env", ["torch-1.2.0", "torch-1.12.1", NEWEST["torch"], "k2-1.14", "k2-1.23.4", "paddle-2.5.1"]
)
def test_the_recipes_name_the_toolkit_of_each_real_wheel(launcher, env):
    name = env.partition("-")[0]
    asks = {"torch": "m.__version__, m.version.cuda", "paddle": "m.__version__, m.version.cuda()"}
    ask = asks.get(name, "__import__('_k2').version.__version__, __import__('_k2').version.cuda_version")
    version, toolkit = call(launcher(env), "-c", f"import {name} as m; print({ask})").out.split()[-2:]
    assert FRAMEWORKS[name].cuda_builds(version)[0].toolkit == ".".join(toolkit.split(".")[:2])


def lacking(python, packages, opened):
    """The libraries that these packages' own link to or open by name, and that their process would not find."""
    script = f"""
import ctypes, pathlib, re, subprocess
import {packages[0]}
loaded = {{pathlib.Path(line.split()[-1]).name for line in open("/proc/self/maps")}}
site = pathlib.Path({str(site_packages(python.parent))!r})
files = [str(file) for name in {packages!r} for file in site.glob(name + "*/**/lib*.so*")]
linked = subprocess.run(["ldd", *files], capture_output=True, text=True).stdout
assert "libc.so" in linked
for name in {{*re.findall(r"(\\S+) => not found", linked), *{opened!r}}} - loaded:
    try:
        ctypes.CDLL(name)
    except OSError:
        print("lacks", name)
"""
    done = call(python, "-c", script, LD_LIBRARY_PATH="")
    assert done.status == 0, done.err
    return set(re.findall(r"lacks (\S+)", done.out))


PADDLE_OPENS = [f"lib{name}.so" for name in ("cublas", "cublasLt", "cudnn", "curand", "cusolver", "cusparse", "cufft")]


@pytest.mark.parametrize(
    ("env", "architecture", "packages", "opened"),
    [
        (NEWEST["torch"], "sm_90", ["torch"], []),
        ("torch-1.12.1", "sm_70", ["torch"], []),
        ("k2-1.14", "sm_70", ["k2", "torch"], []),
        ("k2-1.23.4", "sm_80", ["k2", "torch"], []),
        ("paddle-2.6.2", "sm_80", ["paddle"], [*PADDLE_OPENS, "libnvrtc.so", "libcudnn_cnn_train.so.8"]),
    ],
)
def test_a_cuda_environment_builds_and_finds_its_libraries(tmp_path, env, architecture, packages, opened):
    own_cache = {"TENSORCASE_HOME": str(tmp_path)} if opened else {}  # the others are the CPU's environments too
    done = tensorcase("env", "build", env, "--device", "cuda", TENSORCASE_GPU=architecture, **own_cache)
    assert done.status == 0, done.out + done.err
    assert lacking(Path(done.out.splitlines()[-1].strip()), packages, opened) <= {"libcuda.so.1"}


def test_without_a_gpu_or_its_name_nothing_is_built(tmp_path):
    settings = {"TENSORCASE_HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    done = tensorcase("env", "build", "paddle-2.6.2", "--device", "cuda", **settings)
    assert (done.status, "set TENSORCASE_GPU" in done.out, list(tmp_path.glob("envs/*"))) == (3, True, [])
    assert "as in sm_80" in tensorcase("env", "build", "torch-2.0.1", TENSORCASE_GPU="A100").err
