"""The `Inspector` that `wayfield serve` hands to the server."""

from collections.abc import Callable, Sequence

from wayfield_lab.rulesets import tools_for
from wayfield_lab.viewer.answers import Answer, answer
from wayfield_lab.viewer.sight import observer_sight, player_sight
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.inspection import Query
from wayfield_sim.game import GameEngine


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
        plans = tools_for(scenario).read_plans(game, sight, query)
        return lambda: answer(sight, query, plans)
