"""The deterministic core. Internal: use `wayfield`."""
