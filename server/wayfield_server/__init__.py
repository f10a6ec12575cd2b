"""Matches, seats, transports and recording. Internal: use `wayfield`."""
