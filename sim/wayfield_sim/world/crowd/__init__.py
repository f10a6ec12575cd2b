"""What movement keeps and works in. Only `wayfield_sim.movement` writes to any of it."""
