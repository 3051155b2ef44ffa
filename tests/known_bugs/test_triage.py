import html
import subprocess
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import COMMAND, SMALL_TORCH, run, tensorcase, with_json
from tensorcase.known_bugs import index
from tensorcase.known_bugs.cases import corpus
from tensorcase.known_bugs.triage import matcher, paste

CASES, BUGS = corpus.find([]), index.load()
ERROR = "RuntimeError: expected scalar type Long but found Int"
TRACEBACK = f"""Traceback (most recent call last):
  File "fit.py", line 9, in <module>
    loss = criterion(scores, labels)
  File "/venv/lib/python3.9/site-packages/torch/nn/functional.py", line 3014, in cross_entropy
    return torch._C._nn.cross_entropy_loss(input, target)
{ERROR}
"""
BOXED = "\n".join(f"│ {line:100} │" for line in TRACEBACK.splitlines()[:-1]) + f"\n╰{'─' * 102}╯\n{ERROR}\n"
WRAPPED = "RuntimeError: Caught RuntimeError in DataLoader worker process 0.\nOriginal "


def triaged(text):
    report = paste.read(text)
    return report, [bug.id for bug in matcher.among(report, BUGS) if bug.kind == "case"]


def test_cases_can_be_matched_without_the_catalogue():
    report = paste.read(TRACEBACK)
    assert [case.id for case in matcher.matches(report, corpus.find([]))] == triaged(TRACEBACK)[1] != []


@pytest.mark.parametrize(
    "text",
    [
        TRACEBACK,
        f"### Bug\nIt fails, see `ValueError: below`.\n```python\n{TRACEBACK}```\n",
        textwrap.indent(TRACEBACK, "> "),
        textwrap.indent(TRACEBACK, "[rank0]: "),
        f"<details><pre>{html.escape(TRACEBACK)}</pre></details>",
        TRACEBACK.replace("RuntimeError", "\x1b[0;31mRuntimeError\x1b[0m"),
        TRACEBACK.replace("/", "\\").replace("\n", "\r\n"),
        BOXED,
        f"RuntimeError{' ' * 30}Traceback (most recent call last)\nCell In[3], line 1\n----> 1 fit()\n{TRACEBACK}",
        f"训练的时候报错了。\n{TRACEBACK}请问怎么解决",
        WRAPPED + TRACEBACK,
        f"{TRACEBACK}\nThe above exception was the direct cause of the following exception:\n\nTrainError: stopped\n",
        f"{TRACEBACK}torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n",
    ],
)
def test_a_report_as_people_paste_it_gives_the_root_error_and_its_case(text):
    report, found = triaged(text)
    assert (report.framework, report.error, found) == ("torch", ERROR, ["autogluon-2777-int32-labels"])


@pytest.mark.parametrize(
    ("dump", "framework", "version"),
    [
        ("PyTorch version: 2.1.0+cu118\n[pip3] torchvision==0.16.0\n[pip3] pytorch-lightning==1.9", "torch", "2.1.0"),
        ("torchaudio 0.12.1\ntorch      1.12.1", "torch", "1.12.1"),
        ("PaddleSeg: 2.8.0\npaddlepaddle-gpu 2.5.1.post112", "paddle", "2.5.1"),
        ("飞桨版本是2.6.2", "paddle", "2.6.2"),
        ("[i 0101 10:00:00.1 52 compiler.py:956] Jittor(1.3.9.10) src: /x", "jittor", "1.3.9.10"),
        (
            'File "/x/k2/autograd.py"\nFile "/x/torch/tensor.py"\nk2 version: 1.15.1\nPyTorch version: 1.7.1',
            "k2",
            "1.15.1",
        ),
        ("it does not work", None, None),
    ],
)
def test_the_release_is_the_frameworks_own(dump, framework, version):
    report = paste.read(dump)
    assert (report.framework, report.version) == (framework, version)


@pytest.mark.parametrize(
    ("text", "device"),
    [
        (TRACEBACK + "\n\nIs CUDA available: True\ntorch 2.1.0+cu118", None),
        ("RuntimeError: \"add_cuda\" not implemented for 'Bits8'", "cuda"),
        ("RuntimeError: \"add_cpu\" not implemented for 'Bits8'\nValueErrors aside, GPUs used: 1", "cpu"),
    ],
)
def test_the_device_is_the_one_in_use_not_the_one_installed(text, device):
    assert paste.read(text).device == device


@pytest.mark.parametrize(
    "error",
    [
        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB",
        "RuntimeError: mat1 and mat2 shapes cannot be multiplied (2x3 and 4x5)",
        "ModuleNotFoundError: No module named 'torchvision'",
        "RuntimeError: view size is not compatible with input tensor's size and stride",
        "AssertionError",
        "Segmentation fault (core dumped)",
    ],
)
def test_an_unrelated_error_matches_nothing(error):
    assert triaged(TRACEBACK.replace(ERROR, error))[1] == []


@pytest.mark.extended
def test_the_real_output_of_each_raising_case_finds_it_first():
    raising = [case.id for case in CASES if "cpu" in case.devices and case.symptoms["cpu"].outcome == "exception"]
    results = [each for each in run(*raising, "-n", "2").results if each["verdict"] == "reproduced"]
    assert len(results) > 15
    for each in results:
        printed = each["output"] + each["traceback"]
        assert triaged(printed)[1][:1] == [each["case"]], (each["env"], printed)
        assert each["case"] in triaged(printed.replace(each["case"], "script"))[1]


@given(
    st.lists(
        st.sampled_from(
            [*TRACEBACK.splitlines(), "Error", "Failed reason:", "[F] ", "jittor 1.", "\n", "k2.f(", "\ud800"]
        )
        | st.text(max_size=8)
    )
)
def test_any_text_gives_an_answer(parts):
    report, found = triaged("".join(parts))
    assert report.framework in (None, "torch", "paddle", "jittor", "k2")
    assert not found or ERROR[14:] in report.text


def test_standard_input_with_a_byte_order_mark_gives_the_cause_and_the_releases():
    done = subprocess.run([*COMMAND, "triage", "-"], input=ERROR.encode("utf-8-sig"), capture_output=True)
    assert done.returncode == 0
    assert all(
        part in done.stdout.decode() for part in (ERROR, "Workaround: Call .long()", "Reproduces on torch 1.2.0")
    )


def test_with_no_match_save_starts_a_case_that_cannot_pass_and_runs_none_of_the_text(tmp_path):
    error = f'ValueError: odd """ + open("{tmp_path}/ran", "w") + """ [x] \\N'
    (tmp_path / "report.txt").write_text(TRACEBACK.replace(ERROR, error))
    done = with_json(*COMMAND, "triage", tmp_path / "report.txt", "--save", tmp_path / "new.py")
    assert (done.status, done.document["error"], done.document["matches"]) == (1, error, [])
    assert "the control failed: NotImplementedError" in run(tmp_path / "new.py", "--env", SMALL_TORCH).result["message"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("data", "told"),
    [(b"x" * 10_000_001, "over 10 MB"), (b" \n", "is empty"), (ERROR.encode("utf-16"), "not UTF-8")],
    ids=range(3),
)
def test_what_cannot_be_read_is_refused(tmp_path, data, told):
    (tmp_path / "report.txt").write_bytes(data)
    done = tensorcase("triage", tmp_path / "report.txt")
    assert (done.status, told in done.err) == (2, True)
