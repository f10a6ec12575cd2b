"""The engine of the hex battle."""

from wayfield_sim.hexes.battle import HexBattle

RULESET = HexBattle
