"""`tensorcase.check`, from a user's own pytest, outside the checkout."""

import re
import shutil
import sys

import pytest

import systems
from helpers import CHECKOUT, NEWEST, SMALL_PADDLE, call, extended, with_tensorcase


def users_pytest(env, folder):
    words = [*with_tensorcase(env), "-m", "pytest", "-s", "test_mine.py"]
    return call(*words, cwd=folder, TENSORCASE_HOME=str(folder / "cache"))


@pytest.mark.parametrize("env", [extended(NEWEST["torch"]), extended(NEWEST["paddle"])])
def test_a_users_tests_pass(tmp_path, env):
    shutil.copy(CHECKOUT / f"tests/commands/checked/on_{env.partition('-')[0]}.py", tmp_path / "test_mine.py")
    done = users_pytest(env, tmp_path)
    assert done.status == 0, done.out + done.err


@pytest.mark.extended
def test_the_documented_test_fails_as_shown_and_passes_once_it_is_mended(tmp_path):
    source, failing, passing = re.findall(r"```\w+\n(.*?)```", (CHECKOUT / "docs/check.md").read_text(), re.DOTALL)
    for text, status, shown in (source, 1, failing), (source.replace(".view(", ".reshape("), 0, passing):
        (tmp_path / "test_mine.py").write_text(text)
        done = users_pytest(NEWEST["torch"], tmp_path)
        assert (done.status, [line for line in shown.splitlines() if line not in done.out]) == (status, []), done.out


SIDE_EFFECTS = """import logging, multiprocessing, os, sys, numpy as np, paddle, tensorcase
logging.basicConfig(filename="log", level=logging.INFO, force=True)
calls, mapped, variables = multiprocessing.Value("i", 0), np.memmap("mapped", "uint8", "r+"), dict(os.environ)
def counts(x):
    logging.info("called")
    calls.value += 1
    mapped[0] += 1
    return x * 2
def dumps(x):
    open("dump", "w").close()
    return x * 2
for function in counts, dumps:
    try:
        tensorcase.check(function, paddle.randn([3]), sweep_budget=0.001, sweep_confined=not sys.argv[1:])
        print("passed")
    except ValueError as error:
        print("refused" if "sweep_confined=False" in str(error) else error)
assert (calls.value, mapped[0], open("log").read(), dict(os.environ)) == (0, ord("a"), "", variables)
"""


@pytest.mark.parametrize(
    ("system", "options", "told", "dump"),
    [
        (systems.AS_IT_IS, [], "passed passed", "mine"),
        extended(systems.UNPRIVILEGED, [], "passed passed", "mine"),
        (systems.WITHOUT_NAMESPACES, [], "passed refused", "mine"),
        (systems.WITHOUT_EITHER, [], "refused refused", "mine"),
        extended(systems.WITHOUT_EITHER, ["unconfined"], "passed passed", ""),
    ],
    ids=["as it is", "unprivileged", "without namespaces", "without either", "asked"],
)
def test_a_check_changes_no_file_and_no_shared_memory(tmp_path, system, options, told, dump):
    for name, text in {"mine.py": SIDE_EFFECTS, "mapped": "a", "dump": "mine"}.items():
        (tmp_path / name).write_text(text)
    # Paddle 2.6 starts a thread in each fork, which then cannot have a user namespace.
    env = NEWEST["paddle"] if system is systems.UNPRIVILEGED else SMALL_PADDLE
    done = call(*system, *with_tensorcase(env), "mine.py", *options, cwd=tmp_path)
    assert (done.status, done.out.split(), (tmp_path / "dump").read_text()) == (0, told.split(), dump), done.err


def test_it_is_listed_and_imported_only_when_it_is_used():
    source = "import sys, tensorcase; print('check' in tensorcase.__all__, 'numpy' in sys.modules, tensorcase.check)"
    assert call(sys.executable, "-c", source).out.startswith("True False <function check")
