"""The `tensorcase` command. Each command's work is in a module of its own, imported late so that --help is quick."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tensorcase.cli import sides
from tensorcase.cli.entry_point import start
from tensorcase.cli.options import (
    Catalogue,
    Device,
    Envs,
    Framework,
    Json,
    Matrix,
    Module,
    Processes,
    Pythons,
    Record,
    Timeout,
    Variables,
    With,
    Words,
)
from tensorcase.system import require_linux

app = typer.Typer(
    help="Minimal dtype and stride reproductions for PyTorch, PaddlePaddle, Jittor and k2, run across releases.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
env_app = typer.Typer(help="List, build and remove cached environments.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(env_app, name="env")

EnvNames = Annotated[list[str] | None, typer.Argument(metavar="ENV", help="Such as torch-2.4.1 or paddle-latest.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tensorcase {version('tensorcase')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    cases: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CASE_OR_PATH", help="Ids of cases or findings; scripts, notebooks or folders. Default: all cases."
        ),
    ] = None,
    env: Envs = None,
    matrix: Matrix = None,
    python: Pythons = None,
    extras: With = None,
    framework: Framework = None,
    device: Device = "cpu",
    variable: Variables = None,
    timeout: Timeout = 120.0,
    processes: Processes = 1,
    json_file: Json = None,
    record: Record = False,
    verbose: Annotated[bool, Option("-v", "--verbose", help="Show every result, and each step of a build.")] = False,
    catalogue: Catalogue = None,
) -> None:
    """Run cases or plain scripts on framework releases.

    With no environment chosen, on the founding matrix. An environment is built when first needed.
    """
    require_linux("`tensorcase run`")
    from tensorcase.commands.choice import Choice
    from tensorcase.commands.run import run

    choice = Choice(
        env or [], matrix, python or [], extras or [], framework, device, timeout, json_file, variable or []
    )
    raise typer.Exit(
        run(cases or [], choice, processes=processes, record=record, verbose=verbose, catalogue=catalogue or [])
    )


@app.command()
def sweep(
    op: Annotated[list[str] | None, Option("--op", metavar="NAME", help="Only this operator. Repeatable.")] = None,
    mode: Annotated[
        list[str] | None,
        Option(
            "--mode",
            metavar="NAME",
            help="eager (the default), compile, export, fake, vmap, jvp, double-backward, autocast, static or all. "
            "Repeatable.",
        ),
    ] = None,
    budget: Annotated[float, Option(metavar="SECONDS", help="For each environment, shrinking included.")] = 60.0,
    checks: Annotated[
        int | None, Option(metavar="N", help="Stop each environment after this many checks, if the budget lasts.")
    ] = None,
    first_finding: Annotated[
        bool, Option("--first-finding", help="Stop each environment at its first new finding.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Of the checks that are drawn.")] = 0,
    fresh: Annotated[bool, Option("--fresh", help="Ignore the known findings, so that all are new.")] = False,
    replay: Annotated[bool, Option("--replay", help="Try only the known findings, and look for no more.")] = False,
    save: Annotated[str | None, Option(metavar="DIR", help="Write each finding there as a case.")] = None,
    operators: Annotated[
        str | None, Option(metavar="FILE", help="Sweep the operators that this file declares.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="ENV", help="Also compare each answer with that of another release or framework.")
    ] = None,
    env: Envs = None,
    matrix: Matrix = None,
    python: Pythons = None,
    extras: With = None,
    framework: Framework = None,
    device: Device = "cpu",
    variable: Variables = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="After this long, one call counts as hanging.")] = 5.0,
    processes: Annotated[
        int | None, Option("-n", metavar="N", min=1, max=256, help="Default: every core, up to 4 a GPU.")
    ] = None,
    json_file: Json = None,
    record: Record = False,
) -> None:
    """Search operators for dtype and stride bugs.

    Each is tried on many dtypes, strides and shapes, and what fails is shrunk to a minimal case.
    """
    require_linux("`tensorcase sweep`")
    from tensorcase.commands.choice import Choice
    from tensorcase.commands.sweep import sweep
    from tensorcase.search.sweep.settings import Settings

    choice = Choice(
        env or [], matrix, python or [], extras or [], framework, device, timeout, json_file, variable or []
    )
    settings = Settings(budget, seed, op or [], operators, save, fresh, mode or [], replay, checks, first_finding)
    raise typer.Exit(sweep(settings, choice, against=against, processes=processes, record=record))


@app.command()
def bisect(
    case: Annotated[str, typer.Argument(metavar="CASE_OR_PATH", help="A case's or a finding's id, or a script.")],
    first: Annotated[str | None, Option("--from", metavar="VERSION", help="The oldest release to try.")] = None,
    last: Annotated[str | None, Option("--to", metavar="VERSION", help="The newest release to try.")] = None,
    extras: With = None,
    framework: Annotated[str | None, Option(metavar="NAME", help="Where the imports do not tell.")] = None,
    device: Device = "cpu",
    variable: Variables = None,
    timeout: Timeout = 120.0,
    json_file: Json = None,
    record: Record = False,
    catalogue: Catalogue = None,
) -> None:
    """Find the adjacent releases between which a case came or went."""
    require_linux("`tensorcase bisect`")
    from tensorcase.commands.bisect import bisect
    from tensorcase.commands.choice import Choice

    choice = Choice([], None, [], extras or [], framework, device, timeout, json_file, variable or [])
    raise typer.Exit(bisect(case, choice, first=first, last=last, record=record, catalogue=catalogue or []))


@app.command()
def capture(
    words: Words = None,
    module: Module = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the case there, rather than print it.")] = None,
    env: Envs = None,
    python: Pythons = None,
    extras: With = None,
    framework: Framework = None,
    timeout: Timeout = 120.0,
    json_file: Json = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Let the second, watched run write files and use the network, as the first did.")
    ] = False,
) -> None:
    """Turn a failing script into a minimal case.

    This runs the script, and names the operand at fault and where it came from.
    """
    require_linux("`tensorcase capture`")
    from tensorcase.commands.capture.command import capture
    from tensorcase.commands.choice import Choice
    from tensorcase.recorder import launch

    choice = Choice(env or [], None, python or [], extras or [], framework, "cpu", timeout, json_file)
    raise typer.Exit(capture(launch.from_command_line(words or [], module), choice, save, rerun=rerun))


@app.command()
def audit(
    words: Words = None,
    module: Module = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Write each finding there as a case.")] = None,
    save_values: Annotated[
        bool, Option("--save-values", help="Also save a finding that only your real values show, with those values.")
    ] = False,
    budget: Annotated[float | None, Option(metavar="SECONDS", help="Stop the program after this long.")] = None,
    env: Envs = None,
    python: Pythons = None,
    extras: With = None,
    framework: Framework = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="After this long, one check counts as hanging.")] = 30.0,
    json_file: Json = None,
) -> None:
    """Find the calls of a program that silently give wrong results.

    This runs the program once, and judges the answers that each kind of call gets, forward and backward.
    """
    require_linux("`tensorcase audit`")
    from tensorcase.commands.audit.command import audit
    from tensorcase.commands.choice import Choice
    from tensorcase.recorder import launch

    choice = Choice(env or [], None, python or [], extras or [], framework, "cpu", timeout, json_file)
    raise typer.Exit(
        audit(launch.from_command_line(words or [], module), choice, save, budget, save_values=save_values)
    )


@app.command(cls=sides.CompareCommand)
def compare(
    context: typer.Context,
    scripts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCRIPT [OTHER_SCRIPT]] [-- ARGS]",
            help="The first runs on the first side. Default: the known bugs.",
        ),
    ] = None,
    module: Module = None,
    env: Annotated[list[str] | None, Option("--env", metavar="ENV", help="A side, such as torch-2.4.1.")] = None,
    python: Annotated[list[str] | None, Option("--python", metavar="PATH", help="A side: an interpreter.")] = None,
    device: Annotated[
        list[str] | None, Option("--device", metavar="DEVICE", help="cpu or cuda. Twice, it makes two sides of one.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Write each minimal script there, and a plot.")] = None,
    extras: With = None,
    framework: Annotated[str | None, Option(metavar="NAME", help="Where an interpreter has several.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For one case, or one repeat of a call.")] = 120.0,
    json_file: Json = None,
    catalogue: Catalogue = None,
) -> None:
    """Find the first call at which two releases, devices or frameworks part.

    This runs a program on two sides, and compares each call, gradient and update. Without a program, it lists the
    known bugs on which the sides differ.
    """
    require_linux("`tensorcase compare`")
    from tensorcase.commands.choice import Choice
    from tensorcase.commands.compare.command import compare
    from tensorcase.commands.compare.sides import named

    pair = named(sides.places(context, env or [], python or []), device or [])
    shared = Choice(extras=extras or [], framework=framework, timeout=timeout, json_file=json_file)
    arguments = context.meta[sides.ARGUMENTS]
    raise typer.Exit(
        compare(scripts or [], arguments, pair, shared, module=module, save=save, catalogue=catalogue or [])
    )


@app.command()
def add(
    source: Annotated[
        str,
        typer.Argument(metavar="REPORT", help="An issue's text, a script, a notebook, a GitHub issue's address, or -."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the case goes.")] = Path(),
    link: Annotated[str | None, Option(metavar="URL", help="The report's address, if its text lacks that.")] = None,
    env: Envs = None,
    extras: With = None,
    framework: Annotated[str | None, Option(metavar="NAME", help="Where the report does not tell.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="After this long, the code counts as hanging.")] = 60.0,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Where the system cannot confine the code, run it without asking.")
    ] = False,
    json_file: Json = None,
    catalogue: Catalogue = None,
) -> None:
    """Turn a reported issue into a minimal case.

    This runs the report's code confined, finds what is wrong, cuts it down, and records its verdicts.
    """
    require_linux("`tensorcase add`")
    from tensorcase.commands.add.command import add
    from tensorcase.commands.choice import Choice

    choice = Choice(env or [], None, [], extras or [], framework, "cpu", timeout, json_file)
    raise typer.Exit(add(source, choice, out, link=link, unconfined=unconfined, catalogue=catalogue or []))


@app.command()
def triage(
    source: Annotated[str, typer.Argument(metavar="FILE|-", help="An issue or a log. None of it is executed.")],
    save: Annotated[Path | None, Option(metavar="FILE", help="If no case matches, start one there.")] = None,
    framework: Annotated[str | None, Option(metavar="NAME", help="Where the text does not tell.")] = None,
    json_file: Json = None,
    catalogue: Catalogue = None,
) -> None:
    """Explain a pasted error: the mistake behind it, or the known bugs that match."""
    from tensorcase.commands.triage import triage

    raise typer.Exit(triage(source, framework=framework, save=save, json_file=json_file, catalogue=catalogue or []))


@app.command("list")
def list_bugs(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="Of an operator, an error or a summary.")
    ] = None,
    env: Annotated[
        list[str] | None, Option("--env", metavar="ENV", help="Only the bugs of this release. Repeatable.")
    ] = None,
    framework: Annotated[str | None, Option(metavar="NAME", help="torch, paddle, jittor or k2.")] = None,
    op: Annotated[list[str] | None, Option("--op", metavar="NAME", help="Only this operator. Repeatable.")] = None,
    outcome: Annotated[
        list[str] | None,
        Option("--outcome", metavar="NAME", help="wrong-result, crash, timeout or exception. Repeatable."),
    ] = None,
    json_file: Json = None,
    catalogue: Catalogue = None,
) -> None:
    """Search the known bugs. The worst and most ordinary come first."""
    from tensorcase.commands.list_and_show import list_bugs
    from tensorcase.known_bugs.query import Query

    query = Query(words or [], env or [], framework, op or [], outcome or [])
    raise typer.Exit(list_bugs(query, catalogue or [], json_file))


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="Of a case, a finding or a group.")],
    issue: Annotated[bool, Option("--issue", help="As a report for the framework's tracker.")] = False,
    catalogue: Catalogue = None,
) -> None:
    """Show a known bug: its cause, workaround, releases and script."""
    from tensorcase.commands.list_and_show import show

    raise typer.Exit(show(name, catalogue or [], issue=issue))


@app.command()
def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS", help="Results files, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the site and summary.md go.")],
    previous: Annotated[
        list[Path] | None, Option(metavar="RESULTS", help="An earlier site or results. Default: the site in --out.")
    ] = None,
    expect: Annotated[
        str | None, Option(metavar="MATRIX", help="Show any of its environments that is absent as missing.")
    ] = None,
    device: Annotated[str, Option(metavar="DEVICE", help="The device on which the matrix is expected.")] = "cpu",
    catalogue: Catalogue = None,
) -> None:
    """Merge results into a static site that leads with what changed."""
    from tensorcase.commands.report import expected_shards, report

    raise typer.Exit(report(results, previous or [], expected_shards(expect, device), out, catalogue or []))


@env_app.command("list")
def env_list() -> None:
    """Show the cached environments, with their sizes."""
    from tensorcase.commands import env

    env.show()


@env_app.command("build")
def env_build(
    names: EnvNames = None,
    env: Envs = None,
    matrix: Matrix = None,
    extras: With = None,
    framework: Framework = None,
    device: Device = "cpu",
) -> None:
    """Build environments ahead of a run, and check their health."""
    require_linux("`tensorcase env build`")
    from tensorcase.commands.choice import Choice
    from tensorcase.commands.env import build

    raise typer.Exit(build(Choice([*(names or []), *(env or [])], matrix, [], extras or [], framework, device)))


@env_app.command("remove")
def env_remove(names: EnvNames = None, env: Envs = None, matrix: Matrix = None) -> None:
    """Remove environments and free their disk space."""
    from tensorcase.commands.env import remove

    raise typer.Exit(remove([*(names or []), *(env or [])], matrix))


def main() -> None:
    start(app, "tensorcase")
