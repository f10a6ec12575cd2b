"""The browser viewer's back end: overlays and explanations, live or from a replay.

replay_app -> replay_watch -> replay_source, live -> rts, hex -> answers
    -> ground, plans, replay_index -> sight, window
"""
