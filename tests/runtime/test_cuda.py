"""CUDA's ways of going wrong, planted: a driver that only answers questions, and a GPU that is really the CPU."""

import shutil
import sys

import pytest

from faults import read
from helpers import CHECKOUT, MINE, NEWEST, SMALL_TORCH, SYMPTOM, at_most, call, extended, run, sweep, write_case
from tensorcase.runtime.environments import environment
from tensorcase.runtime.environments import gpus as machine
from tensorcase.runtime.worker import cuda

OPERATORS = ["--operators", CHECKOUT / "tests/runtime/gpu/operators.py"]
ON_ONE_RELEASE = pytest.mark.parametrize("with_gpu", [SMALL_TORCH], indirect=True)  # where torch plays no part


@pytest.fixture(scope="module", params=[SMALL_TORCH, extended(NEWEST["torch"])])
def with_gpu(request, tmp_path_factory, launcher):
    folder = tmp_path_factory.mktemp("gpu")
    (folder / "sitecustomize.py").write_text("import planted_gpu")
    python = folder / "python"
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH={folder}:{CHECKOUT}/tests/runtime/gpu exec {launcher(request.param)} "$@"\n'
    )
    python.chmod(0o755)
    return ["--python", python, "--device", "cuda"]


@pytest.fixture(scope="module")
def swept(with_gpu, gpus, tmp_path_factory):
    return sweep(*with_gpu, *OPERATORS, *at_most(1300), "--save", tmp_path_factory.mktemp("saved"), **gpus(75))


def findings(done, op):
    return [each for each in done.document["findings"] if each["op"] == op]


def coverage(done, op):
    return next(each for each in done.document["coverage"] if each["op"] == op)


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("illegal-access", "when x is stepped: forward raises RuntimeError: CUDA error: an illegal memory access"),
        ("launch-failure", "backward raises RuntimeError: CUDA error: unspecified launch failure"),
        ("bad-launch", "x has shape (0,): forward raises RuntimeError: CUDA error: invalid configuration argument"),
        ("wrong-assertion", "when x is stepped: forward raises RuntimeError: CUDA error: device-side assert"),
        ("differs", "as on the CPU"),
        ("casts-wrongly", "as on the CPU"),
        ("empty-shape", "has shape (0, 2, 4), but should have (0, 2, 3) as on the CPU"),
    ],
)
def test_a_fault_of_the_gpu_is_one_finding(swept, op, words):
    assert [words in each["message"] for each in findings(swept, op)] == [True], swept.out + swept.err
    assert swept.status == 1, swept.out


@pytest.mark.parametrize("op", ["cpu-is-wrong", "casts-negatives"])
def test_a_difference_that_is_not_the_gpus_fault_is_no_finding(swept, op):
    assert (findings(swept, op), coverage(swept, op)["ran"] > 20) == ([], True), swept.out


@pytest.mark.extended
def test_no_gpu_is_visible_where_the_cpu_compiles(tmp_path):
    """Dynamo would start CUDA in the worker, and each of its forks would then fail."""
    body = "import os\ndef mine(x):\n    assert not os.environ['CUDA_VISIBLE_DEVICES']\n    return x * 2\n"
    (tmp_path / "mine.py").write_text(MINE + body)
    options = ["--operators", tmp_path / "mine.py", "--mode", "compile", *at_most(4)]
    done = sweep("--env", NEWEST["torch"], *options, CUDA_VISIBLE_DEVICES="0")
    assert (done.document["findings"], coverage(done, "mine")["ran"] > 0) == ([], True), done.out


def test_the_checks_after_a_fault_are_unharmed(swept):
    innocent = coverage(swept, "innocent")
    assert (findings(swept, "innocent"), innocent["refused"], innocent["grid_finished"]) == ([], 0, True)


def test_an_assertion_that_the_cpu_shares_is_a_refusal(swept):
    assert findings(swept, "right-assertion") == []
    assert set(coverage(swept, "right-assertion")["dtypes"]["float64"]) == {"refused"}


def test_a_saved_fault_reproduces_as_a_case(swept, with_gpu, gpus):
    (found,) = findings(swept, "illegal-access")
    assert run(found["script"], *with_gpu, **gpus(75)).result["verdict"] == "reproduced"
    assert "os.environ.setdefault('NVIDIA_TF32_OVERRIDE', '0')" in found["source"]


def test_tf32_is_off_in_a_sweep_and_allowed_for_when_it_is_asked_for(swept, with_gpu, gpus):
    (described,) = swept.document["environments"]
    assert (findings(swept, "tf32"), described["variables"]) == ([], {"NVIDIA_TF32_OVERRIDE": "0"})
    assert described["gpu"] == "Planted GPU (sm_75)"
    on = ["--variable", "NVIDIA_TF32_OVERRIDE=1", "--op", "tf32", *at_most(100)]
    done = sweep(*with_gpu, *OPERATORS, *on, **gpus(75))
    assert (done.status, coverage(done, "tf32")["ran"] > 20) == (0, True), done.out


@ON_ONE_RELEASE
def test_starting_a_context_or_a_library_is_not_a_hang(with_gpu, gpus):
    options = ["--op", "innocent", "--op", "loads-a-library", "--timeout", "1", *at_most(100)]
    done = sweep(*with_gpu, *OPERATORS, *options, **gpus(75), CUDA_PLANTED_START="2")
    assert (done.status, done.document["environments"][0]["unconfirmed"]) == (0, []), done.out
    assert min(each["ran"] for each in done.document["coverage"]) > 20


