"""This release's version number, and where to find the earlier ones."""

VERSION = "0.2.0"  # pyproject.toml reads it from here

# When raising VERSION, add the release that it leaves behind.
COMMITS = {"0.1.0": "0b49392"}
