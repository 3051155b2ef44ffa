"""A Jupyter notebook's code cells, as one Python script."""

import ast
import json
import re
import textwrap
import warnings
from pathlib import Path

from tensorcase.errors import UsageError

MAX_BYTES = 50_000_000  # most of a notebook is its outputs
MAGIC = re.compile(r"([ \t]*)(%%?(?=\w)|!(?!=))\s*(.*)")
TIMERS = ("time", "timeit", "prun", "capture")  # they run what they are given
IDLE = ("matplotlib", "load_ext", "reload_ext", "autoreload", "config", "xmode", "precision", "pdb", "pwd", "ls")
PROSE = ("markdown", "html", "latex", "javascript", "js", "svg")
# The run chooses the packages, and a cached environment must stay as it was built.
INSTALLER = re.compile(r"(sudo +|\S*python\S* +-m +|\{sys\.executable\} +-m +|uv +)?(pip3?|conda|mamba|apt(-get)?)\b")


def is_one(path: Path) -> bool:
    return path.suffix == ".ipynb"


def script(path: Path, data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 1_000_000} MB, the limit for a notebook. Clear its outputs.")
    try:
        notebook = json.loads(data)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower()
        cells = [
            (number, "".join(cell["source"]).replace("\r\n", "\n"))
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UsageError(f"{path} is not a notebook of format 4 ({type(error).__name__}: {error})") from None
    if not language.startswith("python"):
        raise UsageError(f"{path} is a notebook in {language}, not in Python")
    code = "\n".join(
        f"# %% cell {number}\n{_cell(f'{path}: cell {number}', text)}" for number, text in cells if text.strip()
    )
    future = re.compile(r"^from __future__ import .*\n?", re.MULTILINE)  # in a cell it may stand anywhere
    return "".join([*(f"{line.strip()}\n" for line in future.findall(code)), future.sub("", code)]).encode(
        errors="replace"
    )


def _parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _cell(place: str, text: str) -> str:
    first, _, rest = text.lstrip().partition("\n")
    if first.startswith("%%"):
        name, *words = first[2:].split() or [""]
        if name in PROSE:
            return ""
        if name in ("writefile", "file") and len(words) == 1:
            return f'__import__("pathlib").Path({words[0]!r}).write_text({rest!r}, "utf-8")\n'
        if name not in TIMERS:
            raise UsageError(f"{place}: %%{name} cannot be run outside Jupyter. Write it in Python.")
        setup = _without_options(" ".join(words)) if name == "timeit" else ""
        text = f"{setup}\n{textwrap.dedent(rest)}"
    if not _parsed(text):
        text = "\n".join(_line(place, line) for line in textwrap.dedent(text).split("\n"))
    return _showing_last(text) + "\n"


def _line(place: str, line: str) -> str:
    found = MAGIC.fullmatch(re.sub(r"^(?=(pip|conda) install )", "%", line))
    if re.match(r"\s*[\w, ]+= *(%\w|!)", line):
        raise UsageError(f"{place}: {line.strip()[:60]} cannot be run outside Jupyter. Write it in Python.")
    if not found:
        return "" if re.fullmatch(r"\?*[\w.]+\?+|\?+[\w.]+", line.strip()) else line
    indent, mark, command = found.groups()
    name, _, rest = command.partition(" ")
    if INSTALLER.match(command) or (mark == "%" and name in IDLE):
        return f"{indent}pass  # {command}"
    if mark == "!":
        return f'{indent}__import__("os").system({command!r})'
    if name in TIMERS:
        return indent + _without_options(rest)
    if name == "env" and (setting := re.fullmatch(r"(\w+)[= ](.*)", rest.strip())):
        return f'{indent}__import__("os").environ[{setting[1]!r}] = {setting[2]!r}'
    raise UsageError(f"{place}: %{name} cannot be run outside Jupyter. Write it in Python.")


def _without_options(words: str) -> str:
    return re.sub(r"^(-[nrp] *\d+ *|-[a-z]\b *)*", "", words.strip())


def _showing_last(text: str) -> str:
    """Jupyter shows a cell's last value, and a lazy framework computes it only then."""
    module = _parsed(text)
    if not (module and module.body and isinstance(last := module.body[-1], ast.Expr)) or text.rstrip().endswith(";"):
        return text
    lines = text.encode(errors="replace").split(b"\n")
    end = (last.end_lineno or last.lineno) - 1
    lines[end] = lines[end][: last.end_col_offset] + b"))" + lines[end][last.end_col_offset :]
    lines[last.lineno - 1] = (
        lines[last.lineno - 1][: last.col_offset] + b"display((" + lines[last.lineno - 1][last.col_offset :]
    )
    return b"\n".join(lines).decode()
