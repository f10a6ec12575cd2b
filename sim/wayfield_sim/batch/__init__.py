"""Many matches of one scenario, stepped and observed in one compiled call, for `wayfield.envs`."""
