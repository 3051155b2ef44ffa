import sys
from pathlib import Path

from helpers import CHECKOUT, call
from tensorcase.runtime.environments.tools import Tools


def test_actionlint_is_clean(tmp_path):
    Tools(tmp_path).conda("install", tmp_path / "tools", "actionlint", "shellcheck")
    workflows = sorted((CHECKOUT / ".github/workflows").iterdir())
    tools = tmp_path / "tools/bin"
    done = call(tools / "actionlint", "-shellcheck", tools / "shellcheck", *workflows, cwd=CHECKOUT)
    assert (done.status, done.out + done.err, len(workflows)) == (0, "", 2)


def test_zizmor_is_clean():
    done = call(Path(sys.executable).with_name("zizmor"), "--offline", CHECKOUT / ".github")
    assert done.status == 0, done.out + done.err
