"""The engine of the real-time game."""

from wayfield_sim.simulation import Simulation

RULESET = Simulation
