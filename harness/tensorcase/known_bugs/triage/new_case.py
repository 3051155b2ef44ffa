"""Start a case from a report. It is `broken` until someone fills it in."""

import re

from tensorcase import frameworks
from tensorcase.known_bugs.cases import writer
from tensorcase.known_bugs.triage.paste import Report

BODY = """def trigger(device):
    raise NotImplementedError("write the smallest call that fails as the report says")


def control(device):
    raise NotImplementedError("write the same call, less the one cause")"""


def started_case(report: Report, framework: str) -> str:
    emitter = frameworks.create(framework, "cpu").emitter_class()
    if report.type:
        symptom = writer.symptom("exception", report.type, report.message or "")
    else:
        symptom = writer.symptom("crash" if report.died else "wrong-result")
    link = re.search(r"https://github\.com/[\w.-]{1,100}/[\w.-]{1,100}/issues/\d{1,9}", report.text)
    seen = f"Reported on {framework} {report.version or '(release not stated)'}, {report.device or 'device not stated'}"
    return writer.script(
        dependencies=[emitter.distribution],
        report=link[0] if link else None,
        symptom=symptom,
        summary=f"Say here what the real cause is. {seen}: {(report.error or 'no error was quoted')[:300]}",
        code=emitter.module_source([BODY], report.device or "cpu", setup=next(iter(emitter.imports.values()))),
    )
