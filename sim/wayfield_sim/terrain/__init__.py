"""Where a body fits, and which of those places are joined."""
