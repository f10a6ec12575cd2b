"""A game's script, and the orders that carry only data. None of this reaches a kernel."""
