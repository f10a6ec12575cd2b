"""The `Inspector` that the front door hands to the server."""

from collections.abc import Callable, Sequence

from wayfield_lab.viewer import plans
from wayfield_lab.viewer.answers import Answer, answer
from wayfield_lab.viewer.sight import observer_sight, player_sight
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.inspection import Query
from wayfield_sim.game import GameEngine
from wayfield_sim.simulation import Simulation


class LiveInspector:
    def look(
        self,
        scenario: AnyScenario,
        game: GameEngine,
        frames: Sequence[Frame],
        player: int | None,
        query: Query,
    ) -> Callable[[], Answer]:
        if player is None:
            sight = observer_sight(scenario, frames[-1], lambda: frames)
        else:
            sight = player_sight(scenario, frames, player, game.observe(player))
        read = (
            plans.read_plans(game, sight, query) if isinstance(game, Simulation) else plans.Plans()
        )
        return lambda: answer(sight, query, read)
