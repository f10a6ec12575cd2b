"""Readers that turn a file into a scenario. Internal: use `wayfield`."""
