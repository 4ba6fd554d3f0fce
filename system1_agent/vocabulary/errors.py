"""The one kind of error that users are meant to see."""


class InputError(ValueError):
    """Something that a user or a driver gave is wrong. The message names it, in one line."""
