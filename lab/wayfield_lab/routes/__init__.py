"""`wayfield map route`: one route on a map as it stands at the start."""
