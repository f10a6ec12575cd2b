"""Bots against each other, over maps, seeds and both sides."""
