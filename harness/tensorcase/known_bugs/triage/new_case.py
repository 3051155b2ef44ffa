"""Start a case from a report, with its code in the trigger. It is `broken` until someone writes its control."""

import textwrap

from tensorcase import frameworks
from tensorcase.known_bugs.cases import writer
from tensorcase.known_bugs.posted import blocks, scripts
from tensorcase.known_bugs.triage.paste import Report

NO_CODE = 'raise NotImplementedError("write the smallest call that fails as the report says")'
CONTROL = """def control(device):
    raise NotImplementedError("write the same call, less the one cause")"""


def started_case(report: Report, framework: str, text: str, link: str | None) -> str:
    """`text` is the report as it was posted, with its indentation."""
    emitter = frameworks.create(framework, "cpu").emitter_class()
    if report.type:
        symptom = writer.symptom("exception", report.type, report.message or "")
    else:
        symptom = writer.symptom("crash" if report.died else "wrong-result")
    seen = f"Reported on {framework} {report.version or '(release not stated)'}, {report.device or 'device not stated'}"
    trigger = "def trigger(device):\n" + textwrap.indent(_code(text, framework), "    ")
    setup = next(iter(emitter.imports.values()))
    return writer.script(
        dependencies=[emitter.distribution],
        report=link,
        symptom=symptom,
        summary=f"Say here what the real cause is. {seen}: {(report.error or 'no error was quoted')[:300]}",
        code=emitter.module_source([trigger, CONTROL], report.device or "cpu", setup=setup),
    )


def _code(text: str, framework: str) -> str:
    """Return the report's code, less what a function may not hold."""
    found = scripts.of(blocks.of(text), framework) if len(text) <= scripts.MOST_CHARACTERS else []
    lines = found[0].source.splitlines() if found else []
    return "\n".join(line for line in lines if not line.endswith(" import *")) or NO_CODE
