"""The turn-based hex battle."""
