import sys

from helpers import call

DROPPED = """
import gc, os, signal, time
from tensorcase import signals

def interrupt_once(phase, details):
    gc.callbacks.clear()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(5)

try:
    with signals.orderly_stop():
        gc.callbacks.append(interrupt_once)
        gc.collect()
        time.sleep(20)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_stop_that_arrives_during_garbage_collection_is_not_lost():
    done = call(sys.executable, "-c", DROPPED)
    assert (done.out, done.err) == ("stopped\n", "")
