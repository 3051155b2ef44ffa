"""Builds that are killed, that race, or that lose their index; and files that vanish afterwards."""

import signal
import socket
from contextlib import ExitStack

import pytest

from faults import NOT_ROOT, read, running
from helpers import BUG, CHECKOUT, COMMAND, run, tensorcase, write_case
from mirror import only_index
from tensorcase.runtime.environments import cache, inventory

pytestmark = pytest.mark.extended

ENV = "paddle-2.6.2"
RUN = ["paddleseg-3471", "--env", ENV]
SECRETS = ("pass5ecret", "path5ecret", "query5ecret")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "缓存 folder"


@pytest.fixture
def settings(home, mirror):
    return {**only_index(mirror.url), "TENSORCASE_HOME": str(home), "UV_HTTP_RETRIES": "1"}


def test_a_build_that_is_stopped_at_any_step_leaves_nothing_that_counts(tmp_path, home, mirror, settings):
    root, out = home / "envs" / ENV, tmp_path / "out.json"
    steps = [
        (signal.SIGINT, "stall", mirror.stalled.is_set),
        (signal.SIGTERM, None, (root / "conda").exists),
        (signal.SIGKILL, None, (root / "venv/lib/python3.11/site-packages/paddle").exists),
    ]
    for stop, mirror.fault, reached in steps:
        out.write_text((CHECKOUT / "tests/released/results/run.json").read_text())
        with running("run", *RUN, "--json", out, **settings) as controller:
            controller.wait_for(reached)
            assert controller.stop(stop) == (-stop if stop == signal.SIGKILL else 130)
        assert (read(out)["complete"], cache.marker(root), root.exists()) == (False, None, stop == signal.SIGKILL)
    assert run(*RUN, **settings).result["verdict"] == "reproduced"


def test_two_runs_build_once_and_nothing_is_removed_under_them(tmp_path, home, settings):
    go = tmp_path / "go"
    waiting = f"""
        open({str(tmp_path)!r} + "/in-%d" % os.getpid(), "w")
        while not os.path.exists({str(go)!r}):
            time.sleep(0.1)
    """
    case = write_case(tmp_path, top="import os, time", control=waiting, dependencies='["paddlepaddle"]')
    with ExitStack() as stack:
        arguments = ["run", case, "--env", ENV, "--timeout", 600]
        both = [stack.enter_context(running(*arguments, command=[*NOT_ROOT, *COMMAND], **settings)) for _ in "12"]
        for reached in (home / "envs" / ENV / "conda").exists, lambda: len(list(tmp_path.glob("in-*"))) == 2:
            both[0].wait_for(reached)
            assert "in use" in tensorcase("env", "remove", ENV, **settings).err
            with pytest.MonkeyPatch.context() as patch:  # as a third run's build would evict
                patch.setenv("TENSORCASE_HOME", str(home))
                patch.setenv("TENSORCASE_MAX_GB", "0.001")
                cache.make_room("torch-1.2.0", 1e6, print)
        go.touch()
        assert [each.finish() for each in both] == [0, 0]
        assert "".join(each.output for each in both).count("built in") == 1
    assert tensorcase("env", "remove", ENV, **settings).status == 0


def test_a_failing_index_is_broken_and_its_credentials_go_nowhere(tmp_path, home, mirror, settings):
    (tmp_path / SECRETS[1]).symlink_to(tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # ours, and not listening
        unreachable, working = (
            {**settings, "UV_DEFAULT_INDEX": f"http://me:{SECRETS[0]}@127.0.0.1:{port}/{SECRETS[1]}/simple{query}"}
            for port, query in [(deaf.getsockname()[1], f"?key={SECRETS[2]}"), (mirror.server_port, "")]
        )
        shown = [run(*RUN, **unreachable)]
    mirror.fault = "drop"
    shown.append(run(*RUN, **working))
    assert [(each.status, each.result["verdict"]) for each in shown] == [(3, "broken")] * 2
    assert "cannot list the releases" in shown[0].result["message"]
    assert "paddlepaddle" in shown[1].result["message"]
    assert list((home / "envs").iterdir()) == []

    mirror.fault = None
    telling = f"print(os.environ, open('/proc/%d/environ' % os.getppid()).read())\n{BUG}"
    case = write_case(tmp_path, top="import os", trigger=telling, dependencies='["paddlepaddle"]')
    shown.append(run(case, "--env", ENV, **working, A_TOKEN="variable5ecret"))
    assert (shown[-1].status, "PYTHONHASHSEED" in shown[-1].result["output"]) == (0, True)
    assert "5ecret" not in repr(shown)


def test_files_that_vanish_give_no_verdict_and_the_environment_is_built_again(tmp_path, home, settings):
    root = home / "envs" / ENV
    assert tensorcase("env", "build", ENV, **settings).status == 0
    (root / inventory.FILE).unlink()  # as the first release left it
    assert (run(*RUN, **settings).err, inventory.vanished(root)) == ("", None)

    module = root / "venv/lib/python3.11/site-packages/numpy/matlib.py"  # no health check imports it
    parts = {"top": "import os", "dependencies": '["paddlepaddle"]', "trigger": f"import numpy.matlib\n{BUG}"}
    during = run(write_case(tmp_path, control=f"os.remove({str(module)!r})", **parts), "--env", ENV, **settings)
    assert (during.result["verdict"], "matlib.py vanished" in during.result["message"]) == ("broken", True)
    after = run(write_case(tmp_path, **parts), "--env", ENV, **settings)
    assert (after.result["verdict"], "matlib.py has vanished" in after.err) == ("reproduced", True)
