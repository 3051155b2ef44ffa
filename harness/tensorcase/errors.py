"""The three ways in which work stops before there is a result."""


class UsageError(Exception):
    """The user's mistake: a bad option, name or file. The message says what to change."""


class Broken(Exception):
    """An environment could not be built or is unhealthy, so it says nothing about any bug."""


class NotRun(Exception):
    """This machine lacks the device, or the release has no build for its platform."""
