"""Creeps walk from the entry to the exit by the shortest way that the towers leave them."""

DEFENDER, CREEPS = 0, 1
LIVES = 10
FIRST_WAVE_TICK, WAVE_TICKS, SPACING_TICKS = 150, 200, 6
WAVES = [("creep", 8), ("runner", 10), ("creep", 14), ("brute", 4), ("runner", 18), ("brute", 8)]
HP_PER_WAVE = 30  # per cent


def on_start(match):
    match.vars.update(lives=LIVES, wave=0)
    match.publish("lives", "wave")
    match.say("Build a maze of walls and towers. Creeps break through one that has no way out.")


def on_tick(match):
    wave, since = divmod(match.tick - FIRST_WAVE_TICK, WAVE_TICKS)
    if 0 <= wave < len(WAVES):
        kind, count = WAVES[wave]
        if since == 0:
            match.vars["wave"] = wave + 1
            match.say(f"Wave {wave + 1} of {len(WAVES)}: {count} {kind}s")
        if since % SPACING_TICKS == 0 and since // SPACING_TICKS < count:
            hp = match.scenario.kinds[kind].hp * (100 + HP_PER_WAVE * wave) // 100
            match.spawn(kind, CREEPS, "entry", hp=hp, order=to_the_exit(match, "move"))

    arrivals = match.inside("exit")
    for creep in arrivals[arrivals["owner"] == CREEPS]:
        match.remove(creep["id"])
        match.vars["lives"] = max(0, match.vars["lives"] - 1)
    if match.vars["lives"] == 0:
        match.win([CREEPS])
    elif wave >= len(WAVES) and CREEPS not in match.entities()["owner"]:
        match.win([DEFENDER])


def on_event(match, event):
    if event.type == "died" and event.player == CREEPS and event.reason == "killed":
        match.grant(DEFENDER, gold=match.scenario.kinds[match.kind_of(event.entity)].meta["bounty"])
    elif event.type in ("order_done", "order_failed") and event.player == CREEPS:
        # It stopped short of the exit. An attack-move breaks down what walls it off.
        match.submit(CREEPS, to_the_exit(match, "attack_move") | {"units": [event.entity]})
    elif event.type == "build_started" and is_out_of_bounds(match, match.entity(event.target)):
        match.submit(DEFENDER, {"type": "cancel", "units": [event.target]})
        match.tell(DEFENDER, "You cannot build in the entry or the exit.")


def to_the_exit(match, how):
    return {"type": how, "to": match.middle("exit")}


def is_out_of_bounds(match, building):
    regions = match.scenario.regions
    west, east = regions["entry"].bounds[2], regions["exit"].bounds[0]
    return building is not None and not west + 64 <= building["x"] <= east - 64
