"""What a user with a matching failure needs to know of a case."""

import textwrap

from tensorcase.cases.case import Case
from tensorcase.report.terminal import WIDTH, printable


def describe(case: Case, version: str | None, device: str | None) -> str:
    lines = [f"Cause: {case.summary}", f"Workaround: {case.workaround or 'none is known.'}"]
    for place, seen in case.observed.items():
        for verdict, label in ("reproduced", "Reproduces on"), ("ok", "Does not on"):
            if releases := [str(each) for each in sorted(seen) if seen[each] == verdict]:
                lines.append(f"{label} {case.framework} {', '.join(releases)} ({place})")
    if not any(case.observed.values()):
        lines.append("It has not been run on any release.")
    elif version and case.expected(version, device or "cpu") == "ok":
        lines.append(f"It is not expected on {version}, so this may be another bug with the same message.")
    wrapped = [
        part for line in lines for part in textwrap.wrap(line, WIDTH, initial_indent="  ", subsequent_indent="    ")
    ]
    return printable("\n".join([case.id, *wrapped, *[f"  {case.report}"] * bool(case.report)]))
