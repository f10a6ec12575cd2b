"""Schemas and byte formats, with no sockets. Internal: use `wayfield`."""
