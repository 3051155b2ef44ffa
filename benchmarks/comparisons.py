"""`compare` on real programs: what it names, what it leaves in peace, and its cost. docs/compare.md has the method."""

import json
import random
import re
import runpy
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from measuring import COMMAND, HERE, Row, cost, environment
from tensorcase.known_bugs import index
from tensorcase.model.call_kinds import kind_of
from tensorcase.runtime.environments.home import cache_folder

SMALL, BERT, PORTS = HERE / "inside/models/small.py", HERE / "inside/bert.py", HERE / "inside/ports"
MISTAKES = runpy.run_path(str(PORTS / "mistakes.py"))["MISTAKES"]
OLD, NEW = {"torch": "2.4.1", "paddle": "2.6.2"}, {"torch": "2.16.0", "paddle": "3.3.1"}
HOSTS = {"torch": "transformer", "paddle": "squeezenet1_1"}  # the models in which a case is planted
LIBRARIES = {"torch": ["transformers<5", "timm"], "paddle": []}
CASES, STEPS, TIMED_STEPS = 20, 50, 400


def compared(*words: object, arguments: tuple[object, ...] = ()) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        output = cost(*COMMAND, "compare", *words, "--json", path, "--", *arguments, allowed=(0, 1, 3)).output
        results = json.loads(path.read_text())
    if "fault" in results:
        raise SystemExit(f"error: the comparison failed:\n{output[-3000:]}")
    return results


def releases(framework: str) -> list[str]:
    return [f"--env={framework}-{each[framework]}" for each in (OLD, NEW)]


def first_named(results: dict) -> str:
    return next((each["op"] for each in results["differences"]), "nothing")


def in_pairs(function, items: list) -> list:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def fixed_cases() -> Iterator[Row]:
    def is_fixed(bug) -> bool:
        seen = {str(release): verdict for release, verdict in bug.observed.get("cpu", {}).items()}
        return (seen.get(OLD.get(bug.framework)), seen.get(NEW.get(bug.framework))) == ("reproduced", "ok")

    def named(bug) -> str:
        arguments = HOSTS[bug.framework], "--steps", 3, "--case", bug.path
        found = first_named(compared(SMALL, *releases(bug.framework), arguments=arguments))
        print(f"{bug.id}: {found}", file=sys.stderr)
        return found

    fixed = [
        each for each in index.load(()) if (each.kind, each.outcome) == ("case", "wrong-result") and is_fixed(each)
    ]
    drawn = random.Random(0).sample(sorted(fixed, key=lambda each: each.id), CASES)
    found = zip(drawn, in_pairs(named, drawn), strict=True)
    missed = [f"{bug.id} ({op})" for bug, op in found if kind_of(op) != kind_of(bug.op)]
    detail = f"drawn from {len(fixed)}; missed: {', '.join(missed) or 'none'}"
    yield Row(f"of {CASES} fixed cases, those named first", CASES - len(missed), "at least", 18, detail, "")


def of_a_port(port: str, source: str, steps: int) -> dict:
    model, _, framework = port.partition("_")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "port.py").write_text(source)
        scripts = PORTS / f"{model}_torch.py", Path(folder, "port.py")
        return compared(*scripts, "--env=torch-latest", f"--env={framework}-latest", arguments=(steps,))


def planted_mistakes() -> Iterator[Row]:
    def miss(planted: tuple[str, str]) -> str | None:
        port, name = planted
        right, wrong, blamed = MISTAKES[port][name]
        source = (PORTS / f"{port}.py").read_text()
        assert source.count(right) == 1, name
        results = of_a_port(port, source.replace(right, wrong), 3)
        print(f"{port}, {name}: {[each['op'] for each in results['differences']]}", file=sys.stderr)
        return None if re.fullmatch(blamed, first_named(results)) else f"{name} ({first_named(results)})"

    planted = [(port, name) for port, own in MISTAKES.items() for name in own]
    missed = list(filter(None, in_pairs(miss, planted)))
    share, detail = 100 * (1 - len(missed) / len(planted)), f"of {len(planted)}; missed: {', '.join(missed) or 'none'}"
    yield Row("planted mistakes that were named first", share, "at least", 90, detail, "%")


def right_programs() -> Iterator[Row]:
    results = {}
    for framework, packages in LIBRARIES.items():
        with environment(f"{framework}-latest", *packages) as built:
            names = re.findall(r"(?m)^[a-z]\w+$", cost(built.executable, SMALL, "list").output)
        options = [*releases(framework), *(f"--with={each}" for each in packages)]
        results |= {name: compared(SMALL, *options, arguments=(name, "--steps", STEPS)) for name in names}
    results |= {port: of_a_port(port, (PORTS / f"{port}.py").read_text(), STEPS) for port in MISTAKES}
    troubled = [name for name, each in results.items() if each["differences"] or not each["complete"]]
    detail = f"{', '.join(troubled) or 'none'} of {len(results)}"
    yield Row("right programs with a difference, or no pass", len(troubled), "at most", 0, detail, "")
    shares = {name: 100 * each["share_compared"] for name, each in results.items()}
    detail = ", ".join(f"{name} {share:.0f}" for name, share in shares.items())
    yield Row("the least share that was compared", min(shares.values()), "at least", 50, detail, "%")


def weighed(*command: object) -> tuple[float, float, float]:
    """Return a command's seconds, and the most megabytes of memory and of disk that the machine used more meanwhile."""

    def used() -> tuple[float, float]:
        fields = dict(re.findall(r"(\w+): +(\d+) kB", Path("/proc/meminfo").read_text()))
        files = 0
        with suppress(OSError):
            files = sum(each.lstat().st_size for each in cache_folder("tmp").rglob("*"))
        return (int(fields["AnonPages"]) + int(fields["Shmem"])) / 1000, files / 1e6

    def watch() -> None:
        while not has_ended.wait(0.25):
            samples.append(used())

    samples, has_ended = [used()], threading.Event()
    threading.Thread(target=watch).start()
    try:
        seconds = cost(*command).seconds
    finally:
        has_ended.set()
    memory, disk = (max(each) - each[0] for each in zip(*samples, strict=True))
    return seconds, memory, disk


def costs() -> Iterator[Row]:
    command = [*COMMAND, "compare", BERT, *releases("torch"), *(f"--with={each}" for each in LIBRARIES["torch"]), "--"]
    with (
        environment(f"torch-{OLD['torch']}", *LIBRARIES["torch"]) as old,
        environment(f"torch-{NEW['torch']}", *LIBRARIES["torch"]) as new,
    ):
        alone = [cost(each.executable, BERT, TIMED_STEPS).seconds for each in (old, new)]
        hashed = 2 * (cost(new.executable, BERT, TIMED_STEPS, "--debug-mode").seconds - alone[1])
        short, (seconds, *long) = weighed(*command, TIMED_STEPS // 10)[1:], weighed(*command, TIMED_STEPS)
    detail = f"{seconds:.0f} s; {alone[0]:.0f} s and {alone[1]:.0f} s alone"
    yield Row("compare, against the two runs alone", seconds / sum(alone), "at most", 1.5, detail)
    added = seconds - sum(alone)
    yield Row(
        "time added, against DebugMode with hashes", added / hashed, "at most", 0.5, f"{added:.0f} s, {hashed:.0f} s"
    )
    for name, less, more in zip(("memory", "disk"), short, long, strict=True):
        yield Row(f"{name}, for ten times the steps", more / less, "at most", 2, f"{less:.3g} MB, then {more:.3g} MB")
