"""Reproductions as people write them. One that ran nothing is not `ok`, and what our harness broke is no bug."""

import itertools
import json

import pytest

from helpers import BUG, NEWEST, SMALL_TORCH, SYMPTOM, TORCH, case_text, extended, run, tensorcase

VIEW = "torch.ones(2, 3).t().view(6)"
FAIL = f"def fail(*_):\n    {BUG}\n"
MAIN = "if __name__ == '__main__':\n    "
SUITE = "import unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self):\n        {}\n"
DOES_NOT_ADD_UP = SUITE.format("self.assertEqual(1 + 1, 3)")
SPAWNED = """import multiprocessing
def work(broken):
    if broken:
        raise ValueError('the bug')
def spawn(broken):
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        pool.apply(work, [broken])
"""


def notebook(*cells, **more):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    prose = {"cell_type": "markdown", "source": "raise SystemExit(3)"}
    return json.dumps({"cells": [prose, *listed], "metadata": {}, "nbformat": 4, **more})


# file: (its text, its verdict, a part of its message)
SCRIPTS = {
    # Tests
    "test_bare.py": ("import torch\ndef test_sum():\n    assert torch.ones(2).sum() == 3", "reproduced", "test_sum"),
    "test_passes.py": ("def test_sum():\n    assert 1 + 1 == 2", "ok", ""),
    "test_async.py": (f"async def test_it():\n    {BUG}", "reproduced", "the bug"),
    "test_class.py": (f"class TestIt:\n    def test_it(self):\n        {BUG}", "reproduced", "the bug"),
    "test_fixture.py": ("def test_it(tmp_path):\n    assert not tmp_path.exists()", "reproduced", "assert not True"),
    "test_lacks_fixture.py": ("def test_it(model):\n    assert model", "broken", "a fixture, model"),
    "test_lacks_package.py": ("import pytest, absent\ndef test_it():\n    pass", "broken", "absent is not installed"),
    "test_parametrized.py": (
        "import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_it(n):\n    assert n < 2",
        "reproduced",
        "test_it[2]",
    ),
    "test_raises.py": ("import pytest\ndef test_it():\n    pytest.raises(KeyError, {}.pop, 1)", "ok", ""),
    "test_skipped.py": ("import pytest\ndef test_it():\n    pytest.skip('no GPU')", "unsupported", "no GPU"),
    "test_drops_status.py": (
        f"import pytest\ndef test_it():\n    {BUG}\n{MAIN}pytest.main([__file__])",
        "reproduced",
        "the bug",
    ),
    "unit.py": (DOES_NOT_ADD_UP, "reproduced", "2 != 3"),
    "unit_main.py": (f"{DOES_NOT_ADD_UP}{MAIN}unittest.main()", "reproduced", "2 != 3"),
    "unit_no_exit.py": (f"{DOES_NOT_ADD_UP}unittest.main(argv=[''], exit=False)", "reproduced", "2 != 3"),
    "unit_passes.py": (f"{SUITE.format('self.assertTrue(1)')}{MAIN}unittest.main()", "ok", ""),
    "unit_subtest.py": (SUITE.format("with self.subTest(n=1): self.fail('the bug')"), "reproduced", "the bug"),
    "unit_skipped.py": (SUITE.format("self.skipTest('no GPU')"), "unsupported", "no GPU"),
    "unit_misnamed.py": (DOES_NOT_ADD_UP.replace("test_sum", "check_sum"), "broken", "never calls"),
    "decorated.py": ("def now(f):\n    f()\n@now\ndef one():\n    print(1)", "ok", ""),
    "doc_tests.py": ("'''\n>>> 1 + 1\n3\n'''\nimport doctest\ndoctest.testmod()", "reproduced", "examples fail"),
    "trains.py": ("def test(model, loader):\n    1 / 0\nfor epoch in range(2):\n    print(epoch)", "ok", ""),
    # Notebooks
    "cells.ipynb": (notebook("import torch", VIEW), "reproduced", "view size"),
    "magics.ipynb": (
        notebook(
            "!pip install absent\n%matplotlib inline\n%env A=7", "%%time\nimport os\nassert os.getenv('A') == '7'"
        ),
        "ok",
        "",
    ),
    "timed.ipynb": (notebook(FAIL, "%timeit -n 3 fail()"), "reproduced", "the bug"),
    "shown.ipynb": (
        notebook(f"class Lazy:\n    def __repr__(self):\n        {BUG}", "Lazy()"),
        "reproduced",
        "the bug",
    ),
    "shell.ipynb": (notebook(f"%%writefile inner.py\n{BUG}", "!python inner.py"), "reproduced", "the bug"),
    "exits.ipynb": (notebook(SUITE.format("pass") + "unittest.main(argv=[''])", BUG), "broken", "exit=False"),
    "only_defines.ipynb": (notebook(FAIL), "broken", "never calls"),
    # Definitions
    "pair.py": (
        f"import torch\ndef trigger(device):\n    {VIEW}\ndef control(device):\n    pass",
        "reproduced",
        "view",
    ),
    "lone_trigger.py": (f"def trigger():\n    {BUG}", "reproduced", "the bug"),
    "bad_control.py": (f"def trigger(device):\n    {BUG}\ndef control(device):\n    {BUG}", "broken", "control failed"),
    "no_call.py": (f"import random\nrandom.seed(0)\nSIZES = list(range(3))\n{FAIL}", "broken", "defines fail"),
    "no_brackets.py": (f"{FAIL}{MAIN}fail", "broken", "defines fail"),
    "wrong_guard.py": (f"{FAIL}if __name__ == 'main':\n    fail()", "broken", "defines fail"),
    "no_await.py": (f"async {FAIL}fail()", "broken", "defines fail"),
    "only_imports.py": ("import sys\nprint(sys.version)", "broken", "only imports"),
    "set_up.py": (
        f"import torch\nmodel = torch.nn.ReLU()\nmodel.eval()\ndef main():\n    {BUG}",
        "broken",
        "defines main",
    ),
    "gpu_only.py": (f"import os\n{FAIL}if os.getenv('GPU'):\n    fail()", "broken", "never reached line 5"),
    "leaves.py": (
        f"import sys\n{FAIL}if sys.argv:\n    print('no')\n    sys.exit()\nfail()",
        "broken",
        "never reached",
    ),
    "checks_by_if.py": ("import sys\nif 'absent' in sys.modules:\n    print('BUG')\n    raise ValueError", "ok", ""),
    "one_branch.py": (f"import sys\n{FAIL}if sys.argv:\n    assert sys.path\nelse:\n    fail()", "ok", ""),
    "test_made.py": (
        f"for n in 1, 2:\n    def made():\n        {BUG}\n    globals()[f'test_{{n}}'] = made",
        "reproduced",
        "bug",
    ),
    "unit_none.py": (DOES_NOT_ADD_UP.replace("test_sum", "sum") + "unittest.main()", "broken", "found no test"),
    "exit_handler.py": (f"import atexit\n{FAIL}atexit.register(fail)", "reproduced", "the bug"),
    "fork_dies.py": ("import os\nif os.fork() == 0:\n    os.abort()\nos.wait()", "reproduced", "SIGABRT"),
    "indirect.py": ("import os\nassert os.path.exists(''.join(reversed('vsc.srebmun')))", "ok", ""),
    "only_torch.py": ("import torch", "broken", "only imports"),
    "has_the_api.py": ("from torch.nn import functional", "ok", ""),
    "assigns.py": ("total = sum(range(3))", "ok", ""),
    "spare_helper.py": (f"{FAIL}assert sum(range(3)) == 3", "ok", ""),
    # Threads and children
    "thread.py": (
        f"import threading, torch\nthreading.Thread(target=lambda: {VIEW}).start()",
        "reproduced",
        "a thread",
    ),
    "timer.py": (f"import threading\n{FAIL}threading.Timer(0.2, fail).start()", "reproduced", "the bug"),
    "future.py": (
        f"import concurrent.futures as f\n{FAIL}f.ThreadPoolExecutor().submit(fail)",
        "reproduced",
        "the bug",
    ),
    "future_read.py": (
        f"import concurrent.futures as f\n{FAIL}assert f.ThreadPoolExecutor().submit(fail).exception()",
        "ok",
        "",
    ),
    "process.py": (f"import multiprocessing as m\n{FAIL}m.Process(target=fail).start()", "reproduced", "the bug"),
    "spawned.py": (
        f"import multiprocessing as m\n{FAIL}{MAIN}m.get_context('spawn').Process(target=fail).start()",
        "reproduced",
        "the bug",
    ),
    "child_dies.py": ("import multiprocessing as m, os\nm.Process(target=os.abort).start()", "reproduced", "SIGABRT"),
    "pool.py": (f"import multiprocessing as m\n{FAIL}m.Pool(1).apply_async(fail).wait()", "reproduced", "the bug"),
    "pool_passes.py": ("import multiprocessing as m\nwith m.Pool(2) as pool:\n    pool.map(abs, [1, 2])", "ok", ""),
    "forks.py": (f"import os\nif os.fork() == 0:\n    {BUG}\nos.wait()", "reproduced", "the bug"),
    "python_child.py": (
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', '1 / 0'])",
        "reproduced",
        "Zero",
    ),
    "probe_fails.py": ("import subprocess\nassert subprocess.call(['false'])", "ok", ""),
    "task.py": (
        f"import asyncio\nasync {FAIL}async def main():\n    asyncio.ensure_future(fail())\n"
        "    await asyncio.sleep(0.01)\nasyncio.run(main())",
        "reproduced",
        "the bug",
    ),
    "case_spawns.py": (case_text(top=SPAWNED, trigger="spawn(True)", control="spawn(False)"), "reproduced", "the bug"),
    "case_thread.py": (
        case_text(top=f"import threading\n{FAIL}", trigger="threading.Thread(target=fail).start()"),
        "reproduced",
        "the bug",
    ),
    "case_control_thread.py": (
        case_text(top=f"import threading\n{FAIL}", control="threading.Thread(target=fail).start()"),
        "broken",
        "control failed",
    ),
    # Our folder, our fork, and what else a terminal would give it
    "reads.py": ("import numpy\nassert numpy.loadtxt('numbers.csv', delimiter=',').sum() == 10", "ok", ""),
    "globs.py": ("import glob\nassert glob.glob('data/*.txt') and glob.glob('*.csv')", "ok", ""),
    "formats.py": ("name = 'numb' + 'ers'\nassert open(f'{name}.csv').read()", "ok", ""),
    "overwrites.py": ("import shutil\nopen('numbers.csv', 'w').write('lost')\nshutil.rmtree('data')", "ok", ""),
    "reads_above.py": ("import os\nassert os.path.exists('../above.txt')", "broken", "without ../above.txt"),
    "reads_large.py": ("import os\nassert os.path.getsize('large.bin')", "broken", "without large.bin"),
    "reads_nothing.py": ("open('absent.csv')", "broken", "a file that is not there"),
    "asks.py": ("size = int(input())", "broken", "standard input"),
    "wants_arguments.py": (
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()",
        "broken",
        "arguments",
    ),
    "fails_forked.py": ("import sys\nassert 'torch' not in sys.modules", "ok", ""),
    "fails_forked_too.py": ("import sys\nsystem = sys\nassert 'torch' not in system.modules", "ok", ""),
    "case_fails_forked.py": (
        case_text(top="import sys\nFORKED = 'torch' in sys.modules", trigger=f"if FORKED:\n    {BUG}"),
        "ok",
        "",
    ),
    "case_fails_fresh.py": (
        case_text(
            top="import sys\nFRESH = 'torch' not in sys.modules",
            trigger=f"if FRESH:\n    {BUG}",
            fields=f"{SYMPTOM}\nobserved.cpu = {{ reproduced = ['1.2.0'] }}",
        ),
        "reproduced",
        "the bug",
    ),
    "uses_helper.py": ("import helper\nassert helper.one() == 1", "ok", ""),
}
BESIDE = {"numbers.csv": "1,2\n3,4\n", "data/a.txt": "a", "../above.txt": "", "helper.py": "def one():\n    return 1"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("scripts") / "a folder"
    (made / "data").mkdir(parents=True)
    for name, text in {**BESIDE, **{name: each[0] for name, each in SCRIPTS.items()}}.items():
        (made / name).write_text(text)
    with (made / "large.bin").open("wb") as file:
        file.truncate(10**9)
    return made


@pytest.fixture(scope="module", params=[extended(TORCH), extended(NEWEST["torch"])])
def results(request, folder):
    before = sorted(folder.rglob("*"))
    done = run(folder, "--env", request.param)
    assert sorted(folder.rglob("*")) == before
    return {result["case"]: result for result in done.results}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gets_its_verdict_with_the_reason(results, name):
    result, (_, verdict, told) = results[name.partition(".")[0]], SCRIPTS[name]
    assert (result["verdict"], told in result["message"]) == (verdict, True), result


@pytest.mark.parametrize("env", [SMALL_TORCH, extended(TORCH), extended(NEWEST["paddle"])])
def test_scripts_that_fail_in_forks_draw_random_numbers_of_their_own(tmp_path, env):
    framework = env.partition("-")[0]
    draws = {"ours": f"{framework}.rand([4]).numpy()", "numpys": "numpy.random.rand(4)"}
    for name, copy in itertools.product(draws, "ab"):
        (tmp_path / f"{name}_{copy}.py").write_text(f"import numpy, {framework}\nraise ValueError({draws[name]})")
    done = run(tmp_path, "--env", env)
    assert set(done.verdicts.values()) == {"reproduced"}
    assert len({result["message"] for result in done.results}) == 4


def test_a_folders_helper_is_not_run_and_its_data_is_not_written_to(results, folder):
    assert "helper" not in results
    assert (folder / "numbers.csv").read_text() == BESIDE["numbers.csv"]


@pytest.mark.extended
def test_tests_get_their_conftest_and_their_package(tmp_path):
    files = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef size():\n    return 2",
        "pytest.ini": "[pytest]\naddopts = --cov=absent",
        "suite/__init__.py": "",
        "suite/tools.py": "ONE = 1",
        "suite/test_it.py": "from .tools import ONE\ndef test_it(size):\n    assert size == ONE",
    }
    (tmp_path / "suite").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = run(tmp_path / "suite/test_it.py", "--env", NEWEST["torch"]).result
    assert (result["verdict"], "assert 2 == 1" in result["message"]) == ("reproduced", True), result


