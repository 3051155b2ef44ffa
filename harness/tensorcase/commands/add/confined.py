"""The first step of the confined process of `add`. It imports late, since confinement needs a single thread."""

import json
import os
import site
import sys
from pathlib import Path

from tensorcase.runtime.confinement import strangers

QUESTION = "question.json"
PROGRESS, ANSWER = "progress ", "answer "  # how its lines start
CONFINED, UNCONFINED = "confined", "unconfined"
CANNOT_CONFINE = 78
PYTHONS_OWN = ("bin", "lib", "lib64", "pyvenv.cfg")


def main(mode: str, home: str, *needed: str) -> None:
    """Confine this process, unless the user has agreed to do without, and answer its question."""
    python = [os.path.join(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in PYTHONS_OWN]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    if mode != UNCONFINED and not strangers.confine(os.getcwd(), [*python, *packages, *needed], home):
        sys.exit(CANNOT_CONFINE)
    import msgspec

    from tensorcase.commands.add import inquiry
    from tensorcase.commands.add.messages import Question

    question = msgspec.convert(json.loads(Path(QUESTION).read_text()), Question)
    with open(os.dup(1), "w", encoding="utf-8", errors="replace", buffering=1) as pipe:
        os.dup2(2, 1)  # an audited program shares our streams

        def progress(text: str) -> None:
            pipe.write("".join(f"{PROGRESS}{line}\n" for line in text.splitlines()))

        answer = inquiry.answer(question, progress)
        pipe.write(f"{ANSWER}{json.dumps(msgspec.to_builtins(answer))}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
