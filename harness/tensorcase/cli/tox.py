"""`python -m tensorcase.cli.tox ENV-cpu|ENV-gpu [ARGS...]`: tox cannot split an environment's name itself."""

import sys

from tensorcase.cli import main

DEVICES = {"cpu": "cpu", "gpu": "cuda"}

if __name__ == "__main__":
    env, _, runner = sys.argv[1].rpartition("-")
    if runner not in DEVICES:
        sys.exit(f"error: {sys.argv[1]} should end in -cpu or -gpu, as in k2-1.14-cpu")
    sys.argv[1:2] = ["run", "--env", env, "--device", DEVICES[runner]]
    main()
