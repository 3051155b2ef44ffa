"""Read what earlier releases stored. This is the only code that takes prose apart to learn a cause.

In schema 1, a finding had no id or group, its cause was a list of names, and its message was one text.
"""

from tensorcase.known_bugs.findings.lines import Evidence
from tensorcase.model import dtypes, layouts, modes
from tensorcase.model.cause import KINDS, Condition, of_dtype, of_form, of_layout
from tensorcase.model.finding import Finding

ANY_ERROR = "with np.testing.assert_raises(Exception):"  # how scripts used to expect a refusal
CIRCUMSTANCES = ("when ", "in the ", "under ")  # how a message that has any begins
FIXED_NAMES = {
    **{name: Condition(kind) for kind, name in KINDS.items() if "{" not in name},
    **{group: of_dtype(group) for group in map(dtypes.group, dtypes.ALL)},
    **{variant: Condition("variant", detail=variant) for variant in modes.VARIANTS},
}


class ProseFinding(Evidence, kw_only=True):
    """A finding as schema 1 stored it."""

    message: str
    cause: list[str]

    def finding(self) -> Finding:
        finding = self.to_finding(*self._parts_of_message(), frozenset(map(_condition, self.cause)))
        if finding.failure.rule == "float64":  # it finds only slight errors, and once did not say so
            return finding._replace(failure=finding.failure._replace(slight=True))
        return finding

    def _parts_of_message(self) -> tuple[str, str]:
        """Its circumstances and its problem. A parameter's value may hold a colon, so the target marks the place."""
        if self.message.startswith(CIRCUMSTANCES):
            for start in f"{self.failure.target} ", "the storage of ", "":
                circumstances, found, rest = self.message.partition(f": {start}")
                if found:
                    return circumstances, start + rest
        return "", self.message


def _condition(name: str) -> Condition:
    """The condition that has this name. An operator may call its forms anything, so a form is what is left."""
    if name in FIXED_NAMES:
        return FIXED_NAMES[name]
    first, _, rest = name.partition(" ")
    if first == "parameter" and rest:
        return Condition("parameter", rest)
    if rest in layouts.FAMILIES.values():
        return of_layout(first, rest)
    if rest == "shared":
        return Condition("shared", first)
    if rest == "dtype":
        return Condition("index-dtype", first)
    return of_form(name)


def is_outdated(script: str, finding: Finding) -> bool:
    """Whether a stored script takes any error for a refusal, and so passes where the function is missing.

    It stays in its line, in any schema, until a sweep records another.
    """
    return finding.failure.rule == "mode-refuses" and ANY_ERROR in script
