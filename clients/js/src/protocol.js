// Written by protocol/generate.py. Do not edit.

/** The version that `hello` gives. */
export const PROTOCOL = 1;

/** Of the `facing` column, in a turn. */
export const FACING_STEPS = 256;

/** World units, and the limits on input. */
export const LIMITS = {
  "CELL": 32,
  "TILE": 4,
  "FINE": 256,
  "TICKS_PER_SECOND": 10,
  "MAP_CELLS_MAX": 2048,
  "ORIGIN_MAX": 1048576,
  "ENTITIES_MAX": 131072,
  "PLAYERS_MAX": 24,
  "KINDS_MAX": 256,
  "KIND_NAME_MAX": 24,
  "RESOURCES_MAX": 8,
  "WINS_MAX": 16,
  "META_BYTES_MAX": 16384,
  "KIND_ABILITIES_MAX": 8,
  "FOOTPRINT_CELLS_MAX": 64,
  "RADIUS_MAX": 128,
  "SPEED_MIN": 10,
  "SPEED_MAX": 1200,
  "REACH_MAX": 4096,
  "AMOUNT_MAX": 1000000000,
  "TICKS_MAX": 1000000000,
  "NAME_MAX": 64,
  "SELECTION_MAX": 16384,
  "REVEALS_MAX": 64,
  "ORDER_QUEUE_MAX": 16,
  "CLIENT_FRAME_BYTES_MAX": 262144,
  "UNPACKED_BYTES_MAX": 268435456,
  "CHAT_MAX": 280,
  "SECRET_MAX": 256
};

/** Of a computer player. */
export const LEVELS = [
  "easy",
  "normal",
  "hard"
];

/** The entity table's columns, with their types. */
export const COLUMNS = {
  "id": "uint32",
  "x": "int32",
  "y": "int32",
  "hp": "int32",
  "amount": "int32",
  "target": "uint32",
  "blocker": "uint32",
  "goal_x": "int32",
  "goal_y": "int32",
  "z": "int16",
  "kind": "uint8",
  "owner": "int8",
  "facing": "uint8",
  "flags": "uint8",
  "carrying": "uint8",
  "order": "uint8",
  "phase": "uint8",
  "wait": "uint8",
  "router": "uint8",
  "queue_place": "uint8",
  "reload_tick": "uint32",
  "queued": "uint16",
  "product": "uint8",
  "progress": "uint8",
  "energy": "uint32",
  "cooling": "uint8",
  "autocast": "uint8",
  "extra_speed": "int16",
  "extra_hp": "int32",
  "buffs": "uint32"
};

/** A row as a delta adds it. */
export const EMPTY_ROW = {
  "id": 0,
  "x": 0,
  "y": 0,
  "hp": 0,
  "amount": 0,
  "target": 0,
  "blocker": 0,
  "goal_x": 0,
  "goal_y": 0,
  "z": 0,
  "kind": 0,
  "owner": 0,
  "facing": 0,
  "flags": 0,
  "carrying": 0,
  "order": 0,
  "phase": 0,
  "wait": 0,
  "router": 0,
  "queue_place": 0,
  "reload_tick": 0,
  "queued": 0,
  "product": 0,
  "progress": 0,
  "energy": 0,
  "cooling": 0,
  "autocast": 0,
  "extra_speed": 0,
  "extra_hp": 0,
  "buffs": 0
};

/** Bits of the `flags` column. */
export const FLAGS = {
  "IDLE": 1,
  "HIDDEN": 2,
  "UNFINISHED": 4,
  "REMEMBERED": 8,
  "PASSING": 16,
  "NO_PATHING": 32,
  "AGGRESSIVE": 64,
  "PASSIVE": 128
};

/** Bits of a cell of the ground. */
export const CHANNELS = {
  "NO_WALK": 2,
  "NO_FLY": 4,
  "NO_BUILD": 8,
  "NO_SWIM": 64,
  "CHANNELS": 78,
  "DECK": 1
};

/** The places in the queue table. */
export const QUEUES = {
  "PLACES": 32,
  "RALLY_PLACE": 31
};

