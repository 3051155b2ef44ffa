"""Running an audit in a test, and reading what it found."""

import json
import re

from helpers import COMMAND, SMALL_TORCH, tensorcase, with_json


def audit(*arguments, env=SMALL_TORCH, rest=(), **options):
    """--json goes before the program's own arguments."""
    place = [] if "--python" in arguments else ["--env", env]
    if not rest:
        return with_json(*COMMAND, "audit", *arguments, *place, **options)
    results = arguments[0].with_name("results.json")
    done = tensorcase("audit", *arguments, *place, "--json", results, "--", *rest, **options)
    done.document = json.loads(results.read_text())
    return done


def write(folder, source, name="program.py"):
    (folder / name).write_text(source)
    return folder / name


def marked(*paths):
    return {
        (str(path), number, *found.groups())
        for path in paths
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (found := re.search(r"# wrong: (\w+) (\w+)", line))
    }


def named(done):
    return {
        (place["file"], place["line"], each["op"], each["stage"])
        for each in done.document["findings"]
        for place in each["places"]
    }


def unchecked(done):
    return {each["op"]: each["reason"] for each in done.document["unchecked"]}
