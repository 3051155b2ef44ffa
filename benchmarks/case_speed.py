"""All torch cases in one run, against starting Python for each."""

import tempfile
from collections.abc import Iterator

from measuring import COMMAND, Row, cost, environment
from tensorcase.known_bugs.cases import corpus

ENV = "torch-latest"


def rows() -> Iterator[Row]:
    paths = [case.path for case in corpus.find([]) if case.framework == "torch" and "cpu" in case.devices]
    with environment(ENV) as torch, tempfile.TemporaryDirectory() as folder:
        ours = sorted(cost(*COMMAND, "run", "--env", ENV, allowed=(0, 1), one_core=True).seconds for _ in range(3))[1]
        options = {"allowed": None, "one_core": True, "env": torch.variables, "cwd": folder}
        plain = sum(cost(torch.executable, path, **options).seconds for path in paths)
    detail = f"{len(paths)} cases on torch {torch.version}, one core: {ours:.1f} s against {plain:.1f} s"
    yield Row("cases, against `python case.py` for each", plain / ours, "at least", 10, detail)
