"""The one exception that users are meant to see."""


class CowNavError(Exception):
    """A failure whose message names its cause. Commands print it without a traceback."""
