"""Wayfield: a deterministic headless RTS server.

Everything named here is public and stays so, with the members that the manual lists. `Game`,
`Scenario` and `View` are here for annotations: `connect` and `load_scenario` make them.

Names load on first use, so a client never pays for importing the simulation.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wayfield import envs as envs
    from wayfield import orders as orders
    from wayfield._connect import connect as connect
    from wayfield._serving import Server as Server
    from wayfield._serving import serve as serve
    from wayfield_client.channel import ServerError as ServerError
    from wayfield_client.game import Game as Game
    from wayfield_client.lobby import lobby as lobby
    from wayfield_client.lockstep import DesyncError as DesyncError
    from wayfield_client.standard_bot import StandardBot as StandardBot
    from wayfield_lab.debugging import doctor as doctor
    from wayfield_lab.debugging import shrink as shrink
    from wayfield_lab.debugging import verify as verify
    from wayfield_lab.debugging import why as why
    from wayfield_lab.playing import play as play
    from wayfield_lab.regression import check as check
    from wayfield_lab.replays.replay import open_replay as open_replay
    from wayfield_lab.replays.replay import record as record
    from wayfield_maps.loading import load_scenario as load_scenario
    from wayfield_protocol.codes import OrderType as OrderType
    from wayfield_protocol.codes import Phase as Phase
    from wayfield_protocol.codes import Resource as Resource
    from wayfield_protocol.codes import Wait as Wait
    from wayfield_protocol.errors import InputError as InputError
    from wayfield_protocol.errors import ScriptError as ScriptError
    from wayfield_protocol.events import Event as Event
    from wayfield_protocol.messages import Ack as Ack
    from wayfield_protocol.messages import Refused as Refused
    from wayfield_protocol.scenario import Scenario as Scenario
    from wayfield_protocol.views import View as View
    from wayfield_sim.hexes.battle import HexBattle as HexBattle
    from wayfield_sim.hexes.routes import hex_route as hex_route
    from wayfield_sim.routing.router import Router as Router
    from wayfield_sim.scripting.match import Match as Match
    from wayfield_sim.simulation import Simulation as Simulation

_HOMES = {
    "Ack": "wayfield_protocol.messages",
    "DesyncError": "wayfield_client.lockstep",
    "Event": "wayfield_protocol.events",
    "Game": "wayfield_client.game",
    "HexBattle": "wayfield_sim.hexes.battle",
    "InputError": "wayfield_protocol.errors",
    "Match": "wayfield_sim.scripting.match",
    "OrderType": "wayfield_protocol.codes",
    "Phase": "wayfield_protocol.codes",
    "Refused": "wayfield_protocol.messages",
    "Resource": "wayfield_protocol.codes",
    "Router": "wayfield_sim.routing.router",
    "Scenario": "wayfield_protocol.scenario",
    "ScriptError": "wayfield_protocol.errors",
    "Server": "wayfield._serving",
    "ServerError": "wayfield_client.channel",
    "Simulation": "wayfield_sim.simulation",
    "StandardBot": "wayfield_client.standard_bot",
    "View": "wayfield_protocol.views",
    "Wait": "wayfield_protocol.codes",
    "check": "wayfield_lab.regression",
    "connect": "wayfield._connect",
    "doctor": "wayfield_lab.debugging",
    "hex_route": "wayfield_sim.hexes.routes",
    "load_scenario": "wayfield_maps.loading",
    "lobby": "wayfield_client.lobby",
    "open_replay": "wayfield_lab.replays.replay",
    "play": "wayfield_lab.playing",
    "record": "wayfield_lab.replays.replay",
    "serve": "wayfield._serving",
    "shrink": "wayfield_lab.debugging",
    "verify": "wayfield_lab.debugging",
    "why": "wayfield_lab.debugging",
}

if "_pytest" in sys.modules:  # even with our plugin switched off
    import_module("wayfield._unrewritten").come_before_pytest()

__all__ = ["orders", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in ("orders", "envs"):  # `envs` needs an extra, so it is not in `__all__`
        return import_module(f"wayfield.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'wayfield' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
