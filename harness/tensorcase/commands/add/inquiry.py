"""The steps from a report's code to its case: find the symptom, make it minimal, and finish the case."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice

from tensorcase.commands.add import accepted_calls, drafts, duplicates, meaning, script_case
from tensorcase.commands.add.drafts import Draft, Finished
from tensorcase.commands.add.messages import Answer, Question
from tensorcase.commands.add.one_call import CallFinder
from tensorcase.commands.add.printed import search as printed
from tensorcase.commands.add.printed.evidence import Evidence
from tensorcase.commands.add.reduction import reducer
from tensorcase.commands.add.symptoms import Sighting, Survey
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.known_bugs.posted import scripts
from tensorcase.report.documents import EnvironmentEntry
from tensorcase.streams import Progress
from tensorcase.text import counted

MOST_SIMILAR = 3
MOST_AUDITS = 4  # releases on which a script that only prints is audited
QUICK = 0.1  # of the time limit. A script that takes longer where it ends may only be slow where it does not
DOES_NOT_RUN = "Finding the symptom failed: the code does not get as far as the reported bug."
NO_SYMPTOM = "Finding the symptom failed: it does not fail as the report says, and no call is seen to be wrong."
ADD_AN_ASSERT = "If it prints something wrong, add an `assert` that says what is right."
OUR_FAULT = "Finding the symptom failed, since its calls could not be audited:"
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
        self._calls = CallFinder(question, progress)

    def answer(self) -> Answer:
        """Take the first symptom there is, from the surest sort to the least sure."""
        posted = self._question.scripts
        self._progress(f"Running it on {', '.join(each.name for each in self._releases)}.")
        trials = self._survey.trials(posted[0])
        self._progress("\n".join(f"  {release.name}: {trial}" for release, trial in trials.items()))
        accepted = accepted_calls.draft(self._question, self._survey, self._progress)
        if accepted and (case := self._finish(accepted)).reproduces:
            return self._with_case(case)
        if sighting := next(self._loud_failures(), None):
            return self._of_a_failure(sighting, may_audit=True)
        caseless = None
        for found in self._of_quiet_code():
            if found.case or found.duplicate_of:
                return found
            caseless = caseless or found
        return caseless or self._without_a_symptom(trials)

    def _of_quiet_code(self) -> Iterator[Answer]:
        """Yield what comes of each symptom of code that does not fail by itself."""
        question, survey = self._question, self._survey
        asserting = scripts.with_assertions(question.scripts)
        disagreements = survey.sightings(asserting, lambda trial: trial.failed and trial.outcome == "wrong-result")
        stated = None
        for stated in chain(printed.sightings(question, survey, Evidence.strong), islice(disagreements, 1)):
            yield self._of_a_failure(stated, may_audit=True)
        if stated:  # then that is the report's bug, and any other that its code has is not
            return
        yield from self._of_silent_calls()
        for each in chain(islice(self._hidden_errors(), 1), printed.sightings(question, survey, Evidence.weak)):
            yield self._of_a_failure(each, may_audit=False)

    def _without_a_symptom(self, trials: Mapping[Release, Trial]) -> Answer:
        posted = self._question.scripts
        if self._calls.faults:
            return Answer(is_broken=True, reason=f"{OUR_FAULT} {self._calls.faults[0]}", script=posted[0].source)
        searched = {release: trial for release, trial in trials.items() if release.is_searched}
        has_run = any(self._survey.sightings(posted, lambda trial: not trial.obstacle))
        elsewhere = [each.name for each, trial in trials.items() if trial.failed and not each.is_searched]
        reason = f"{NO_SYMPTOM} {ADD_AN_ASSERT}" if has_run else DOES_NOT_RUN
        if elsewhere:
            reason = f"{NO_SYMPTOM} It does fail on {elsewhere[-1]}, which --env left out."
        return Answer(
            is_broken=all(each.session.failure for each in searched),
            reason=reason,
            seen=[f"{release.name}: {trial}" for release, trial in searched.items()],
            script=posted[0].source,
        )

    def _loud_failures(self) -> Iterator[Sighting]:
        """Yield the error that the report quotes, then crashes, failed assertions and hangs, then other errors."""
        question, sightings, posted = self._question, self._survey.sightings, self._question.scripts
        uncaught = scripts.without_handlers(posted) if question.error_text else []
        yield from sightings([*posted, *uncaught], partial(meaning.is_quoted, question))
        yield from sightings(posted, lambda trial: trial.failed and trial.outcome in ("crash", "wrong-result"))
        for each in sightings(posted, lambda trial: trial.outcome == "timeout"):
            is_quick_elsewhere = any(each.trials[one].seconds < QUICK * question.timeout for one in each.right)
            if is_quick_elsewhere or meaning.speaks_of_a_hang(question):
                yield each
        for each in sightings(posted, lambda trial: not trial.obstacle):  # the likeliest release that can run it
            if meaning.may_be_its_error(question, each.trial):
                yield each

    def _hidden_errors(self) -> Iterator[Sighting]:
        """Yield an error that the code catches, or that only a less likely release has."""
        question, sightings, posted = self._question, self._survey.sightings, self._question.scripts
        if question.has_prose or "print(" not in posted[0].source:
            forms = [*posted, *scripts.without_handlers(posted)]
            yield from sightings(forms, partial(meaning.may_be_its_error, question))

    def _of_silent_calls(self) -> Iterator[Answer]:
        """Audit the first form of the code that runs to its end, on each release in turn, and yield the wrong calls."""
        for sighting in islice(self._survey.sightings(self._question.scripts, lambda trial: trial.passed), 1):
            passing = [each for each, trial in sighting.trials.items() if each.is_searched and trial.passed]
            shown = printed.on_each_release(sighting.script, self._survey)
            deadline = time.monotonic() + self._question.timeout
            for release in passing:
                judged = self._calls.judged
                if len(judged) == MOST_AUDITS or time.monotonic() > deadline:
                    break
                if shown[release] and any(printed.is_the_same(shown[release], shown[each]) for each in judged):
                    continue
                cases = map(self._finish, self._calls.audited(sighting.script, release))
                yield from (self._with_case(each) for each in cases if each.reproduces)

    def _of_a_failure(self, sighting: Sighting, *, may_audit: bool) -> Answer:
        form = f" ({sighting.script.change})" if sighting.script.change else ""
        self._progress(f"The symptom is on {sighting.release.name}{form}: {sighting.trial}")
        of_one_call = self._case_of_one_call(sighting, may_audit=may_audit)
        if of_one_call and (of_one_call.draft.is_good or of_one_call.draft.known):
            return self._with_case(of_one_call)
        self._progress(f"Cutting down its {counted(len(sighting.script.source.splitlines()), 'line')}.")
        reduced = reducer.reduce(sighting, self._question, self._progress)
        reason = reduced.obstacle or NO_CONTROL
        if reduced.control and (reduced.workaround or not of_one_call):
            blamed = of_one_call.draft.op if of_one_call else None
            case = self._finish(script_case.draft(reduced, sighting.release, self._question, blamed))
            if not case.reproduces and sighting.trial.outcome == "crash":  # a small overrun may hit nothing
                self._progress("  It does not crash in a new interpreter, so the whole script is kept.")
                whole = reducer.uncut(sighting, self._question)
                case = self._finish(script_case.draft(whole, sighting.release, self._question, blamed))
            if case.reproduces:
                return self._with_case(case)
            result = case.results[sighting.release]
            reason = f"Finishing the case failed: on {result.env} it is {result.verdict}. {result.message}".strip()
        if of_one_call:
            return self._with_case(of_one_call)
        return Answer(reproduced=True, reason=reason, script=reduced.source)

    def _case_of_one_call(self, sighting: Sighting, *, may_audit: bool) -> Finished | None:
        """Return the case of the one call that is at fault, if there is one."""
        for draft in self._drafts_of_calls(sighting, may_audit=may_audit):
            if _agrees(case := self._finish(draft), sighting):
                return case
            self._progress("  That call's verdicts are not the report's, so it is another bug.")
        return None

    def _drafts_of_calls(self, sighting: Sighting, *, may_audit: bool) -> Iterator[Draft]:
        outcome = sighting.trial.outcome
        is_silent = outcome == "wrong-result" or (outcome == "exception" and "gradcheck(" in sighting.trial.line)
        if outcome in ("exception", "crash"):
            yield from self._calls.captured(sighting)
        if is_silent and may_audit:
            yield from self._calls.audited(sighting.script, sighting.release)

    def _finish(self, draft: Draft) -> Finished:
        self._progress(f"Running the case of {draft.op} on {counted(len(self._releases), 'release')}.")
        return drafts.finish(draft, self._releases, self._question)

    def _with_case(self, case: Finished) -> Answer:
        known, timeout = duplicates.known_cases(self._question), self._question.timeout
        results = [case.results[each] for each in sorted(self._releases, key=lambda each: each.version)]
        found = Answer(reproduced=True, op=case.draft.op, results=results)
        found.duplicate_of = next((each.id for each in known if duplicates.is_the_same(each, case, timeout)), None)
        if found.duplicate_of is None:
            found.case, found.finding = case.text, case.draft.known
            found.similar = [each.id for each in known if duplicates.is_alike(each, case)][:MOST_SIMILAR]
        return found


def _agrees(case: Finished, sighting: Sighting) -> bool:
    """Whether a case has the bug where the report's code shows it, and nowhere where that is right."""
    is_missed = any(case.verdict(each) == "ok" for each in sighting.showing)
    is_false = any(case.verdict(each) == "reproduced" for each in sighting.right)
    return case.reproduces and not (is_missed or is_false)
