"""The bug of a report that asks for an error: one release accepts a call that a later one refuses."""

from collections.abc import Iterator
from dataclasses import replace

from tensorcase.commands.add import meaning, script_case
from tensorcase.commands.add.drafts import Draft
from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction import reducer
from tensorcase.commands.add.symptoms import Survey
from tensorcase.known_bugs.posted import scripts, snippets
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.streams import Progress

MOST_RIGHTFUL = 3  # calls that rightly raise, in a report of one that does not


def draft(question: Question, survey: Survey, progress: Progress) -> Draft | None:
    """Return the case of such a call. The script is cut down where it is refused, so that it stays the same error."""
    if not meaning.asks_for_an_error(question):
        return None
    if any(survey.sightings(question.scripts, lambda trial: trial.failed and trial.may_be_refused)):
        return None  # the crash or the hang is what the report wants an error for
    accepted = next(survey.sightings(_forms(question, survey), lambda trial: trial.passed), None)
    if accepted is None:
        return None
    later = [each for each in accepted.refusing if each.version > accepted.release.version]
    refusing = [each for each in later if "INTERNAL ASSERT" not in accepted.trials[each].text]
    if not refusing:
        return None
    refused = replace(accepted, release=max(refusing, key=lambda each: each.version))
    progress(f"{accepted.release.name} accepts what {refused.release.name} refuses: {refused.trial}")
    reduced = reducer.reduce(refused, question, progress)
    return script_case.of_an_accepted_call(reduced, accepted.release, question) if reduced.control else None


def _forms(question: Question, survey: Survey) -> Iterator[Script]:
    """Yield each form of the code, and then the code without the calls that show how a refusal should look."""
    yield from scripts.without_handlers(question.scripts)
    yield from question.scripts
    script = question.scripts[0]
    for _ in range(MOST_RIGHTFUL):
        likeliest = next(iter(survey.trials(script).values()))
        lines = script.source.splitlines(keepends=True)
        script = script._replace(source="".join(each for each in lines if each.rstrip() != likeliest.line))
        if not snippets.parsed(script.source):
            return
        yield script
