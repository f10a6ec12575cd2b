"""Keeping other people's text harmless in terminals and logs."""


def printable(text: object) -> str:
    """The text on one line, with every control character spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
