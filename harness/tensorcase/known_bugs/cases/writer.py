"""The text of a new case. Whatever a framework or a user wrote stays text in it."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.runtime.worker.exceptions import WITHHELD

KINDRED = ("RuntimeError", "NotImplementedError")
HEADERS_END = "\n# ///\n"


def _toml(value: object) -> str:
    import tomlkit  # late: triage must answer at once, and seldom writes

    return tomlkit.item(value).as_string().encode(errors="replace").decode()


def symptom(outcome: str, exception: str | None = None, message: str = "") -> str:
    if outcome != "exception":
        return f'{{ outcome = "{outcome}" }}'
    # Without paths, addresses and numbers, which differ between builds.
    start = re.split(rf"\s\S*/|0x[0-9a-f]+|\n|{re.escape(WITHHELD)}", message.strip()[:200])[0].rstrip()
    start = start[:111].rpartition(" ")[0].rstrip() or start[:110] if len(start) > 110 else start
    pattern = re.sub(r"(?<![A-Za-z\d])\d+", r"\\d+", re.sub(r"[][().*+?^$|{}\\]", r"\\\g<0>", start))
    pattern = pattern or ("." if message.strip().startswith(WITHHELD) else "^$")
    # Releases turn one of these into the other, and keep the words.
    types = list(KINDRED) if exception in KINDRED else exception
    return f'{{ outcome = "exception", type = {_toml(types)}, patterns = {_toml([pattern])} }}'


def script(
    *,
    dependencies: Sequence[str],
    symptom: str,
    summary: str,
    code: str,
    report: str | None = None,
    op: str | None = None,
    workaround: str | None = None,
    devices: list[str] | None = None,
    reproduced: tuple[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
) -> str:
    """`reproduced` is the device and the release on which it has been run."""
    header = ["/// script", f"dependencies = {_toml(list(dependencies))}", "", "[tool.tensorcase]"]
    fields = {"report": report, "op": op, "workaround": workaround, "devices": devices}
    header += [f"{key} = {_toml(value)}" for key, value in fields.items() if value is not None]
    header.append(f"symptom = {symptom}")
    variables = {name: value for name, value in (variables or {}).items() if value != WITHHELD}
    if variables:  # in the code too, for plain `python`
        header += [f"variables.{name} = {_toml(value)}" for name, value in variables.items()]
        settings = "".join(f"os.environ.setdefault({name!r}, {value!r})\n" for name, value in variables.items())
        code = f"import os\n\n{settings}\n{code}"
    if reproduced:
        header.append(f'observed.{reproduced[0]} = {{ reproduced = ["{reproduced[1].partition("+")[0]}"] }}')
    told = "".join(each if each.isprintable() else " " for each in summary).replace('"', "'").replace("\\", "/")
    lines = textwrap.wrap(f'"""{told}', 116, break_long_words=False)
    docstring = "\n".join(lines) + "\n" * (len(lines) > 1) + '"""'
    return "\n".join([*(f"# {line}".rstrip() for line in (*header, "///")), docstring, "", code])


def with_observations(text: str, observed: Mapping[str, Mapping[str, str]]) -> str:
    """A text that `script` wrote, with these in place of its own. They are by device and release."""
    header, closing, rest = text.partition(HEADERS_END)
    lines = [line for line in header.split("\n") if not line.startswith("# observed.")]
    for device, seen in observed.items():
        releases = {verdict: [each for each in seen if seen[each] == verdict] for verdict in seen.values()}
        fields = ", ".join(f"{verdict} = {json.dumps(listed)}" for verdict, listed in releases.items())
        lines.append(f"# observed.{device} = {{ {fields} }}")
    return "\n".join(lines) + closing + rest


def code_of(text: str) -> str:
    """All of a case that follows its header."""
    return text.partition(HEADERS_END)[2]


def with_field(text: str, key: str, value: str) -> str:
    """A text that `script` wrote, with this value for one of its fields."""
    header, closing, rest = text.partition(HEADERS_END)
    lines, line = header.split("\n"), f"# {key} = {_toml(value)}"
    old = next((number for number, each in enumerate(lines) if each.startswith(f"# {key} = ")), None)
    if old is None:
        lines.insert(lines.index("# [tool.tensorcase]") + 1, line)
    else:
        lines[old] = line
    return "\n".join(lines) + closing + rest


def check_new(path: Path) -> None:
    if path.exists():
        raise UsageError(f"--save {path} exists, and would be overwritten. Name a new file.")
    if not path.absolute().parent.is_dir():
        raise UsageError(f"--save {path}: there is no folder {path.parent}")


def save(path: Path, text: str) -> None:
    """Write a new file. One may have appeared since `check_new`, as the user's program ran."""
    if path.exists():
        other = save_among(path.parent, path.stem, text)
        raise UsageError(f"--save {path} has been created meanwhile, and was kept. The case is in {other}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)  # the program may have removed it
        write_whole(path, text.encode())
    except OSError as error:
        raise UsageError(f"--save {path}: {error.strerror}") from None


def save_among(folder: Path, stem: str, text: str) -> Path:
    """A file that someone has since edited or recorded in is not overwritten."""
    path, number = folder / f"{stem}.py", 1
    while path.exists() and path.read_bytes() != text.encode():
        number += 1
        path = folder / f"{stem}-{number}.py"
    write_whole(path, text.encode())
    return path
