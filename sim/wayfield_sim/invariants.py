"""What must hold between any two ticks, checked from nothing against what the kernels keep up."""

import numpy as np

from wayfield_protocol.codes import OrderType, Phase
from wayfield_sim import declared
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import as_array
from wayfield_sim.world.commit import is_awake
from wayfield_sim.world.crowd.walk import WalkState
from wayfield_sim.world.idsets import includes
from wayfield_sim.world.records import ResearchState
from wayfield_sim.world.store import World


def _members(ids: object, rows: int) -> np.typing.NDArray[np.bool_]:
    return np.unpackbits(as_array(ids).view(np.uint8), count=rows, bitorder="little").astype(bool)


@entry
def _misscheduled(world: World) -> int:
    for number in range(1, world.clock.rows):
        if includes(world.awake, number) != is_awake(world, world.entities[number]):
            return number
    return 0


def _research_astray(world: World) -> bool:
    """Whether what is marked as bought is not just what the buildings have in their queues."""
    entities, queues = as_array(world.entities)[: world.clock.rows], as_array(world.queues)
    queued: list[tuple[int, int]] = []
    for each in entities[as_array(world.traits)["has_queue"][entities["kind"]]]:
        tasks = [each, *queues[each["queue_row"], : each["queued"]]]
        queued += ((each["owner"], t["product"]) for t in tasks if t["order"] == OrderType.RESEARCH)
    bought = np.argwhere(as_array(world.research) == ResearchState.BOUGHT)
    return sorted(queued) != list(map(tuple, bought))


def violations(world: World) -> list[str]:
    rows = world.clock.rows
    entities, fixtures = as_array(world.entities)[:rows], as_array(world.fixtures)[:rows]
    discs, traits = as_array(world.space.discs)[:rows], as_array(world.traits)
    alive, kinds = entities["alive"], entities["kind"]
    walking = as_array(world.walks)["state"][:rows] != WalkState.STANDING
    inside = np.bincount(entities["target"][entities["hidden"]], minlength=rows)
    in_mine = (entities["phase"] == Phase.IN_MINE) & (entities["order"] == OrderType.HARVEST)
    faults = {
        "is missing from the living, or among them though dead": (
            _members(world.living, rows) != alive
        ),
        "is not where the spatial grid has it": (
            (discs["x"] != entities["x"]) | (discs["y"] != entities["y"])
        ),
        "miscounts the workers inside it": inside != fixtures["inside"],
        "is hidden outside a mine": entities["hidden"] != in_mine,
        "has queued orders but no present one": (entities["queued"] > 0) & (entities["order"] == 0),
        "walks with no order": walking & (entities["order"] == 0),
        "has cargo of no resource": traits["mobile"][kinds]
        & ((entities["amount"] > 0) != (entities["carrying"] > 0)),
    }
    found = [f"entity {np.argmax(wrong)} {what}" for what, wrong in faults.items() if wrong.any()]
    if entity := _misscheduled(world):
        found.append(f"entity {entity} sleeps though busy, or wakes though idle")
    if world.combat.sizes.research and _research_astray(world):
        found.append("the research that is bought is not that which is queued")
    training = entities["phase"] == Phase.TRAINING
    food = traits["food"][kinds] * alive + traits["food"][entities["product"] * training] * training
    for player in range(world.settings.players):
        state = world.players[player]
        if (as_array(world.stocks)["amount"][player] < 0).any():
            found.append(f"player {player} is in debt")
        finished = kinds[alive & (fixtures["work_left"] == 0) & (entities["owner"] == player)]
        counts = np.bincount(finished, minlength=len(world.loads))
        if (as_array(world.unlocked)[player, : len(counts)] != counts).any():
            found.append(f"what player {player} owns is miscounted")
        if state.food_used != food[entities["owner"] == player].sum():
            found.append(f"player {player}'s food is miscounted")
    return found + [f"the digest of {path} is stale" for path in declared.stale_digests(world)]
