"""What a view can work out about the map, from the public scenario and its own rows alone.

It is plain numpy, so that a client needs no compiler. Every grid is indexed [y, x], with the south
row first. Tests hold each rule here to the simulation's own.
"""