def test_an_interpreter_without_pytest_runs_plain_tests_and_asks_for_it_for_the_rest(folder, launcher):
    done = run(folder / "test_async.py", folder / "test_fixture.py", "--python", launcher(SMALL_TORCH))
    assert done.verdicts == {"test_async": "reproduced", "test_fixture": "broken"}
    assert "pytest is not installed" in done.results[1]["message"]


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("a.ipynb", notebook("print(1)")[:-5], "is not a notebook"),
        ("a.ipynb", notebook(), "is empty"),
        ("a.ipynb", notebook("%%bash\nfalse"), "cell 2: %%bash cannot be run"),
        ("a.ipynb", notebook("1", metadata={"kernelspec": {"language": "R"}}), "not in Python"),
        ("a.json", notebook("1 / 0"), "End its name in .ipynb"),
    ],
)
def test_a_notebook_that_cannot_be_run_is_refused(tmp_path, name, text, told):
    (tmp_path / name).write_text(text)
    done = tensorcase("run", tmp_path / name, "--env", SMALL_TORCH)
    assert (done.status, told in done.err) == (2, True), done.err


def test_a_notebook_saved_on_windows_with_large_outputs_reads_the_same(tmp_path):
    text = notebook(f"{FAIL}fail()".replace("\n", "\r\n"), padding="图" * 2_000_000)
    (tmp_path / "我的 notebook.ipynb").write_text(text, "utf-8-sig")
    assert run(tmp_path, "--env", SMALL_TORCH).result["message"] == "ValueError: the bug"
