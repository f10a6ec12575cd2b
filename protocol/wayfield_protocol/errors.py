"""The errors that bad outside input, and a failing script, end in."""


class InputError(ValueError):
    """A file, order or message that cannot be used. Its text is one line naming the cause."""


class ScriptError(RuntimeError):
    """A game's script raised its `__cause__`, and that match can go no further.

    `brief` leaves out the exception's own words, which players should not see.
    """

    def __init__(self, message: str, brief: str = "") -> None:
        super().__init__(message)
        self.brief = brief
