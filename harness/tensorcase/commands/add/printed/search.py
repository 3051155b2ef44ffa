"""The search for an assertion that fails, in code that only prints."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.printed import claims, values
from tensorcase.commands.add.printed.claims import Claim
from tensorcase.commands.add.printed.evidence import Evidence
from tensorcase.commands.add.printed.values import Value
from tensorcase.commands.add.symptoms import Sighting, Survey
from tensorcase.commands.add.trials import Release
from tensorcase.known_bugs.posted.scripts import Script

MOST_CLAIMS = 3  # that are tried


def sightings(
    question: Question, survey: Survey, claims_of: Callable[[Evidence], Iterable[Claim]]
) -> Iterator[Sighting]:
    """Yield forms of a report's code that assert one of its claims, each with a release on which that fails."""
    tried = set[str]()
    for script in map(values.printing, question.scripts):
        printed = on_each_release(script, survey)
        for release in _suspects([each for each in printed if printed[each]], question):
            for claim in claims_of(Evidence(question, script, printed, release)):
                form = claims.asserted(claim, script)
                if form.source in tried or len(tried) == MOST_CLAIMS:
                    continue
                tried.add(form.source)
                sighting = Sighting(form, survey.trials(form), release, claim.wrong_elements)
                if sighting.trial.failed and sighting.trial.outcome == "wrong-result":
                    yield sighting
        if any(each.passed for each in survey.trials(script).values()):  # so its blocks alone would print nothing new
            return


def on_each_release(script: Script, survey: Survey) -> dict[Release, list[Value]]:
    """Return what a script prints."""
    return {release: values.of(trial) for release, trial in survey.trials(values.watched(script)).items()}


def is_the_same(first: Sequence[Value], second: Sequence[Value]) -> bool:
    """Whether two runs have printed the same, as far as all of it is known."""
    pairs = zip(first, second, strict=False)
    is_alike = all(one.is_whole and one.dtype == other.dtype and one.agrees_with(other) for one, other in pairs)
    return is_alike and len(first) == len(second)


def _suspects(releases: Sequence[Release], question: Question) -> list[Release]:
    """Return those that may have the bug, the likeliest first. One that is much older may differ for other reasons."""
    searched = [each for each in releases if each.is_searched]
    earlier = [each for each in searched if each.series < question.series]
    return [each for each in searched if each not in earlier[1:]]
