"""Orders on their way into a tick: encoded, checked, then applied."""
