"""The report that `add` is given: a text, a script, a notebook or an address."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

from tensorcase.commands.add import github
from tensorcase.commands.triage import read_text
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import header, notebook
from tensorcase.known_bugs.posted import blocks, link, snippets

MOST_TITLE, MOST_CHARACTERS = 300, 1_000_000


@dataclass(frozen=True)
class Source:
    """A report, whatever it came as."""

    text: str
    blocks: list[str]  # that may be its code
    link: str | None
    name: str  # of its file

    @property
    def title(self) -> str:
        return self.text.strip().partition("\n")[0][:MOST_TITLE]

    @property
    def stem(self) -> str:
        """How the name of its case starts."""
        found = re.match(link.ADDRESS, self.link or "")
        name = f"{found[2]}-{found[3]}" if found else self.name
        return slug(name) or "report"


def read(argument: str) -> Source:
    """Read a report. Raises UsageError, or Broken if GitHub cannot be reached."""
    if re.match("https?://", argument):
        return _of_an_issue(github.fetch(argument))
    path = Path(argument)
    if notebook.is_one(path):
        code = re.sub(r"^display\(", "print(", header.read(path).source, flags=re.MULTILINE)
        return Source(code, [code], link.own(code), path.stem)
    text = read_text(argument)
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{argument} has over {MOST_CHARACTERS:,} characters. Keep the code and the error.")
    is_script = path.suffix == ".py" or (argument == "-" and snippets.parsed(text) is not None)
    return Source(text, [text] if is_script else blocks.of(text), link.own(text), path.stem)


def _of_an_issue(issue: github.Issue) -> Source:
    """The code is that of the first post that has some, or else the opening one's."""
    posts = [blocks.of(each) for each in (issue.text, *issue.comments)]
    code = next(filter(_has_code, posts), posts[0])
    return Source("\n\n".join([issue.text, *issue.comments]), code, issue.link, "")


def _has_code(post: list[str]) -> bool:
    found = [each for block in post for each in snippets.statements(block)]
    return any(isinstance(each, (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.Assign)) for each in found)


def slug(text: str) -> str:
    """Return a text as a part of a file's name."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:60]
