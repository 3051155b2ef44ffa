"""A finding's script with a copy of the user's code in it that may be shown: trimmed, and with its texts withheld."""

import ast
import re
import tempfile
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tensorcase.known_bugs.cases import verdicts
from tensorcase.known_bugs.cases.result import Result
from tensorcase.model.code_copy import Copy
from tensorcase.recorder.publisher import source, trimmer, usage
from tensorcase.recorder.publisher.source import Text
from tensorcase.recorder.publisher.trimmer import Trimmed
from tensorcase.recorder.publisher.usage import Usage
from tensorcase.runtime.session import Session

SCRIPT_SECONDS = 120.0
MOST_TEXTS_TRIED = 6
IMPORTS = "import ", "from "


class Public(NamedTuple):
    """A script that may be shown, and what it did when it was tried."""

    script: str
    lack: str | None  # why it does not show the failure, if it does not
    passes: bool

    def noted(self) -> str:
        """Return the script, with a note of what it lacks if it does not show the failure."""
        return with_note(self.script, self.lack) if self.lack else self.script


@dataclass(frozen=True)
class Template:
    """A script that has failed with the user's real code, which stands in it as `private`."""

    text: str
    private: str
    session: Session
    hang_seconds: float | None = None  # after which its trigger counts as hanging, if that is its failure

    def filled(self, code: str) -> str:
        """Return the script with this code in place of the private one, less the imports that it has already."""
        before, _, after = self.text.partition(self.private)
        present = {line for line in before.splitlines() if line.startswith(IMPORTS)}
        own = "\n".join(line for line in code.split("\n") if line not in present).strip("\n")
        head = before.rstrip()
        joins_imports = own.startswith(IMPORTS) and head.rpartition("\n")[2] in present
        if not own:
            return head + after
        return head + ("\n" if joins_imports else "\n\n\n") + own + after

    def run(self, code: str, *, fresh: bool) -> Result:
        """Run the script with this code in it: in a new interpreter if `fresh`, and otherwise in a fork."""
        timeout = SCRIPT_SECONDS + (self.hang_seconds or 0)
        return verdicts.of_text(
            self.filled(code), self.session, timeout, fresh=fresh, trigger_seconds=self.hang_seconds
        )


def publish(template: Template, copy: Copy) -> Public:
    """Return the script with the least of the copy that shows its failure in a new interpreter. Raises Uncopyable."""
    copies = list(_from_the_least(copy, _usage(template, copy), ast.parse(template.filled(""))))
    results = []
    for code in _candidates(template, copy, copies):
        result = template.run(code, fresh=True)
        if result.verdict == "reproduced":
            return Public(template.filled(code), lack=None, passes=False)
        results.append((code, result))
    code, result = results[0]  # nothing speaks for showing more than the least
    return Public(template.filled(code), _lack(result, code), result.verdict == "ok")


def _candidates(template: Template, copy: Copy, copies: Sequence[Trimmed]) -> Iterator[str]:
    """Yield the code to try: first with every text withheld, then with the literals that the failure needs."""
    distinct = {_written(each, copy.options): each for each in copies}
    yield from distinct
    for kept in distinct.values():
        if needed := _needed_literals(template, copy, kept):
            yield _written(kept, [*copy.options, *needed])


def _from_the_least(copy: Copy, used: Usage, rest: ast.Module) -> Iterator[Trimmed]:
    """Yield trimmed copies, the smallest first.

    The larger are for a library that reads an attribute through `__dict__`, or goes through all of a dict. A run shows
    neither.
    """
    for read in used.read, {*used.read, *copy.quoted_attributes}:
        kept = trimmer.trimmed(copy, used._replace(read=read), rest)
        yield trimmer.without_unknown_entries(kept, copy.options)
        yield kept


def _usage(template: Template, copy: Copy) -> Usage:
    """Run the script to learn what it uses of the copy.

    A fork is tried first, as it is quicker. But what a copy registers may clash with the original there.
    """
    with tempfile.NamedTemporaryFile(dir=template.session.start().folder, delete=False) as file:
        path = Path(file.name)
    code = source.written(copy.imports, usage.instrumented(source.blocks_of(copy), path))
    if template.run(code, fresh=False).verdict != "reproduced" and path.exists():
        template.run(code, fresh=True)
    return Usage.load(path) if path.exists() else Usage(set(), set())  # it goes with a worker that is lost


def _written(kept: Trimmed, shown: Collection[str]) -> str:
    return source.written(kept.imports, kept.blocks, _withholding({*kept.words, *shown}))


def _withholding(shown: Collection[Text]) -> Callable[[Text], Text]:
    """Return a function that gives a stand-in for each text that is not shown.

    Equal texts get the same stand-in, so that one can still be looked up by another.
    """
    numbers: dict[Text, int] = {}

    def stand_in(text: Text) -> Text:
        if text in shown or not text:
            return text
        name = f"withheld-{numbers.setdefault(text, len(numbers) + 1)}"
        return name if isinstance(text, str) else name.encode()

    return stand_in


def _needed_literals(template: Template, copy: Copy, kept: Trimmed) -> list[str]:
    """Return those of the texts in the user's source without which the script does not fail."""

    def fails(shown: list[str]) -> bool:
        return template.run(_written(kept, [*copy.options, *shown]), fresh=False).verdict == "reproduced"

    nodes = [node for block in kept.blocks for each in block.statements for node in ast.walk(each)]
    present = set(map(source.marked_text, nodes)) - {*kept.words, *copy.options}
    needed = [each for each in copy.literals if each in present]
    if not 0 < len(needed) <= MOST_TEXTS_TRIED or not fails(needed):
        return []
    for text in list(needed):
        if fails(fewer := [each for each in needed if each != text]):
            needed = fewer
    return needed


def _lack(result: Result, code: str) -> str:
    """Return the sentences that say how a script falls short of the failure.

    Its own message is not quoted, since it has run with the user's files and variables at hand.
    """
    alone = "passes" if result.verdict == "ok" else f"fails in another way ({result.exception or result.outcome})"
    texts = " Put back what stands as 'withheld', if it needs that." if "'withheld-" in code else ""
    return f"The failure needs something of yours that this script lacks. Alone, it {alone}.{texts}"


def with_note(script: str, note: str) -> str:
    """Return the script with a note below its header that it does not show the failure, and no record that it did."""
    lines = textwrap.wrap(f"This script does not show the failure as it is. {note.rstrip('.')}.", 118)
    header, end, rest = re.sub(r"(?m)^# observed\..*\n", "", script, count=1).partition("# ///\n")
    return "".join([header, end, "\n", *(f"# {line}\n" for line in lines), rest])
