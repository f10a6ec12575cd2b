"""Keeping other people's text harmless in terminals and logs."""

import json

import msgspec

_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def printable(text: object) -> str:
    """The text on one line, with every control character spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def csv_text(text: str) -> str:
    """A spreadsheet must not take a stranger's text for a formula."""
    return "'" * text.startswith(_FORMULA_STARTS) + printable(text)


def printable_json(value: object) -> str:
    """JSON that spells out every control character, and reads back as the same value."""
    text = msgspec.json.encode(value).decode()
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
