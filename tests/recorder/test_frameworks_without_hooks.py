"""A framework's folder need not have a hooks.py. These run a copy of the package from which one has been taken."""

import shutil

from helpers import CHECKOUT, COMMAND, SMALL_TORCH, with_json


def without_hooks(folder, framework, command, source):
    shutil.copytree(CHECKOUT / "harness", folder / "harness")
    (folder / "harness/tensorcase/frameworks" / framework / "hooks.py").unlink()
    (folder / "cases").symlink_to(CHECKOUT / "cases")
    (folder / "program.py").write_text(source)
    return with_json(*COMMAND, command, folder / "program.py", "--env", SMALL_TORCH, PYTHONPATH=str(folder / "harness"))


def test_audit_says_that_its_calls_cannot_be_recorded(tmp_path):
    done = without_hooks(tmp_path, "torch", "audit", "import torch\nprint(torch.ones(2) + 1)")
    assert (done.status, done.out.splitlines()[0]) == (3, "tensor([2., 2.])"), done.out + done.err
    assert [each["reason"] for each in done.document["unchecked"]] == ["every call of torch, which cannot be recorded"]
    assert "tensorcase itself failed" not in done.out


def test_capture_says_that_its_calls_cannot_be_recorded(tmp_path):
    done = without_hooks(tmp_path, "torch", "capture", "import torch\ntorch.ones(2) + torch.ones(3)")
    assert (done.status, "the calls of torch cannot be recorded" in done.out) == (1, True), done.out + done.err


def test_a_program_that_imports_one_beside_torch_is_still_audited(tmp_path):
    (tmp_path / "jittor.py").touch()
    done = without_hooks(tmp_path, "jittor", "audit", "import jittor, torch\ntorch.ones(2) + 1")
    assert (done.status, done.document["checked"]) == (0, 2), done.out + done.err
    assert "every call of jittor, which cannot be recorded" in done.out


def test_a_program_that_imports_one_beside_torch_is_still_captured(tmp_path):
    (tmp_path / "jittor.py").touch()
    done = without_hooks(tmp_path, "jittor", "capture", "import jittor, torch\ntorch.ones(2) + torch.ones(3)")
    assert (done.status, done.document["op"]) == (0, "add"), done.out + done.err
