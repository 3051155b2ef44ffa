"""`python benchmarks/mutation.py`: the share of small faults in the catalogue's operators that their grids find."""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from inside.faults import FAULTS
from measuring import HERE, Row, environment
from tensorcase.model import wire
from tensorcase.model.judgement import Trial
from tensorcase.model.source_files import ROOT
from tensorcase.operators import built_in
from tensorcase.search import grid
from tensorcase.search.bound import BoundOperator

STAGES = "forward", "backward"
DTYPES = "float16", "bfloat16", "float32", "float64", "complex64", "int64"
TRIGGERS = (*DTYPES, "stepped", "transposed", "expanded", "long")
# A mutant has one trigger, and for these kinds that is the dtype in their name.
OWN_DTYPES = {"float64 in float32": ["float64"], "sum in half": ["float16", "bfloat16"]}
DRAWN = 9  # for each operator. A third change no answer, as a fault in backward does for integers
TARGET = 97  # percent


class Mutant(NamedTuple):
    op: str
    kind: str
    stage: str
    trigger: str

    def __str__(self) -> str:
        return f"{self.op}: {self.kind} in {self.stage}, when {self.trigger}"


def catalogue(framework: str) -> list[BoundOperator]:
    offered = (each for each in built_in.operators() if framework in each.spellings)
    return [BoundOperator(each.named_for(framework), framework) for each in offered]


def drawn(bound: BoundOperator, count: int, seed: int) -> list[Mutant]:
    """Every combination of a kind, a stage and a trigger is equally likely."""
    every = [
        Mutant(bound.name, kind, stage, trigger)
        for kind, stage in itertools.product(FAULTS, STAGES)
        for trigger in OWN_DTYPES.get(kind, TRIGGERS)
    ]
    return random.Random(f"{seed} {bound.name}").sample(every, count)


def trials(bound: BoundOperator) -> Iterator[Trial]:
    """The plain calls of its grid but for the very long ones, each with the rules that a sweep gives it."""
    for check in itertools.chain.from_iterable(grid.grid(bound)):
        program = check.program
        if program.form == "call" and not (program.misused or program.asks_for_much):
            yield bound.completed(Trial(program, grid.LAYOUT_RULES if program.strided else None))


def judged(
    env: str, operators: Sequence[BoundOperator], count: int, seed: int, worker: Path = Path(ROOT)
) -> dict[Mutant, bool]:
    """Whether each mutant that changes an answer is killed."""
    killed = {}
    with environment(env) as provided, tempfile.TemporaryDirectory() as folder:
        command = [provided.executable, HERE / "inside" / "mutants.py", worker, env.partition("-")[0]]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=provided.variables, cwd=folder, **pipes) as process:
            for number, bound in enumerate(operators, 1):
                progress = f"operator {number} of {len(operators)}; {sum(killed.values())} of {len(killed)} killed"
                print(progress, end="\r", file=sys.stderr)
                mutants = drawn(bound, count, seed)
                for mutant, verdict in zip(mutants, _ask(process, bound, mutants), strict=True):
                    if verdict != "unchanged":
                        killed[mutant] = verdict == "killed"
    return killed


def _ask(process: subprocess.Popen, bound: BoundOperator, mutants: list[Mutant]) -> list[str]:
    request = [{bound.name: bound.description}, [each[1:] for each in mutants], list(trials(bound))]
    print(wire.dumps(request), file=process.stdin, flush=True)
    answer = json.loads(process.stdout.readline())
    if "error" in answer:
        raise SystemExit(f"error: {answer['error']}")
    return answer["verdicts"]


def by_kind(killed: dict[Mutant, bool]) -> list[str]:
    tried, found = Counter(each.kind for each in killed), Counter(each.kind for each in killed if killed[each])
    return [f"{kind} {found[kind]} of {tried[kind]}" for kind in FAULTS]


def rows() -> Iterator[Row]:
    for framework in "torch", "paddle":
        killed = judged(f"{framework}-latest", catalogue(framework), DRAWN, seed=0)
        detail = f"of {len(killed):,}: {', '.join(by_kind(killed))}"
        yield Row(f"mutants killed on {framework}", 100 * _share(killed), "at least", TARGET, detail, "%")


def _share(killed: dict[Mutant, bool]) -> float:
    return sum(killed.values()) / len(killed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="torch-latest")
    parser.add_argument("--op", action="append", help="only this operator; repeatable")
    parser.add_argument("--drawn", type=int, default=DRAWN, help="mutants for each operator")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--worker", type=Path, default=Path(ROOT), help="another checkout's harness/tensorcase")
    options = parser.parse_args()
    operators = [each for each in catalogue(options.env.partition("-")[0]) if each.name in (options.op or [each.name])]
    killed = judged(options.env, operators, options.drawn, options.seed, options.worker.resolve())
    if not killed:
        raise SystemExit("error: no mutant changed an answer.")
    print(*(f"survived: {mutant}" for mutant in killed if not killed[mutant]), *by_kind(killed), sep="\n")
    print(f"{options.env}: {sum(killed.values()):,} of {len(killed):,} mutants killed, or {_share(killed):.1%}")


if __name__ == "__main__":
    main()
