"""The command `tensorcase compare`: its arguments are checked here, before anything runs."""

from collections.abc import Sequence
from pathlib import Path

from tensorcase.commands.choice import Choice, check_seconds
from tensorcase.commands.compare import sides
from tensorcase.errors import UsageError
from tensorcase.known_bugs.index import Folders
from tensorcase.recorder import launch
from tensorcase.report import results_file


def compare(
    scripts: Sequence[str],
    arguments: Sequence[str],
    pair: Sequence[sides.Named],
    shared: Choice,
    *,
    module: str | None = None,
    save: Path | None = None,
    catalogue: Folders = (),
) -> int:
    """Compare two sides, on a program or on the known bugs, and return the exit status."""
    check_seconds("--timeout", shared.timeout)
    if len(scripts) + bool(module) > 2 or (module and scripts):
        raise UsageError("name one script, two, or -m MODULE. The program's own arguments go after --.")
    if shared.extras and all(each.option == "--python" for each in pair):
        raise UsageError("--with needs a side of --env, since --python installs nothing. Install the package there.")
    if shared.json_file:
        results_file.check_writable(shared.json_file, inputs=list(map(Path, scripts)))
    if not (scripts or module):
        if arguments or save:
            raise UsageError(f"{'--save' if save else 'what follows --'} is for a program. Name its script first.")
        from tensorcase.commands.compare import builds

        return builds.compare(pair, shared, catalogue)
    if catalogue:
        raise UsageError("--catalogue is for a comparison without a program")
    if save:
        results_file.check_folder(save, "--save")
    from tensorcase.commands.compare import programs

    launches = [launch.from_command_line([*scripts[end:][:1], *arguments], module) for end in (0, -1)]
    return programs.compare(launches, pair, shared, save)
