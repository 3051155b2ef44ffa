"""A quicker g++, for a framework that compiles itself and its kernels from many small files."""

import shlex
from pathlib import Path

from tensorcase.runtime.environments.recipes import Compilation
from tensorcase.runtime.environments.tools import Tools


def speed_up(compilation: Compilation, prefix: Path, tools: Tools) -> None:
    """Replace g++ with a script that uses precompiled headers.

    The framework keys its cache by the command, so the script takes the compiler's own path.
    """
    link, header = prefix / "bin/g++", prefix / "precompiled/std.h"
    real = link.readlink()
    variants = header.with_name("std.h.gch")  # g++ takes whichever one suits its flags
    variants.mkdir(parents=True)
    header.write_text("".join(f"#include <{name}>\n" for name in compilation.headers))
    lines = ["#!/bin/sh", 'bin=$(dirname "$0")', 'case "$*" in']
    for number, rule in enumerate(compilation.rules):
        added = ""
        if rule.flags:
            flags = f"{rule.flags} {rule.add}".split()
            tools.run("g++", [link.parent / real, *flags, "-x", "c++-header", header, "-o", variants / str(number)])
            added = f'set -- -include "$bin/../precompiled/std.h" "$@" {rule.add}'
        lines.append(f"    {rule.commands}) {added};;")
    link.unlink()
    link.write_text("\n".join([*lines, "esac", f'exec "$bin"/{shlex.quote(str(real))} "$@"', ""]))
    link.chmod(0o755)
