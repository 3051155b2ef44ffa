"""What a case does, and the verdict that it gets, in a real environment."""

import pytest

from helpers import BUG, SMALL_TORCH, SYMPTOM, TORCH, extended, is_running, run, write_case

WRONG = "symptom = { outcome = 'wrong-result' }"
CRASH = "symptom = { outcome = 'crash' }"
SEGFAULT = "ctypes.string_at(0)"
EAT = "kept = [b'x' * 10**8 for _ in range(20)]; time.sleep(600)"
CLOSE = "os.closerange(0, 1024)"
DAEMON = "print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
WRAP = "wrap = eval('lambda f: lambda *words: f(*words)', {})\n"  # as a library's decorator
IMPORTS = "import ctypes, os, signal, subprocess, sys, time\nimport numpy, torch"

# name: (the case's parts, outcome, verdict)
CASES = {
    "the-symptom": ({}, "exception", "reproduced"),
    "passes": ({"trigger": "pass"}, "pass", "ok"),
    "other-message": ({"trigger": "raise ValueError('a typo')"}, "exception", "changed"),
    "other-type": ({"trigger": "raise KeyError('the bug')"}, "exception", "changed"),
    "pattern-only-in-source": ({"trigger": "int('x')  # the bug"}, "exception", "changed"),
    "pattern-only-in-control": ({"trigger": "int('x')", "control": "print('the bug')"}, "exception", "changed"),
    "printed-natively": ({"trigger": "ctypes.CDLL(None).puts(b'the bug'); int('x')"}, "exception", "reproduced"),
    "control-fails": ({"control": BUG}, "exception", "broken"),
    "control-crashes": ({"control": SEGFAULT, "fields": CRASH}, "crash", "broken"),
    "import-fails": ({"top": BUG}, "exception", "broken"),
    "missing-package": ({"trigger": "import absent_package"}, "exception", "broken"),
    "lacks-api": ({"control": "sys.exit(77)"}, "pass", "unsupported"),
    "own-assertion": ({"trigger": "assert 1 == 2", "fields": WRONG}, "wrong-result", "reproduced"),
    "helper": ({"trigger": "numpy.testing.assert_allclose(1, 2)", "fields": WRONG}, "wrong-result", "reproduced"),
    "wrapped-helper": (
        {"trigger": f"{WRAP}wrap(numpy.testing.assert_allclose)(1, 2)", "fields": WRONG},
        "wrong-result",
        "reproduced",
    ),
    "wrapped-framework": (
        {"trigger": f"{WRAP}wrap(torch.nn.MultiheadAttention)(3, 2)", "fields": WRONG},
        "exception",
        "changed",
    ),
    "frameworks-assertion": ({"trigger": "torch.nn.MultiheadAttention(3, 2)", "fields": WRONG}, "exception", "changed"),
    "segfault": ({"trigger": SEGFAULT, "fields": CRASH}, "crash", "reproduced"),
    "abort": ({"trigger": "os.abort()"}, "crash", "changed"),
    "killed": ({"trigger": "os.kill(os.getpid(), signal.SIGKILL)", "fields": CRASH}, "crash", "changed"),
    "exits-with-0": ({"trigger": "os._exit(0)"}, "crash", "changed"),
    "hangs": ({"trigger": "time.sleep(600)", "fields": "symptom = { outcome = 'timeout' }"}, "timeout", "reproduced"),
    "floods": ({"trigger": f"for _ in range(1000): os.write(1, b'\\xff' * 2**20)\n{BUG}"}, "exception", "reproduced"),
    "eats-memory": ({"trigger": EAT, "fields": CRASH}, "crash", "changed"),
    "child-eats-memory": ({"trigger": f"if os.fork(): os.wait()\nelse: {EAT}"}, "crash", "changed"),
    "closes-descriptors": ({"control": CLOSE, "trigger": f"{CLOSE}\n{BUG}"}, "exception", "reproduced"),
    "closes-and-passes": ({"trigger": CLOSE, "fields": CRASH}, "pass", "ok"),
    "reuses-descriptors": ({"trigger": f"{CLOSE}\nfor _ in range(300): os.open('f', os.O_CREAT)"}, "pass", "ok"),
    "raises-surrogates": ({"trigger": "raise ValueError('the bug \\udcff')"}, "exception", "reproduced"),
    "leaves-daemon": ({"trigger": DAEMON}, "pass", "ok"),
    "reads-stdin": ({"trigger": "assert sys.stdin.read() == ''"}, "pass", "ok"),
    "kills-worker": ({"trigger": "os.kill(os.getppid(), 9); time.sleep(9)", "fields": CRASH}, "crash", "broken"),
    "state-1-is-changed": ({"trigger": "torch.set_default_dtype(torch.float64); open('f', 'x')"}, "pass", "ok"),
    "state-2-is-clean": ({"trigger": "assert torch.ones(1).dtype == torch.float32; open('f', 'x')"}, "pass", "ok"),
    "one-thread": ({"trigger": "assert torch.get_num_threads() == 1"}, "pass", "ok"),
    "no-secret": ({"trigger": "assert os.getenv('A_TOKEN') is None"}, "pass", "ok"),
    "has-cpu-flag": ({"fields": f"{SYMPTOM}\ncpu-flags = ['sse2']"}, "exception", "reproduced"),
    "lacks-cpu-flag": ({"fields": f"{SYMPTOM}\ncpu-flags = ['sse2', 'sve']"}, None, "not-run"),
    "cuda-only": ({"fields": f"{CRASH}\ndevices = ['cuda']"}, None, "not-run"),
}

