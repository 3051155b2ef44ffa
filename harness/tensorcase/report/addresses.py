"""Where each thing is in the site, from its front page."""

import hashlib
import re

from tensorcase.known_bugs.bug import Bug, bare
from tensorcase.report.night import Shard


def slug(name: str) -> str:
    """A file's name for any text; where that loses something, it carries a hash of the whole."""
    safe = re.sub(r"[^a-z0-9._-]+", "-", name.lower()).strip(".-")[:80]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def of_case(name: str) -> str:
    return f"cases/{slug(name)}.html"


def of_sweep(shard: Shard) -> str:
    return f"sweeps/{slug(f'{shard.env}-{shard.device}')}.html"


def of_release(name: str) -> str:
    return f"releases/{slug(name)}.html"


def of_group(bug: Bug) -> str:
    return f"groups/{slug(f'{bug.framework}-{bare(bug.group, bug.framework)}')}.html"


def anchor(bug: Bug) -> str:
    return slug(bare(bug.id, bug.framework))


def of_bug(bug: Bug) -> str:
    return of_case(bug.id) if bug.kind == "case" else f"{of_group(bug)}#{anchor(bug)}"
