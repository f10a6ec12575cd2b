"""A seat: who holds it, and which of its orders have been taken."""

from dataclasses import dataclass, field
from typing import NamedTuple

from wayfield_protocol.messages import Ack, Refused, SeatInfo
from wayfield_protocol.orders import Chat, GameMessage, Order
from wayfield_server.access import TokenBucket
from wayfield_server.peer import Peer

ANSWERS_KEPT = 4096
TALK_PER_SECOND: dict[type, int] = {Chat: 3, GameMessage: 20}  # of match time


class QueuedOrder(NamedTuple):
    """An order on its way into a step. A script's has no player."""

    player: int | None
    seq: int
    order: Order


@dataclass(eq=False)
class Seat:
    player: int
    team: int
    rate_limit: TokenBucket
    talk_limits: dict[type, TokenBucket] = field(
        default_factory=lambda: {each: TokenBucket(rate) for each, rate in TALK_PER_SECOND.items()}
    )
    name: str = ""
    computer: str = ""  # the level, if the server plays it
    token_digest: str = ""  # empty while nobody holds the seat
    peer: Peer | None = None
    ready: bool = False
    away_since: float | None = None  # set during the rejoin period
    done_tick: int = -1  # the last view that it has answered, in step mode
    last_seq: int = 0
    waiting: dict[int, Order] = field(default_factory=dict)  # by seq, until answered
    answers: dict[int, Ack | Refused] = field(default_factory=dict)

    @property
    def expected(self) -> bool:
        """Whether a client holds it, or may yet come back in time."""
        return not self.computer and (self.peer is not None or self.away_since is not None)

    @property
    def free(self) -> bool:
        return self.peer is None and not self.computer

    def info(self, started: bool) -> SeatInfo:
        if not started:
            state = "free" if self.free else "ready" if self.ready else "taken"
        else:
            state = "playing" if not self.free else "away" if self.expected else "gone"
        return SeatInfo(self.name, self.team, state, self.computer)

    def is_new(self, seq: int) -> bool:
        """Take a sequence number. An old one gets its first answer again, and is not run."""
        if seq > self.last_seq:
            self.last_seq = seq
            return True
        if self.peer and seq not in self.waiting:
            stale = Refused(seq, "stale_seq", message=f"this seat has reached {self.last_seq}")
            self.peer.send(self.answers.get(seq, stale))
        return False

    def answer(self, answer: Ack | Refused) -> None:
        self.waiting.pop(answer.seq, None)
        self.answers[answer.seq] = answer
        if len(self.answers) > ANSWERS_KEPT:
            del self.answers[next(iter(self.answers))]
        if self.peer:
            self.peer.send(answer)


def answer_for(seq: int, tick: int, refusal: str | None) -> Ack | Refused:
    return Ack(seq, tick) if refusal is None else Refused(seq, refusal, tick)
