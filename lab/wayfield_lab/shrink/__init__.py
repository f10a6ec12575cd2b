"""`wayfield replay shrink`: reducing a faulty match to a small scenario."""
