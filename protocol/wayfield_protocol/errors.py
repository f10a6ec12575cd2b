"""The error that all bad outside input ends in."""


class InputError(ValueError):
    """A file, order or message that cannot be used. Its text is one line naming the cause."""