/** The name for each number in a column or an event. */
export const CODES = {
  "OrderType": [
    "none",
    "move",
    "attack_move",
    "patrol",
    "attack",
    "follow",
    "harvest",
    "repair",
    "use_gate",
    "stop",
    "hold",
    "return_resources",
    "build",
    "train",
    "rally",
    "resign",
    "spawn",
    "remove",
    "set_position",
    "set_xy",
    "set_prop_window",
    "set_pathing",
    "set_elevator",
    "hex_move",
    "wait",
    "defend",
    "cancel",
    "stance",
    "set_hp",
    "set_owner",
    "grant",
    "set_stock",
    "reveal",
    "end_match",
    "research",
    "cast",
    "autocast"
  ],
  "MoveClass": [
    "ground",
    "air",
    "sea",
    "amphibious"
  ],
  "Resource": [
    "none",
    "gold",
    "lumber"
  ],
  "Phase": [
    "none",
    "moving",
    "chasing",
    "fighting",
    "following",
    "holding",
    "to_mine",
    "at_mine",
    "in_mine",
    "to_tree",
    "chopping",
    "returning",
    "to_site",
    "working",
    "training",
    "choosing",
    "defending",
    "researching",
    "casting"
  ],
  "Wait": [
    "none",
    "route",
    "turning",
    "unit",
    "terrain",
    "mine",
    "depot",
    "food",
    "exit",
    "propulsion",
    "leader"
  ],
  "RouterKind": [
    "none",
    "direct",
    "search",
    "field",
    "sectors",
    "hull",
    "hex"
  ],
  "EventType": [
    "none",
    "order_refused",
    "order_done",
    "order_failed",
    "route_wait_begin",
    "route_wait_end",
    "deposited",
    "retargeted",
    "no_depot",
    "cargo_lost",
    "spawned",
    "died",
    "build_started",
    "build_done",
    "trained",
    "displaced",
    "enclosed",
    "teleported",
    "defeated",
    "match_over",
    "turn_began",
    "stepped",
    "damaged",
    "blocked",
    "granted",
    "owner_changed",
    "healed",
    "cast",
    "researched"
  ],
  "Reason": [
    "none",
    "not_your_unit",
    "no_such_target",
    "wrong_target",
    "not_capable",
    "off_map",
    "unknown_kind",
    "no_such_player",
    "script_only",
    "bad_value",
    "not_enough_gold",
    "not_enough_lumber",
    "not_enough_food",
    "site_blocked",
    "no_cargo",
    "queue_full",
    "entity_limit",
    "out_of_game",
    "arrived",
    "settled",
    "closest_reachable",
    "route_unreachable",
    "route_goal_out_of_range",
    "movement_blocked",
    "target_gone",
    "target_lost",
    "no_tree",
    "killed",
    "depleted",
    "removed",
    "resigned",
    "gold",
    "lumber",
    "not_your_turn",
    "out_of_range",
    "hex_taken",
    "already_waited",
    "shortest",
    "straightest",
    "priority",
    "flight",
    "melee",
    "retaliation",
    "fire_wall",
    "quicksand",
    "deadline",
    "cancelled",
    "missing_requirement",
    "objective",
    "declared",
    "unknown_name",
    "already_researched",
    "not_enough_energy",
    "cooling_down",
    "expired"
  ]
};

/** The kinds after a battle's creatures. */
export const HEX_FEATURES = [
  "obstacle",
  "moat",
  "quicksand",
  "fire_wall"
];

