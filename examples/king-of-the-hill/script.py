"""Whoever has the hill to themselves scores a point a second. The first to 45 wins."""

POINTS_TO_WIN = 45
SECOND = 10  # ticks
TRIBUTE = 6  # gold for each of the king's points, paid to the others so that they can come back


def on_start(match):
    for player in match.players:
        match.vars[f"score {player}"] = 0
        match.publish(f"score {player}")
    match.say(f"Hold the hill alone for {POINTS_TO_WIN} seconds in all.")


def on_tick(match):
    if match.tick % SECOND != 1:
        return
    for player in match.players:
        match.reveal(player, "hill", ticks=SECOND)
    owners = set(match.inside("hill")["owner"])
    if len(owners) != 1:
        return
    (king,) = owners
    if match.vars.get("king") != king:
        match.vars["king"] = king
        match.say(f"Player {king} has taken the hill.")
    match.vars[f"score {king}"] += 1
    if match.vars[f"score {king}"] == POINTS_TO_WIN:
        match.win([king])
    for player in match.players:
        if player != king:
            match.grant(player, gold=TRIBUTE)