# name: (source, verdict)
SCRIPTS = {
    "script-passes": ("import torch\nassert __name__ == '__main__'", "ok"),
    "script-exits-0": ("import sys; sys.exit(0)", "ok"),
    "script-exits-1": ("import sys; sys.exit(1)", "reproduced"),
    "script-exits-77": ("import sys; sys.exit(77)", "unsupported"),
    "script-raises": ("import torch; torch.ones(2) + torch.ones(3)", "reproduced"),
    "script-crashes-at-exit": ("import atexit, os; atexit.register(os.abort)", "reproduced"),
    "script-syntax-error": ("def (", "broken"),
    "script-missing-package": ("import absent_package", "broken"),
    "script-closes-descriptors": (f"import os; {CLOSE}", "ok"),
    "script-imports-neighbour": ("import sys, os; assert os.path.dirname(__file__) in sys.path", "ok"),
}


@pytest.fixture(scope="module", params=[SMALL_TORCH, extended(TORCH)])
def results(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder 目录")
    for name, (parts, _, _) in CASES.items():
        write_case(folder, name, **{"top": IMPORTS, **parts})
    for name, (source, _) in SCRIPTS.items():
        (folder / f"{name}.py").write_text(source)
    done = run(folder, "--env", request.param, "--timeout", "8", A_TOKEN="secret", TENSORCASE_MEMORY_GB="0.5")
    return {result["case"]: result for result in done.results}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gets_its_outcome_and_verdict(results, name):
    assert (results[name]["outcome"], results[name]["verdict"]) == CASES[name][1:], results[name]


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_plain_script_gets_its_verdict_and_is_expected_to_pass(results, name):
    assert (results[name]["verdict"], results[name]["expected"]) == (SCRIPTS[name][1], "ok"), results[name]


def test_messages_give_the_cause(results):
    assert results["segfault"]["message"] == "killed by SIGSEGV"
    assert results["control-fails"]["message"] == "the control failed: ValueError: the bug"
    assert "over 0.5 GB of memory" in results["eats-memory"]["message"]
    assert "absent_package" in results["script-missing-package"]["message"]


def test_a_daemon_does_not_outlive_its_case(results):
    assert not is_running(int(results["leaves-daemon"]["output"]))


def test_a_flood_of_output_is_cut_short(results):
    assert "bytes left out" in results["floods"]["output"]
    assert len(results["floods"]["output"]) < 70_000
