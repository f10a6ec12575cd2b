"""The queue table, from the server's views to the client's."""

import msgspec

import wayfield
from tests.server.helpers import field
from wayfield.orders import Move, Rally, Train
from wayfield_client.views import Inbox
from wayfield_protocol.messages import Update
from wayfield_server.recorded_game import RecordedGame, ViewKey
from wayfield_server.seats import QueuedOrder


def test_each_team_is_sent_its_own_queues_and_only_when_they_change(tmp_path):
    entities = ("town_hall", 0, 600, 600), ("peasant", 0, 1000, 600), ("peasant", 1, 3000, 600)
    scenario = wayfield.load_scenario(field(*entities, player=[{"gold": 500}, {}]))
    recorded = RecordedGame.create(tmp_path / "match.wfr", scenario, 1, False, {})
    moves = [Move((2,), (x, 600), queue=True) for x in (1100, 1200)]
    given = {2: [Rally((1,), target=2), Train((1,), "peasant")], 4: moves}
    inboxes, sent = (Inbox(), Inbox()), ([], [])
    for tick in range(1, 20):
        recorded.step([QueuedOrder(0, tick, each) for each in given.get(tick, ())])
        keys = [ViewKey(player, keyframe=tick in (1, 15)) for player in (0, 1)]
        for key in keys:
            view, inbox = recorded.view(key), inboxes[key.player]
            inbox.add(
                msgspec.msgpack.decode(msgspec.msgpack.encode(view), type=Update),
                scenario,
                key.player,
            )
            assert inbox.unread[-1].queues().tolist() == recorded.game.queues(key.player).tolist()
            sent[key.player].extend([tick] if view.queues else [])
    recorded.recorder.close()
    assert sent == ([2, 4, 9, 15], [])
