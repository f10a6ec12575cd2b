"""The browser viewer's back end: overlays and explanations, live or from a replay.

replay_app -> replay_source, live -> rts, hex -> answers -> ground, plans -> sight, window
"""
