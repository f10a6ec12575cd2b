"""Tools that read replays and hunt for faults. Internal: use `wayfield`."""
