"""The browser viewer's back end: overlays and explanations, live or from a replay.

live, replay_app -> answers -> ground, hexes, plans -> sight
"""
