"""The rules that game.toml cannot say. Whatever they must remember goes in `match.vars`."""

YOU, RAIDERS = 0, 1
WAVES = 5
WAVE_TICKS = 300  # a tick is a tenth of a second
BOUNTY = 25


def on_start(match):
    match.vars.update(wave=0, kills=0, next_wave=WAVE_TICKS)
    match.publish("wave", "kills")  # every client is shown these
    match.say('Raiders are coming from the east. Say "next" when you are ready for them.')


def on_tick(match):
    if match.vars["wave"] < WAVES:
        if match.tick >= match.vars["next_wave"]:
            send_wave(match)
    elif not len(match.entities("raider")):
        match.win([YOU])


def on_event(match, event):
    if event.type == "chat" and event.player == YOU and event.text.strip().lower() == "next":
        match.vars["next_wave"] = match.tick
    elif event.type == "died" and match.kind_of(event.entity) == "raider":
        match.vars["kills"] += 1
        match.grant(YOU, gold=BOUNTY)
    elif event.type == "died" and not len(match.entities("town_hall")):
        match.win([RAIDERS])
    elif event.type in ("order_done", "order_failed") and event.player == RAIDERS:
        match.submit(RAIDERS, raid(match) | {"units": [event.entity]})


def on_message(match, player, data):
    """A client may send any plain data, so check it before you use it."""
    if data == "when":
        match.tell(player, {"next_wave": match.vars["next_wave"]})


def send_wave(match):
    match.vars["wave"] += 1
    match.vars["next_wave"] = match.tick + WAVE_TICKS
    match.say(f"Wave {match.vars['wave']} of {WAVES}!")
    match.reveal(YOU, "camp", ticks=50)
    x, y = match.middle("camp")
    for _ in range(1 + match.vars["wave"]):
        match.spawn("raider", RAIDERS, (x, y - 400 + match.random(800)), order=raid(match))


def raid(match):
    """The order that sends a raider to the hall, fighting whatever it meets."""
    halls = match.entities("town_hall")
    x, y = (halls["x"][0], halls["y"][0]) if len(halls) else match.middle("camp")
    return {"type": "attack_move", "to": [x, y]}
