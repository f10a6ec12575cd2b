"""`wayfield replay why`: what an entity is doing at a tick, and the cause."""
