"""The state of a real-time match, and the indexes that are derived from it."""
