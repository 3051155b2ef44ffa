"""The agent's way into a watched program, and into each of its Python processes. Python imports it as it starts.

The launcher puts its folder on PYTHONPATH. Any interpreter may meet it, so at first it uses nothing new.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def import_the_interpreters_own():  # type: () -> None
    """Import the sitecustomize that this one hides, if there is one."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


def join():  # type: () -> None
    """Load the agent, without putting tensorcase on the program's path, and start it."""
    import importlib.util

    path = os.path.join(HERE, "..", "..", "..", "runtime", "worker", "main.py")
    spec = importlib.util.spec_from_file_location("main", path)
    assert spec is not None
    assert spec.loader is not None
    entry = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(entry)
    entry.load("recorder.agent.process").join()


try:
    import_the_interpreters_own()
finally:
    if os.environ.get("TENSORCASE_RECORDED_PREFIX") == os.path.realpath(sys.prefix):  # another has other frameworks
        join()
