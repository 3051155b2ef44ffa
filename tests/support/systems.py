"""Systems that offer less confinement than this one. As a script, it runs a command without some system calls."""

import errno
import os
import sys

from faults import NOT_ROOT
from tensorcase.runtime.confinement import landlock, seccomp

UNSHARE = 272
# The words that start a command on each.
AS_IT_IS = []
UNPRIVILEGED = NOT_ROOT
WITHOUT_NAMESPACES = [sys.executable, __file__, str(UNSHARE)]  # as in Docker, or on Ubuntu 24.04
WITHOUT_LANDLOCK = [sys.executable, __file__, str(landlock.CREATE_RULESET)]
WITHOUT_EITHER = [sys.executable, __file__, f"{UNSHARE},{landlock.CREATE_RULESET}"]

if __name__ == "__main__":
    assert seccomp.restrict([seccomp.SyscallRule(int(call), errno.EPERM) for call in sys.argv[1].split(",")])
    os.execvp(sys.argv[2], sys.argv[2:])
