"""The browser viewer's back end: overlays and explanations, live or from a replay.

replay_app -> reel, live -> answers -> ground, hexes, plans -> sight, window
"""