/** What the wire leaves out, by the schema's names. */
export const DEFAULTS = {
  "Hello": {
    "name": "",
    "password": ""
  },
  "ListMatches": {
    "ref": 0
  },
  "Create": {
    "map": "",
    "players": null,
    "name": "",
    "mode": "realtime",
    "speed": 1.0,
    "deadline_ms": 10000,
    "ticks": null,
    "seed": null,
    "password": "",
    "observers": false,
    "paused": false,
    "rules": {},
    "admin_token": "",
    "computers": [],
    "lockstep": false,
    "ref": 0
  },
  "Computer": {
    "seat": null,
    "level": "normal"
  },
  "Join": {
    "match": "",
    "password": "",
    "seat": null,
    "token": "",
    "lockstep": null,
    "ref": 0
  },
  "Spectate": {
    "match": "",
    "password": "",
    "admin_token": "",
    "lockstep": null,
    "ref": 0
  },
  "Recall": {
    "ref": 0
  },
  "Leave": {
    "ref": 0
  },
  "AskRoute": {
    "ref": 0
  },
  "Control": {
    "ticks": 1,
    "speed": 1.0,
    "level": "normal",
    "ref": 0
  },
  "Script": {
    "ref": 0
  },
  "Move": {
    "queue": false,
    "facing": null,
    "partial": false
  },
  "AttackMove": {
    "queue": false,
    "partial": false
  },
  "Patrol": {
    "queue": false,
    "partial": false
  },
  "Attack": {
    "queue": false,
    "partial": false
  },
  "Follow": {
    "queue": false,
    "partial": false
  },
  "Harvest": {
    "queue": false,
    "partial": false
  },
  "Repair": {
    "queue": false,
    "partial": false
  },
  "UseGate": {
    "queue": false,
    "partial": false
  },
  "Stop": {
    "queue": false,
    "partial": false
  },
  "Hold": {
    "queue": false,
    "partial": false
  },
  "Stance": {
    "partial": false
  },
  "ReturnResources": {
    "queue": false,
    "partial": false
  },
  "Build": {
    "queue": false,
    "partial": false
  },
  "Train": {
    "queue": false,
    "partial": false
  },
  "Research": {
    "queue": false,
    "partial": false
  },
  "Cast": {
    "target": null,
    "at": null,
    "queue": false,
    "partial": false
  },
  "Autocast": {
    "partial": false
  },
  "Rally": {
    "to": null,
    "queue": false,
    "target": null,
    "partial": false
  },
  "Cancel": {
    "index": null,
    "partial": false
  },
  "HexMove": {
    "target": null,
    "partial": false
  },
  "WaitTurn": {
    "partial": false
  },
  "Defend": {
    "partial": false
  },
  "Chat": {
    "team": false
  },
  "Spawn": {
    "owner": null,
    "hp": null,
    "order": null
  },
  "SetPosition": {
    "partial": false
  },
  "SetXY": {
    "partial": false
  },
  "SetPropWindow": {
    "partial": false
  },
  "SetPathing": {
    "partial": false
  },
  "SetElevator": {
    "partial": false
  },
  "SetHp": {
    "partial": false
  },
  "SetOwner": {
    "owner": null,
    "partial": false
  },
  "Reveal": {
    "ticks": 1
  },
  "EndMatch": {
    "winners": []
  },
  "Tell": {
    "owner": null
  },
  "SetVars": {
    "values": {},
    "public": []
  },
  "Ping": {
    "nonce": 0
  },
  "Pong": {
    "nonce": 0
  },
  "MatchInfo": {
    "lockstep": false
  },
  "SeatInfo": {
    "computer": ""
  },
  "Scenario": {
    "name": "",
    "rules": {},
    "players": [],
    "entities": [],
    "orders": [],
    "regions": {},
    "starts": [],
    "footprints": [],
    "resources": [
      "gold",
      "lumber"
    ],
    "wins": [],
    "meta": {},
    "damage_table": {},
    "research": {},
    "abilities": {}
  },
  "Ground": {
    "origin": [
      0,
      0
    ],
    "costs": "",
    "heights": "",
    "water": ""
  },
  "Rules": {
    "routing": "auto",
    "path_work_budget": 65536,
    "victory": false,
    "crowd_policy": "queue_pass_right",
    "worker_collision": false,
    "fog": null
  },
  "Player": {
    "gold": 0,
    "lumber": 0,
    "team": null,
    "seat": true,
    "stock": {}
  },
  "Placement": {
    "owner": null,
    "facing": null,
    "amount": null,
    "hp": null,
    "exit": null,
    "z": null,
    "footprint": []
  },
  "Kind": {
    "hp": 100,
    "sight": 0,
    "radius": 0,
    "movement": null,
    "speed": 0,
    "turn_rate": 0.6,
    "window": 60,
    "hovers": false,
    "height": 0,
    "footprint": [],
    "gate_reach": 0,
    "lift": 0,
    "damage": 0,
    "damage_spread": 0,
    "range": 0,
    "cooldown": 15,
    "acquire": 0,
    "hits_air": false,
    "damage_type": "normal",
    "min_range": 0,
    "projectile_speed": 0,
    "homing": true,
    "splash": 0,
    "friendly_fire": false,
    "armour": 0,
    "armour_type": "normal",
    "regen": 0,
    "energy": 0,
    "energy_regen": 0,
    "abilities": [],
    "gold": 0,
    "lumber": 0,
    "food": 0,
    "feeds": 0,
    "build_ticks": 1,
    "builds": [],
    "trains": [],
    "gold_load": 0,
    "lumber_load": 0,
    "chop": 0,
    "chop_ticks": 11,
    "tree_reach": 116,
    "lives_in_tree": false,
    "accepts": [],
    "resource": null,
    "amount": 0,
    "capacity": 1,
    "stay_ticks": 10,
    "cost": {},
    "loads": {},
    "gather": null,
    "requires": [],
    "meta": {}
  },
  "HoldRegion": {
    "kinds": [],
    "in_a_row": false,
    "players": []
  },
  "ReachRegion": {
    "count": 1,
    "kinds": [],
    "players": []
  },
  "CollectStock": {
    "players": []
  },
  "OwnKinds": {
    "count": 1,
    "ticks": 1,
    "players": []
  },
  "DestroyKinds": {
    "players": []
  },
  "ProtectKinds": {
    "players": []
  },
  "Survive": {
    "players": []
  },
  "ResearchItem": {
    "cost": {},
    "ticks": 1,
    "kinds": [],
    "add": {},
    "scale": {},
    "requires": [],
    "meta": {}
  },
  "Stats": {
    "hp": null,
    "speed": null,
    "sight": null,
    "damage": null,
    "damage_spread": null,
    "range": null,
    "min_range": null,
    "splash": null,
    "cooldown": null,
    "acquire": null,
    "armour": null,
    "regen": null,
    "energy": null,
    "energy_regen": null
  },
  "Ability": {
    "range": 0,
    "cooldown": 0,
    "energy": 0,
    "cost": {},
    "area": 0,
    "autocast": false,
    "hits_air": true,
    "buildings": null,
    "requires": [],
    "meta": {}
  },
  "Effect": {
    "damage": 0,
    "damage_type": null,
    "heal": 0,
    "add": {},
    "scale": {},
    "summon": null,
    "count": 1,
    "ticks": 0,
    "affects": null
  },
  "HexScenario": {
    "name": "",
    "rules": {},
    "features": [],
    "orders": []
  },
  "Stack": {
    "count": 1
  },
  "HexRules": {
    "tie_break": "guide",
    "turn_ticks": 300,
    "rounds": 100,
    "fire_damage": 40,
    "fog": null
  },
  "Feature": {
    "owner": null
  },
  "Creature": {
    "hp": 10,
    "speed": 5,
    "attack": 0,
    "defence": 0,
    "damage": 1,
    "damage_spread": 0,
    "flies": false,
    "wide": false
  },
  "Update": {
    "events": [],
    "resources": null,
    "stocks": [],
    "hash": null,
    "queues": null,
    "vars": null,
    "projectiles": null
  },
  "Delta": {
    "keyframe": false,
    "removed": "",
    "added": "",
    "columns": {},
    "wide": false,
    "moved": "",
    "changed": {}
  },
  "Event": {
    "entity": 0,
    "reason": null,
    "player": null,
    "order": null,
    "target": 0,
    "amount": 0,
    "at": null,
    "ticks": 0,
    "job": null,
    "depth": 0,
    "text": null,
    "data": null,
    "name": null
  },
  "Resources": {
    "gold": 0,
    "lumber": 0,
    "food_used": 0,
    "food_cap": 0,
    "gold_mined": 0,
    "lumber_cut": 0,
    "gold_spent": 0,
    "lumber_spent": 0,
    "others": [],
    "win_ticks": [],
    "research": []
  },
  "Account": {
    "amount": 0,
    "gathered": 0,
    "spent": 0
  },
  "Step": {
    "orders": []
  },
  "Refused": {
    "tick": null,
    "message": ""
  },
  "Over": {
    "winners": [],
    "message": ""
  }
};
