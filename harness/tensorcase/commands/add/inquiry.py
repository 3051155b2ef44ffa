"""The steps from a report's code to its case: find the symptom, make it minimal, and finish the case."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from tensorcase.commands.add import drafts, one_call, script_case
from tensorcase.commands.add.drafts import Draft, Finished
from tensorcase.commands.add.messages import Answer, Question
from tensorcase.commands.add.reduction.reducer import Reducer
from tensorcase.commands.add.symptoms import Sighting, Survey
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.known_bugs.cases import corpus, reader, verdicts
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.posted import scripts
from tensorcase.report.documents import EnvironmentEntry
from tensorcase.runtime.environments.versions import public
from tensorcase.streams import Progress
from tensorcase.text import counted

MOST_AUDITS = 4  # releases on which a script that only prints is audited
SPEAKS_OF_AN_ERROR = re.compile("raise|error|exception|throw|fails|报错|异常", re.IGNORECASE)
REFUSAL = re.compile("not (yet )?(implemented|supported|registered)|unsupported|not support", re.IGNORECASE)
NO_CONTROL = (
    "Making it minimal failed: it fails on every release that can run it, and no small change makes it pass. "
    "So nothing shows that the framework is at fault. Name a release that is right with --env."
)


def answer(question: Question, progress: Progress) -> Answer:
    with ExitStack() as stack:
        releases = [Release(place, question, progress) for place in question.places]
        for release in releases:
            stack.enter_context(closing(release.session))
        found = _Inquiry(question, releases, progress).answer()
        found.environments = [EnvironmentEntry.of(each.session.facts) for each in releases]
    return found


class _Inquiry:
    """The examination of one report's code on some releases."""

    def __init__(self, question: Question, releases: Sequence[Release], progress: Progress) -> None:
        self._question, self._releases, self._progress = question, releases, progress
        self._survey = Survey(question, releases)

    def answer(self) -> Answer:
        """Take the first symptom there is, from the surest sort to the least sure."""
        survey, posted = self._survey, self._question.scripts
        self._progress(f"Running it on {', '.join(each.name for each in self._releases)}.")
        trials = survey.trials(posted[0])
        told = [f"  {release.name}: {trial}" for release, trial in trials.items()]
        self._progress("\n".join(told))
        uncaught = scripts.without_handlers(posted)
        sighting = (
            next(survey.sightings([*posted, *uncaught] if self._question.error_text else (), survey.is_quoted), None)
            or next(survey.sightings(posted, _is_plainly_wrong), None)
            or self._raising(posted)
        )
        if sighting:
            return self._of_a_failure(sighting)
        if found := self._of_silent_calls():
            return found
        sighting = next(survey.sightings(scripts.with_assertions(posted), _is_plainly_wrong), None)
        if sighting := sighting or self._raising(uncaught) or self._raising_anywhere():
            return self._of_a_failure(sighting, is_audited=True)
        is_broken = all(each.session.failure for each in self._releases if each.is_searched)
        reason = "Finding the symptom failed: nothing raises, crashes or hangs, and no call is seen to be wrong."
        if not any(each.passed for release, each in trials.items() if release.is_searched):
            reason = "Finding the symptom failed: the code does not get as far as the reported bug."
        searched = [line for line, release in zip(told, trials, strict=True) if release.is_searched]
        return Answer(is_broken=is_broken, reason="\n".join([reason, *searched]), script=posted[0].source)

    def _raising(self, forms: Sequence[scripts.Script]) -> Sighting | None:
        """Return an error on the likeliest release that can run the code, unless the report quotes another.

        An error on a less likely release is only a change of its API.
        """
        for sighting in self._survey.sightings(forms, lambda trial: not trial.obstacle):
            if sighting.trial.failed and self._question.error_type in (None, sighting.trial.exception):
                return sighting
        return None

    def _raising_anywhere(self) -> Sighting | None:
        """Return an error that is no mere refusal on any release, if nothing else can be what the report means."""
        prints = "print(" in self._question.scripts[0].source
        if self._question.error_type or (prints and not SPEAKS_OF_AN_ERROR.search(self._question.title)):
            return None
        found = self._survey.sightings(
            self._question.scripts, lambda each: each.failed and not REFUSAL.search(each.text)
        )
        return next(found, None)

    def _of_silent_calls(self) -> Answer | None:
        """Audit the code where it runs to its end, until a call is wrong."""
        for sighting in self._survey.sightings(self._question.scripts, lambda trial: trial.passed):
            passing = [each for each, trial in sighting.trials.items() if each.is_searched and trial.passed]
            for release in passing[:MOST_AUDITS]:
                for draft in one_call.audited(sighting.script, release, self._question, self._progress):
                    finished = self._finish(draft)
                    if finished.verdict(release) == "reproduced":
                        return self._with_case(draft, finished)
            break
        return None

    def _of_a_failure(self, sighting: Sighting, *, is_audited: bool = False) -> Answer:
        form = f" ({sighting.script.change})" if sighting.script.change else ""
        self._progress(f"The symptom is on {sighting.release.name}{form}: {sighting.trial}")
        engines = self._engines_case(sighting, is_audited=is_audited)
        if engines and (engines[0].is_good or engines[0].known):
            return self._with_case(*engines)
        self._progress(f"Cutting down its {counted(len(sighting.script.source.splitlines()), 'line')}.")
        reduced = Reducer(sighting, self._question, self._progress).reduce()
        reason = reduced.obstacle or NO_CONTROL
        if reduced.control and (reduced.workaround or not engines):
            draft = script_case.draft(reduced, sighting.release, self._question, engines[0].op if engines else None)
            finished = self._finish(draft)
            if finished.verdict(sighting.release) == "reproduced":
                return self._with_case(draft, finished)
            result = finished.results[sighting.release]
            reason = f"Finishing the case failed: on {result.env} it is {result.verdict}. {result.message}".strip()
        return self._with_case(*engines) if engines else Answer(reproduced=True, reason=reason, script=reduced.source)

    def _engines_case(self, sighting: Sighting, *, is_audited: bool) -> tuple[Draft, Finished] | None:
        """Return the case of the one call that is at fault, if there is one."""
        for draft in self._of_one_call(sighting, is_audited=is_audited):
            finished = self._finish(draft)
            if _agrees(finished, sighting):
                return draft, finished
            self._progress("  That call's verdicts are not the report's, so it is another bug.")
        return None

    def _of_one_call(self, sighting: Sighting, *, is_audited: bool) -> Iterator[Draft]:
        outcome = sighting.trial.outcome
        if outcome in ("exception", "crash"):
            yield from one_call.captured(sighting, self._question, self._progress)
        elif outcome == "wrong-result" and not is_audited:
            yield from one_call.audited(sighting.script, sighting.release, self._question, self._progress)

    def _finish(self, draft: Draft) -> Finished:
        self._progress(f"Running the case of {draft.op} on {counted(len(self._releases), 'release')}.")
        return drafts.finish(draft, self._releases, self._question)

    def _with_case(self, draft: Draft, finished: Finished) -> Answer:
        paths = [each for each in corpus.paths() if each.parent.name == self._question.framework]
        cases = [reader.read(path) for path in (*paths, *map(Path, self._question.catalogue))]
        same = next(
            (each for each in cases if each.id == draft.known or self._is_the_same(each, draft, finished)), None
        )
        results = sorted(finished.results.values(), key=lambda each: public(each.version or "0"))
        if same:
            return Answer(reproduced=True, op=draft.op, duplicate_of=same.id, results=results)
        return Answer(reproduced=True, op=draft.op, case=finished.text, results=results, finding=draft.known)

    def _is_the_same(self, case: Case, draft: Draft, finished: Finished) -> bool:
        """Whether a known case has the same code; or the same operator and error, on just the same releases."""
        result = finished.results[draft.release]
        symptom = case.symptoms.get(result.device)
        if case.source.partition("\n# ///\n")[2] == finished.text.partition("\n# ///\n")[2]:
            return True
        if case.op != draft.op or result.outcome != "exception" or symptom is None:
            return False
        if not symptom.matches("exception", result.exception, result.message, result.output):
            return False
        decided = {each: own.verdict for each, own in finished.results.items() if own.verdict in ("ok", "reproduced")}
        timeout = self._question.timeout
        return all(verdicts.of_text(case.source, each.session, timeout).verdict == own for each, own in decided.items())


def _is_plainly_wrong(trial: Trial) -> bool:
    return trial.failed and trial.outcome != "exception"


def _agrees(finished: Finished, sighting: Sighting) -> bool:
    """Whether a case has the bug where the report's code shows it, and nowhere where that is right."""
    if finished.verdict(sighting.release) != "reproduced":
        return False
    showing = [release for release, trial in sighting.trials.items() if trial.symptom == sighting.trial.symptom]
    return all(finished.verdict(each) != "ok" for each in showing) and all(
        finished.verdict(each) != "reproduced" for each in sighting.right
    )
