"""The known cases that a new one is, or is like."""

from pathlib import Path

from tensorcase.commands.add.drafts import Finished
from tensorcase.commands.add.messages import Question
from tensorcase.known_bugs.cases import corpus, reader, verdicts, writer
from tensorcase.known_bugs.cases.case import Case


def known_cases(question: Question) -> list[Case]:
    ours = [each for each in corpus.paths() if each.parent.name == question.framework]
    return [reader.read(path) for path in (*ours, *map(Path, question.catalogue))]


def is_the_same(case: Case, new: Finished, timeout: float) -> bool:
    """Whether a case has the same cause or code; or the same operator and error, on just the same releases."""
    if case.id == new.draft.known or writer.code_of(case.source) == writer.code_of(new.text):
        return True
    result = new.results[new.draft.release]
    symptom = case.symptoms.get(result.device)
    if case.op != new.draft.op or result.outcome != "exception" or symptom is None:
        return False
    if not symptom.matches("exception", result.exception, result.message, result.output):
        return False
    theirs = (verdicts.of_text(case.source, release.session, timeout) for release in new.decided)
    return all(each.verdict == own.verdict for each, own in zip(theirs, new.decided.values(), strict=True))


def is_alike(case: Case, new: Finished) -> bool:
    """Whether a case calls the same operator and has the same sort of symptom, on the same releases."""
    op, result = new.draft.op, new.results[new.draft.release]
    symptom = case.symptoms.get(result.device)
    if not symptom or symptom.outcome != result.outcome or not (case.op == op or f".{op}(" in case.source):
        return False
    return all(case.expected(each.version, each.device) in (None, each.verdict) for each in new.decided.values())
