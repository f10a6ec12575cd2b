"""Making a world from a scenario or a saved state."""