@ON_ONE_RELEASE
@pytest.mark.parametrize(
    ("machine", "visible", "firsts"),
    [((75, 75), "0,1", {"0,1", "1,0"}), ((90, 75, 90, 75), "3,2,1", {"3,2,1", "1,3,2"})],
)
def test_workers_take_turns_at_the_visible_gpus_of_one_kind(tmp_path, with_gpu, gpus, machine, visible, firsts):
    trigger = "import os\nraise ValueError('the bug ' + os.environ['CUDA_VISIBLE_DEVICES'])"
    for number in range(4):
        write_case(tmp_path, f"case{number}", trigger=trigger)
    done = run(tmp_path, *with_gpu, "-n", "2", **{**gpus(*machine), "CUDA_VISIBLE_DEVICES": visible})
    assert {each["message"].rpartition(" ")[2] for each in done.results} == firsts, done.out


@pytest.mark.parametrize(
    ("env", "case", "kernels"),
    [
        ("torch-1.12.1", "pytorch-37098", "sm_70"),
        ("k2-1.14", "k2-969-arc-post", "sm_75"),
        extended("paddle-2.5.1", "paddleseg-3471", "sm_86"),
    ],
)
def test_an_interpreter_without_kernels_for_the_gpu_is_not_run(launcher, gpus, env, case, kernels):
    done = run(case, "--python", launcher(env), "--device", "cuda", **gpus(90))
    assert (done.status, done.result["verdict"]) == (3, "not-run"), done.out
    assert kernels in done.result["message"]
    assert "none for Planted GPU (sm_90)" in done.result["message"]


def test_a_build_whose_list_of_kernels_misleads_is_not_run(tmp_path, with_gpu, gpus):
    (tmp_path / "sitecustomize.py").write_text(
        "import planted_gpu\nplanted_gpu.fail_later('no kernel image is available for execution on the device')"
    )
    python = tmp_path / "python"
    python.write_text(with_gpu[1].read_text().replace("PYTHONPATH=", f"PYTHONPATH={tmp_path}:"))
    python.chmod(0o755)
    done = run("pytorch-37098", "--python", python, "--device", "cuda", **gpus(75))
    assert (done.result["verdict"], "no kernels for Planted GPU (sm_75)" in done.result["message"]) == ("not-run", True)


@pytest.mark.parametrize(
    ("architectures", "gpu", "runs"),
    [
        ("sm_70 sm_80", 89, True),
        ("sm_70 sm_86", 80, False),
        ("sm_37 sm_75 compute_37", 80, False),
        ("sm_80 sm_90a compute_90", 120, True),
        ("sm_75 sm_120 compute_120", 70, False),
    ],
)
def test_which_kernels_run_on_a_gpu(architectures, gpu, runs):
    assert cuda.runs_on(architectures.split(), gpu) == runs


@pytest.mark.parametrize(
    ("text", "is_fault"),
    [
        ("(External) CUDA error(700), an illegal memory access was encountered.", True),
        ("(External) CUDA error(716), misaligned address.", True),
        ("Check failed: e == cudaSuccess (719 vs. 0)  Error: unspecified launch failure.", True),
        ("CUDA error at array_op.cc:1  code=700( cudaErrorIllegalAddress ) cudaDeviceSynchronize()", True),
        ("CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm`", True),
        ("CUDA error: invalid argument", True),
        ("\"add_cuda\" not implemented for 'UInt16'", False),
        (
            "cuDNN error: CUDNN_STATUS_NOT_SUPPORTED. This error may appear if you passed in a non-contiguous input.",
            False,
        ),
    ],
)
def test_each_frameworks_words_for_a_fault_are_known(text, is_fault):
    assert bool(cuda.FAULT.search(text)) == is_fault


def test_under_wsl_the_driver_is_found_without_a_device_of_nvidias(tmp_path, monkeypatch, gpus):
    variables = gpus(86)
    monkeypatch.setattr(machine, "WSL_LIBRARIES", variables.pop("LD_LIBRARY_PATH"))
    monkeypatch.setattr(machine, "WSL_DEVICE", tmp_path / "dxg")
    monkeypatch.setattr(machine, "DEVICES", [tmp_path / path.name for path in machine.DEVICES])
    monkeypatch.setattr(machine, "_ask_driver", machine._ask_driver.__wrapped__)
    for name, value in {**variables, "LD_LIBRARY_PATH": "/mine"}.items():
        monkeypatch.setenv(name, value)

    def library_path():
        return environment.built("torch", "2.0.1", tmp_path, tmp_path).variables.get("LD_LIBRARY_PATH")

    assert library_path() is None
    (tmp_path / "dxg").touch()
    assert library_path() == f"/mine:{machine.WSL_LIBRARIES}"
    assert list(map(str, machine.visible())) == ["Planted GPU (sm_86)"]


@pytest.mark.extended
@pytest.mark.parametrize("with_gpu", [NEWEST["torch"]], indirect=True)
def test_one_command_runs_and_records_the_cases_and_a_sweep(tmp_path, with_gpu, gpus):
    checkout = tmp_path / "checkout"
    shutil.copytree(CHECKOUT, checkout, ignore=shutil.ignore_patterns(".*", "tests", "docs", "cuda", "*-*.py"))
    case = write_case(checkout / "cases/torch", fields=f"{SYMPTOM}\ndevices = ['cuda']")
    command = [sys.executable, "-m", "tox", "-e", "cuda", "--", "--python", with_gpu[1]]
    done = call(*command, cwd=checkout, TENSORCASE_BUDGET="10", **gpus(90))
    assert "observed.cuda = { reproduced" in case.read_text(), done.out + done.err
    recorded, before = ((each / "cases/findings/torch.jsonl").read_text() for each in (checkout, CHECKOUT))
    assert (recorded != before, '"cuda":{' in recorded) == (True, True), done.out
    assert read(checkout / "cuda/results/sweep.json")["findings"]
    assert "the sweep of torch-local (cuda)" in (checkout / "cuda/site/summary.md").read_text()
