"""The asyncio client and the bundled bots. Internal: use `wayfield`."""
