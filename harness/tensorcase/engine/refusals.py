"""The lines of a script that expect a call to be refused, and let any other error through."""

from __future__ import annotations

import builtins
import json
import textwrap
from typing import Sequence

from ..runtime.worker.exceptions import WITHHELD
from .executor import Raised

OPERANDS = ("type", "bool", "float", "complex", "integ", "contiguous", "stride")
LACKING = ("implemented", "registered", "support", "no attribute", "keyword", "positional", "invalid combination")
MOST_CHARACTERS = 60
# Releases and modes word one refusal in many ways, so a script holds it to its type and its subject.
IS_REFUSAL = f'''def is_refusal(error):
    """Whether an error is about the operands, and not about a function, argument or kernel that is missing."""
    operands = {json.dumps(OPERANDS)}
    lacking = {json.dumps(LACKING)}
    text = str(error).lower()
    return any(word in text for word in operands) and not any(word in text for word in lacking)'''


def expecting(seen: Raised, call: Sequence[str]) -> list[str]:
    """The lines that make a call and expect the refusal that was `seen` eagerly."""
    is_builtin = hasattr(builtins, seen.type) and seen.type != "Exception"
    is_another = "not is_refusal(error)" if is_builtin and _is_refusal(seen.original) else _differs_from(seen)
    lines = [
        "try:",
        textwrap.indent("\n".join(call), "    "),
        f"except {seen.type if is_builtin else 'Exception'} as error:",
        f"    if {is_another}:",
        "        raise",
        "else:",
        '    raise AssertionError("the call should be refused")',
    ]
    return ["\n".join(lines)]


def _is_refusal(message: str) -> bool:
    """What a script's `is_refusal` will say."""
    text = message.lower()
    return any(word in text for word in OPERANDS) and not any(word in text for word in LACKING)


def _differs_from(seen: Raised) -> str:
    """The condition for an unusual refusal: by the start of its message, if that may be shown, or else by its type."""
    start = seen.text.strip().partition("\n")[0].partition(WITHHELD)[0][:MOST_CHARACTERS].strip()
    if start and start in seen.original:
        return f"{start!r} not in str(error)"
    return f'type(error).__name__ != "{seen.type}"'
