"""The command line of `tensorcase compare`, in which the order of the sides matters, and the place of `--`."""

from typing import Any

from typer.core import TyperCommand

SIDES = ("--env", "--python")
ORDER, ARGUMENTS = "sides", "arguments"  # the keys under which the context has them


class CompareCommand(TyperCommand):
    """A command that keeps the order of its sides, and keeps the program's arguments apart from its scripts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[ORDER] = [name for each in args[:end] if (name := each.partition("=")[0]) in SIDES]
        ctx.meta[ARGUMENTS] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def places(context: Any, envs: list[str], pythons: list[str]) -> list[tuple[str, str]]:
    """Return each side's option and value, in the order in which they were typed."""
    values = dict(zip(SIDES, (list(envs), list(pythons)), strict=True))
    return [(option, values[option].pop(0)) for option in context.meta[ORDER] if values[option]]
