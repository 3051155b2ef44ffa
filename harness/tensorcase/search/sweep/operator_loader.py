"""The import of a user's file of operators into a sweep's workers."""

from pathlib import Path

from tensorcase.model.engine_messages import LoadOperators
from tensorcase.runtime.connection import START_SECONDS
from tensorcase.runtime.session import Session
from tensorcase.search.checker import Checker
from tensorcase.search.sweep import declared


def load(checker: Checker) -> None:
    """Import the file of the checker's operators, if they have one. Raises UsageError for a name that it lacks."""
    request = LoadOperators({name: each.description for name, each in checker.operators.items()})
    for file in {each.file for each in checker.operators.values() if each.file}:
        for session in filter(None, (checker.session, checker.other)):
            _load(file, session, request)


def _load(file: Path, session: Session, request: LoadOperators) -> None:
    loaded = session.ask(request, timeout=START_SECONDS, explain=lambda error: f"cannot import {file}:\n{error}")
    if loaded.misspelt:
        raise declared.misspelt(file, *loaded.misspelt[0])
