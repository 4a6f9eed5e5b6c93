"""The error that users see."""


class OwnwordsError(Exception):
    """A problem that the user can fix. The message is one paragraph: the cause, and what to do."""
